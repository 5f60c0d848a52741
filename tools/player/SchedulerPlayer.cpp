// Generated from tools/player/src by tools/player/amalgamate. Do not edit it; run "make player".
//
// Plays a recording of a game on the engine's scheduler, and says whether it makes the same calls
// and how long it takes. This is ordinary game code for cocos2d-x 2.0.3 to 4.0 and axmol. It needs
// nothing else of ccsched's, so it builds with the stock scheduler as well as the swapped one. Use
// a release build. See ccsched's docs/recording.md (MIT licence).
//
// Add this file to your game, and at the start of AppDelegate::applicationDidFinishLaunching write
//
//     int playSchedulerRecording(const char *path);
//     playSchedulerRecording("ccsched-recording.txt");
//
// It writes its answer to the engine's log. Or define SCHEDULER_PLAYER_MAIN for a program of its
// own, which needs no window:
//
//     SchedulerPlayer ccsched-recording.txt
//
// The result is 0 if all is the same, 1 at a difference, 2 if the file cannot be played, and 3 if
// there are only differences that ccsched makes on purpose.

// Makes a recording's calls on the engine's scheduler class, stock or swapped. C++98.

#ifndef CCSCHED_PLAYER_ENGINE_STAGE_HPP
#define CCSCHED_PLAYER_ENGINE_STAGE_HPP

// The objects that stand for the game's targets and lambdas. C++98.

#ifndef CCSCHED_PLAYER_ACTORS_HPP
#define CCSCHED_PLAYER_ACTORS_HPP

// One set of names for what the engine's versions spell differently. C++98.

#ifndef CCSCHED_PLAYER_ENGINE_HPP
#define CCSCHED_PLAYER_ENGINE_HPP

#if defined(__has_include)
#if __has_include("axmol.h")
#define SCHEDULER_PLAYER_AXMOL 1
#endif
#endif

#ifdef SCHEDULER_PLAYER_AXMOL
#include "axmol.h"
#else
#include "cocos2d.h"
#endif

#if defined(SCHEDULER_PLAYER_AXMOL) || COCOS2D_VERSION >= 0x00030000
#define SCHEDULER_PLAYER_ENGINE 3
#else
#define SCHEDULER_PLAYER_ENGINE 2
#endif

#if SCHEDULER_PLAYER_ENGINE == 2 || CC_ENABLE_SCRIPT_BINDING || AX_ENABLE_SCRIPT_BINDING
#define SCHEDULER_PLAYER_SCRIPTS 1
#endif

// One thing that happened at a scheduler: a call into it, or a callback out of it. A recording is a
// list of these. The recorder and the player share this file. C++98.

#ifndef CCSCHED_PLAYER_EVENT_HPP
#define CCSCHED_PLAYER_EVENT_HPP

#include <stdint.h>
#include <string.h>

namespace scheduler_player {

// The newest version of the format in docs/recording.md.
const uint32_t format_version = 1;

// As a repeat count. It is the engine's own value.
const uint32_t endless = 0xfffffffeU;

// The values are the library's CCSCHED_PROFILE_ constants, which the player cannot include.
enum Profile {
    cocos2 = 2,
    cocos3 = 3,
    cocos3_0 = 300,
    cocos3_2 = 302,
    cocos3_8 = 308,
    cocos3_15 = 315,
    axmol = 1000
};

// What an event is about: t1, t1.update, t1.s1, t1.k1, h1 or p1.
struct Name {
    // The values are part of the format, since the forecast hashes them.
    enum Kind { Nothing, Target, Update, Method, Key, Script, Post };

    bool has_target() const { return kind >= Target && kind <= Key; }
    bool is_timer() const { return kind == Method || kind == Key; }

    uint32_t kind;
    // The number of the target, the script entry or the post.
    uint32_t owner;
    // The number of the method, or of the key's text.
    uint32_t selector;
};

inline Name make_name(uint32_t kind, uint32_t owner, uint32_t selector = 0) {
    const Name name = {kind, owner, selector};
    return name;
}

inline bool operator==(const Name &a, const Name &b) {
    return a.owner == b.owner && a.kind == b.kind && a.selector == b.selector;
}

inline bool operator<(const Name &a, const Name &b) {
    if (a.owner != b.owner) return a.owner < b.owner;
    return a.kind != b.kind ? a.kind < b.kind : a.selector < b.selector;
}

// Fields that a verb does not use are zero, so that events can be compared field by field.
struct Event {
    // The values are part of the format too: add new ones at the end.
    enum Verb {
        // How the scheduler is set up.
        Open,
        Director,
        Cures,
        MaxDt,
        Close,
        // Calls into the scheduler.
        Timer,
        Untimer,
        Update,
        Unupdate,
        Clear,
        ClearFrom,
        Pause,
        Resume,
        PauseFrom,
        Script,
        Unscript,
        Post,
        Unpost,
        Scale,
        Tick,
        IsPaused,
        IsScheduled,
        // What the scheduler did.
        Listed,
        Refused,
        Call,
        Destroy,
        Return,
        Throw,
        Done,
        VerbCount
    };

    // A tick, a callback and a destructor each hold the events that happen inside them.
    bool opens_scope() const { return verb == Tick || verb == Call || verb == Destroy; }
    bool closes_scope() const { return verb == Return || verb == Throw || verb == Done; }
    static bool is_call_in(uint32_t verb) { return verb >= Timer && verb <= IsScheduled; }
    int32_t priority() const { return static_cast<int32_t>(count); }

    uint32_t verb;
    Name name;
    // An interval, a dt or a time scale.
    float seconds;
    float delay;
    // A repeat count, a priority, a profile or a set of cures.
    uint32_t count;
    // "paused", the answer to a question, or a profile's quirks.
    uint32_t flags;
    // The number of a text that says what the callback is in the game's code, or 0.
    uint32_t label;
};

inline Event make_event(uint32_t verb, Name name = Name()) {
    Event event = Event();
    event.verb = verb;
    event.name = name;
    return event;
}

// Floats are examined by their bits, because a game may be compiled with -ffast-math.
inline uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline float float_of(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

inline bool operator==(const Event &a, const Event &b) {
    return a.verb == b.verb && a.name == b.name && bits_of(a.seconds) == bits_of(b.seconds) &&
           bits_of(a.delay) == bits_of(b.delay) && a.count == b.count && a.flags == b.flags &&
           a.label == b.label;
}

const uint32_t sign_bit = 0x80000000U;
const uint32_t infinity_bits = 0x7f800000U;
const uint32_t nan_bits = 0x7fc00000U;

// The format has one NaN, where processors have many.
inline float with_one_nan(float value) {
    return (bits_of(value) & ~sign_bit) > infinity_bits ? float_of(nan_bits) : value;
}

} // namespace scheduler_player

#endif

#include <set>
#include <string>

namespace scheduler_player {

#ifdef SCHEDULER_PLAYER_AXMOL
namespace engine = ax;
typedef ax::Object GameObject;
inline void log_line(const std::string &line) { AXLOGI("{}", line); }
#elif SCHEDULER_PLAYER_ENGINE == 3
namespace engine = cocos2d;
typedef cocos2d::Ref GameObject;
inline void log_line(const std::string &line) { cocos2d::log("%s", line.c_str()); }
#else
namespace engine = cocos2d;
typedef cocos2d::CCObject GameObject;
// On Android, CCLog up to 2.1.4 uses its own result as a format string, so no % may reach it.
inline void log_line(std::string line) {
    for (size_t at = 0; (at = line.find('%', at)) != std::string::npos;)
        line.replace(at, 1, "\\x25");
    cocos2d::CCLog("%s", line.c_str());
}
#endif

#if SCHEDULER_PLAYER_ENGINE == 3

typedef engine::Scheduler GameScheduler;
typedef engine::AutoreleasePool GamePool;

inline void schedule(GameScheduler &s, engine::SEL_SCHEDULE method, GameObject *target,
                     const Event &call) {
    s.schedule(method, target, call.seconds, call.count, call.delay, call.flags != 0);
}
inline void unschedule(GameScheduler &s, engine::SEL_SCHEDULE method, GameObject *target) {
    s.unschedule(method, target);
}
template <class T> void schedule_update(GameScheduler &s, T *target, const Event &call) {
    s.scheduleUpdate(target, call.priority(), call.flags != 0);
}
inline void unschedule_update(GameScheduler &s, GameObject *target) { s.unscheduleUpdate(target); }
inline std::set<void *> pause_all(GameScheduler &s, int priority) {
    return s.pauseAllTargetsWithMinPriority(priority);
}

#else

typedef engine::CCScheduler GameScheduler;

struct GamePool {
    GamePool() { engine::CCPoolManager::sharedPoolManager()->push(); }
    ~GamePool() { engine::CCPoolManager::sharedPoolManager()->pop(); }
};

inline void schedule(GameScheduler &s, engine::SEL_SCHEDULE method, GameObject *target,
                     const Event &call) {
#if COCOS2D_VERSION >= 0x00020100
    s.scheduleSelector(method, target, call.seconds, call.count, call.delay, call.flags != 0);
#else
    s.scheduleSelector(method, target, call.seconds, call.flags != 0, call.count, call.delay);
#endif
}
inline void unschedule(GameScheduler &s, engine::SEL_SCHEDULE method, GameObject *target) {
    s.unscheduleSelector(method, target);
}
inline void schedule_update(GameScheduler &s, GameObject *target, const Event &call) {
    s.scheduleUpdateForTarget(target, call.priority(), call.flags != 0);
}
inline void unschedule_update(GameScheduler &s, GameObject *target) {
    s.unscheduleUpdateForTarget(target);
}
inline std::set<void *> pause_all(GameScheduler &s, int priority) {
    engine::CCSet *paused = s.pauseAllTargetsWithMinPriority(priority);
    return std::set<void *>(paused->begin(), paused->end());
}

#endif

#if SCHEDULER_PLAYER_ENGINE == 3 || COCOS2D_VERSION >= 0x00020100
inline void clear(GameScheduler &s, GameObject *target) { s.unscheduleAllForTarget(target); }
inline void clear_from(GameScheduler &s, int from) { s.unscheduleAllWithMinPriority(from); }
#else
inline void clear(GameScheduler &s, GameObject *target) {
    s.unscheduleAllSelectorsForTarget(target);
}
inline void clear_from(GameScheduler &s, int from) {
    s.unscheduleAllSelectorsWithMinPriority(from);
}
#endif

// No macro tells which releases and forks have posts, so the compiler is asked. A name that
// GameScheduler shares with OwnPosts is ambiguous in BothPosts, and that rules out an overload.
struct OwnPosts {
    void performFunctionInCocosThread();
    void removeAllFunctionsToBePerformedInCocosThread();
};
struct BothPosts : GameScheduler, OwnPosts {};

template <void (OwnPosts::*)()> struct Unambiguous;
template <class T> char find_post(Unambiguous<&T::performFunctionInCocosThread> *);
template <class T> long find_post(...);
template <class T>
char find_unpost(Unambiguous<&T::removeAllFunctionsToBePerformedInCocosThread> *);
template <class T> long find_unpost(...);

template <bool> struct Has {};

#ifdef SCHEDULER_PLAYER_AXMOL
const bool has_post = true;
const bool has_unpost = true;
template <class S, class F> void post(S &s, const F &f, Has<true>) { s.runOnAxmolThread(f); }
template <class S> void unpost(S &s, Has<true>) { s.removeAllPendingActions(); }
#else
const bool has_post = sizeof find_post<BothPosts>(0) > 1;
const bool has_unpost = sizeof find_unpost<BothPosts>(0) > 1;
template <class S, class F> void post(S &s, const F &f, Has<true>) {
    s.performFunctionInCocosThread(f);
}
template <class S> void unpost(S &s, Has<true>) {
    s.removeAllFunctionsToBePerformedInCocosThread();
}
template <class S, class F> void post(S &, const F &, Has<false>) {}
template <class S> void unpost(S &, Has<false>) {}
#endif

} // namespace scheduler_player

#endif

// What playing needs from a scheduler, and what the scheduler's callbacks report back. C++98.

#ifndef CCSCHED_PLAYER_STAGE_HPP
#define CCSCHED_PLAYER_STAGE_HPP

#include <string>
#include <vector>

namespace scheduler_player {

// What one scheduler's events hold, as found before they are played.
struct Outline {
    Outline()
        : profile(0), quirks(0), is_directors(false), has_scripts(false), has_destructors(false) {}

    uint32_t profile, quirks;
    bool is_directors, has_scripts;
    // Whether any destructor called the scheduler. If none did, they need not be reported.
    bool has_destructors;
};

class Audience {
public:
    virtual ~Audience() {}
    // A callback has begun. A post passes 0.
    virtual void called(const Name &name, float dt) = 0;
    // The scheduler has let go of a callback's captures, or in 2.x of a target.
    virtual void destroyed(const Name &name) = 0;
};

// One scheduler at a time, with objects that stand for the game's.
class Stage {
public:
    virtual ~Stage() {}

    // Whether the scheduler is the engine's own, which we differ from on purpose in a few cases.
    virtual bool is_stock() const = 0;

    // These two return why the stage cannot do it, or NULL. A stage that has opened is closed.
    virtual const char *open(const Outline &outline, const std::vector<std::string> &texts,
                             Audience &audience) = 0;
    // Sees each call of a frame before the frame is timed, and makes the objects that it needs.
    virtual const char *prepare(const Event &call) = 0;

