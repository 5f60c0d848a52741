// Part of the drop-in CCScheduler.cpp, and no interface for games. C++98.
// Names a target by its C++ class, for diagnostics.

#ifndef CCSCHED_DROPIN_CLASS_NAME_HPP
#define CCSCHED_DROPIN_CLASS_NAME_HPP

#include <stdlib.h>
#include <string.h>
#include <typeinfo>

#ifndef _MSC_VER
#include <cxxabi.h>
#endif

// Define it as 0 to leave targets unnamed.
#ifndef CCSCHED_DROPIN_NAMES
#define CCSCHED_DROPIN_NAMES 1
#endif

namespace ccsched_dropin {

// The class of a live object, or NULL where there is no run-time type information.
template <class Object> const std::type_info *class_of(Object *object) {
#if CCSCHED_DROPIN_NAMES && (defined(__GXX_RTTI) || defined(_CPPRTTI))
    // A class compiled with -fno-rtti has NULL here. The language says that cannot be, so without
    // `volatile` the compiler would drop the check for it.
    const std::type_info *volatile type = object ? &typeid(*object) : NULL;
    return type;
#else
    (void)object;
    return NULL;
#endif
}

class ClassName {
public:
    explicit ClassName(const std::type_info *type) : text_(NULL), allocated_(NULL) {
        if (!CCSCHED_DROPIN_NAMES || !type) return;
#ifdef _MSC_VER
        text_ = type->name();
        if (strncmp(text_, "class ", 6) == 0) text_ += 6;
        if (strncmp(text_, "struct ", 7) == 0) text_ += 7;
#else
        // Games schedule many objects of few classes. Any thread may schedule, so each has its own.
        static __thread Recent recent[8];
        Recent &slot = recent[reinterpret_cast<size_t>(type) / sizeof(void *) % 8];
        text_ = slot.text;
        if (slot.type != type) decode(type, slot);
#endif
    }

    ~ClassName() {
        if (allocated_) free(allocated_);
    }

    // NULL if the class is not known. It is good until this thread makes another ClassName.
    const char *text() const { return text_; }

private:
    struct Recent {
        const std::type_info *type;
        char text[128];
    };

    ClassName(const ClassName &);
    ClassName &operator=(const ClassName &);

#ifndef _MSC_VER
    __attribute__((noinline)) void decode(const std::type_info *type, Recent &slot) {
        slot.type = decode_plain(type->name(), slot) ? type : NULL;
        if (slot.type) return;
        int status = 0;
        allocated_ = abi::__cxa_demangle(type->name(), NULL, NULL, &status);
        text_ = allocated_ ? allocated_ : type->name();
    }
#endif

    // Reads "6Player" and "N7cocos2d6SpriteE", which is nearly every class. The full demangler
    // allocates, and would cost more than the scheduling itself.
    static bool decode_plain(const char *in, Recent &out) {
        const bool nested = *in == 'N';
        if (nested) ++in;
        size_t used = 0;
        while (*in >= '1' && *in <= '9') {
            size_t length = 0;
            while (*in >= '0' && *in <= '9')
                length = length * 10 + static_cast<size_t>(*in++ - '0');
            const char *word = in;
            in += length;
            if (*word == '_' && strncmp(word, "_GLOBAL__N", 10) == 0) {
                word = "(anonymous namespace)";
                length = strlen(word);
            }
            if (used + length + 2 > sizeof out.text) return false;
            memcpy(out.text + used, word, length);
            used += length;
            out.text[used++] = ':';
            out.text[used++] = ':';
        }
        if (used == 0 || (nested && *in++ != 'E') || *in != '\0') return false;
        out.text[used - 2] = '\0';
        return true;
    }

    const char *text_;
    char *allocated_;
};

} // namespace ccsched_dropin

#endif
