// The objects that stand for the game's targets and lambdas. C++98.

#ifndef CCSCHED_PLAYER_ACTORS_HPP
#define CCSCHED_PLAYER_ACTORS_HPP

#include "engine.hpp"
#include "stage.hpp"

#include <algorithm>
#include <new>

namespace ccsched_recording {

class Role;

// A target.
class Actor : public GameObject {
public:
    // How many different methods can be scheduled at one address.
    static const size_t method_count = 256;

    explicit Actor(Role &role) : role_(role) {}
    ~Actor();

    // The memory is its role's.
    static void *operator new(size_t, void *memory) { return memory; }
    static void operator delete(void *, void *) {}
    static void operator delete(void *) {} // NOLINT(misc-new-delete-overloads)

    // In 2.x this overrides the engine's method; 3.x finds it by its name.
    void update(float dt);
    template <size_t Index> void method(float dt) { fire(Index, dt); }

    Role &role() const { return role_; }

private:
    void fire(size_t index, float dt);

    Role &role_;
};

// Puts Actor's methods from `First` on into `table`. It halves the range, to keep templates
// shallow.
template <size_t First, size_t Count> struct MethodTable {
    static void fill(engine::SEL_SCHEDULE *table) {
        MethodTable<First, Count / 2>::fill(table);
        MethodTable<First + Count / 2, Count / 2>::fill(table);
    }
};

template <size_t First> struct MethodTable<First, 1> {
    static void fill(engine::SEL_SCHEDULE *table) {
        table[First] = static_cast<engine::SEL_SCHEDULE>(&Actor::method<First>);
    }
};

// One address of the recorded game, tN, at which one actor after another may live.
class Role {
public:
    Role(Audience &audience, uint32_t number)
        : audience_(audience), number_(number), state_(Empty) {}
    ~Role() {
        if (state_ == Alive) actor()->~Actor();
    }

    // Only an address, unless `enter` has been called.
    Actor *actor() { return reinterpret_cast<Actor *>(storage_.bytes); }
    uint32_t number() const { return number_; }
    bool is_dying() const { return state_ == Dying; }

    // Makes an actor if there is none, and returns whether it did. The caller has its one
    // reference.
    bool enter() {
        if (state_ != Empty) return false;
        new (storage_.bytes) Actor(*this);
        state_ = Alive;
        return true;
    }

    // Which of the actor's methods stands for the recorded one.
    size_t method_index(uint32_t selector) {
        const size_t index =
            size_t(std::find(selectors_.begin(), selectors_.end(), selector) - selectors_.begin());
        if (index == selectors_.size()) selectors_.push_back(selector);
        return index;
    }

private:
    friend class Actor;

    Role(const Role &);
    Role &operator=(const Role &);

    union {
        char bytes[sizeof(Actor)];
        long double alignment;
    } storage_;
    Audience &audience_;
    const uint32_t number_;
    enum { Empty, Alive, Dying } state_;
    std::vector<uint32_t> selectors_;
};

inline Actor::~Actor() {
    role_.state_ = Role::Dying;
    role_.audience_.destroyed(make_name(Name::Target, role_.number_));
    role_.state_ = Role::Empty;
}

inline void Actor::update(float dt) {
    role_.audience_.called(make_name(Name::Update, role_.number_), dt);
}

inline void Actor::fire(size_t index, float dt) {
    role_.audience_.called(make_name(Name::Method, role_.number_, role_.selectors_[index]), dt);
}

// A keyed timer's or a post's function. It is as small and plain as most lambdas.
struct Lambda {
    void operator()(float dt = 0) const { audience->called(make_name(kind(), owner, key), dt); }
    uint32_t kind() const { return key != 0 ? Name::Key : Name::Post; }

    Audience *audience;
    uint32_t owner;
    // 0 in a post.
    uint32_t key;
};

// A function that reports when its last copy dies, as a captured smart pointer would.
class WatchedLambda {
public:
    explicit WatchedLambda(const Lambda &lambda) : lambda_(lambda), copies_(new size_t(1)) {}
    WatchedLambda(const WatchedLambda &other) : lambda_(other.lambda_), copies_(other.copies_) {
        ++*copies_;
    }
    ~WatchedLambda() {
        if (--*copies_ != 0) return; // NOLINT(clang-analyzer-cplusplus.NewDelete): it is counted
        delete copies_;
        lambda_.audience->destroyed(make_name(lambda_.kind(), lambda_.owner, lambda_.key));
    }

    void operator()(float dt = 0) const { lambda_(dt); }

private:
    WatchedLambda &operator=(const WatchedLambda &);

    const Lambda lambda_;
    size_t *copies_;
};

} // namespace ccsched_recording

#endif
