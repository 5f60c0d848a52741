// The fixture of the C++ tests: a scheduler with every hook watched, whose callbacks write down
// their calls. When a Rig ends it checks that each context died exactly once and not while it ran,
// that each retain had its release, and that no memory is left.
//
// A program that includes this adds $(RIG) to its sources, which also gives it a main function.
#ifndef CCSCHED_TESTS_RIG_HPP
#define CCSCHED_TESTS_RIG_HPP

#include "ccsched.h"
#include "check.h"
#include "descs.hpp"

#include <atomic>
#include <deque>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#define CHECK_OK(call) CHECK_EQ(call, CCSCHED_OK)

enum Profile : uint32_t {
    native = CCSCHED_PROFILE_NATIVE,
    cocos2 = CCSCHED_PROFILE_COCOS2,
    cocos3 = CCSCHED_PROFILE_COCOS3
};

const Profile all_profiles[] = {native, cocos2, cocos3};
const Profile cocos_profiles[] = {cocos2, cocos3};

// A test that runs once in each profile, which it sees as `profile`.
#define TEST_PROFILES(name)                    \
    static void name##_in(Profile profile);    \
    TEST(name) { in_each_profile(name##_in); } \
    static void name##_in(Profile profile)

void in_each_profile(void (*test)(Profile));

// While it lives, a failure names this beside the test.
class Note {
public:
    explicit Note(const std::string &text);
    ~Note() { *check_current_test() = outer_; }

private:
    const char *outer_;
    std::string text_;
};

using Action = std::function<void()>;

// Runs a hook that may replace itself.
inline void run(const Action &action) {
    if (action) Action{action}();
}

// An action that does its work only the first time.
Action once(const Action &action);

const double not_a_number = std::numeric_limits<double>::quiet_NaN();
const double infinity = std::numeric_limits<double>::infinity();

inline bool contains(const std::string &text, const std::string &part) {
    return text.find(part) != std::string::npos;
}

inline bool same(const ccsched_handle &a, const ccsched_handle &b) {
    return a.generation == b.generation && a.index == b.index && a.revision == b.revision;
}

// A target that the library never reads, so any number will do.
inline void *address(uintptr_t number) {
    return reinterpret_cast<void *>(number); // NOLINT(performance-no-int-to-ptr)
}

inline void do_nothing(void *, float) {}

// Adds one to the long at `counter`.
inline void count_call(void *counter, float) { ++*static_cast<long *>(counter); }
inline void count_post(void *counter) { count_call(counter, 0); }

// A target.
struct Node {
    int holds = 0;
    Action on_retain;
    // When its last hold goes: a game would run the object's destructor here.
    Action on_last_release;
};

class Rig;

// Counts calls and deaths. For the C++ wrapper, it hands out move-only callbacks that do so.
struct Tally {
    int calls = 0;
    int deaths = 0;

    struct Bury {
        void operator()(Tally *tally) const { ++tally->deaths; }
    };
    struct Callback {
        std::unique_ptr<Tally, Bury> tally;
        void operator()() const { ++tally->calls; }
    };
    Callback callback() { return {std::unique_ptr<Tally, Bury>(this)}; }
};

// A context, and what became of it.
struct Probe : Tally {
    Rig *rig = nullptr;
    std::string name;
    Action on_call;
    Action on_death;
    int running = 0;
    float dt = 0;
    ccsched_handle handle = {};
    uint32_t script_id = 0;
};

enum class Kind { Update, Timer, Script, Post };
const Kind all_kinds[] = {Kind::Update, Kind::Timer, Kind::Script, Kind::Post};
const Kind entry_kinds[] = {Kind::Update, Kind::Timer, Kind::Script};
const char *name_of(Kind kind);

// An allocator that counts, and fails on demand.
struct Heap {
    std::atomic<size_t> bytes{0};
    std::atomic<long> allocations{0};
    std::atomic<long> failures{0};
    // Allocations that will succeed before the next one fails; negative means all.
    std::atomic<long> budget{-1};
    // Whether those after the first failure succeed.
    bool recovers = false;
    size_t cap = size_t(1) << 30;
    Action on_allocate;
};

class Rig {
public:
    using Tweak = std::function<void(ccsched_options &)>;
    explicit Rig(uint32_t profile, const Tweak &tweak = nullptr);
    ~Rig();
    Rig(const Rig &) = delete;
    Rig &operator=(const Rig &) = delete;

    operator ccsched_t *() const { return s; }
    // Destroys the scheduler before the rig ends.
    void destroy();
    // Options with all the hooks, for tests of ccsched_create itself.
    ccsched_options options();
    // Without the hooks that would make a Node of every target.
    static void no_holds(ccsched_options &options) { options.retain = options.release = nullptr; }

    // Nodes and probes last as long as the rig.
    Node *node();
    Probe &probe(const std::string &name);

    // Descriptors of something that runs on every tick. A timer's key is the probe's name.
    static ccsched_update_desc update_desc(void *target, Probe &probe, int32_t priority = 0);
    static ccsched_timer_desc timer_desc(void *target, Probe &probe);
    static ccsched_script_desc script_desc(Probe &probe);
    static ccsched_post_desc post_desc(Probe &probe);

    // These put the handle in the descriptor's probe.
    static ccsched_status submit(ccsched_t *s, const ccsched_update_desc &desc);
    static ccsched_status submit(ccsched_t *s, const ccsched_timer_desc &desc);
    static ccsched_status submit(ccsched_t *s, const ccsched_script_desc &desc);
    static ccsched_status submit(ccsched_t *s, const ccsched_post_desc &desc);
    static ccsched_status submit(ccsched_t *s, Kind kind, void *target, Probe &probe);

    // Schedules `desc` with a new probe as its context, which runs `action` on each call.
    template <class Desc>
    ccsched_status try_add(const char *name, Desc desc, const Action &action = nullptr,
                           ccsched_handle *handle = nullptr) {
        Probe &made = probe(name);
        made.on_call = action;
        attach(desc, made);
        const ccsched_status status = submit(s, desc);
        if (handle) *handle = made.handle;
        return status;
    }

    // These must succeed.
    template <class Desc>
    ccsched_handle add(const char *name, const Desc &desc, const Action &action = nullptr) {
        ccsched_handle handle = {};
        CHECK_OK(try_add(name, desc, action, &handle));
        return handle;
    }
    Probe &add(Kind kind, void *target, const std::string &name);
    Probe &update(void *target, const std::string &name, int32_t priority = 0);
    Probe &timer(void *target, const std::string &name, double interval = 0,
                 uint32_t repeat = CCSCHED_FOREVER, double delay = 0);
    Probe &script(const std::string &name) { return add(Kind::Script, nullptr, name); }
    Probe &post(const std::string &name, ccsched_handle owner = {}, const Action &action = nullptr);

    // Ticks, and returns the names called since the last answer, with spaces between.
    std::string tick(double dt = 0.25);
    // Returns the calls of each tick, with a bar after each.
    std::string ticks(int count, double dt);
    // Spends the visit that a new cocos timer does not count, so that all profiles agree.
    void start() { tick(0); }
    // Writes something down among the calls.
    void note(const std::string &text);
    std::string take_calls();

    // The scheduler's answers, which it must give.
    ccsched_entry_info entry(ccsched_handle handle) const;
    bool lives(ccsched_handle handle) const;
    ccsched_clock new_clock() const;
    ccsched_clock new_child(ccsched_clock parent) const;
    ccsched_clock_info clock(ccsched_clock id = CCSCHED_DEFAULT_CLOCK) const;
    ccsched_call_info current_call() const;
    double deadline() const;
    // `table` is ccsched_print_entries or ccsched_print_timings.
    std::vector<std::string> printed(decltype(ccsched_print_entries) *table) const;
    std::vector<ccsched_entry_info> entries() const;
    std::vector<ccsched_timing_info> timings() const;
    // Everything that can be asked about the scheduler, its targets' holds included.
    std::string state();
    // Checks that a refused call has destroyed its context and given back a stale handle.
    void check_refused(const Probe &probe);
    bool logged(uint32_t level, const std::string &part) const;
    std::vector<std::string> errors() const { return log_lines(CCSCHED_LOG_ERROR); }
    std::vector<std::string> warnings() const { return log_lines(CCSCHED_LOG_WARNING); }
    int contexts_destroyed() const;

    ccsched_t *s = nullptr;
    const Profile profile;
    // Whether a call is written down as "name(dt)" rather than "name".
    bool notes_dt = false;
    Heap heap;
    Action on_log;
    Action on_wake;
    Action on_end;
    std::vector<std::pair<uint32_t, std::string>> log;
    // Calls of the options' own destructor.
    std::atomic<int> ends{0};
    std::atomic<int> wakes{0};
    std::deque<Probe> probes;

private:
    static void call(void *context, float dt);
    static void call_post(void *context);
    static void bury(void *context);
    template <class Desc> static void attach(Desc &desc, Probe &probe) {
        desc.callback = call;
        desc.context = &probe;
        desc.destroy = bury;
    }
    static void attach(ccsched_post_desc &desc, Probe &probe);
    template <class Desc> static Desc desc_for(Probe &probe);
    std::vector<std::string> log_lines(uint32_t level) const;

    std::deque<Node> nodes_;
    std::string calls_;
};

// The rig as the tests of timing set it up: any address is a target, and each call shows its dt.
// Times that are multiples of 1/512 s are exact in every profile.
struct Scene : Rig {
    explicit Scene(uint32_t rules = native) : Rig(rules, no_holds) { notes_dt = true; }
    // Their addresses serve as targets.
    char a = 0, b = 0, c = 0;
};

// The cocos profiles refuse this entry aloud, and are left without it.
template <class Desc> void check_cocos_refuses(Desc desc) {
    for (uint32_t profile : cocos_profiles) {
        Scene scene(profile);
        CHECK_EQ(scene.try_add("refused", on_target(&scene.a, desc)), CCSCHED_UNSUPPORTED);
        CHECK_EQ(scene.errors().size(), 1);
        CHECK_EQ(scene.contexts_destroyed(), 1);
        CHECK_EQ(scene.ticks(3, 1), "|||");
    }
}

ccsched_selector key(const std::string &text);

#endif
