// What the compiler says about mistakes. check-messages compiles this file twice, with ERRORS and
// without, and expects one message for each "says" comment, and no other.
#include "ccsched.hpp"

#include <memory>

using ccsched::Seconds;
using ccsched::Ticks;

struct Enemy {
    void think() {}
    void hit(int /*damage*/) {}
    void aim(float /*x*/, float /*y*/) {}
};

struct Door {
    void open() {}
};

struct MoveOnly {
    std::unique_ptr<int> number;
    void operator()() const {}
};

void nothing() {}
void count(long /*frames*/) {}

void mistakes(const ccsched::Scheduler &scheduler, Enemy &enemy) {
#ifdef ERRORS
    const Enemy &constant = enemy;
    const std::unique_ptr<Enemy> owned;
    MoveOnly move_only;
    scheduler.schedule_update(move_only, nothing);            // says: must be a pointer
    scheduler.schedule_timer(enemy, &Enemy::think, Ticks(1)); // says: must be a pointer
    scheduler.schedule_timer(42, nothing, Seconds(1));        // says: must be a pointer
    scheduler.every(owned, Ticks(1), &Enemy::think);          // says: must be a pointer
    scheduler.schedule_timer(&enemy, &Door::open, Ticks(1));  // says: a member function must
    scheduler.after(&enemy, Seconds(1), &Enemy::aim);         // says: a member function must
    scheduler.after(Seconds(1), &Enemy::think);               // says: a member function must
    scheduler.schedule_update(&constant, &Enemy::think);      // says: a member function must
    scheduler.schedule_update(&enemy, [](Enemy *, float) {}); // says: the callback must take
    scheduler.schedule_update(&enemy, "think");               // says: the callback must take
    scheduler.schedule_update(&enemy, move_only);             // says: std::move(callback)
    scheduler.post([](float) {});                             // says: a post takes no argument
    scheduler.post(move_only);                                // says: std::move(function)
    scheduler.every(Seconds(1), count);                       // says: takes an integer
#else
    const std::function<void(unsigned)> wrapped;
    scheduler.schedule_update(&enemy, [](int) {});                  // says: takes an integer
    scheduler.schedule_update(&enemy, [](const bool &) mutable {}); // says: takes an integer
    scheduler.schedule_timer(&enemy, &Enemy::hit, Seconds(1));      // says: takes an integer
    scheduler.schedule_timer(&enemy, count, Ticks(1));              // says: takes an integer
    scheduler.schedule_timer(&enemy, wrapped, Seconds(1), 0, {});   // says: takes an integer
    scheduler.schedule_timer(&enemy, nothing, Seconds(1), true);    // says: true makes two calls
    scheduler.schedule_timer(&enemy, nothing, Ticks(1), false);     // says: true makes two calls
#endif
}