    // Makes a call into the scheduler. Returns the answer, if it is a question.
    virtual bool perform(const Event &call) = 0;
    // Returns the numbers of the targets, in any order.
    virtual std::vector<uint32_t> pause_from(int32_t priority) = 0;
    virtual void end_frame() {}
    virtual void close() = 0;
};

} // namespace scheduler_player

#endif

#include <algorithm>
#include <new>

namespace scheduler_player {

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

} // namespace scheduler_player

#endif

// A script engine that runs no scripts, and only reports the calls of script entries. C++98.

#ifndef CCSCHED_PLAYER_SCRIPT_HOST_HPP
#define CCSCHED_PLAYER_SCRIPT_HOST_HPP

#ifdef SCHEDULER_PLAYER_SCRIPTS

// ScriptHost has the pure virtual methods of every release, so in any one some override nothing.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverloaded-virtual"
#endif

#if SCHEDULER_PLAYER_ENGINE == 2
namespace cocos2d {
class CCCallFunc;
class CCLayer;
class CCMenuItem;
class CCNotificationCenter;
class CCTouch;
} // namespace cocos2d
#endif

namespace scheduler_player {

// Only for the releases whose script engine has no type of this name.
enum ConfigType {};

#if SCHEDULER_PLAYER_ENGINE == 3
typedef engine::ScriptEngineProtocol GameScriptEngine;
inline engine::ScriptEngineManager &scripts() {
    return *engine::ScriptEngineManager::getInstance();
}
#else
typedef engine::CCScriptEngineProtocol GameScriptEngine;
inline engine::CCScriptEngineManager &scripts() {
    return *engine::CCScriptEngineManager::sharedManager();
}
#endif

// The handler of hN is N + 1, because to the engine 0 is no handler.
class ScriptHost : public GameScriptEngine {
public:
    explicit ScriptHost(Audience &audience) : audience_(audience) {}

    void removeScriptHandler(int handler) { audience_.destroyed(name_of(handler)); }
    int executeString(const char *) { return 0; }
    int executeScriptFile(const char *) { return 0; }
    int executeGlobalFunction(const char *) { return 0; }
    bool handleAssert(const char *) { return false; }
    bool handleAssert(const char *, const char *, const char *, int) { return false; }
    bool parseConfig(ConfigType, const std::string &) { return false; }

#if SCHEDULER_PLAYER_ENGINE == 3
    int sendEvent(engine::ScriptEvent *event) { return sendEvent(*event); }
    int sendEvent(const engine::ScriptEvent &event) {
        if (event.type != engine::kScheduleEvent) return 0;
        const auto *call = static_cast<const engine::SchedulerScriptData *>(event.data);
        return report(call->handler, call->elapse);
    }
    void removeScriptObjectByObject(GameObject *) {}
#ifdef SCHEDULER_PLAYER_AXMOL
    bool parseConfig(ConfigType, std::string_view) { return false; }
#endif
#else
    int executeSchedule(int handler, float dt, engine::CCNode *) { return report(handler, dt); }
    int executeSchedule(engine::CCTimer *timer, float dt, engine::CCNode *) {
        return timer ? report(timer->getScriptHandler(), dt) : 0;
    }
    engine::ccScriptType getScriptType() { return engine::kScriptTypeNone; }
    void removeScriptObjectByCCObject(GameObject *) {}
    int executeNodeEvent(engine::CCNode *, int) { return 0; }
    int executeMenuItemEvent(engine::CCMenuItem *) { return 0; }
    int executeNotificationEvent(engine::CCNotificationCenter *, const char *) { return 0; }
    int executeCallFuncActionEvent(engine::CCCallFunc *, GameObject *) { return 0; }
    int executeLayerTouchesEvent(engine::CCLayer *, int, engine::CCSet *) { return 0; }
    int executeLayerTouchEvent(engine::CCLayer *, int, engine::CCTouch *) { return 0; }
    int executeLayerKeypadEvent(engine::CCLayer *, int) { return 0; }
    int executeAccelerometerEvent(engine::CCLayer *, engine::CCAcceleration *) { return 0; }
    int executeEvent(int, const char *, GameObject *, const char *) { return 0; }
    bool executeAssert(bool, const char *) { return false; }
#endif

private:
    static Name name_of(int handler) {
        return make_name(Name::Script, static_cast<uint32_t>(handler) - 1);
    }

    int report(int handler, float dt) {
        audience_.called(name_of(handler), dt);
        return 0;
    }

    Audience &audience_;
};

} // namespace scheduler_player

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif
#endif

// Define it to have the drop-in apply the recording's cures. That needs ccsched's header and
// library.
#ifdef SCHEDULER_PLAYER_CURES
#include "ccsched.h"
#endif

namespace scheduler_player {

// It has a scheduler of its own, so that a running game's entries are neither timed nor disturbed.
class EngineStage : public Stage {
public:
    EngineStage() : texts_(NULL), audience_(NULL), scheduler_(NULL), pool_(NULL) {
#if SCHEDULER_PLAYER_ENGINE == 2
        directors_ = NULL;
#endif
        MethodTable<0, Actor::method_count>::fill(methods_);
    }

    bool is_stock() const {
#ifdef CCSCHED_DROPIN
        return false;
#else
        return true;
#endif
    }

    const char *open(const Outline &outline, const std::vector<std::string> &texts,
                     Audience &audience) {
        if (outline.has_scripts) {
#ifdef SCHEDULER_PLAYER_SCRIPTS
            if (scripts().getScriptEngine()) {
                return "the recording has script entries, so play it before the game sets its "
                       "script engine";
            }
            scripts().setScriptEngine(new ScriptHost(audience));
#else
            return "the recording has script entries, and this engine has no script bindings";
#endif
        }
        outline_ = outline;
        texts_ = &texts;
        audience_ = &audience;
        scheduler_ = new GameScheduler;
        // Those that the drop-in was compiled with make way for the recording's.
        perform(make_event(Event::Cures));
        perform(make_event(Event::MaxDt));
#if SCHEDULER_PLAYER_ENGINE == 2
        // A stock timer that is spent unschedules itself from the director's scheduler.
        if (outline.is_directors) {
            directors_ = engine::CCDirector::sharedDirector()->getScheduler();
            directors_->retain();
            engine::CCDirector::sharedDirector()->setScheduler(scheduler_);
        }
#endif
        pool_ = new GamePool;
        return NULL;
    }

    const char *prepare(const Event &call) {
        const bool needs_3 = call.name.kind == Name::Key || call.verb == Event::IsScheduled;
        if ((needs_3 && SCHEDULER_PLAYER_ENGINE == 2) || (call.verb == Event::Post && !has_post) ||
            (call.verb == Event::Unpost && !has_unpost)) {
            return "this engine's scheduler has no method for a call on this line";
        }
        if (call.name.kind == Name::Script && call.name.owner >= script_ids_.size()) {
            script_ids_.resize(call.name.owner + 1);
        }
        if (!call.name.has_target()) return NULL;
        while (roles_.size() <= call.name.owner) {
            roles_.push_back(new Role(*audience_, static_cast<uint32_t>(roles_.size())));
            if (!actors_die()) roles_.back()->enter();
        }
        if (call.name.kind == Name::Method &&
            roles_[call.name.owner]->method_index(call.name.selector) >= Actor::method_count) {
            return "one target has more than 256 different selectors";
        }
        return NULL;
    }

    bool perform(const Event &call) {
        GameScheduler &s = *scheduler_;
        switch (call.verb) {
        case Event::Tick: s.update(call.seconds); break;
        case Event::Timer:
        case Event::Update:
            call.name.kind == Name::Key ? schedule_lambda(call) : schedule_actor(call);
            break;
        case Event::Untimer: unschedule_timer(call.name); break;
        case Event::Unupdate: unschedule_update(s, actor(call.name)); break;
        case Event::Clear: clear(s, actor(call.name)); break;
        case Event::ClearFrom: clear_from(s, call.priority()); break;
        case Event::Pause: s.pauseTarget(actor(call.name)); break;
        case Event::Resume: s.resumeTarget(actor(call.name)); break;
        case Event::Post: schedule_lambda(call); break;
        case Event::Unpost: unpost(s, Has<has_unpost>()); break;
        case Event::Scale: s.setTimeScale(call.seconds); break;
        case Event::IsPaused: return s.isTargetPaused(actor(call.name));
#if SCHEDULER_PLAYER_ENGINE == 3
        case Event::IsScheduled:
            return call.name.kind == Name::Key ? s.isScheduled(key(call.name), actor(call.name))
                                               : s.isScheduled(method(call.name), actor(call.name));
#endif
#ifdef SCHEDULER_PLAYER_CURES
        case Event::Cures: ccsched_set_cures(s.getCCSched(), call.count); break;
        case Event::MaxDt: ccsched_set_max_dt(s.getCCSched(), call.seconds); break;
#endif
#ifdef SCHEDULER_PLAYER_SCRIPTS
        case Event::Script:
            script_ids_[call.name.owner] =
                s.scheduleScriptFunc(call.name.owner + 1, call.seconds, call.flags != 0);
            break;
        case Event::Unscript: s.unscheduleScriptEntry(script_ids_[call.name.owner]); break;
#endif
        default: break;
        }
        return false;
    }

    std::vector<uint32_t> pause_from(int32_t priority) {
        const std::set<void *> paused = pause_all(*scheduler_, priority);
        std::vector<uint32_t> numbers;
        for (std::set<void *>::const_iterator it = paused.begin(); it != paused.end(); ++it) {
            numbers.push_back(*it ? static_cast<Actor *>(*it)->role().number() : 0);
        }
        return numbers;
    }

    void end_frame() {
        delete pool_;
        pool_ = new GamePool;
    }

    void close() {
#if SCHEDULER_PLAYER_ENGINE == 2
        if (outline_.is_directors) {
            engine::CCDirector::sharedDirector()->setScheduler(directors_);
            directors_->release();
        }
#endif
        scheduler_->release();
        delete pool_;
        for (; !roles_.empty(); roles_.pop_back()) delete roles_.back();
        script_ids_.clear();
#ifdef SCHEDULER_PLAYER_SCRIPTS
        if (outline_.has_scripts) scripts().removeScriptEngine();
#endif
    }

private:
    // In 2.x the scheduler can hold the last reference to a target. To learn when it lets go, the
    // player gives up its own.
    bool actors_die() const { return SCHEDULER_PLAYER_ENGINE == 2 && outline_.has_destructors; }

    Actor *actor(const Name &name) const {
        return name.owner == 0 ? NULL : roles_[name.owner]->actor();
    }
    engine::SEL_SCHEDULE method(const Name &name) const {
        return methods_[roles_[name.owner]->method_index(name.selector)];
    }
    const std::string &key(const Name &name) const { return (*texts_)[name.selector]; }

    void schedule_actor(const Event &call) {
        Role &role = *roles_[call.name.owner];
        // A game that schedules an object from its destructor has crashed before long.
        if (role.is_dying()) return;
        const bool is_new = role.enter();
        if (call.verb == Event::Update) {
            schedule_update(*scheduler_, role.actor(), call);
        } else {
            schedule(*scheduler_, method(call.name), role.actor(), call);
        }
        if (is_new) role.actor()->release();
    }

    void schedule_lambda(const Event &call) {
        const Lambda lambda = {audience_, call.name.owner, call.name.selector};
        if (outline_.has_destructors) return schedule_function(WatchedLambda(lambda), call);
        schedule_function(lambda, call);
    }

    template <class Function> void schedule_function(const Function &function, const Event &call) {
        if (call.verb == Event::Post) return post(*scheduler_, function, Has<has_post>());
#if SCHEDULER_PLAYER_ENGINE == 3
        scheduler_->schedule(function, actor(call.name), call.seconds, call.count, call.delay,
                             call.flags != 0, key(call.name));
#endif
    }

    void unschedule_timer(const Name &name) {
#if SCHEDULER_PLAYER_ENGINE == 3
        if (name.kind == Name::Key) return scheduler_->unschedule(key(name), actor(name));
#endif
        unschedule(*scheduler_, method(name), actor(name));
    }

