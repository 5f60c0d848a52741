// Part of the drop-in scheduler, and no interface for games. C++98.
// What a pointer to a method is made of, on the platforms that follow the Itanium C++ ABI.

#ifndef CCSCHED_DROPIN_MEMBER_POINTER_HPP
#define CCSCHED_DROPIN_MEMBER_POINTER_HPP

#include "../../ccsched.h"

#include <string.h>

#if defined(__GNUC__) && !defined(_MSC_VER) && !defined(__PTRAUTH__) && !defined(__arm64e__) && \
    (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(__arm__))
#define CCSCHED_DROPIN_KNOWS_ABI 1
#else
#define CCSCHED_DROPIN_KNOWS_ABI 0
#endif

namespace ccsched_dropin {

// The pointer that is stored at `address`, however that is aligned.
inline const char *pointer_at(const void *address) {
    const char *pointer = NULL;
    memcpy(&pointer, address, sizeof pointer);
    return pointer;
}

#if CCSCHED_DROPIN_KNOWS_ABI
class MemberPointer {
public:
    explicit MemberPointer(const void *member) { memcpy(&parts_, member, sizeof parts_); }

    // A virtual method is marked by the lowest bit of one word, and the processor decides which.
#if defined(__x86_64__) || defined(__i386__)
    bool is_virtual() const { return first_word() % 2 != 0; }
    size_t table_offset() const { return first_word() - 1; }
    ptrdiff_t this_offset() const { return parts_.adjustment; }
#else
    bool is_virtual() const { return (parts_.adjustment & 1) != 0; }
    size_t table_offset() const { return first_word(); }
    ptrdiff_t this_offset() const { return parts_.adjustment >> 1; }
#endif

    // For a method that is not virtual.
    ccsched_callback function() const { return parts_.function; }

private:
    uintptr_t first_word() const { return reinterpret_cast<uintptr_t>(parts_.function); }

    struct {
        ccsched_callback function;
        ptrdiff_t adjustment;
    } parts_;
};
#endif

// The code of a method that is not virtual and takes the object's own address, or else NULL. In
// these ABIs that is a plain function of `this`, so its timer needs no context and no trampoline.
template <class Member> ccsched_callback plain_function(const Member &member) {
#if CCSCHED_DROPIN_KNOWS_ABI && !defined(_WIN32)
    const MemberPointer parts(&member);
    return parts.is_virtual() || parts.this_offset() != 0 ? NULL : parts.function();
#else
    (void)member;
    return NULL;
#endif
}

// Two member pointers that are not null are == just when these bytes are the same. The selector
// points into `member`. It is filled in place, since copying it at once would stall the processor.
template <class Member> void select_member(ccsched_selector &selector, const Member &member) {
    selector.kind = CCSCHED_SELECTOR_MEMBER;
    selector.function = NULL;
    selector.bytes = &member;
    selector.length = sizeof member;
#if defined(_MSC_VER) && defined(_WIN64)
    // Under /vmg it is a pointer and an odd number of ints, and so ends in padding.
    if (sizeof member > sizeof(void *)) selector.length -= sizeof(int);
#endif
}

template <class Member> ccsched_selector member_selector(const Member &member) {
    ccsched_selector selector;
    select_member(selector, member);
    return selector;
}

} // namespace ccsched_dropin

#endif
