// Part of ccsched.hpp: an entry as the hooks of save() and restore() see it.
#ifndef CCSCHED_CPP_BINDING_HPP
#define CCSCHED_CPP_BINDING_HPP

#include "checks.hpp"

#include <new>

namespace ccsched {
namespace detail {
template <class Hook> class Binder;
}

/// A ccsched_binding with helpers for C++ callbacks. A lambda cannot be written to a file, so when
/// saving you tell an entry by its `target`, `kind`, key or member function, and set the ids. When
/// restoring you read the ids and the key, and give the callback again with bind(). To leave an
/// entry out of either, set `drop` and return true.
class Binding : public ccsched_binding {
public:
    Binding(const Binding &) = delete;
    Binding &operator=(const Binding &) = delete;
    ~Binding() { free_callback(); }

    /// The timer's key, which is saved with it; empty if it has none.
    std::string key() const {
        if (selector.kind != CCSCHED_SELECTOR_KEY || selector.length == 0) return std::string();
        return std::string(static_cast<const char *>(selector.bytes), selector.length);
    }

    /// When saving: whether this is the timer that find_timer(object, member) finds.
    template <class Object, class Signature, class Class>
    bool is_timer(Object *object, Signature Class::*member) const noexcept {
        const detail::Selector bytes(object, member);
        const ccsched_selector wanted = bytes.get();
        return target == detail::address(object) && selector.kind == wanted.kind &&
               selector.length == wanted.length &&
               std::memcmp(selector.bytes, wanted.bytes, wanted.length) == 0;
    }

    /// When restoring: gives the entry its target and callback, as you would for scheduling. Return
    /// its result from the hook; it is false if the callback is empty or memory has run out.
    template <class Target, class F> bool bind(Target &&object, F &&function) {
        return bind_if(typename detail::CheckEntry<Target, F>::Fits(), object,
                       std::forward<F>(function));
    }

private:
    template <class Hook> friend class detail::Binder;
    Binding() noexcept : ccsched_binding() {}

    template <class... Unfit> static bool bind_if(std::false_type, Unfit &&...) { return false; }
    template <class Target, class F> bool bind_if(std::true_type, Target &object, F &&function) {
        using Boxed = detail::Box<detail::Kept<Target, F>>;
        if (selector.kind == CCSCHED_SELECTOR_MEMBER) {
            member_ = detail::Selector(object, function);
            selector = member_.get();
        }
        auto &&callable = detail::callable(object, std::forward<F>(function));
        if (detail::is_null(callable)) return false;
        free_callback();
        target = detail::address(object);
        callback = &Boxed::callback;
        context = new (std::nothrow) Boxed(std::forward<decltype(callable)>(callable), 0);
        owns_callback_ = context != nullptr;
        destroy = owns_callback_ ? &Boxed::destroy : nullptr;
        out_of_memory_ = !owns_callback_;
        return owns_callback_;
    }

    void free_callback() {
        if (owns_callback_) destroy(context);
        owns_callback_ = false;
    }

    detail::Selector member_{nullptr, nullptr};
    // From bind() until the hook returns, so that a hook that throws leaks nothing.
    bool owns_callback_ = false;
    bool out_of_memory_ = false;
};

namespace detail {

// Makes a ccsched_bind_fn of a callable. The Binding lives here, since the library reads the bytes
// of a member selector after the hook has returned.
template <class Hook> class Binder {
public:
    explicit Binder(Hook &hook) noexcept : hook_(hook) {}

    static bool call(void *binder, ccsched_binding *binding) {
        Binder &self = *static_cast<Binder *>(binder);
        ccsched_binding &copy = self.entry_;
        copy = *binding;
        const bool known = self.hook_(self.entry_);
        *binding = copy;
        self.entry_.owns_callback_ = false;
        return known;
    }

    // The library takes any false from the hook for an unknown id.
    ccsched_status explain(ccsched_status status) const noexcept {
        return status == CCSCHED_UNKNOWN_ID && entry_.out_of_memory_ ? CCSCHED_OUT_OF_MEMORY
                                                                     : status;
    }

private:
    Hook &hook_;
    Binding entry_;
};

} // namespace detail

} // namespace ccsched

#endif