    Outline outline_;
    const std::vector<std::string> *texts_;
    Audience *audience_;
    GameScheduler *scheduler_;
#if SCHEDULER_PLAYER_ENGINE == 2
    // The director's own scheduler, while ours takes its place.
    GameScheduler *directors_;
#endif
    GamePool *pool_;
    // These two are by number.
    std::vector<Role *> roles_;
    std::vector<unsigned int> script_ids_;
    engine::SEL_SCHEDULE methods_[Actor::method_count];
};

} // namespace scheduler_player

#endif

// Plays a whole recording on a stage, and writes the report. C++98.

#ifndef CCSCHED_PLAYER_PLAYER_HPP
#define CCSCHED_PLAYER_PLAYER_HPP

// Puts a difference into words, and knows the cases in which ccsched differs on purpose. C++98.

#ifndef CCSCHED_PLAYER_EXPLAIN_HPP
#define CCSCHED_PLAYER_EXPLAIN_HPP

// Plays frames on a stage, and compares what its scheduler does with what was recorded. C++98.
// Nearly all of this is timed with the scheduler, so it leaves the wording to others.

#ifndef CCSCHED_PLAYER_PLAYBACK_HPP
#define CCSCHED_PLAYER_PLAYBACK_HPP

// The events of one frame: a tick, and the calls made since the tick before it. C++98.

#ifndef CCSCHED_PLAYER_FRAME_HPP
#define CCSCHED_PLAYER_FRAME_HPP

// Turns one scheduler's lines back into events, and refuses any that could not have happened.
// C++98, without exceptions.

#ifndef CCSCHED_PLAYER_EVENT_READER_HPP
#define CCSCHED_PLAYER_EVENT_READER_HPP

// Guesses the next event of one scheduler. The recorder writes only the events that this gets
// wrong, and the player, guessing alike, fills in the rest. C++98.
//
// The Agenda guesses the scheduler's side. For the game's side there is a table of habits: what the
// game did the last time that it was in the same situation. Any change to a guess needs a new
// version of the format.

#ifndef CCSCHED_PLAYER_FORECAST_HPP
#define CCSCHED_PLAYER_FORECAST_HPP

// Guesses which callback a tick makes next, from the events so far. C++98.
//
// This is a rough sketch of a scheduler, and nothing is judged by it. A wrong guess only makes the
// recorder spell the event out. What matters is that the recorder and the player guess alike on
// every machine, so any change to a guess needs a new version of the format.

#ifndef CCSCHED_PLAYER_AGENDA_HPP
#define CCSCHED_PLAYER_AGENDA_HPP

#include <deque>
#include <map>
#include <math.h>
#include <vector>

namespace scheduler_player {

class Agenda {
public:
    Agenda()
        : profile_(cocos3), keeps_remainder_(false), scale_(1), max_dt_(0), dt_(0), tick_(0),
          serial_(0), place_(idle()), cursor_(entries_.end()), cursor_is_stale_(false) {}

    // The next Call of the running tick, or Done.
    Event next() {
        while (cursor() != entries_.end() && !is_due(cursor_->second)) ++cursor_;
        if (cursor_ == entries_.end()) return make_event(Event::Done);
        Event call = make_event(Event::Call, cursor_->second.name);
        call.seconds = dt_for(cursor_->second);
        return call;
    }

    // Takes note of any event but the end of a callback.
    void note(const Event &event) {
        switch (event.verb) {
        case Event::Open: profile_ = event.count; break;
        case Event::Cures: keeps_remainder_ = (event.count & 1) != 0; break;
        case Event::MaxDt: max_dt_ = tame(event.seconds); break;
        case Event::Scale: scale_ = tame(event.seconds); break;
        case Event::Timer: add_timer(event); break;
        case Event::Update: add_update(event); break;
        case Event::Script: set_times(add(Scripts, -++serial_, event.name)->second, event); break;
        case Event::Post: add(Posts, ++serial_, event.name); break;
        case Event::Untimer:
        case Event::Unscript: remove(find(event.name)); break;
        case Event::Unupdate: remove_update(target(event.name)); break;
        case Event::Clear: clear(target(event.name)); break;
        case Event::ClearFrom: clear_from(event.priority()); break;
        case Event::Unpost: drop_posts(); break;
        case Event::Pause:
        case Event::Listed: target(event.name).set_paused(true); break;
        case Event::Resume: target(event.name).set_paused(false); break;
        case Event::Tick: begin_tick(event.seconds); break;
        case Event::Call: begin_call(event); break;
        case Event::Done: walk_to(idle()); break;
        case Event::Throw: move_to(idle()); break;
        default: break;
        }
    }

    // Takes note that the callback which began with `call` is over.
    void end_call(const Event &call) {
        if (call.name.kind == Name::Update || call.name.kind == Name::Post) return;
        const Position at = entries_.find(place_);
        if (at == entries_.end() || !(at->second.name == call.name)) return;
        Entry &timer = at->second;
        const bool delayed = timer.delay > 0;
        if (catches_up() || (keeps_remainder_ && !delayed)) {
            timer.elapsed = rounded(timer.elapsed - tame(call.seconds));
        } else {
            timer.elapsed = delayed ? rounded(timer.elapsed - timer.delay) : 0;
        }
        timer.delay = 0;
        if (call.name.kind == Name::Script) return;
        if (timer.is_spent()) return remove(at);
        timer.due =
            catches_up() && (timer.interval > 0 ? timer.elapsed >= timer.interval : delayed);
    }

private:
    Agenda(const Agenda &);
    Agenda &operator=(const Agenda &);

    enum Phase { BeforeAll, Updates, Timers, Scripts, Posts, Idle };

    // Entries run in the order of their places.
    struct Place {
        bool operator<(const Place &other) const {
            if (phase != other.phase) return phase < other.phase;
            return rank != other.rank ? rank < other.rank : serial < other.serial;
        }

        Phase phase;
        // An update's priority, or the serial number of a timer's group.
        int64_t rank;
        int64_t serial;
    };

    struct Target;

    struct Entry {
        bool is_spent() const { return repeat < endless && calls > repeat; }

        Name name;
        // NULL for a script entry or a post.
        Target *target;
        // The last tick that came to this entry, and whether that tick still owes it a call.
        int64_t visited;
        bool due;
        // A script entry that is paused, or an update that is cancelled.
        bool stopped;
        float elapsed, interval, delay;
        uint32_t repeat, calls;
    };

    typedef std::map<Place, Entry> Entries;
    typedef Entries::iterator Position;

    struct Target {
        Target() : has_update(false), update_paused(false), timers_paused(false), group(0) {}
        void set_paused(bool paused) { update_paused = timers_paused = paused; }

        bool has_update, update_paused, timers_paused;
        Position update;
        int64_t group;
        std::vector<Position> timers;
    };

    static Place make_place(Phase phase, int64_t rank = 0, int64_t serial = 0) {
        const Place place = {phase, rank, serial};
        return place;
    }
    static Place idle() { return make_place(Idle); }

    // Processors and compiler options disagree about tiny, huge and NaN values, and about when to
    // round. These two functions keep the arithmetic to what they all agree on.
    static float tame(float value) {
        const uint32_t exponent = (bits_of(value) >> 23) & 0xff;
        return exponent < 127 - 40 ? 0 : exponent > 127 + 40 ? 1e12F : value;
    }
    static float rounded(float value) {
        const volatile float stored = value;
        return (bits_of(stored) & ~sign_bit) == 0 ? 0 : stored;
    }

    bool catches_up() const {
        return profile_ != cocos2 && profile_ != cocos3_0 && profile_ != cocos3_2;
    }
    bool restarts_timers() const { return profile_ == cocos3 || profile_ == axmol; }
    bool cancels_updates() const { return !restarts_timers() && profile_ != cocos3_15; }
    bool is_walking() const { return place_.phase <= Timers; }

    Target &target(const Name &name) {
        if (name.owner >= targets_.size()) targets_.resize(name.owner + 1);
        return targets_[name.owner];
    }

    Position find(const Name &name) {
        if (!name.has_target()) {
            const std::map<Name, Position>::iterator found = untargeted_.find(name);
            return found == untargeted_.end() ? entries_.end() : found->second;
        }
        const Target &owner = target(name);
        if (name.kind == Name::Update) return owner.has_update ? owner.update : entries_.end();
        for (size_t i = 0; i < owner.timers.size(); ++i) {
            if (owner.timers[i]->second.name == name) return owner.timers[i];
        }
        return entries_.end();
    }

    Position add(Phase phase, int64_t rank, const Name &name) {
        if (!name.has_target()) remove(find(name));
        Entry entry = Entry();
        entry.name = name;
        entry.target = name.has_target() ? &target(name) : NULL;
        const bool waits =
            phase == Posts ? !(place_ < make_place(Posts)) : phase == Updates && profile_ == axmol;
        if (waits) entry.visited = tick_;
        const Place place = make_place(phase, rank, ++serial_);
        const Position at = entries_.insert(std::make_pair(place, entry)).first;
        if (!entry.target) untargeted_[name] = at;
        cursor_is_stale_ = true;
        return at;
    }

    void remove(Position at) {
        if (at == entries_.end()) return;
        Target *owner = at->second.target;
        if (!owner) {
            untargeted_.erase(at->second.name);
        } else if (at->first.phase == Updates) {
            owner->has_update = false;
        } else {
            std::vector<Position>::iterator timer = owner->timers.end();
            while (*--timer != at) continue;
            owner->timers.erase(timer);
        }
        entries_.erase(at);
        cursor_is_stale_ = true;
    }

    static void set_times(Entry &timer, const Event &event) {
        timer.elapsed = -1;
        timer.interval = tame(event.seconds);
        timer.delay = tame(event.delay);
        timer.repeat = event.count;
        timer.calls = 0;
        timer.stopped = !timer.target && event.flags != 0;
    }

    void add_timer(const Event &event) {
        const Position old = find(event.name);
        if (old != entries_.end() && !restarts_timers()) {
            old->second.interval = tame(event.seconds);
            return;
        }
        if (old != entries_.end() && !old->second.is_spent()) return set_times(old->second, event);
        remove(old);
        Target &owner = target(event.name);
        const bool is_visited = place_.phase == Timers && place_.rank == owner.group;
        if (owner.timers.empty() && !is_visited) {
            owner.group = ++serial_;
            owner.timers_paused = event.flags != 0;
        }
        owner.timers.push_back(add(Timers, owner.group, event.name));
        set_times(owner.timers.back()->second, event);
    }

    void add_update(const Event &event) {
        Target &owner = target(event.name);
        if (owner.has_update) {
            const bool keeps_place = profile_ == cocos2 || profile_ == cocos3_0 ||
                                     (cancels_updates() && is_walking()) ||
                                     owner.update->first.rank == event.priority();
            if (keeps_place) {
                owner.update->second.stopped = false;
                if (profile_ == cocos3_2 || profile_ == cocos3_8) {
                    owner.update_paused = event.flags != 0;
                }
                return;
            }
            remove(owner.update);
        }
        owner.update = add(Updates, event.priority(), make_name(Name::Update, event.name.owner));
        owner.has_update = true;
        owner.update_paused = event.flags != 0;
    }

    void remove_update(Target &owner) {
        if (!owner.has_update) return;
        if (!cancels_updates() || !is_walking()) return remove(owner.update);
        owner.update->second.stopped = true;
        cancelled_.push_back(&owner);
    }

    void clear(Target &owner) {
        while (!owner.timers.empty()) remove(owner.timers.back());
        remove_update(owner);
    }

    void clear_from(int32_t priority) {
        for (size_t i = 0; i < targets_.size(); ++i) {
            Target &owner = targets_[i];
            const bool high = owner.has_update && owner.update->first.rank >= priority;
            if (high || !owner.timers.empty()) clear(owner);
        }
        Position at = entries_.upper_bound(make_place(Timers, serial_ + 1));
        while (at != entries_.end() && at->first.phase == Scripts) remove(at++);
    }

    void drop_posts() {
        const bool some_are_taken = place_.phase == Posts;
        for (Position at = entries_.lower_bound(make_place(Posts)); at != entries_.end();) {
            const Position post = at++;
            const bool is_new = post->second.visited == tick_ && !post->second.due;
            if (is_new || !some_are_taken) remove(post);
        }
    }

    void begin_tick(float dt) {
        dt = tame(dt);
        dt_ = tame(rounded((max_dt_ > 0 && dt > max_dt_ ? max_dt_ : dt) * scale_));
        ++tick_;
        move_to(make_place(BeforeAll));
    }

    void begin_call(const Event &call) {
        const bool as_guessed = cursor() != entries_.end() && cursor_->second.name == call.name;
        const Position at = as_guessed ? cursor_ : find(call.name);
        if (at == entries_.end()) return;
        walk_to(at->first);
        Entry &entry = at->second;
        if (at->first.phase == Posts) return remove(at);
        // A timer that comes earlier than guessed is put right, so that it is not wrong for ever.
        if (!is_due(entry)) entry.elapsed = tame(call.seconds);
        entry.due = false;
        ++entry.calls;
    }

    // The first entry at or after `place_` that the walk has not passed.
    Position cursor() {
        if (cursor_is_stale_) cursor_ = entries_.lower_bound(place_);
        cursor_is_stale_ = false;
        return cursor_;
    }

    void move_to(const Place &place) {
        place_ = place;
        cursor_is_stale_ = true;
    }

    void walk_to(const Place &place) {
        for (; cursor() != entries_.end() && cursor_->first < place; ++cursor_) {
            // Likewise a timer that comes later than guessed.
            Entry &entry = cursor_->second;
            if (is_due(entry)) entry.elapsed = rounded(entry.elapsed - dt_);
            entry.due = false;
        }
        if (cursor_ != entries_.end() && place < cursor_->first) cursor_is_stale_ = true;
        place_ = place;
        for (; !is_walking() && !cancelled_.empty(); cancelled_.pop_back()) {
            const Target &owner = *cancelled_.back();
            if (owner.has_update && owner.update->second.stopped) remove(owner.update);
        }
    }

