// Part of the drop-in scheduler, and no interface for games. C++98.
// Finds out what a target's class is and which code a callback runs. It is used only while
// diagnostics are on. Each function gives NULL where the platform cannot tell.

#ifndef CCSCHED_DROPIN_NAMES_HPP
#define CCSCHED_DROPIN_NAMES_HPP

#include "member_pointer.hpp"
#include "settings.hpp"

#include <typeinfo>

#if CCSCHED_DROPIN_GIVES_NAMES
#include "name_table.hpp"
#endif

namespace ccsched_dropin {

#if CCSCHED_DROPIN_GIVES_NAMES

inline const char *class_name(const std::type_info *type) { return type ? type_name(*type) : NULL; }

#if CCSCHED_DROPIN_KNOWS_ABI && CCSCHED_DROPIN_KNOWS_MODULES
// A type_info is of one of three classes, as its own class has no base, one, or several.
struct NoBase {};
struct OneBase : NoBase {};
struct OtherBases : virtual NoBase {};

// The word at `address`, or NULL if that is not aligned. It may reach past the end of a small
// object, which an aligned word can do without leaving its page.
__attribute__((no_sanitize_address)) inline const char *peek(const void *address) {
    typedef const char *__attribute__((may_alias)) Word;
    if (reinterpret_cast<uintptr_t>(address) % sizeof(Word) != 0) return NULL;
    return *static_cast<const volatile Word *>(address);
}

// Games do cast plain structs to Ref *, so this checks each step before it takes it.
inline bool has_type_info(const void *object) {
    const char *table = peek(object);
    if (!may_be_in_a_module(table) || !may_be_in_a_module(table - sizeof table)) return false;
    const char *type = peek(table - sizeof table);
    if (!may_be_in_a_module(type)) return false;
    const char *kind = peek(type);
    return kind == peek(&typeid(NoBase)) || kind == peek(&typeid(OneBase)) ||
           kind == peek(&typeid(OtherBases));
}
#else
inline bool has_type_info(const void *) { return true; }
#endif

template <class Object> const char *find_class_name(Object *object) {
    // A class compiled with -fno-rtti has NULL here. The language says that cannot be, so without
    // `volatile` the compiler would drop the check for it.
    const std::type_info *volatile type = has_type_info(object) ? &typeid(*object) : NULL;
    return class_name(type);
}

// Each step of each action asks, so the latest answers are kept by their virtual tables.
template <class Object> const char *class_name_of(Object *object) {
#if CCSCHED_DROPIN_KNOWS_ABI && CCSCHED_DROPIN_KNOWS_MODULES
    static Flag in_use;
    static struct Answer {
        const char *table;
        const char *name;
    } answers[251];
    const char *table = peek(object);
    Answer &answer =
        answers[reinterpret_cast<uintptr_t>(table) % (sizeof answers / sizeof *answers)];
    {
        const SpinLock lock(in_use);
        if (answer.table == table) return answer.name;
    }
    const Answer found = {table, find_class_name(object)};
    const SpinLock lock(in_use);
    answer = found;
    return found.name;
#else
    return find_class_name(object);
#endif
}

// The method that the member pointer at `member` calls on `object`.
inline const char *method_name(const void *member, const void *object) {
#if CCSCHED_DROPIN_KNOWS_ABI
    const MemberPointer parts(member);
    if (!parts.is_virtual()) return function_name(pointer_at(member));
    const char *table = pointer_at(static_cast<const char *>(object) + parts.this_offset());
    if (!may_be_in_a_module(table)) return NULL;
    return function_name(pointer_at(table + parts.table_offset()));
#else
    (void)member, (void)object;
    return NULL;
#endif
}

// Most callables are told apart by their type. These kinds share it with other code, and begin
// with the pointer that says which code they run.
enum CallableKind { other_callable, function_pointer, bound_function, bound_method };

inline CallableKind callable_kind(const std::type_info &type) {
    static const struct {
        const char *mangled_start;
        CallableKind kind;
    } kinds[] = {
        {"PF", function_pointer},
        {"PDoF", function_pointer},
        // What std::bind returns in libstdc++, and in libc++ as Apple and Android name it.
        {"St5_BindIFP", bound_function},
        {"St5_BindIFM", bound_method},
        {"NSt3__16__bindIRF", bound_function},
        {"NSt3__16__bindIP", bound_function},
        {"NSt3__16__bindIM", bound_method},
        {"NSt6__ndk16__bindIRF", bound_function},
        {"NSt6__ndk16__bindIP", bound_function},
        {"NSt6__ndk16__bindIM", bound_method},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; ++i) {
        const char *start = kinds[i].mangled_start;
        if (strncmp(type.name(), start, strlen(start)) == 0) return kinds[i].kind;
    }
    return other_callable;
}

// A lambda's type says where it was written. `callable` may be NULL if only the type is known.
inline const char *callable_name(const std::type_info &type, const void *callable) {
    const CallableKind kind = callable ? callable_kind(type) : other_callable;
    if (kind == other_callable) return type_name(type);
    if (kind != bound_method) return function_name(pointer_at(callable));
#if CCSCHED_DROPIN_KNOWS_ABI
    const MemberPointer parts(callable);
    if (!parts.is_virtual()) return function_name(pointer_at(callable));
    return type_name(type, parts.table_offset() / sizeof(void *) + 1);
#else
    return type_name(type);
#endif
}

#else

inline const char *class_name(const std::type_info *) { return NULL; }
inline const char *class_name_of(const void *) { return NULL; }
inline const char *method_name(const void *, const void *) { return NULL; }
inline const char *callable_name(const std::type_info &, const void *) { return NULL; }

#endif

} // namespace ccsched_dropin

#endif
