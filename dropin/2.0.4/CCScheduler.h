// CCScheduler.h for cocos2d-x 2.0.4, backed by ccsched (MIT licence). See its docs/swap.md.
//
// Every game file includes this header, and on Windows the game does not link the library. So it
// includes nothing of ccsched's, and nothing inline here calls it.

#ifndef CCSCHED_DROPIN_CCSCHEDULER_H
#define CCSCHED_DROPIN_CCSCHEDULER_H

#include "cocoa/CCObject.h"
// Not used here: engine files count on getting it from this header.
#include "support/data_support/uthash.h"

#include <limits.h>

// Lets a game that must also build with the stock scheduler guard its use of getCCSched().
#define CCSCHED_DROPIN 1
// The same for logTimings and the other helps of docs/diagnostics.md.
#define CCSCHED_DROPIN_DIAGNOSES 1

// The priority of the engine's own updates, and the lowest that a game should use.
#define kCCPrioritySystem INT_MIN
#define kCCPriorityNonSystemMin (kCCPrioritySystem + 1)

struct ccsched_t;

NS_CC_BEGIN

class CCArray;
class CCSet;

/** A timer that its owner ticks. It does not retain its target. */
class CC_DLL CCTimer : public CCObject {
public:
    CCTimer();

    static CCTimer *timerWithTarget(CCObject *target, SEL_SCHEDULE selector);
    static CCTimer *timerWithTarget(CCObject *target, SEL_SCHEDULE selector, float seconds);
    static CCTimer *timerWithScriptHandler(int handler, float seconds);

    bool initWithTarget(CCObject *target, SEL_SCHEDULE selector);
    bool initWithTarget(CCObject *target, SEL_SCHEDULE selector, float seconds, unsigned int repeat,
                        float delay);
    bool initWithScriptHandler(int handler, float seconds);

    float getInterval() { return m_fInterval; }
    void setInterval(float interval) { m_fInterval = interval; }
    int getScriptHandler() { return m_nScriptHandler; }

    void update(float dt);

    SEL_SCHEDULE m_pfnSelector;
    float m_fInterval;

protected:
    CCObject *m_pTarget;
    int m_nScriptHandler;
    float m_fElapsed;
    float m_fDelay;
    unsigned int m_nTimesExecuted;
    unsigned int m_nRepeat;
    bool m_bRunForever;
    bool m_bUseDelay;

private:
    // The engine's versions name these two members differently.
    unsigned int &callCount() { return m_nTimesExecuted; }
    unsigned int &repeatLimit() { return m_nRepeat; }
};

/** Calls updates, timers and script entries once a frame. It retains their targets. */
class CC_DLL CCScheduler : public CCObject {
public:
    CCScheduler();
    ~CCScheduler();

    /**
     * The C scheduler, for the functions of ccsched.h. This object owns it. A target that you give
     * it must be a CCObject * or NULL, since it is retained.
     */
    ccsched_t *getCCSched() const;

    /** Logs the table of timings, if they are on. */
    void logTimings();

    float getTimeScale() { return m_fTimeScale; }
    void setTimeScale(float timeScale);

    /** One tick. The director calls it, or another scheduler that has this one as a target. */
    void update(float dt);

    /** Calls the selector `repeat` + 1 times. If it is scheduled, only its interval changes. */
    void scheduleSelector(SEL_SCHEDULE selector, CCObject *target, float interval, bool paused,
                          unsigned int repeat, float delay);
    void scheduleSelector(SEL_SCHEDULE selector, CCObject *target, float interval, bool paused);
    /** Calls target->update on every tick, lower priority first. */
    void scheduleUpdateForTarget(CCObject *target, int priority, bool paused);
    /** Returns the id for unscheduleScriptEntry, or 0 if the entry was refused. */
    unsigned int scheduleScriptFunc(unsigned int handler, float interval, bool paused);

    void unscheduleSelector(SEL_SCHEDULE selector, CCObject *target);
    void unscheduleUpdateForTarget(const CCObject *target);
    void unscheduleScriptEntry(unsigned int id);
    void unscheduleAllSelectorsForTarget(CCObject *target);
    void unscheduleAllSelectors();
    /** Spares only the targets that have no timer, and an update below `minPriority`. */
    void unscheduleAllSelectorsWithMinPriority(int minPriority);

    void pauseTarget(CCObject *target);
    void resumeTarget(CCObject *target);
    /** Answers for the target's timers alone. */
    bool isTargetPaused(CCObject *target);
    /** These two return an autoreleased set for resumeTargets. */
    CCSet *pauseAllTargets();
    CCSet *pauseAllTargetsWithMinPriority(int minPriority);
    void resumeTargets(CCSet *targets);

protected:
    float m_fTimeScale;

private:
    CCScheduler(const CCScheduler &);
    CCScheduler &operator=(const CCScheduler &);

    float m_fAppliedTimeScale;
    ccsched_t *m_pCore;
};

/** Times the rest of its block. `swap.py --actions` puts these into the engine's action files. */
class CC_DLL SchedulerActionTimer {
public:
    /** For one step of an action. */
    template <class Action> explicit SchedulerActionTimer(Action *action) : _timing(NULL) {
        if (!isWanted() || !action->getTarget()) return;
        beginStep(action->getTarget()->getScheduler(), action->getTarget(), action);
    }
    /** For the method that a CCCallFunc calls in such a step. */
    template <class Method>
    SchedulerActionTimer(CCObject *object, const Method &method) : _timing(NULL) {
        beginMethod(object, &method);
    }
    ~SchedulerActionTimer() {
        if (_timing) end();
    }

private:
    SchedulerActionTimer(const SchedulerActionTimer &);
    SchedulerActionTimer &operator=(const SchedulerActionTimer &);

    static bool isWanted();
    void beginStep(CCScheduler *scheduler, CCObject *node, CCObject *action);
    void beginMethod(CCObject *object, const void *method);
    void end();

    void *_timing;
};

NS_CC_END

#endif