    // The first question in a tick also gives the entry that tick's time.
    bool is_due(Entry &entry) const {
        if (entry.visited == tick_) return entry.due;
        entry.visited = tick_;
        entry.due = false;
        if (entry.name.kind == Name::Update) {
            entry.due = !entry.stopped && !entry.target->update_paused;
        } else if (entry.name.kind == Name::Post) {
            entry.due = true;
        } else if (entry.target ? entry.target->timers_paused : entry.stopped) {
            return false;
        } else if (entry.elapsed == -1) {
            entry.elapsed = 0;
            entry.calls = 0;
        } else {
            entry.elapsed = rounded(entry.elapsed + dt_);
            entry.due = entry.elapsed >= (entry.delay > 0 ? entry.delay : entry.interval);
        }
        return entry.due;
    }

    float dt_for(const Entry &entry) const {
        if (entry.name.kind == Name::Post) return 0;
        if (entry.name.kind == Name::Update) return dt_;
        if (entry.delay > 0) return catches_up() ? entry.delay : entry.elapsed;
        if (entry.interval <= 0) return entry.elapsed;
        if (catches_up()) return entry.interval;
        if (!keeps_remainder_) return entry.elapsed;
        return rounded(entry.elapsed - fmodf(entry.elapsed, entry.interval));
    }

    uint32_t profile_;
    bool keeps_remainder_;
    float scale_, max_dt_, dt_;
    int64_t tick_, serial_;
    Entries entries_;
    // By number. A deque, because entries point to their targets.
    std::deque<Target> targets_;
    std::map<Name, Position> untargeted_;
    std::vector<Target *> cancelled_;
    // The place of the tick's latest callback.
    Place place_;
    Position cursor_;
    bool cursor_is_stale_;
};

} // namespace scheduler_player

#endif

namespace scheduler_player {

struct Habit {
    // How the number in the event's name is chosen. If several fit, the first is taken.
    enum Owner { OfCallback, OfLastCall, Same, Unused, NextUp, OwnerCount };

    static const uint16_t firm = 3;

    // 0 in a free slot.
    uint64_t situation;
    Event event;
    uint16_t owner;
    // Up to `firm`: how often the habit has held lately.
    uint16_t confidence;
};

// A hash table, since C++98 has none.
class Habits {
public:
    Habits() : slots_(16), used_(0) {}

    // The habit for this situation, or the free slot where it belongs.
    Habit &find(uint64_t situation) {
        const size_t mask = slots_.size() - 1;
        size_t i = static_cast<size_t>(situation >> 32) & mask;
        while (slots_[i].situation != 0 && slots_[i].situation != situation) i = (i + 1) & mask;
        return slots_[i];
    }

    // Moves the other habits. A table that has reached its limit starts afresh.
    void add(const Habit &habit) {
        const size_t most_slots = 1 << 18;
        if (++used_ * 2 > slots_.size()) {
            const bool grows = slots_.size() < most_slots;
            std::vector<Habit> old(slots_.size() * (grows ? 2 : 1));
            old.swap(slots_);
            if (!grows) used_ = 1;
            for (size_t i = 0; grows && i < old.size(); ++i) {
                if (old[i].situation != 0) find(old[i].situation) = old[i];
            }
        }
        find(habit.situation) = habit;
    }

private:
    std::vector<Habit> slots_;
    size_t used_;
};

class Forecast {
public:
    Forecast()
        : last_shape_(0), general_(1), special_(3), general_habit_(NULL), special_habit_(NULL),
          last_target_(0) {
        highest_[0] = highest_[1] = highest_[2] = 0;
    }

    // Call it once before each `note`, even if the guess is not needed.
    Event guess() {
        general_habit_ = &habits_.find(general_);
        special_habit_ = &habits_.find(special_);
        const Habit &habit = special_habit_->confidence > 0 ? *special_habit_ : *general_habit_;
        if (habit.situation == 0) return in_tick() ? agenda_.next() : by_default();
        return habit.event.verb == Event::Done ? agenda_.next() : expand(habit);
    }

    void note(const Event &event) {
        if (!is_routine(event)) {
            // To a habit, every move of the scheduler is the same: "ask the agenda".
            learn(event.verb == Event::Call ? make_event(Event::Done) : event);
        }
        if (!event.closes_scope() || in_tick()) {
            agenda_.note(event);
        } else if (scopes_.back().verb == Event::Call) {
            agenda_.end_call(scopes_.back());
        }
        if (event.closes_scope()) scopes_.pop_back();
        if (event.opens_scope()) scopes_.push_back(event);
        enter_situation(event);
    }

    bool in_tick() const { return !scopes_.empty() && scopes_.back().verb == Event::Tick; }

    // How many ticks, callbacks and destructors are running.
    size_t depth() const { return scopes_.size(); }

    // The first number that no target, script entry or post has had, whichever `name` is.
    uint32_t unused(const Name &name) const { return highest_[family(name)] + 1; }

private:
    static size_t family(const Name &name) {
        return name.kind == Name::Script ? 1 : name.kind == Name::Post ? 2 : 0;
    }

    // Never 0.
    static uint64_t mix(uint64_t hash, uint64_t value) {
        const uint64_t odd = static_cast<uint64_t>(0x9e3779b9U) << 32 | 0x7f4a7c15U;
        return ((hash ^ hash >> 29) + value * 2) * odd | 1;
    }

    // What an event does, without its target and its numbers.
    static uint64_t shape(const Event &event) {
        return static_cast<uint64_t>(event.name.selector) << 16 | event.name.kind << 8 | event.verb;
    }

    Event by_default() const { return make_event(scopes_.empty() ? Event::Tick : Event::Return); }

    // Whether a callback begins or ends by a firm habit, so that there is nothing to learn.
    bool is_routine(const Event &event) const {
        const uint32_t habitual = general_habit_->event.verb;
        return special_habit_->situation == 0 && general_habit_->confidence == Habit::firm &&
               ((event.verb == Event::Call && habitual == Event::Done) ||
                (event.verb == Event::Return && habitual == Event::Return));
    }

    uint32_t callback_owner() const { return scopes_.empty() ? 0 : scopes_.back().name.owner; }

    uint32_t choose_owner(const Name &last, uint16_t rule) const {
        switch (rule) {
        case Habit::OfCallback: return callback_owner();
        case Habit::OfLastCall: return last_target_;
        case Habit::Unused: return unused(last);
        case Habit::NextUp: return last.owner + 1;
        default: return last.owner;
        }
    }

    Event expand(const Habit &habit) const {
        Event event = habit.event;
        if (event.name.kind != Name::Nothing)
            event.name.owner = choose_owner(event.name, habit.owner);
        return event;
    }

    // Makes `event` the habit. Returns whether the habit, with a fitting rule, had foreseen it.
    bool adopt(Habit &habit, const Event &event) const {
        if (choose_owner(habit.event.name, habit.owner) != event.name.owner) {
            for (uint16_t rule = Habit::OwnerCount; rule-- > 0;) {
                if (choose_owner(habit.event.name, rule) == event.name.owner) habit.owner = rule;
            }
        }
        const bool foreseen = expand(habit) == event;
        habit.event = event;
        return foreseen;
    }

    void add_habit(uint64_t situation, const Event &event) {
        Habit habit = {situation, event, Habit::OfCallback, 0};
        adopt(habit, event);
        habits_.add(habit);
    }

    // A general habit outlasts a few exceptions. A special one is made for an exception, and is
    // trusted only once it has come true.
    void learn(const Event &event) {
        Habit &general = *general_habit_;
        if (general.situation == 0) return add_habit(general_, event);
        const bool was_right = expand(general) == event;
        if (was_right || shape(general.event) == shape(event)) {
            if (general.confidence < Habit::firm) ++general.confidence;
            if (!was_right) adopt(general, event);
            general.event.name.owner = event.name.owner;
        } else if (general.confidence > 0) {
            --general.confidence;
        } else {
            adopt(general, event);
        }

        Habit &special = *special_habit_;
        if (special.situation != 0) {
            special.confidence = adopt(special, event) ? 1 : 0;
        } else if (!was_right) {
            add_habit(special_, event);
        }
    }

    // The general situation is the last two events' shapes and the kind of callback that is
    // running. The special one adds whose they were.
    void enter_situation(const Event &event) {
        uint32_t &highest = highest_[family(event.name)];
        if (event.name.owner > highest) highest = event.name.owner;
        const bool is_boundary = event.opens_scope() || event.closes_scope();
        if (event.name.has_target() && !is_boundary) last_target_ = event.name.owner;

        const uint64_t inside = scopes_.empty() ? 0 : shape(scopes_.back());
        general_ = mix(mix(is_boundary ? 1 : mix(1, last_shape_), inside), shape(event));
        special_ = mix(general_, static_cast<uint64_t>(callback_owner()) << 31 ^ event.name.owner);
        last_shape_ = shape(event);
    }

