// What the drop-in's tests share: a journal of calls, and objects that write to it. C++98.

#ifndef CCSCHED_DROPIN_TESTS_SUPPORT_H
#define CCSCHED_DROPIN_TESTS_SUPPORT_H

#include "check.h"
#include "versions.h"

namespace GAME {

const unsigned int forever = UINT_MAX - 1;

inline std::string &journal() {
    static std::string text;
    return text;
}

inline void note(const std::string &event) {
    journal().append(journal().empty() ? "" : " ").append(event);
}

inline void note(const std::string &event, float number) {
    std::ostringstream text;
    text << event << '(' << number << ')';
    note(text.str());
}

// The events since the last call.
inline std::string events() {
    std::string taken;
    taken.swap(journal());
    return taken;
}

// One frame as the director runs it; returns the events.
inline std::string frame(Scheduler &scheduler, float dt = 1) {
    scheduler.update(dt);
    standin::end_frame();
    return events();
}

inline bool contains(const std::string &text, const char *part) {
    return text.find(part) != std::string::npos;
}

// A scheduler that starts with an empty journal and log, and must leave nothing unread in the log.
class Stage : public Scheduler {
public:
    Stage() {
        update(0); // Lines are held back until a thread has ticked.
        events();
        standin::take_log();
    }
    ~Stage() {
        Scheduler().update(0); // It brings out the lines of other threads.
        CHECK_EQ(standin::take_log(), "");
    }
};

// One on the stack must be declared before its scheduler, which in 2.x releases it.
class Actor : public Node {
public:
    explicit Actor(const char *name) : name_(name) {}
    ~Actor() { note("~" + name_); }
    void update(float dt) { note(name_ + ".update", dt); }
    void walk(float dt) { note(name_ + ".walk", dt); }
    void shoot(float dt) { note(name_ + ".shoot", dt); }

private:
    std::string name_;
};

const cocos2d::SEL_SCHEDULE walk = static_cast<cocos2d::SEL_SCHEDULE>(&Actor::walk);
const cocos2d::SEL_SCHEDULE shoot = static_cast<cocos2d::SEL_SCHEDULE>(&Actor::shoot);

#if COCOS == 2 || AXMOL || CC_ENABLE_SCRIPT_BINDING
class Scripts : public ScriptHost {
public:
    void called(int handler, float dt) { note(name(handler), dt); }
    void removeScriptHandler(int handler) { note("~" + name(handler)); }

private:
    static std::string name(int handler) {
        return std::string("h") + static_cast<char>('0' + handler);
    }
};
#endif

} // namespace GAME

#endif
