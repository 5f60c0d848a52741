// Part of ccsched.hpp: how a C++ callable becomes a C callback, a context and a selector.
#ifndef CCSCHED_CPP_CALLBACK_HPP
#define CCSCHED_CPP_CALLBACK_HPP

#include "../../ccsched.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

namespace ccsched {
namespace detail {

// The library never reads through a target, so a const one is as good as any.
inline void *address(const void *target) noexcept { return const_cast<void *>(target); }

// A callback may take its dt as a double, and Clang would warn here about passing it a float.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdouble-promotion"
#endif

template <class Object, class Member> struct Bound {
    Object *object;
    Member member;
    // `Self` puts off the check that the member belongs to the object until a call is tried.
    template <class... Dt, class Self = Object>
    auto operator()(Dt... dt) const
        -> decltype((std::declval<Self &>().*std::declval<Member>())(dt...)) {
        return (object->*member)(dt...);
    }
};

template <class F> auto call(F &function, float dt, int) -> decltype(void(function(dt))) {
    static_cast<void>(function(dt));
}
template <class F> void call(F &function, float /*dt*/, long) { static_cast<void>(function()); }

#ifdef __clang__
#pragma clang diagnostic pop
#endif

template <class F> using IsMember = std::is_member_function_pointer<typename std::decay<F>::type>;

template <class F, class = typename std::enable_if<!IsMember<F>::value>::type>
F &&callable(const void * /*target*/, F &&function) noexcept {
    return std::forward<F>(function);
}

template <class Object, class Signature, class Class>
Bound<Object, Signature Class::*> callable(Object *target, Signature Class::*member) noexcept {
    return {target, member};
}

template <class F> bool is_null(const F & /*function*/) noexcept { return false; }
template <class F> bool is_null(F *function) noexcept { return !function; }
template <class F> bool is_null(const std::function<F> &function) noexcept { return !function; }
template <class Object, class Member> bool is_null(const Bound<Object, Member> &bound) noexcept {
    return !bound.object || !bound.member;
}

// A callable as a context. The C call takes it over even when it refuses, so we never delete one.
template <class F> struct Box {
#ifndef __cpp_aligned_new
    static_assert(alignof(F) <= alignof(std::max_align_t), "an over-aligned callback needs C++17");
#endif
    F function;

    template <class From> Box(From &&from, int) : function(std::forward<From>(from)) {}
    static void callback(void *box, float dt) { detail::call(of(box), dt, 0); }
    static void post(void *box) { static_cast<void>(of(box)()); }
    static void destroy(void *box) { delete static_cast<Box *>(box); }
    static F &of(void *box) { return static_cast<Box *>(box)->function; }
};

// Copies a member pointer so that equal ones have equal bytes. MSVC's have padding, in places that
// their type does not reveal: a word is padding if == cannot tell when it is zeroed.
template <class Member> void copy_without_padding(unsigned char *bytes, Member member) noexcept {
    const std::size_t word = sizeof(int);
    std::memcpy(bytes, &member, sizeof member);
    for (std::size_t at = 0; at + word <= sizeof member; at += word) {
        Member probe = member;
        std::memset(reinterpret_cast<unsigned char *>(&probe) + at, 0, word);
        if (probe == member) std::memset(bytes + at, 0, word);
    }
}

// The selector for a member function or a key; for anything else, none.
class Selector {
public:
    template <class F> Selector(const void * /*target*/, const F & /*function*/) noexcept {}

    Selector(const void * /*target*/, const std::string &key) noexcept
        : kind_(CCSCHED_SELECTOR_KEY), key_(key.data()), length_(key.size()) {}

    // Virtual functions of two bases can have the same bytes, so the base's offset is added. It
    // gets four bytes, which keeps the selector short enough to need no memory of its own.
    template <class Object, class Signature, class Class>
    Selector(Object *target, Signature Class::*member) noexcept
        : kind_(CCSCHED_SELECTOR_MEMBER), length_(sizeof member + sizeof(std::uint32_t)) {
        static_assert(sizeof member + sizeof(std::uint32_t) <= sizeof member_, "unknown ABI");
        const Class *base = target;
        const auto offset = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(base) -
                                                       reinterpret_cast<std::uintptr_t>(target));
        detail::copy_without_padding(member_, member);
        std::memcpy(member_ + sizeof member, &offset, sizeof offset);
    }

    ccsched_selector get() const noexcept {
        const void *bytes = kind_ == CCSCHED_SELECTOR_MEMBER ? member_ : key_;
        return {kind_, nullptr, bytes, length_};
    }

private:
    std::uint32_t kind_ = CCSCHED_SELECTOR_NONE;
    const void *key_ = nullptr;
    std::size_t length_ = 0;
    unsigned char member_[32] = {};
};

} // namespace detail

} // namespace ccsched

#endif