    Agenda agenda_;
    Habits habits_;
    // The ticks, callbacks and destructors that are running, outermost first.
    std::vector<Event> scopes_;
    uint64_t last_shape_, general_, special_;
    // What `guess` found for these two situations.
    Habit *general_habit_, *special_habit_;
    uint32_t last_target_;
    uint32_t highest_[3];
};

} // namespace scheduler_player

#endif

// A recording's file: its lines, checked and sorted by scheduler. C++98, without exceptions.

#ifndef CCSCHED_PLAYER_RECORDING_HPP
#define CCSCHED_PLAYER_RECORDING_HPP

// Reads the words of one line of a recording. C++98, without exceptions.

#ifndef CCSCHED_PLAYER_WORDS_HPP
#define CCSCHED_PLAYER_WORDS_HPP

// How events are written as text, the same in every locale. The player reads by the same tables,
// and so does the replayer of the traces. C++98.

#ifndef CCSCHED_PLAYER_SPELLING_HPP
#define CCSCHED_PLAYER_SPELLING_HPP

#include <stdio.h>
#include <stdlib.h>
#include <string>

namespace scheduler_player {

// An event is its word and then one field for each letter:
//   T  a target     M  a timer      H  a script entry    P  a post     C  any callback
//   X  any name     s  seconds      d  a delay           r  a repeat count
//   i  a priority   n  a number     f  a profile         y  yes or no
// and these, which may be left out:
//   p  "paused"     q  "quirks N"   l  "as kN"           c  seconds, unless the name is a post
struct Syntax {
    const char *word;
    const char *fields;
};

inline const Syntax &syntax_of(uint32_t verb) {
    static const Syntax table[Event::VerbCount] = {
        {"profile", "fq"}, {"director", ""},     {"cures", "n"},      {"max-dt", "s"},
        {"close", ""},     {"timer", "Msrdpl"},  {"untimer", "M"},    {"update", "Tipl"},
        {"unupdate", "T"}, {"clear", "T"},       {"clear-from", "i"}, {"pause", "T"},
        {"resume", "T"},   {"pause-from", "i"},  {"script", "Hspl"},  {"unscript", "H"},
        {"post", "Pl"},    {"unpost", ""},       {"scale", "s"},      {"tick", "s"},
        {"paused?", "Ty"}, {"scheduled?", "My"}, {"listed", "T"},     {"refused", ""},
        {"call", "Cc"},    {"destroy", "X"},     {"return", ""},      {"throw", ""},
        {"done", ""},
    };
    return table[verb];
}

inline bool parse_verb(const std::string &word, uint32_t &verb) {
    for (verb = 0; verb < Event::VerbCount; ++verb) {
        if (word == syntax_of(verb).word) return true;
    }
    return false;
}

// NULL for a number that is no profile.
inline const char *profile_word(uint32_t profile) {
    switch (profile) {
    case cocos2: return "cocos2";
    case cocos3: return "cocos3";
    case cocos3_0: return "cocos3.0";
    case cocos3_2: return "cocos3.2";
    case cocos3_8: return "cocos3.8";
    case cocos3_15: return "cocos3.15";
    case axmol: return "axmol";
    default: return NULL;
    }
}

inline bool parse_profile(const std::string &word, uint32_t &profile) {
    for (profile = 0; profile <= axmol; ++profile) {
        if (profile_word(profile) && word == profile_word(profile)) return true;
    }
    return false;
}

inline std::string spell_number(uint64_t value) {
    char digits[20];
    char *first = digits + sizeof digits;
    do {
        *--first = static_cast<char>('0' + value % 10);
        value /= 10;
    } while (value != 0);
    return std::string(first, digits + sizeof digits);
}

inline std::string spell_signed(int64_t value) {
    return (value < 0 ? "-" : "") + spell_number(static_cast<uint64_t>(value < 0 ? -value : value));
}

// Digit 0 is the lowest.
inline char hex_digit(uint32_t value, int digit) {
    return "0123456789abcdef"[value >> (4 * digit) & 15];
}

inline std::string spell_hex(uint32_t value, int digits) {
    std::string text;
    while (digits-- > 0) text += hex_digit(value, digits);
    return text;
}

// `digits` times ten to the `exponent`. There is no decimal point for a locale to disagree about.
inline float decimal_value(const std::string &digits, long exponent) {
    const double value = strtod((digits + 'e' + spell_signed(exponent)).c_str(), NULL);
    // The first double that rounds to an infinite float.
    return value < 3.4028235677973366e38 ? static_cast<float>(value) : float_of(infinity_bits);
}

// Puts the decimal point into `digits`, whose first stands for ten to the `exponent`.
inline std::string spell_decimal(std::string digits, long exponent) {
    digits.erase(digits.find_last_not_of('0') + 1);
    const bool plain = exponent >= -5 && exponent < 9;
    if (plain && exponent < 0) return "0." + std::string(size_t(-exponent - 1), '0') + digits;
    const size_t whole = plain ? size_t(exponent) + 1 : 1;
    if (digits.size() > whole) {
        digits.insert(whole, ".");
    } else {
        digits.resize(whole, '0');
    }
    return plain ? digits : digits + 'e' + spell_signed(exponent);
}

// As few digits as give the same float back.
inline std::string spell_float(float value) {
    const uint32_t size = bits_of(value) & ~sign_bit;
    if (size > infinity_bits) return "nan";
    const std::string sign = bits_of(value) == size ? "" : "-";
    if (size == infinity_bits || size == 0) return sign + (size == 0 ? "0" : "inf");
    for (int decimals = 5;; ++decimals) {
        char printed[64];
#if defined(_MSC_VER) && _MSC_VER < 1900
        sprintf_s(printed, "%.*e", decimals, static_cast<double>(float_of(size)));
#else
        snprintf(printed, sizeof printed, "%.*e", decimals, static_cast<double>(float_of(size)));
#endif
        const char *e = strrchr(printed, 'e');
        const std::string digits = printed[0] + std::string(e - decimals, e);
        const long exponent = strtol(e + 1, NULL, 10);
        if (decimals == 8 || bits_of(decimal_value(digits, exponent - decimals)) == size) {
            return sign + spell_decimal(digits, exponent);
        }
    }
}

// Any bytes as one word in quotes. `also_plain` names punctuation that need not be escaped.
inline std::string spell_text(const std::string &bytes, const char *also_plain = "") {
    std::string text = "\"";
    for (size_t i = 0; i < bytes.size(); ++i) {
        const unsigned char c = static_cast<unsigned char>(bytes[i]);
        const bool plain =
            c >= ' ' && c <= '~' && (!strchr(" \"\\#,~", c) || strchr(also_plain, c));
        text += plain ? std::string(1, bytes[i]) : "\\x" + spell_hex(c, 2);
    }
    return text + '"';
}

inline std::string spell_name(const Name &name) {
    const std::string owner = spell_number(name.owner);
    switch (name.kind) {
    case Name::Update: return 't' + owner + ".update";
    case Name::Method: return 't' + owner + ".s" + spell_number(name.selector);
    case Name::Key: return 't' + owner + ".k" + spell_number(name.selector);
    case Name::Script: return 'h' + owner;
    case Name::Post: return 'p' + owner;
    default: return 't' + owner;
    }
}

// Empty if the field is left out.
inline std::string spell_field(char field, const Event &event) {
    switch (field) {
    case 's': return spell_float(event.seconds);
    case 'c': return event.name.kind == Name::Post ? "" : spell_float(event.seconds);
    case 'd': return spell_float(event.delay);
    case 'r': return event.count == endless ? "forever" : spell_number(event.count);
    case 'i': return spell_signed(event.priority());
    case 'n': return spell_number(event.count);
    case 'f': return profile_word(event.count);
    case 'y': return event.flags ? "yes" : "no";
    case 'p': return event.flags ? "paused" : "";
    case 'q': return event.flags ? "quirks " + spell_number(event.flags) : "";
    case 'l': return event.label ? "as k" + spell_number(event.label) : "";
    default: return spell_name(event.name);
    }
}

inline std::string spell_event(const Event &event) {
    const Syntax &syntax = syntax_of(event.verb);
    std::string text = syntax.word;
    for (const char *field = syntax.fields; *field; ++field) {
        const std::string word = spell_field(*field, event);
        if (!word.empty()) text += ' ' + word;
    }
    return text;
}

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

// The check at the end of a line: FNV-1a of its words, folded to 16 bits. It starts from the check
// of the line before, so a line that is missing or out of order shows too.
inline uint32_t first_hash(uint32_t previous_check) { return 2166136261U ^ previous_check; }
inline uint32_t check_of(uint32_t hash) { return (hash ^ hash >> 16) & 0xffff; }

inline uint32_t hash_words(uint32_t hash, const char *begin, const char *end) {
    const uint32_t prime = 16777619U;
    for (const char *at = begin; at != end; ++at) {
        if (is_blank(*at)) continue;
        hash = (hash ^ static_cast<unsigned char>(*at)) * prime;
        const bool ends_word = at + 1 == end || is_blank(at[1]) || at[1] == ',' || *at == ',';
        if (ends_word) hash = (hash ^ ' ') * prime;
    }
    return hash;
}

} // namespace scheduler_player

#endif

namespace scheduler_player {

// Text from a recording, made fit for a message: in quotes, cut short, and only printable ASCII.
inline std::string in_quotes(const std::string &text, size_t longest = 40) {
    return spell_text(text.substr(0, longest), " #,~") + (text.size() > longest ? "..." : "");
}

inline bool parse_number(const std::string &digits, uint32_t &number) {
    uint64_t value = 0;
    for (size_t i = 0; i < digits.size(); ++i) {
        if (digits[i] < '0' || digits[i] > '9') return false;
        value = value * 10 + static_cast<uint64_t>(digits[i] - '0');
        if (value >> 32 != 0) return false;
    }
    number = static_cast<uint32_t>(value);
    return !digits.empty();
}

// A letter and a number, such as t12.
inline bool parse_id(const std::string &word, char letter, uint32_t &number) {
    return !word.empty() && word[0] == letter && parse_number(word.substr(1), number);
}

inline bool parse_hex(const std::string &digits, size_t length, uint32_t &number) {
    number = static_cast<uint32_t>(strtoul(digits.c_str(), NULL, 16));
    return digits.size() == length &&
           digits.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
}

// Removes a sign from the front of `word`, and returns whether it was a minus.
inline bool strip_sign(std::string &word) {
    const char first = word.c_str()[0];
    if (first == '-' || first == '+') word.erase(0, 1);
    return first == '-';
}

inline bool parse_unsigned_float(std::string word, float &value) {
    if (word == "nan" || word == "inf") {
        value = float_of(word == "nan" ? nan_bits : infinity_bits);
        return true;
    }
    long exponent = 0;
    const size_t e = word.find_first_of("eE");
    if (e != std::string::npos) {
        std::string power = word.substr(e + 1);
        const bool negative = strip_sign(power);
        uint32_t size = 0;
        if (!parse_number(power, size) || size > 9999) return false;
        exponent = negative ? -static_cast<long>(size) : static_cast<long>(size);
        word.erase(e);
    }
    const size_t point = word.find('.');
    if (point != std::string::npos) {
        word.erase(point, 1);
        exponent -= static_cast<long>(word.size() - point);
    }
    if (word.empty() || word.find_first_not_of("0123456789") != std::string::npos) return false;
    value = decimal_value(word, exponent);
    return true;
}

inline bool parse_float(std::string word, float &value) {
    const bool negative = strip_sign(word);
    if (!parse_unsigned_float(word, value)) return false;
    if (negative) value = with_one_nan(float_of(bits_of(value) | sign_bit));
    return true;
}

inline bool parse_priority(std::string word, uint32_t &bits) {
    const bool negative = strip_sign(word);
    if (!parse_number(word, bits) || bits > sign_bit - (negative ? 0 : 1)) return false;
    if (negative) bits = 0 - bits;
    return true;
}

inline bool parse_name(const std::string &word, Name &name) {
    name = make_name(word.c_str()[0] == 'h' ? Name::Script : Name::Post, 0);
    if (parse_id(word, 'h', name.owner) || parse_id(word, 'p', name.owner)) return true;
    const size_t dot = word.find('.');
    name.kind = Name::Target;
    if (!parse_id(word.substr(0, dot), 't', name.owner)) return false;
    if (dot == std::string::npos) return true;
    const std::string member = word.substr(dot + 1);
    name.kind = member == "update"         ? Name::Update
                : member.c_str()[0] == 's' ? Name::Method
                                           : Name::Key;
    return name.kind == Name::Update ||
           parse_id(member, name.kind == Name::Method ? 's' : 'k', name.selector);
}

inline bool parse_text(const std::string &word, std::string &bytes) {
    if (word.size() < 2 || word[0] != '"' || word[word.size() - 1] != '"') return false;
    for (size_t i = 1; i + 1 < word.size(); ++i) {
        uint32_t byte = static_cast<unsigned char>(word[i]);
        if (byte == '\\') {
            if (word[i + 1] != 'x' || !parse_hex(word.substr(i + 2, 2), 2, byte)) return false;
            i += 3;
        }
        bytes += static_cast<char>(byte);
    }
    return true;
}

// A line holds items with commas between them, and an item holds words.
class Words {
public:
    Words() : at_(NULL), end_(NULL) {}
    Words(const char *begin, const char *end) : at_(begin), end_(end) { skip_blanks(); }

    bool at_end_of_line() const { return at_ == end_; }
    bool at_end_of_item() const { return at_ == end_ || *at_ == ','; }

    // The next word of the item, which is empty at its end.
    std::string take() {
        const char *begin = at_;
        while (!at_end_of_item() && !is_blank(*at_)) ++at_;
        taken_.assign(begin, at_);
        skip_blanks();
        return taken_;
    }

    // Takes the next word only if it is this one.
    bool accept(const char *word) {
        const char *before = at_;
        if (take() == word) return true;
        at_ = before;
        return false;
    }

    // Moves on to the next item. Fails if this one has words left.
    bool end_item() {
        if (!take().empty()) return false;
        if (!at_end_of_line()) ++at_;
        skip_blanks();
        return true;
    }

    // The complaint about the word that was last taken.
    std::string expected(const std::string &what) const {
        return "expected " + what + ", found " + (taken_.empty() ? "nothing" : in_quotes(taken_));
    }

private:
    void skip_blanks() {
        while (at_ != end_ && is_blank(*at_)) ++at_;
    }

    const char *at_, *end_;
    std::string taken_;
};

} // namespace scheduler_player

#endif

#include <algorithm>
#include <map>
#include <vector>

namespace scheduler_player {

struct Line {
    Words words() const { return Words(begin, end); }

    // Without its comment and its check.
    const char *begin, *end;
    size_t number;
};

inline std::string at_line(size_t line, const std::string &message) {
    return "line " + spell_number(line) + ": " + message;
}

class Recording {
public:
    typedef std::map<uint32_t, std::vector<Line> > Schedulers;

    // `text` must outlive the recording.
    explicit Recording(const std::string &text)
        : texts_(1), scheduler_(1), last_line_(0), check_(0), checked_(false), ended_(false) {
        const char *at = text.data();
        const char *end = at + text.size();
        if (text.compare(0, 2, "\xff\xfe") == 0 || text.compare(0, 2, "\xfe\xff") == 0) {
            error_ = at_line(1, "this is UTF-16; save it as UTF-8");
            return;
        }
        if (text.compare(0, 3, "\xef\xbb\xbf") == 0) at += 3;
        // After a power cut, a file can end in zeros.
        while (end != at && end[-1] == '\0') --end;
        const char *last_word = end;
        while (last_word != at && (is_blank(last_word[-1]) || is_line_end(last_word[-1]))) {
            --last_word;
        }

        for (size_t number = 1; at < last_word && error_.empty(); ++number) {
            const char *stop = std::find_if(at, end, is_line_end);
            const Line line = {at, std::find(at, stop, '#'), number};
            const std::string problem = read(line, stop >= last_word, stop == end);
            if (!problem.empty()) error_ = at_line(number, problem);
            const bool crlf = end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n';
            at = stop == end ? end : stop + (crlf ? 2 : 1);
        }
        if (error_.empty() && last_line_ == 0) {
            error_ = at_line(1, "the file is empty, or is cut off in its first line");
        }
    }

    // Empty if the lines are sound. Their events have not been read yet.
    const std::string &error() const { return error_; }
    bool is_cut_off() const { return !ended_; }
    // The number of the last whole line.
    size_t last_line() const { return last_line_; }
    const Schedulers &schedulers() const { return schedulers_; }
    // Keys and labels by number, from 1.
    const std::vector<std::string> &texts() const { return texts_; }

private:
    static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

    // These functions return what is wrong, or nothing.
    std::string read(Line line, bool is_last, bool lacks_line_end) {
        if (line.words().at_end_of_line()) return "";
        const char *mark = std::find(line.begin, line.end, '~');
        Words after_mark(mark == line.end ? mark : mark + 1, line.end);
        const std::string written = after_mark.take();
        const bool has_mark = mark != line.end;
        line.end = mark;

        // A newer version may check its lines in another way, so the version is read first.
        if (last_line_ == 0) {
            std::string problem = read_version(line.words());
            if (!problem.empty()) return problem;
            checked_ = has_mark;
        }
        if (ended_) return "there is more after \"end\"";
        if (checked_) {
            if (is_last && written.size() < 4 && after_mark.at_end_of_line()) return "";
            uint32_t check = 0;
            check_ = check_of(hash_words(first_hash(check_), line.begin, line.end));
            if (!parse_hex(written, 4, check) || check != check_ || !after_mark.at_end_of_line()) {
                return "the recording is damaged: this line has changed, or the one before it is "
                       "missing";
            }
        } else if (has_mark) {
            return "the recording is damaged: this line has a check, but the first line has none";
        } else if (lacks_line_end && !line.words().accept("end")) {
            return "";
        }
        const bool is_first = last_line_ == 0;
        last_line_ = line.number;
        return is_first ? "" : sort(line);
    }

