// Selectors are the same just when == says so.

#include "support.h"

using namespace GAME;

namespace {

struct Base : Object {
    virtual void think(float) { note("Base::think"); }
    virtual void rest(float) { note("Base::rest"); }
};

struct Derived : Base {
    void think(float) { note("Derived::think"); }
};

struct Eager : Base {
    explicit Eager(Scheduler &s) { schedule(s, selector(&Base::think), this, 0); }
};

struct LateOverride : Eager {
    explicit LateOverride(Scheduler &s) : Eager(s) {}
    void think(float) { note("LateOverride::think"); }
};

struct Gun {
    virtual ~Gun() {}
    void fire(float) { note(name); }
    const char *name;
};

struct Left : Gun {};
struct Right : Gun {};

// The engine's base comes in the middle, so a pointer to it is not a pointer to the whole.
struct Ship : Left, Object, Right {
    Ship() {
        Left::name = "left";
        Right::name = "right";
    }
    void update(float) { note(Right::name); }
};

template <class Side> cocos2d::SEL_SCHEDULE gun() {
    void (Side::*const fire)(float) = &Gun::fire;
    return selector<Ship>(fire);
}

} // namespace

TEST(an_override_is_the_same_selector_as_its_base) {
    Derived d;
    Stage s;
    CHECK(selector(&Base::think) == selector(&Derived::think));
    schedule(s, selector(&Base::think), &d, 0);
    schedule(s, selector(&Derived::think), &d, 0);
    schedule(s, selector(&Base::rest), &d, 0);
    frame(s);
    CHECK_EQ(frame(s), "Derived::think Base::rest");
    unschedule(s, selector(&Derived::think), &d);
    CHECK_EQ(frame(s), "Base::rest");
}

TEST(a_virtual_selector_is_resolved_at_the_call) {
    Stage s;
    LateOverride object(s);
    frame(s);
    CHECK_EQ(frame(s), "LateOverride::think");
    clear(s, &object);
}

TEST(one_method_in_two_bases_is_two_selectors) {
    Ship ship;
    Stage s;
    CHECK(gun<Left>() != gun<Right>());
    schedule(s, gun<Left>(), &ship, 0);
    schedule(s, gun<Right>(), &ship, 0);
    frame(s);
    CHECK_EQ(frame(s), "left right");
    unschedule(s, gun<Left>(), &ship);
    CHECK_EQ(frame(s), "right");
}

TEST(an_update_reaches_a_class_with_several_bases) {
    Ship ship;
    Stage s;
    schedule_update(s, &ship, 0, false);
    CHECK_EQ(frame(s), "right");
#if COCOS == 2
    s.unscheduleUpdateForTarget(&ship);
#else
    // As in the engine, the target is the pointer as given, not its Ref.
    s.unscheduleUpdate(static_cast<Object *>(&ship));
    CHECK_EQ(frame(s), "right");
    s.unscheduleUpdate(&ship);
#endif
    CHECK_EQ(frame(s), "");
}
