// Part of ccsched.hpp: what the compiler says about an unfit target, callback or repeat count.
#ifndef CCSCHED_CPP_CHECKS_HPP
#define CCSCHED_CPP_CHECKS_HPP

#include "callback.hpp"

namespace ccsched {
namespace detail {

// A warning that names the caller's line, even when these headers are included as system headers.
#if defined(__GNUC__) || defined(__clang__)
#define CCSCHED_DETAIL_WARN(text) __attribute__((deprecated(text)))
#elif defined(_MSC_VER)
#define CCSCHED_DETAIL_WARN(text) __declspec(deprecated(text))
#else
#define CCSCHED_DETAIL_WARN(text)
#endif

#define CCSCHED_DETAIL_INTEGER_DT                                                                \
    "ccsched: this callback takes an integer, so it gets dt cut to whole seconds. Write (float " \
    "dt)"

template <bool Condition> using If = typename std::enable_if<Condition, int>::type;
template <class T> using Decay = typename std::decay<T>::type;

template <class T>
using IsCount = std::integral_constant<bool, std::is_convertible<T, std::uint32_t>::value &&
                                                 !std::is_same<Decay<T>, bool>::value>;

// A `repeat` argument. It exists to catch `true`, which other libraries take to mean "for ever".
struct Repeat {
    Repeat() noexcept : count(0) {}
    // By value, so that a bit-field or a static constant without a definition will do.
    template <class Count, If<IsCount<Count>::value && std::is_scalar<Count>::value> = 0>
    Repeat(Count value) noexcept : count(static_cast<std::uint32_t>(value)) {}
    template <class Count, If<IsCount<Count>::value && !std::is_scalar<Decay<Count>>::value> = 0>
    Repeat(Count &&value) : count(static_cast<std::uint32_t>(std::forward<Count>(value))) {}
    CCSCHED_DETAIL_WARN(
        "ccsched: repeat counts the calls after the first, so true makes two calls. "
        "Write CCSCHED_FOREVER or 0, or use every() or after()")
    Repeat(bool value) noexcept : count(value ? 1U : 0U) {}
    std::uint32_t count;
};

// A parameter that takes any argument.
struct Ignored {
    Ignored() = default;
    template <class T> Ignored(const T & /*argument*/) noexcept {}
};

// The type of the first parameter of a function, a member function or a lambda that is not generic.
// For anything else it is void.
template <class R, class A, class... More> A first_parameter(R (*)(A, More...));
template <class R, class C, class A, class... More> A first_parameter(R (C::*)(A, More...));
template <class R, class C, class A, class... More> A first_parameter(R (C::*)(A, More...) const);
template <class R, class C, class A, class... More> A first_parameter(R (C::*)(A, More...) &);
template <class R, class C, class A, class... More> A first_parameter(R (C::*)(A, More...) const &);
void first_parameter(Ignored);

template <class F> auto call_operator(int) -> decltype(&F::operator());
template <class F> F call_operator(long);

template <class F>
struct TakesInteger : std::is_integral<typename std::decay<decltype(detail::first_parameter(
                          std::declval<decltype(detail::call_operator<Decay<F>>(0))>()))>::type> {};

template <class Target> using IsPointer = std::is_convertible<Target &, const void *>;

// Each scheduling method has three overloads, of which these choose one.
template <class Target, class F>
using IfUsual = If<IsPointer<Target>::value && !TakesInteger<F>::value>;
template <class Target, class F>
using IfInteger = If<IsPointer<Target>::value && TakesInteger<F>::value>;
template <class Target> using IfNoPointer = If<!IsPointer<Target>::value>;

template <class F, class... Arguments>
auto accepts(int)
    -> decltype(void(std::declval<F &>()(std::declval<Arguments>()...)), std::true_type());
template <class F, class... Arguments> std::false_type accepts(long);
template <class F, class... Arguments>
struct Accepts : decltype(detail::accepts<F, Arguments...>(0)) {};

// The second question is put only if the first fails, since a generic lambda may not survive it.
template <class F>
struct AcceptsDtOrNothing
    : std::conditional<Accepts<F, float &>::value, std::true_type, Accepts<F>>::type {};

// What is kept for a callback `F` on a `Target`, or NoCallable if the two do not go together.
struct NoCallable {};
template <class Target, class F>
auto kept(int) -> typename std::decay<decltype(detail::callable(std::declval<Target &>(),
                                                                std::declval<F>()))>::type;
template <class Target, class F> NoCallable kept(long);
template <class Target, class F> using Kept = decltype(detail::kept<Target, F>(0));

template <class F> using IsStorable = std::is_constructible<Decay<F>, F>;

// Whether this target and callback can be scheduled. If not, exactly one assertion fails, and the
// caller goes no further, so that the message stands alone.
template <class Target, class F> struct CheckEntry {
    static constexpr bool is_pointer = IsPointer<Target>::value;
    static constexpr bool is_callable = AcceptsDtOrNothing<Kept<Target, F>>::value;
    static constexpr bool is_member = IsMember<F>::value;
    static constexpr bool is_stored = IsStorable<F>::value;

    static_assert(is_pointer,
                  "ccsched: the target must be a pointer or nullptr. Write &object, this or "
                  "smart_pointer.get(); for an integer id, reinterpret_cast<void *>(id)");
    static_assert(!is_pointer || is_callable || !is_member,
                  "ccsched: a member function must take (float dt) or nothing, and belong to the "
                  "class that the target points to. Otherwise write a lambda that calls it");
    static_assert(!is_pointer || is_callable || is_member,
                  "ccsched: the callback must take (float dt) or nothing. Write [&](float dt) "
                  "{ ... }, and capture whatever else it needs");
    static_assert(!is_pointer || !is_callable || is_stored,
                  "ccsched: this callback cannot be copied. Write std::move(callback), or "
                  "std::ref(callback) if it outlives the entry");

    using Fits = std::integral_constant<bool, is_pointer && is_callable && is_stored>;
};

// The same for the function of a post.
template <class F> struct CheckPost {
    static constexpr bool is_callable = Accepts<Decay<F>>::value;
    static constexpr bool is_stored = IsStorable<F>::value;

    static_assert(is_callable, "ccsched: a post takes no argument. Write [=] { ... }");
    static_assert(!is_callable || is_stored,
                  "ccsched: this function cannot be copied. Write std::move(function)");

    using Fits = std::integral_constant<bool, is_callable && is_stored>;
};

} // namespace detail

} // namespace ccsched

#endif