    static std::string read_version(Words words) {
        uint32_t version = 0;
        if (words.take() != "recording") return words.expected("\"recording\" and a version");
        if (!parse_number(words.take(), version) || version == 0)
            return words.expected("a version");
        if (version > format_version) {
            return "the recording has version " + spell_number(version) +
                   ", and this player reads up to version " + spell_number(format_version) +
                   "; take the player from a newer ccsched";
        }
        return finish(words);
    }

    static std::string finish(Words &words) {
        if (words.end_item() && words.at_end_of_line()) return "";
        return "there is more at the end of the line";
    }

    std::string sort(const Line &line) {
        Words words = line.words();
        if (words.accept("end")) {
            ended_ = true;
        } else if (words.accept("scheduler")) {
            if (!parse_number(words.take(), scheduler_)) return words.expected("a number");
        } else if (words.accept("text")) {
            const std::string next = 'k' + spell_number(texts_.size());
            if (words.take() != next) return words.expected(next);
            texts_.push_back("");
            if (!parse_text(words.take(), texts_.back())) return words.expected("a text in quotes");
        } else {
            schedulers_[scheduler_].push_back(line);
            return "";
        }
        return finish(words);
    }

    Schedulers schedulers_;
    std::vector<std::string> texts_;
    std::string error_;
    uint32_t scheduler_;
    size_t last_line_;
    uint32_t check_;
    // Whether the lines end in checks. Those of a file that was written by hand need not.
    bool checked_;
    bool ended_;
};

} // namespace scheduler_player

#endif

namespace scheduler_player {

class EventReader {
public:
    EventReader(const Recording &recording, const std::vector<Line> &lines)
        : texts_(recording.texts().size()), lines_(lines), next_line_(0), run_(0), profile_(0),
          last_verb_(Event::VerbCount) {}

    // Returns false at the end of the lines, and at an error.
    bool read(Event &event) {
        while (run_ == 0 && words_.at_end_of_line()) {
            if (next_line_ == lines_.size()) return false;
            words_ = lines_[next_line_++].words();
        }
        event = forecast_.guess();
        if (run_ > 0) {
            --run_;
        } else if (!read_item(event)) {
            return false;
        }
        if (const char *problem = why_impossible(event)) {
            return fail('"' + spell_event(event) + "\" " + problem);
        }
        if (event.verb == Event::Open) profile_ = event.count;
        last_verb_ = event.verb;
        forecast_.note(event);
        return true;
    }

    // Makes `problem` the error, at the line of the last event. Returns false.
    bool fail(const std::string &problem) {
        error_ = at_line(line(), problem);
        return false;
    }

    const std::string &error() const { return error_; }
    size_t line() const { return lines_[next_line_ - 1].number; }
    // How many ticks, callbacks and destructors are running.
    size_t depth() const { return forecast_.depth(); }

private:
    bool require(bool found, const char *what) { return found || fail(words_.expected(what)); }

    // `event` comes in as the guess.
    bool read_item(Event &event) {
        const std::string word = words_.take();
        uint32_t number = 0;
        if (parse_number(word, number) && number > 0) {
            run_ = number - 1;
        } else if (parse_id(word, 't', number)) {
            if (!event.name.has_target()) return require(false, "an event");
            event.name.owner = number;
            const bool has_seconds = strpbrk(syntax_of(event.verb).fields, "sc") != NULL;
            if (has_seconds && !words_.at_end_of_item() && !read_field('s', event)) return false;
        } else {
            event = Event();
            if (!parse_verb(word, event.verb)) return require(false, "an event");
            for (const char *field = syntax_of(event.verb).fields; *field; ++field) {
                if (!read_field(*field, event)) return false;
            }
        }
        return require(words_.end_item(), "a comma or the end of the line");
    }

    bool read_field(char field, Event &event) {
        switch (field) {
        case 'c':
        case 's':
            return (field == 'c' && event.name.kind == Name::Post) ||
                   require(parse_float(words_.take(), event.seconds), "a number such as 0.25");
        case 'd': return require(parse_float(words_.take(), event.delay), "a delay such as 0.25");
        case 'r':
            event.count = endless;
            return words_.accept("forever") ||
                   require(parse_number(words_.take(), event.count), "a repeat count");
        case 'i': return require(parse_priority(words_.take(), event.count), "a priority");
        case 'n': return require(parse_number(words_.take(), event.count), "a whole number");
        case 'f': return require(parse_profile(words_.take(), event.count), "a cocos profile");
        case 'y':
            event.flags = words_.accept("yes");
            return event.flags != 0 || require(words_.take() == "no", "yes or no");
        case 'p': event.flags = words_.accept("paused"); return true;
        case 'q':
            return !words_.accept("quirks") ||
                   require(parse_number(words_.take(), event.flags), "a whole number");
        case 'l':
            return !words_.accept("as") ||
                   require(parse_id(words_.take(), 'k', event.label), "a text such as k1");
        default: return read_name(field, event.name);
        }
    }

    bool read_name(char field, Name &name) {
        const bool parsed = parse_name(words_.take(), name);
        switch (field) {
        case 'T': return require(parsed && name.kind == Name::Target, "a target such as t1");
        case 'M': return require(parsed && name.is_timer(), "a timer such as t1.s1 or t1.k1");
        case 'H': return require(parsed && name.kind == Name::Script, "a script entry such as h1");
        case 'P': return require(parsed && name.kind == Name::Post, "a post such as p1");
        case 'C': return require(parsed && name.kind != Name::Target, "a callback");
        default: return require(parsed, "a target or a callback");
        }
    }

    // NULL if the event can come next. The forecast and the player rely on these rules.
    const char *why_impossible(const Event &event) const {
        const size_t deepest = 1000;
        if (last_verb_ == Event::Close) return "comes after \"close\"";
        if ((event.verb == Event::Open) != (profile_ == 0)) {
            return "is out of place: each scheduler has one \"profile\", at its start";
        }
        const Name &name = event.name;
        if (name.owner > forecast_.unused(name)) return "skips a number";
        if (event.label >= texts_ ||
            (name.kind == Name::Key && (name.selector == 0 || name.selector >= texts_))) {
            return "needs a text that is not defined";
        }
        if (name.kind == Name::Key && profile_ == cocos2) return "has a key, and cocos2 has none";
        const bool needs_object =
            event.verb == Event::Update || (event.verb == Event::Timer && name.kind != Name::Key);
        if (needs_object && name.owner == 0) return "needs a target, and t0 is the null pointer";
        if (event.opens_scope() && depth() == deepest) return "is nested more than 1,000 deep";
        return is_in_place(event) ? NULL : "is out of place";
    }

    bool is_in_place(const Event &event) const {
        const bool in_tick = forecast_.in_tick();
        switch (event.verb) {
        case Event::Call:
        case Event::Done: return in_tick;
        case Event::Return: return depth() > 0 && !in_tick;
        case Event::Throw: return depth() > 0;
        case Event::Listed: return last_verb_ == Event::PauseFrom || last_verb_ == Event::Listed;
        default: return true;
        }
    }

    const size_t texts_;
    const std::vector<Line> &lines_;
    size_t next_line_;
    Words words_;
    // How many of the next events are as guessed.
    uint32_t run_;
    uint32_t profile_, last_verb_;
    Forecast forecast_;
    std::string error_;
};

} // namespace scheduler_player

#endif

namespace scheduler_player {

// The verb of the event that stands after a frame's last one.
const uint32_t end_of_frame = Event::VerbCount;

struct Frame {
    // Returns false if no event is left, or if the reader has an error.
    bool read(EventReader &reader) {
        const size_t most_events = 16000000;
        events.clear();
        lines.clear();
        is_whole = false;
        Event event = Event();
        while (!is_whole && reader.read(event)) {
            if (events.size() == most_events) {
                return reader.fail("a frame has more than 16,000,000 events");
            }
            events.push_back(event);
            lines.push_back(reader.line());
            if (event.opens_scope() && reader.depth() == 1) outermost = event.verb;
            is_whole = event.closes_scope() && reader.depth() == 0 && outermost == Event::Tick;
        }
        if (events.empty() || !reader.error().empty()) return false;
        events.push_back(make_event(end_of_frame));
        lines.push_back(reader.line());
        return true;
    }

    // The position after the end of the tick, callback or destructor that begins at `at`.
    size_t after_scope(size_t at) const {
        for (size_t depth = 0; events[at].verb != end_of_frame; ++at) {
            if (events[at].opens_scope()) ++depth;
            if (events[at].closes_scope() && --depth == 0) return at + 1;
        }
        return at;
    }

    std::vector<Event> events;
    // The line of each event.
    std::vector<size_t> lines;
    // False for the events after a scheduler's last tick, and for a tick that is cut off.
    bool is_whole;

private:
    uint32_t outermost;
};

} // namespace scheduler_player

#endif

#if defined(__cpp_exceptions) || defined(__EXCEPTIONS) || defined(_CPPUNWIND)
#define SCHEDULER_PLAYER_CAN_THROW 1
#endif

namespace scheduler_player {

struct Difference {
    enum Kind {
        // The scheduler did `actual` instead.
        OtherEvent,
        // The call would crash or hang a stock scheduler, so it was not made.
        ClearedInScript,
        PostedWhileDropping,
        // The recorded callback threw, and this build has no exceptions.
        CannotThrow,
        // After the kinds from here on, playing goes on.
        RefusedCall,
        UnknownScript,
        TimersReordered
    };

    bool ends_playing() const { return kind < RefusedCall; }

    Kind kind;
    // The position of the recorded event in its frame.
    size_t at;
    Event actual;
};

class Playback : public Audience {
public:
    Playback(Stage &stage, const Outline &outline)
        : stage_(stage), profile_(outline.profile), is_stock_(stage.is_stock()), frame_(NULL),
          next_(NULL), stopped_(true), closed_(false), in_script_(false), dropping_posts_(false),
          had_script_(false), has_gone_on_(false), moved_destructors_(0) {}

    void play(Frame &frame) {
        frame_ = &frame;
        next_ = &frame.events[0];
        differences_.clear();
        first_calls_.clear();
        stopped_ = closed_;
        run_calls();
        stopped_ = true;
    }

    // Those of the last frame: one that ends playing, and the first after which it went on.
    const std::vector<Difference> &differences() const { return differences_; }
    // The line of the last event that was played.
    size_t line() const {
        const size_t next = frame_ ? position(next_) : 0;
        return frame_ && !stopped_ ? frame_->lines[next > 0 ? next - 1 : 0] : 0;
    }
    // How many destructors ran at another moment than in the recording.
    uint64_t moved_destructors() const { return moved_destructors_; }

    void called(const Name &name, float dt) {
        // Most callbacks are as recorded, and call nothing.
        if (!stopped_ && is_call(*next_, name, dt) && next_[1].verb == Event::Return) {
            next_ += 2;
        } else {
            called_otherwise(name, with_one_nan(dt));
        }
    }

    void destroyed(const Name &name) {
        if (!stopped_ && next_->verb == Event::Destroy && next_->name == name) run_scope();
    }

private:
    struct Thrown {};

    // The verb that replaces a callback's when it has been played ahead of its turn.
    static const uint32_t played = end_of_frame + 1;

    static bool is_call(const Event &event, const Name &name, float dt) {
        return event.verb == Event::Call && event.name == name &&
               bits_of(event.seconds) == bits_of(dt);
    }

    size_t position(const Event *event) const {
        return static_cast<size_t>(event - &frame_->events[0]);
    }

    void differ(Difference::Kind kind, const Event *recorded, const Event &actual = Event()) {
        const Difference difference = {kind, position(recorded), actual};
        if (stopped_ || (has_gone_on_ && !difference.ends_playing())) return;
        (difference.ends_playing() ? stopped_ : has_gone_on_) = true;
        // Nothing differs from a recording that has been cut off.
        if (recorded->verb != end_of_frame) differences_.push_back(difference);
    }

    void called_otherwise(const Name &name, float dt) {
        run_calls();
        if (!stopped_ && is_call(*next_, name, dt)) return run_scope();
        if (!stopped_ && play_out_of_turn(name, dt)) return;
        Event actual = make_event(Event::Call, name);
        actual.seconds = dt;
        differ(Difference::OtherEvent, next_, actual);
        // A stock timer that cannot catch up is called for ever, unless it is unscheduled.
        if (name.is_timer()) stage_.perform(make_event(Event::Untimer, name));
    }

    // Plays the callback or destructor that comes next, up to its end.
    void run_scope() {
        const Event &scope = *next_++;
        const bool was_in_script = in_script_;
        in_script_ = in_script_ || scope.name.kind == Name::Script;
        run_calls();
        in_script_ = was_in_script;
        if (stopped_ || next_++->verb != Event::Throw || scope.verb != Event::Call) return;
#ifdef SCHEDULER_PLAYER_CAN_THROW
        throw Thrown();
#else
        differ(Difference::CannotThrow, &scope);
#endif
    }

    // Makes the game's calls, up to the next thing that only the scheduler can bring about.
    void run_calls() {
        while (!stopped_ && next_->verb != Event::Call && !next_->closes_scope()) {
            if (next_->verb == end_of_frame || next_->verb == Event::Close) {
                closed_ = next_->verb == Event::Close;
                stopped_ = true;
            } else if (next_->verb == played) {
                next_ += next_->count;
            } else if (next_->verb == Event::Destroy) {
                ++moved_destructors_;
                run_scope();
            } else {
                run_call(*next_++);
            }
        }
    }

    void run_call(const Event &call) {
        if (next_->verb == Event::Refused) {
            if (is_stock_) differ(Difference::RefusedCall, &call);
            next_ = call.verb == Event::Tick ? &frame_->events[frame_->after_scope(position(&call))]
                                             : next_ + 1;
            return;
        }
        if (is_stock_ && !is_safe_on_stock(call)) return;
        if (call.verb == Event::Tick) return run_tick(call);
        if (call.verb == Event::PauseFrom) return run_pause_from(call);

        const bool was_dropping = dropping_posts_;
        dropping_posts_ = was_dropping || call.verb == Event::Unpost;
        const bool answer = stage_.perform(call);
        dropping_posts_ = was_dropping;
        const bool is_question = call.verb == Event::IsPaused || call.verb == Event::IsScheduled;
        if (is_question && answer != (call.flags != 0)) {
            Event actual = call;
            actual.flags = answer;
            differ(Difference::OtherEvent, &call, actual);
        }
    }

    bool is_safe_on_stock(const Event &call) {
        if (call.verb == Event::Script) had_script_ = true;
        if (call.verb == Event::Unscript && profile_ == cocos2 && !had_script_) {
            differ(Difference::UnknownScript, &call);
        } else if (call.verb == Event::ClearFrom && in_script_) {
            differ(Difference::ClearedInScript, &call);
        } else if ((call.verb == Event::Post || call.verb == Event::Unpost) && dropping_posts_) {
            differ(Difference::PostedWhileDropping, &call);
        } else {
            return true;
        }
        return false;
    }

    void run_tick(const Event &tick) {
        uint32_t ending = Event::Done;
#ifdef SCHEDULER_PLAYER_CAN_THROW
        try {
            stage_.perform(tick);
        } catch (const Thrown &) {
            ending = Event::Throw;
        }
#else
        stage_.perform(tick);
#endif
        run_calls();
        if (stopped_) return;
        if (next_->verb != ending) return differ(Difference::OtherEvent, next_, make_event(ending));
        ++next_;
    }

    void run_pause_from(const Event &call) {
        std::vector<uint32_t> targets = stage_.pause_from(call.priority());
        std::sort(targets.begin(), targets.end());
        size_t i = 0;
        for (; next_->verb == Event::Listed; ++next_, ++i) {
            if (i == targets.size() || targets[i] > next_->name.owner) {
                return differ(Difference::OtherEvent, next_, call);
            }
            if (targets[i] < next_->name.owner) break;
        }
        if (i == targets.size()) return;
        const Event *recorded = next_->verb == end_of_frame ? next_ : &call;
        differ(Difference::OtherEvent, recorded,
               make_event(Event::Listed, make_name(Name::Target, targets[i])));
    }

    // Stock axmol visits targets in the order of a hash table. So that the rest can still be
    // compared, a timer may come early if it is the next of its own target.
    bool play_out_of_turn(const Name &name, float dt) {
        if (!is_stock_ || profile_ != axmol || !name.is_timer()) return false;
        if (next_->verb != Event::Call || !next_->name.is_timer()) return false;
        if (first_calls_.empty()) index_timer_calls();
        if (name.owner >= first_calls_.size() || !first_calls_[name.owner]) return false;
        Event *call = first_calls_[name.owner] < next_ ? next_ : first_calls_[name.owner];
        while (call->verb == played) call += call->count;
        if (!is_call(*call, name, dt)) return false;

        differ(Difference::TimersReordered, next_, *call);
        Event *const turn = next_;
        next_ = call;
        run_scope();
        call->verb = played;
        call->count = static_cast<uint32_t>(next_ - call);
        next_ = turn;
        return true;
    }

    void index_timer_calls() {
        for (size_t at = position(next_); frame_->events[at].opens_scope();) {
            Event &call = frame_->events[at];
            if (call.verb == Event::Call && call.name.is_timer()) {
                if (call.name.owner >= first_calls_.size())
                    first_calls_.resize(call.name.owner + 1);
                if (!first_calls_[call.name.owner]) first_calls_[call.name.owner] = &call;
            }
            at = frame_->after_scope(at);
        }
    }

    Stage &stage_;
    const uint32_t profile_;
    const bool is_stock_;
    Frame *frame_;
    Event *next_;
    // Nothing is compared between frames, after a difference, or once the events have run out.
    bool stopped_;
    bool closed_, in_script_, dropping_posts_, had_script_, has_gone_on_;
    uint64_t moved_destructors_;
    std::vector<Difference> differences_;
    // By target: its first timer call in this frame. It is filled only if one comes out of turn.
    std::vector<Event *> first_calls_;
};

} // namespace scheduler_player

#endif

namespace scheduler_player {

// It is told the events that came before the difference.
class Explainer {
public:
    Explainer(const Outline &outline, const std::vector<std::string> &texts, bool is_stock)
        : outline_(outline), texts_(texts), is_stock_(is_stock), is_cured_(false),
          has_thrown_(false), last_call_(), calls_in_a_row_(0), last_was_unscheduled_(false),
          newest_group_(0), empty_group_(0) {}

    void note(const Event &event) {
        if (event.opens_scope()) scopes_.push_back(event);
        if (event.closes_scope()) {
            if (scopes_.back().name.kind == Name::Post) callbacks_.erase(scopes_.back().name);
            scopes_.pop_back();
        }
        if (outline_.profile == cocos2) note_empty_group(event);
        switch (event.verb) {
        case Event::Cures: is_cured_ = is_cured_ || event.count != 0; break;
        case Event::MaxDt: is_cured_ = is_cured_ || event.seconds > 0; break;
        case Event::Throw: has_thrown_ = true; break;
        case Event::Tick: last_call_ = Name(); break;
        case Event::Update:
            note_scheduling(make_name(Name::Update, event.name.owner), event);
            break;
        case Event::Timer:
        case Event::Script:
        case Event::Post: note_scheduling(event.name, event); break;
        case Event::Untimer: last_was_unscheduled_ |= event.name == last_call_; break;
        case Event::Clear: last_was_unscheduled_ |= event.name.owner == last_call_.owner; break;
        case Event::ClearFrom: last_was_unscheduled_ = true; break;
        case Event::Call: note_call(event.name); break;
        default: break;
        }
    }

    // Two lines: what was recorded, and what happened instead.
    std::string describe(const Difference &difference, const Event &recorded) const {
        std::string first = "  recorded: " + describe(recorded) + '\n';
        if (difference.kind != Difference::OtherEvent &&
            difference.kind != Difference::TimersReordered) {
            return first;
        }
        const std::string actual =
            recorded.verb == Event::Listed ? "it is not listed" : describe(difference.actual);
        return first + "  here:     " + actual + '\n';
    }

    // Why ccsched differs here on purpose, or NULL.
    const char *purpose(const Difference &difference, const Event &recorded) const {
        switch (difference.kind) {
        case Difference::ClearedInScript:
            return "stock reads freed memory if a script callback unschedules everything";
        case Difference::PostedWhileDropping:
            return "stock deadlocks if the destructor of a dropped post posts";
        case Difference::RefusedCall:
            return "ccsched refuses a call that would corrupt a scheduler, such as a dt that is "
                   "not finite or a tick inside a tick; it was left out here too";
        case Difference::UnknownScript:
            return "stock 2.x crashes if a script entry is unscheduled before any exists; the "
                   "call was left out";
        case Difference::TimersReordered:
            return "stock axmol runs the timers of different targets in an order that depends on "
                   "their addresses, and ccsched in the order of scheduling";
        case Difference::CannotThrow: return NULL;
        default: return is_stock_ ? purpose(recorded, difference.actual) : NULL;
        }
    }

    // The callbacks and destructors that are running, from the innermost outwards.
    std::string running() const {
        std::string text;
        for (size_t i = scopes_.size(); i-- > 0;) {
            if (scopes_[i].verb == Event::Tick) continue;
            text += text.empty() ? "inside " : ", inside ";
            if (scopes_[i].verb == Event::Destroy) text += "the destructor of ";
            text += describe(scopes_[i].name);
        }
        return text;
    }

private:
    struct Callback {
        uint32_t label, repeats_left;
        bool is_spent;
    };
    typedef std::map<Name, Callback> Callbacks;

    void note_scheduling(const Name &name, const Event &event) {
        const Callback callback = {event.label, event.count, false};
        callbacks_[name] = callback;
    }

    void note_empty_group(const Event &event) {
        const uint32_t target = event.name.owner;
        const bool in_script = !scopes_.empty() && scopes_.back().name.kind == Name::Script;
        const bool clears = event.verb == Event::Clear;
        if (event.verb == Event::Timer) newest_group_ = target;
        if (in_script && (clears || event.verb == Event::Untimer) && target == newest_group_) {
            empty_group_ = target;
        } else if (event.verb == Event::ClearFrom || (clears && target == empty_group_)) {
            empty_group_ = 0;
        }
    }

    bool concerns_empty_group(const Event &event) const {
        const bool needs_group = event.name.kind == Name::Target || event.name.is_timer();
        return empty_group_ != 0 && needs_group && event.name.owner == empty_group_;
    }

    bool is_asked_by_own_destructor(const Event &event) const {
        if (scopes_.empty() || scopes_.back().verb != Event::Destroy) return false;
        const Name &dying = scopes_.back().name;
        return (event.verb == Event::IsPaused || event.verb == Event::IsScheduled) &&
               dying.has_target() && dying.owner == event.name.owner;
    }

    void note_call(const Name &name) {
        calls_in_a_row_ = name == last_call_ ? calls_in_a_row_ + 1 : 1;
        last_call_ = name;
        last_was_unscheduled_ = false;
        if (name.kind != Name::Method || outline_.profile != cocos2) return;
        Callback &timer = callbacks_[name];
        timer.is_spent = timer.repeats_left == 0;
        if (!timer.is_spent && timer.repeats_left < endless) --timer.repeats_left;
    }

    const char *purpose(const Event &recorded, const Event &actual) const {
        const Name &name = actual.name;
        const bool is_timer_call = actual.verb == Event::Call && name.is_timer();
        if (is_timer_call && name == last_call_) {
            const uint64_t most_calls_per_tick = 1000000;
            if (calls_in_a_row_ >= most_calls_per_tick) {
                return "ccsched stops a timer that cannot catch up after 1,000,000 calls in a tick";
            }
            if (outline_.profile == cocos3_8 && last_was_unscheduled_) {
                return "stock 3.8 to 3.14.1 goes on catching up a timer that has been unscheduled";
            }
        }
        const Callbacks::const_iterator timer = callbacks_.find(name);
        if (is_timer_call && !outline_.is_directors && timer != callbacks_.end() &&
            timer->second.is_spent) {
            return "stock 2.x never ends a finite timer on a scheduler other than the director's";
        }
        if (name.kind == Name::Key && texts_[name.selector].empty()) {
            return "stock never unschedules or finds a timer whose key is empty";
        }
        if (concerns_empty_group(recorded) || concerns_empty_group(actual)) {
            return "stock 2.x keeps a target's pause flag and place if a script callback "
                   "unschedules its last timer";
        }
        if (is_asked_by_own_destructor(actual)) {
            return "stock runs a destructor in the middle of unscheduling, and ccsched afterwards";
        }
        if (has_thrown_) return "a stock scheduler stays locked after a callback has thrown";
        const bool involves_time = recorded.verb == Event::Call || actual.verb == Event::Call ||
                                   actual.verb == Event::IsScheduled;
        return is_cured_ && involves_time ? "the game was recorded with a cure switched on" : NULL;
    }

    // Such as: t7.k2 (key "blink", "Player")
    std::string describe(const Name &name) const {
        const size_t longest = 200;
        std::string about;
        if (name.kind == Name::Key) about = "key " + in_quotes(texts_[name.selector], longest);
        const Name callback =
            name.kind == Name::Target ? make_name(Name::Update, name.owner) : name;
        const Callbacks::const_iterator found = callbacks_.find(callback);
        if (found != callbacks_.end() && found->second.label != 0) {
            about += (about.empty() ? "" : ", ") + in_quotes(texts_[found->second.label], longest);
        }
        return spell_name(name) + (about.empty() ? "" : " (" + about + ')');
    }

    std::string describe(const Event &event) const {
        const std::string is = event.flags != 0 ? " is" : " is not";
        switch (event.verb) {
        case Event::Call:
            return describe(event.name) + " is called" +
                   (event.name.kind == Name::Post ? "" : " with dt " + spell_float(event.seconds));
        case Event::IsPaused: return describe(event.name) + is + " paused";
        case Event::IsScheduled: return describe(event.name) + is + " scheduled";
        case Event::Listed: return describe(event.name) + " is listed as paused";
        case Event::PauseFrom: return spell_event(event) + " lists no such target";
        case Event::Done: return "the tick ends";
        case Event::Return: return "no callback is made";
        case Event::Throw: return "an exception ends the tick";
        default: return spell_event(event);
        }
    }

    const Outline &outline_;
    const std::vector<std::string> &texts_;
    const bool is_stock_;
    bool is_cured_, has_thrown_;
    Callbacks callbacks_;
    // The latest callback of this tick.
    Name last_call_;
    uint64_t calls_in_a_row_;
    bool last_was_unscheduled_;
    // The target that was last given a timer, and one whose group stock 2.x may have kept.
    uint32_t newest_group_, empty_group_;
    // The ticks, callbacks and destructors that are running.
    std::vector<Event> scopes_;
};

} // namespace scheduler_player

#endif

// A clock fine enough for one frame, also where there is no C++11.

#ifndef CCSCHED_PLAYER_STOPWATCH_HPP
#define CCSCHED_PLAYER_STOPWATCH_HPP

#if defined(_WIN32)
#include <windows.h>
#elif defined(__APPLE__)
#include <mach/mach_time.h>
#else
#include <time.h>
#endif

namespace scheduler_player {

// Since some fixed moment.
inline double microseconds_now() {
#if defined(_WIN32)
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return static_cast<double>(count.QuadPart) * 1e6 / static_cast<double>(rate.QuadPart);
#elif defined(__APPLE__)
    mach_timebase_info_data_t unit;
    mach_timebase_info(&unit);
    return static_cast<double>(mach_absolute_time()) * unit.numer / unit.denom / 1e3;
#else
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
#endif
}

} // namespace scheduler_player

#endif

namespace scheduler_player {

// The exit status of the player.
enum Verdict { AllTheSame, Differs, CannotPlay, DiffersOnPurpose };

struct Report {
    Verdict verdict;
    // Whole lines of printable ASCII.
    std::string text;
};

// Such as "1,500 frames".
inline std::string counted(uint64_t count, const char *noun) {
    std::string digits = spell_number(count);
    for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
    return digits + ' ' + noun + (count == 1 ? "" : "s");
}

class Player {
public:
    // A short recording is played up to `most_passes` times, and each frame's best time counts.
    // Otherwise the worst frame would be the one in which the system ran something else.
    Player(const std::string &text, Stage &stage, int most_passes)
        : recording_(text), stage_(stage), most_passes_(most_passes), frame_number_(0),
          playback_(NULL), verdict_(AllTheSame), has_stopped_(false), callbacks_(0),
          other_calls_(0), frames_(0), moved_destructors_(0) {}

    Report play() {
        error_ = recording_.error();
        const Recording::Schedulers &all = recording_.schedulers();
        typedef Recording::Schedulers::const_iterator Iterator;
        for (Iterator it = all.begin(); it != all.end() && error_.empty(); ++it) {
            parts_.push_back(survey(it->first, it->second));
        }
        const double start = microseconds_now();
        const double patience = 5e6;
        for (int pass = 0; pass < most_passes_ && !has_stopped_; ++pass) {
            if (pass > 0 && microseconds_now() - start > patience) break;
            for (size_t i = 0; i < parts_.size() && error_.empty() && !has_stopped_; ++i) {
                play(parts_[i], pass == 0);
            }
        }
        const Report failure = {CannotPlay, error_ + '\n'};
        const Report report = {verdict_, findings_ + summary() + unfinished_ + timings()};
        return error_.empty() ? report : failure;
    }

    // How far playing has come, in case the scheduler crashes. The line is 0 between frames.
    size_t frame_number() const { return frame_number_; }
    size_t line() const { return playback_ ? playback_->line() : 0; }

private:
    // One scheduler's share of the recording.
    struct Part {
        uint32_t number;
        const std::vector<Line> *lines;
        Outline outline;
        // For each whole frame that was played.
        std::vector<double> microseconds;
    };

    // Reads every event once, so that nothing is played from a recording that has an error.
    Part survey(uint32_t number, const std::vector<Line> &lines) {
        Part part = {number, &lines, Outline(), std::vector<double>()};
        EventReader reader(recording_, lines);
        while (frame_.read(reader)) {
            for (size_t i = 0; i < frame_.events.size(); ++i) {
                const Event &event = frame_.events[i];
                if (event.verb == Event::Open) part.outline.profile = event.count;
                if (event.verb == Event::Open) part.outline.quirks = event.flags;
                if (event.verb == Event::Director) part.outline.is_directors = true;
                if (event.verb == Event::Script) part.outline.has_scripts = true;
                if (event.verb == Event::Destroy) part.outline.has_destructors = true;
            }
        }
        error_ = reader.error();
        if (reader.depth() > 0 && error_.empty()) note_unfinished(part);
        return part;
    }

    // After a crash or a hang, this is the culprit.
    void note_unfinished(const Part &part) {
        Explainer explainer(part.outline, recording_.texts(), stage_.is_stock());
        EventReader reader(recording_, *part.lines);
        uint64_t frames = 0;
        for (; frame_.read(reader); ++frames) {
            for (size_t i = 0; i + 1 < frame_.events.size(); ++i) explainer.note(frame_.events[i]);
        }
        if (explainer.running().empty()) return;
        unfinished_ += "it ends " + explainer.running() + ", in frame " + spell_number(frames) +
                       of(part) + '\n';
    }

    bool can(const char *problem, size_t line) {
        if (problem) error_ = at_line(line, problem);
        return !problem;
    }

    bool prepare_frame() {
        for (size_t i = 0; i < frame_.events.size(); ++i) {
            const Event &event = frame_.events[i];
            if (event.verb >= Event::Listed) continue;
            if (!can(stage_.prepare(event), frame_.lines[i])) return false;
        }
        return true;
    }

    void play(Part &part, bool is_first_pass) {
        Playback playback(stage_, part.outline);
        const size_t first_line = part.lines->front().number;
        if (!can(stage_.open(part.outline, recording_.texts(), playback), first_line)) return;
        EventReader reader(recording_, *part.lines);
        for (size_t index = 0; !has_stopped_ && frame_.read(reader) && prepare_frame(); ++index) {
            frame_number_ = index + 1;
            playback_ = &playback;
            const double start = microseconds_now();
            playback.play(frame_);
            const double time = microseconds_now() - start;
            playback_ = NULL;
            stage_.end_frame();

            const std::vector<Difference> &differences = playback.differences();
            const bool stops = !differences.empty() && differences.back().ends_playing();
            if (is_first_pass) {
                for (size_t i = 0; i < differences.size(); ++i) report(part, index, differences[i]);
                count(stops ? differences.back().at : frame_.events.size() - 1, !stops);
                if (frame_.is_whole && !stops) part.microseconds.push_back(time);
            } else if (index < part.microseconds.size() && time < part.microseconds[index] &&
                       !stops) {
                part.microseconds[index] = time;
            }
            if (stops) break;
        }
        if (is_first_pass) moved_destructors_ += playback.moved_destructors();
        stage_.close();
    }

    void count(size_t events, bool as_frame) {
        for (size_t i = 0; i < events; ++i) {
            const uint32_t verb = frame_.events[i].verb;
            if (verb == Event::Call || verb > end_of_frame) ++callbacks_;
            if (Event::is_call_in(verb) && verb != Event::Tick) ++other_calls_;
        }
        if (as_frame && frame_.is_whole) ++frames_;
    }

    void report(const Part &part, size_t frame_index, const Difference &difference) {
        // Only now is the story up to here needed, so it is read again.
        Explainer explainer(part.outline, recording_.texts(), stage_.is_stock());
        EventReader reader(recording_, *part.lines);
        Frame frame;
        for (size_t index = 0; index <= frame_index && frame.read(reader); ++index) {
            const size_t end = index < frame_index ? frame.events.size() : difference.at;
            for (size_t i = 0; i < end; ++i) explainer.note(frame.events[i]);
        }
        const Event &recorded = frame.events[difference.at];
        const size_t line = frame.lines[difference.at];
        if (difference.kind == Difference::CannotThrow) {
            can("a callback throws, so build the player with exceptions", line);
            return;
        }

        const char *purpose = explainer.purpose(difference, recorded);
        findings_ += "frame " + spell_number(frame_index + 1) + of(part) +
                     (purpose ? " differs on purpose" : " differs") + ", at line " +
                     spell_number(line) + ":\n" + explainer.describe(difference, recorded);
        if (purpose) findings_ += std::string("  why:      ") + purpose + '\n';
        if (!purpose && verdict_ == DiffersOnPurpose) {
            findings_ += "  This may follow from the difference above.\n";
        }
        verdict_ = purpose ? DiffersOnPurpose : Differs;
        has_stopped_ = difference.ends_playing();
    }

    std::string of(const Part &part) const {
        return recording_.schedulers().size() > 1 ? " of scheduler " + spell_number(part.number)
                                                  : "";
    }

    std::string summary() const {
        const std::string calls =
            counted(callbacks_ + other_calls_, "call") + " in " + counted(frames_, "frame");
        std::string text = has_stopped_             ? "the same before that: " + calls
                           : verdict_ == AllTheSame ? calls + ", all the same"
                                                    : "otherwise the same: " + calls;
        text += "\n(" + counted(callbacks_, "callback") + ", and " + counted(other_calls_, "call") +
                " into " +
                (parts_.size() > 1 ? counted(parts_.size(), "scheduler") : "the scheduler") + ")\n";
        if (moved_destructors_ != 0) {
            text += counted(moved_destructors_, "destructor") +
                    " that called the scheduler ran at another moment here; the calls were made "
                    "as recorded\n";
        }
        if (recording_.is_cut_off()) {
            text += "the recording is cut off after line " + spell_number(recording_.last_line()) +
                    (has_stopped_ ? "\n" : ", and was played up to there\n");
        }
        return text;
    }

    static std::string tenths(double value) {
        const uint64_t count = static_cast<uint64_t>(floor(value * 10 + 0.5));
        return spell_number(count / 10) + '.' + spell_number(count % 10);
    }

    std::string timings() const {
        std::string text;
        for (size_t i = 0; i < parts_.size(); ++i) {
            std::vector<double> times = parts_[i].microseconds;
            if (times.empty()) continue;
            const size_t worst =
                size_t(std::max_element(times.begin(), times.end()) - times.begin());
            std::sort(times.begin(), times.end());
            text += "microseconds for each frame" + of(parts_[i]) + ": median " +
                    tenths(times[times.size() / 2]) + ", worst " + tenths(times.back()) +
                    " (frame " + spell_number(worst + 1) + ")\n";
        }
        return text;
    }

    const Recording recording_;
    Stage &stage_;
    const int most_passes_;
    std::vector<Part> parts_;
    Frame frame_;
    size_t frame_number_;
    const Playback *playback_;
    std::string error_, findings_, unfinished_;
    Verdict verdict_;
    bool has_stopped_;
    uint64_t callbacks_, other_calls_, frames_, moved_destructors_;
};

} // namespace scheduler_player

#endif

#include <errno.h>
#include <signal.h>

namespace scheduler_player {

static const Player *running_player = NULL;

// A path of "-" is the standard input.
inline Report play_file(const char *path) {
    const bool is_input = strcmp(path, "-") == 0;
    FILE *file = is_input ? stdin : fopen(path, "rb");
    std::string text;
    char block[4096];
    for (size_t size = 0; file && (size = fread(block, 1, sizeof block, file)) != 0;) {
        text.append(block, size);
    }
    const bool failed = !file || ferror(file);
    const int reason = errno;
    if (file && !is_input) fclose(file);
    if (failed) {
        const Report failure = {CannotPlay, "cannot read " + in_quotes(path, 1000) + ": " +
                                                strerror(reason) + '\n'};
        return failure;
    }
    const int most_passes = 5;
    EngineStage stage;
    Player player(text, stage, most_passes);
    running_player = &player;
    Report report = player.play();
    running_player = NULL;
    return report;
}

} // namespace scheduler_player

int playSchedulerRecording(const char *path) {
    const scheduler_player::Report report = scheduler_player::play_file(path);
    for (size_t at = 0, end = 0; (end = report.text.find('\n', at)) != std::string::npos;
         at = end + 1) {
        scheduler_player::log_line(report.text.substr(at, end - at));
    }
    return report.verdict;
}

#ifdef SCHEDULER_PLAYER_MAIN
// Printing is not safe in a signal handler, but there is nothing left to lose.
// NOLINTBEGIN(bugprone-signal-handler)
static void report_crash(int signal_number) {
    signal(signal_number, SIG_DFL);
    const scheduler_player::Player *player = scheduler_player::running_player;
    if (player && player->line() != 0) {
        fprintf(stderr, "the scheduler %s in frame %lu, after an event on line %lu\n",
                signal_number == SIGABRT ? "aborted, as a debug build does at an assertion,"
                                         : "crashed",
                static_cast<unsigned long>(player->frame_number()),
                static_cast<unsigned long>(player->line()));
    }
    raise(signal_number);
}
// NOLINTEND(bugprone-signal-handler)

int main(int argc, char **argv) {
    signal(SIGSEGV, report_crash);
    signal(SIGABRT, report_crash);
    if (argc != 2 || (argv[1][0] == '-' && argv[1][1] != '\0')) {
        fprintf(stderr, "usage: %s RECORDING\n", argv[0]);
        return scheduler_player::CannotPlay;
    }
    const scheduler_player::Report report = scheduler_player::play_file(argv[1]);
    fputs(report.text.c_str(), report.verdict == scheduler_player::CannotPlay ? stderr : stdout);
    return report.verdict;
}
#endif
