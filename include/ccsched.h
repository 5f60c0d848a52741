/*
 * ccsched: the frame scheduler of cocos2d-x as a C library. MIT licence.
 *
 *     static void move(void *player, float dt) { ((struct player *)player)->x += dt; }
 *
 *     ccsched_t *s;
 *     if (ccsched_create(NULL, &s) != CCSCHED_OK) return 1;
 *     ccsched_schedule_update(s, &player, move, 0);
 *     ccsched_schedule_timer(s, &player, shoot, 0.5, CCSCHED_FOREVER, 0);
 *     while (playing) ccsched_tick(s, seconds_since_last_frame());
 *     ccsched_destroy(s);
 *
 * WORDS
 *   target    Any pointer; the library never reads through it.
 *   entry     Something scheduled: an update, a timer, a script entry or an owner.
 *   update    A call on every tick, lower priority first. A target has at most one.
 *   timer     A call after a delay, then at an interval. A target's timers are told apart by
 *             their selector: a function pointer, the bytes of a member pointer, or a key.
 *   post      A function handed over by any thread, which runs once at the end of a tick.
 *   handle    Names one entry or post. Once that is gone the handle is stale, and harmless.
 *   script    An endless timer that has an id in place of a target, as the engine's Lua timers do.
 *   owner     An entry that does nothing, but on whose life a post can depend.
 *   clock     A flow of time with its own scale and pause. Every update and timer is on one.
 *   profile   The rules in force: "native" (ours, the default), or those of an engine release.
 *             "The cocos profiles" are all but native. Where a comment says cocos2 or cocos3,
 *             docs/behaviour-cocos.md gives the rule of each other release.
 *
 * TIMES
 *   Times are in seconds, and you may keep them in floats. In the native profile, the float that is
 *   nearest to a whole number of milliseconds, or of frames at a common rate, counts as exactly
 *   that number. So 0.1f lasts six frames at 60 fps, although it is slightly more than 0.1.
 *
 * STRUCTS
 *   Zero a struct, set `size` to its sizeof, then set what you need: zero is each field's default.
 *   A shorter struct from an older header is accepted. A longer one is refused. Mind that a
 *   `repeat` of 0 makes a one-shot.
 *
 *     ccsched_timer_desc blink = {.size = sizeof blink, .callback = toggle, .context = lamp,
 *                                 .interval = 0.5, .repeat = CCSCHED_FOREVER};
 *     ccsched_handle handle;
 *     ccsched_schedule_timer_ex(s, &blink, &handle);
 *
 * ERRORS
 *   A call that returns anything but CCSCHED_OK has changed nothing. The log hook, if there is
 *   one, gets the reason; the library prints nothing. Every function refuses a NULL scheduler.
 *   Unscheduling, clearing or pausing a target that has nothing is no error; a stale handle gets
 *   CCSCHED_NOT_FOUND.
 *
 * CONTEXTS
 *   A callback gets its entry's context, or the target if the context is NULL. A context passed
 *   with a `destroy` function belongs to the library from that moment, even if the call is
 *   refused or the scheduler is NULL: `destroy` runs exactly once, and never while the callback
 *   runs. If the context is refused or not needed, that is before the call returns. (The exception
 *   is a struct whose `size` is too small to include `destroy`.) Unschedule a target before you
 *   free it.
 *
 * CALLBACKS
 *   Callbacks, destructors and hooks may call any function here, ccsched_destroy included. But
 *   during a tick only a post may tick again, and nothing may save or restore. The allocator, the
 *   `event` and `destroy` hooks, a ccsched_bind_fn, and the `move` and `name` of a
 *   ccsched_post_type may call no function here.
 *
 *   A C++ exception passes through to your caller: the call that threw counts as made, the rest of
 *   the tick is skipped, and the next tick is normal. (With MSVC compile with /EHs, since /EHsc
 *   assumes that C never throws.) As in C++, a destructor or hook that throws while an exception is
 *   passing ends the process; so does an internal error. Never longjmp across the library: call Lua
 *   with lua_pcall.
 *
 * THREADS
 *   Any thread may call any function. One thread at a time has the "turn": it is in a tick, a visit
 *   or a destructor. So callbacks, destructors and releases never run at the same time. Each
 *   function says one of two things:
 *   "never waits"     It takes effect at once. To another thread's tick it is like a call from the
 *                     running callback.
 *   "waits its turn"  It waits while another thread has the turn. After `wait_ms` (2 seconds by
 *                     default) it returns CCSCHED_BUSY.
 *   So once an unschedule has returned CCSCHED_OK, its callback is not running on another thread
 *   and never will. A thread that may outlive the scheduler needs ccsched_ref. Callbacks run on the
 *   thread that ticks; destructors and hooks on whichever thread's call causes them.
 *
 *   Under CCSCHED_OPTION_QUEUE_REMOVALS, the only functions that wait their turn are those that
 *   visit, print, add a timing or replace the call hooks, and ccsched_tick and ccsched_destroy,
 *   which then wait without limit. The rest take effect at once, and leave their destructors and
 *   releases to the thread that has the turn.
 *   A removal then waits for a running callback of the entry that it removes, or for a callback,
 *   post or visit of a target that it leaves with nothing. That code may be waiting for the caller,
 *   so after `wait_ms` the removal logs an error and returns CCSCHED_OK. The entry is gone, but
 *   that one callback is still running.
 *
 * MEMORY
 *   Only a call that adds something, ccsched_restore and ccsched_set_interval can return
 *   CCSCHED_OUT_OF_MEMORY. A steady tick allocates nothing. Schedulers are independent, and know
 *   no time but your `dt`.
 */


#ifndef CCSCHED_H
#define CCSCHED_H

/* Generated from src/ffi and codegen by `make header`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Version: changes when a program must be changed. */
#define CCSCHED_VERSION_MAJOR 1

/** Version: changes when something is added. */
#define CCSCHED_VERSION_MINOR 2

/** Version: changes when something is corrected. */
#define CCSCHED_VERSION_PATCH 0

/** As `repeat`: never stop. UINT32_MAX - 1 means the same, as it does in cocos2d-x. */
#define CCSCHED_FOREVER 4294967295u

/**
 * Entry flag: pause the target. An entry without a target is paused itself, as if by its handle.
 * In the cocos profiles only the call that makes the update, or the target's first timer, counts.
 */
#define CCSCHED_FLAG_PAUSED 1

/**
 * Entry flag: run in the clock's fixed steps. An update with this flag is a fixed update. It runs
 * once in each step, before the other updates, with the step as `dt`, and a target may have one
 * beside its update. A timer with this flag counts the time of the steps, and runs after the fixed
 * updates of its step; it cannot also have CCSCHED_FLAG_COUNT_TICKS or
 * CCSCHED_FLAG_START_NEXT_TICK. Native profile only.
 */
#define CCSCHED_FLAG_FIXED_STEP 2

/**
 * Entry flag, for timers: `interval` and `delay` are whole numbers of ticks, and an interval of
 * 0 means 1. Ticks in which the clock is paused do not count. Native profile only.
 */
#define CCSCHED_FLAG_COUNT_TICKS 4

/**
 * Entry flag, for timers: start counting at the next tick in which the timer is not paused, so
 * that this tick's `dt` is not charged to it. Native profile only: cocos timers never count their
 * first visit anyway.
 */
#define CCSCHED_FLAG_START_NEXT_TICK 8

/**
 * Entry flag, for timers: count from the moment when the running callback was due, so that a chain
 * of waits does not drift. That callback must be a timer's on the same clock, and both timers or
 * neither must have CCSCHED_FLAG_FIXED_STEP; otherwise the new timer counts from the present. It
 * does not go with CCSCHED_FLAG_COUNT_TICKS or CCSCHED_FLAG_START_NEXT_TICK. Native profile only.
 */
#define CCSCHED_FLAG_FROM_DEADLINE 16

/**
 * Event: a call of this thread's is about to take effect. It comes again if ccsched_clear_target,
 * having waited for a callback, must clear what that has scheduled meanwhile.
 */
#define CCSCHED_EVENT_CALL 1

/**
 * Event: that call has done its work and has written its results. The destructors that it causes
 * may follow. A call that an exception ends has no such event.
 */
#define CCSCHED_EVENT_RESULT 2

/** Event: a callback or a post begins. */
#define CCSCHED_EVENT_CALLBACK 3

/** Event: the destructor of an entry, or of a post in a tick, begins. */
#define CCSCHED_EVENT_DESTRUCTOR 4

/** Event: the release hook begins. */
#define CCSCHED_EVENT_RELEASE 5

/** Event: the log hook begins, with a warning. */
#define CCSCHED_EVENT_WARNING 6

/** Event: the innermost callback, destructor, release or warning has returned. */
#define CCSCHED_EVENT_RETURN 7

/** Event: an exception has ended it instead. */
#define CCSCHED_EVENT_THROW 8

/** Profile: our own rules. No drift, no lost first tick, and a timer may re-arm itself. */
#define CCSCHED_PROFILE_NATIVE 0

/** Profile: the calls of cocos2d-x 2.0.3 to 2.2.6, bit for bit. */
#define CCSCHED_PROFILE_COCOS2 2

/** Profile: the calls of cocos2d-x 3.16 to 4.0, bit for bit. */
#define CCSCHED_PROFILE_COCOS3 3

/** Profile: the calls of cocos2d-x 3.0 to 3.1.1, bit for bit. */
#define CCSCHED_PROFILE_COCOS3_0 300

/** Profile: the calls of cocos2d-x 3.2 to 3.7.1 and of quick-cocos2d-x 3, bit for bit. */
#define CCSCHED_PROFILE_COCOS3_2 302

/** Profile: the calls of cocos2d-x 3.8 to 3.14.1, bit for bit. */
#define CCSCHED_PROFILE_COCOS3_8 308

/** Profile: the calls of cocos2d-x 3.15 and 3.15.1, bit for bit. */
#define CCSCHED_PROFILE_COCOS3_15 315

/** Profile: the calls of axmol 2.2 and later, with the targets' timers in the order of scheduling. */
#define CCSCHED_PROFILE_AXMOL 1000

/** Quirk of cocos2d-x 2.0.4: ccsched_is_target_paused does not look at updates. */
#define CCSCHED_QUIRK_PAUSED_IGNORES_UPDATE 1

/** Quirk of cocos2d-x after 2.2.3: scheduling an update again sets its pause flag. */
#define CCSCHED_QUIRK_UPDATE_AGAIN_SETS_PAUSE 2

/**
 * Cure: when a timer fires late, the time past its interval counts towards its next call, so that
 * it keeps its pace at any frame rate. The engines before 3.8 drop that time.
 */
#define CCSCHED_CURE_KEEP_REMAINDER 1

/** Cure: a one-shot that schedules its own selector or key again is not lost. */
#define CCSCHED_CURE_REARM 2

/** Vector path: the fastest that the processor has. All paths give the same bits. */
#define CCSCHED_VECTOR_AUTO 0

/** Vector path: a plain loop. */
#define CCSCHED_VECTOR_PLAIN 1

/** Vector path: SSE2. */
#define CCSCHED_VECTOR_SSE2 2

/** Vector path: AVX2. */
#define CCSCHED_VECTOR_AVX2 3

/** Vector path: NEON, on 64-bit ARM. */
#define CCSCHED_VECTOR_NEON 4

/** Vector path: AVX-512. */
#define CCSCHED_VECTOR_AVX512 5

/**
 * Option: never use the system's process-wide barrier (membarrier on Linux), as a sandbox may
 * require. Each call and each callback then costs a memory fence.
 */
#define CCSCHED_OPTION_NO_PROCESS_BARRIER 1

/**
 * Option, for the cocos profiles, which every drop-in sets: a call that changes something takes
 * effect at once, even while another thread ticks. See THREADS at the top.
 */
#define CCSCHED_OPTION_QUEUE_REMOVALS 2

/**
 * Option, for peers that compare checksums of their state: schedulers that are given the same
 * calls give the same handles and clock ids, and save the same bytes, whether or not they were
 * rolled back on the way. So a handle or id that was made since a save is given out again after
 * its restore: roll back every one that you keep. Posts are not saved, so theirs are not repeated.
 */
#define CCSCHED_OPTION_REPEATABLE_IDS 4

/** Log level: a call was refused. */
#define CCSCHED_LOG_ERROR 1

/** Log level: the rules were followed, but probably not as the game meant. */
#define CCSCHED_LOG_WARNING 2

/** Selector kind: none. The timer is anonymous, and never replaces another. */
#define CCSCHED_SELECTOR_NONE 0

/** Selector kind: the pointer in `function`. */
#define CCSCHED_SELECTOR_FUNCTION 1

/** Selector kind: the bytes of a C++ member pointer. Zero any padding in them. */
#define CCSCHED_SELECTOR_MEMBER 2

/** Selector kind: a string key of any bytes. It is also the timer's name, unless it has another. */
#define CCSCHED_SELECTOR_KEY 3

/** Missed periods: merge them into one call, and stay on the beat. */
#define CCSCHED_MISSED_MERGE 0

/**
 * Missed periods: a call for each, in order among the other timers, with the time between deadlines
 * as `dt`. Those past `max_burst` merge into the last call. With CCSCHED_FLAG_FROM_DEADLINE, a new
 * timer that is due already runs in the same tick, up to `max_burst` links. Native profile only.
 */
#define CCSCHED_MISSED_BURST 1

/** Missed periods: one call, and the next interval counts from now. Native profile only. */
#define CCSCHED_MISSED_RESTART 2

/** Kind of entry: an update. */
#define CCSCHED_KIND_UPDATE 1

/** Kind of entry: an update with CCSCHED_FLAG_FIXED_STEP. */
#define CCSCHED_KIND_FIXED_UPDATE 2

/** Kind of entry: a timer. */
#define CCSCHED_KIND_TIMER 3

/** Kind of entry: a script entry. */
#define CCSCHED_KIND_SCRIPT 4

/** Kind of entry: an owner of posts. */
#define CCSCHED_KIND_OWNER 5

/** Kind of entry: a post. Later versions may add kinds. */
#define CCSCHED_KIND_POST 6

/**
 * Diagnostic flag: warn through the log hook, once for each entry, when the game walks into one
 * of the traps that the rules hold.
 */
#define CCSCHED_DIAGNOSE_TRAPS 1

/** Diagnostic flag: count and time the calls. Switching it on forgets earlier timings. */
#define CCSCHED_DIAGNOSE_TIMINGS 2

/** Diagnostic flag: at destruction, list through the log hook what was never unscheduled. */
#define CCSCHED_DIAGNOSE_LEFTOVERS 4

/**
 * Diagnostic flag: make ccsched_wants_names true, and nothing else. The drop-ins then name their
 * entries, for ccsched_print_entries and the like.
 */
#define CCSCHED_DIAGNOSE_NAMES 8

/** Kind of timing: an action, as given to ccsched_add_timing. No entry has this kind. */
#define CCSCHED_KIND_ACTION 7

/** Limit: entries in one scheduler. */
#define CCSCHED_MAX_ENTRIES 16000000

/** Limit: entries that callbacks, destructors and hooks may add during one tick or other call. */
#define CCSCHED_MAX_ADDED_PER_TICK 2000000

/** Limit: calls of one timer in one tick. */
#define CCSCHED_MAX_CALLS_PER_TICK 1000000

/** Limit: posts waiting to run. */
#define CCSCHED_MAX_POSTS 4000000

/** Limit: bytes in a selector or a name. */
#define CCSCHED_MAX_KEY_LENGTH 65536

/** Limit: clocks in one scheduler, the default one included. */
#define CCSCHED_MAX_CLOCKS 200000

/** Limit: clocks in one line of descent, the one without a parent included. */
#define CCSCHED_MAX_CLOCK_DEPTH 32

/** Limit: ticks inside one another, by way of posts. */
#define CCSCHED_MAX_TICK_DEPTH 64

/** Limit: bytes in a value that is posted with ccsched_post_value. */
#define CCSCHED_MAX_POST_SIZE 64

/** The size of the name fields in the info structs. */
#define CCSCHED_NAME_SIZE 128

/** Status: done. */
#define CCSCHED_OK 0

/** Status: a null pointer, a NaN, an unknown constant or a value out of range. */
#define CCSCHED_INVALID_ARGUMENT 1

/** Status: a struct's `size` is not set, or comes from a newer header than the library. */
#define CCSCHED_BAD_SIZE 2

/** Status: the allocator returned NULL. */
#define CCSCHED_OUT_OF_MEMORY 3

/** Status: a stated limit would be passed. */
#define CCSCHED_LIMIT 4

/** Status: this profile, this kind of entry or this processor does not offer that. */
#define CCSCHED_UNSUPPORTED 5

/** Status: a stale handle or clock, or nothing that matches. Only a stale clock is logged. */
#define CCSCHED_NOT_FOUND 6

/** Status: that script id is in use. */
#define CCSCHED_ALREADY_EXISTS 7

/** Status: another thread kept the turn for longer than `wait_ms`. */
#define CCSCHED_BUSY 8

/** Status: a tick from a callback that is not a post, or a save or a restore during a tick. */
#define CCSCHED_NESTED 9

/** Status: the scheduler has been destroyed. Not logged. */
#define CCSCHED_DESTROYED 10

/** Status: the list does not fit; the count says how long it is. Not logged. */
#define CCSCHED_BUFFER_TOO_SMALL 11

/** Status: saved state is cut off or damaged. */
#define CCSCHED_DAMAGED 12

/** Status: saved state comes from a newer version of the library. */
#define CCSCHED_TOO_NEW 13

/** Status: the hook of a save or a restore does not know an entry. */
#define CCSCHED_UNKNOWN_ID 14

/** The clock that every scheduler has. */
#define CCSCHED_DEFAULT_CLOCK 0

/** A scheduler. */
typedef struct ccsched_t ccsched_t;

/** The result of a call: CCSCHED_OK or a reason for refusing it. Later versions may add reasons. */
typedef int32_t ccsched_status;

/** A post, a destructor or the wake hook. */
typedef void (*ccsched_context_fn)(void *context);

/** Returns `size` bytes aligned as malloc's are, or NULL. Any thread may be in it at any time. */
typedef void *(*ccsched_allocate_fn)(void *user, size_t size);

/** Frees a block from the allocate function; `size` is the size asked for. It must not throw. */
typedef void (*ccsched_deallocate_fn)(void *user, void *block, size_t size);

/** Retains or releases a target. */
typedef void (*ccsched_target_fn)(void *user, void *target);

/** Gets one line of UTF-8 without a newline, valid during the call. It is no format string. */
typedef void (*ccsched_log_fn)(void *user, uint32_t level, const char *message);

/** Something that happens in a scheduler. Fields that do not apply are 0. */
typedef struct ccsched_event {
    size_t size;
    /** A CCSCHED_EVENT_ constant. Later releases may add more. */
    uint32_t kind;
    /** What the call returns. */
    ccsched_status status;
    /** The address of the callback or destructor. */
    size_t function;
    /** Its first argument, or the target that is released. */
    void *context;
    /** The callback's `dt`. */
    double dt;
} ccsched_event;

/**
 * Gets the events of all threads, one at a time and in the order in which they take effect. Other
 * threads wait while it runs. It must not throw, and cannot use the scheduler.
 *
 * Return false, or true to keep other threads waiting until the destructor, release or warning
 * that begins has ended.
 */
typedef bool (*ccsched_event_fn)(void *user, const ccsched_event *event);

/** How to create a scheduler. */
typedef struct ccsched_options {
    size_t size;
    /** A CCSCHED_PROFILE_ constant. */
    uint32_t profile;
    /** CCSCHED_QUIRK_ flags, for CCSCHED_PROFILE_COCOS2. */
    uint32_t quirks;
    /** A CCSCHED_VECTOR_ constant. */
    uint32_t vector;
    /** How long a call waits its turn, or a removal for a callback, in milliseconds; 0 means 2000. */
    uint32_t wait_ms;
    /** The first argument of the hooks below. It must stay valid until `destroy` is called. */
    void *user;
    /**
     * Called last of all, when the scheduler is destroyed and every reference has been given
     * back, or when creation is refused. It cannot use the scheduler.
     */
    ccsched_context_fn destroy;
    /** Give both or neither; the default is malloc and free. */
    ccsched_allocate_fn allocate;
    ccsched_deallocate_fn deallocate;
    /**
     * Give both or neither, to have targets held. Native: one hold while a target has entries,
     * released no sooner than the end of a running tick. Cocos2: one hold for its timers and one
     * for its update. The other cocos profiles hold nothing, and refuse these.
     */
    ccsched_target_fn retain;
    ccsched_target_fn release;
    /** Gets refusals and warnings. */
    ccsched_log_fn log;
    /**
     * Tells a sleeping host to ask ccsched_next_deadline again. It is called after each post,
     * and after the first other change between ccsched_next_deadline and the next tick. It may
     * be called when nothing has come due. It runs on the thread that made the change, so hold no
     * lock that it takes while you call the library.
     */
    ccsched_context_fn wake;
    /** CCSCHED_OPTION_ flags. */
    uint32_t flags;
    /** Must be 0. */
    uint32_t reserved;
    /**
     * For recording: gets every call and callback in its order. With this hook each call takes a
     * mutex, even one that posts.
     */
    ccsched_event_fn event;
} ccsched_options;

/**
 * An update, timer or script callback. `object` is the entry's context, or its target if the
 * context is NULL. `dt` is in seconds.
 */
typedef void (*ccsched_callback)(void *object, float dt);

/** Names a clock. Once the clock is destroyed its id is stale, and harmless. */
typedef uint64_t ccsched_clock;

/** An update in full. */
typedef struct ccsched_update_desc {
    size_t size;
    /** NULL makes an update that only its handle reaches. */
    void *target;
    ccsched_callback callback;
    void *context;
    ccsched_context_fn destroy;
    /** Names for diagnostics, of the entry and of its target; copied, and either may be NULL. */
    const char *name;
    const char *target_name;
    ccsched_clock clock;
    /** Lower runs first; equals run in the order of scheduling. */
    int32_t priority;
    /** CCSCHED_FLAG_PAUSED, CCSCHED_FLAG_FIXED_STEP. */
    uint32_t flags;
} ccsched_update_desc;

/**
 * Names one entry or post of one scheduler. Copy it freely and compare it with memcmp; its
 * fields mean nothing apart. All zero is the null handle, which is always stale. A refused call
 * gives back another stale one. In another scheduler a handle is stale, unless that has restored
 * its entry from a save, or both have CCSCHED_OPTION_REPEATABLE_IDS.
 */
typedef struct ccsched_handle {
    uint64_t generation;
    uint32_t index;
    uint32_t revision;
} ccsched_handle;

/** What tells a target's timers apart. Selectors of different kinds never match. Bytes are copied. */
typedef struct ccsched_selector {
    /** A CCSCHED_SELECTOR_ constant. */
    uint32_t kind;
    /** For CCSCHED_SELECTOR_FUNCTION. */
    ccsched_callback function;
    /** For CCSCHED_SELECTOR_MEMBER and CCSCHED_SELECTOR_KEY. */
    const void *bytes;
    size_t length;
} ccsched_selector;

/** A timer in full. */
typedef struct ccsched_timer_desc {
    size_t size;
    /** NULL makes a timer that only its handle reaches; it can have no selector. */
    void *target;
    ccsched_callback callback;
    void *context;
    ccsched_context_fn destroy;
    /** Names for diagnostics, of the entry and of its target; copied, and either may be NULL. */
    const char *name;
    const char *target_name;
    ccsched_selector selector;
    ccsched_clock clock;
    /** Seconds between calls; 0 means every tick. */
    double interval;
    /** Seconds before the first call; 0 means one interval. */
    double delay;
    /** Calls after the first: 0 makes a one-shot, CCSCHED_FOREVER an endless timer. */
    uint32_t repeat;
    /** Any of the CCSCHED_FLAG_ constants. */
    uint32_t flags;
    /** A CCSCHED_MISSED_ constant. In the cocos profiles leave it 0, for the engine's own way. */
    uint32_t missed;
    /** For CCSCHED_MISSED_BURST: the most calls in one tick; 0 means 8. */
    uint32_t max_burst;
} ccsched_timer_desc;

/** A script entry: an endless timer without a target, known by an id. */
typedef struct ccsched_script_desc {
    size_t size;
    /** It must not longjmp: call Lua with lua_pcall. */
    ccsched_callback callback;
    void *context;
    ccsched_context_fn destroy;
    /** A name for diagnostics; copied, and may be NULL. */
    const char *name;
    ccsched_clock clock;
    /** Seconds between calls; 0 means every tick. */
    double interval;
    /** The id to use, or 0 to be given one. */
    uint32_t id;
    /** CCSCHED_FLAG_PAUSED. */
    uint32_t flags;
} ccsched_script_desc;

/** What is known about an entry or a post. */
typedef struct ccsched_entry_info {
    size_t size;
    void *target;
    /** NULL for owners and posts. */
    ccsched_callback callback;
    /** What the callback gets: the context, or else the target. */
    void *object;
    ccsched_handle handle;
    ccsched_clock clock;
    /** A timer's interval. */
    double interval;
    /**
     * Time on the timer's clock until its next call; 0 if that is overdue. In the cocos profiles
     * a new timer needs one tick more.
     */
    double remaining;
    /** A CCSCHED_KIND_ constant. */
    uint32_t kind;
    /** An update's priority. */
    int32_t priority;
    /** Calls yet to begin, or CCSCHED_FOREVER. */
    uint32_t calls_left;
    /** A script entry's id. */
    uint32_t script_id;
    /** Whether it is paused through its handle, through its target, and through its clock. */
    bool paused;
    bool target_paused;
    bool clock_paused;
    /** Whether `interval` and `remaining` are in ticks, not seconds. */
    bool counts_ticks;
    uint32_t reserved;
    /**
     * Its name or else its key, and its target's name; empty if there is none. Both are always
     * printable UTF-8: other bytes appear as \xNN, a backslash is doubled, and a name too long
     * for the field ends in "...".
     */
    char name[CCSCHED_NAME_SIZE];
    char target_name[CCSCHED_NAME_SIZE];
    /** Whether it was scheduled with CCSCHED_FLAG_FIXED_STEP. */
    bool fixed_step;
    uint8_t padding[7];
} ccsched_entry_info;

/** The callback in progress. */
typedef struct ccsched_call_info {
    size_t size;
    void *target;
    /** Stale already in the last call of a native timer. */
    ccsched_handle handle;
    /** Periods of a native timer that passed without a call of their own; otherwise 0. */
    uint64_t missed;
    /**
     * How long ago this call was due, in seconds on its clock; if periods were missed, since the
     * first of them. It is 0 for updates, in the cocos profiles, and for a timer that counts ticks
     * or runs in every tick.
     */
    double late;
} ccsched_call_info;

/** A post in full. */
typedef struct ccsched_post_desc {
    size_t size;
    ccsched_context_fn function;
    void *context;
    /** Called after the function, or instead of it if the post is cancelled, dropped or refused. */
    ccsched_context_fn destroy;
    /**
     * Unless this is the null handle, the function runs only if that entry still exists when the
     * post's turn comes. Any entry will do; ccsched_create_owner makes one for the purpose.
     * Posting with a stale owner succeeds, and the post is dropped when its turn comes.
     */
    ccsched_handle owner;
} ccsched_post_desc;

/** Constructs a value at `to` from the one at `from`, which stays the caller's to destroy. */
typedef void (*ccsched_move_fn)(void *to, void *from);

/** Gives the name of a value for diagnostics, or NULL. The text is copied at once. */
typedef const char *(*ccsched_name_fn)(void *value);

/** A type of value that can be posted without an allocation of its own, such as a std::function. */
typedef struct ccsched_post_type {
    size_t size;
    /** The bytes of a value: at most CCSCHED_MAX_POST_SIZE. Its room is aligned to 16 bytes. */
    size_t value_size;
    /** It runs under the lock of the queue of posts, so it must not call the scheduler. */
    ccsched_move_fn move;
    ccsched_context_fn function;
    /** Called after the function, or instead of it if the post is dropped. It may be NULL. */
    ccsched_context_fn destroy;
    /** It may be NULL, and must not call the scheduler. */
    ccsched_name_fn name;
} ccsched_post_type;

/** The state of a clock. The cocos profiles have only `time_scale`; the rest is 0 there. */
typedef struct ccsched_clock_info {
    size_t size;
    double time_scale;
    /** Seconds that the clock has run. */
    double time;
    /** Ticks that began while it was running. */
    uint64_t ticks;
    double fixed_step;
    /** How far the clock is past its last fixed step, from 0 up to 1, for interpolation. */
    double fixed_fraction;
    uint32_t max_fixed_steps;
    /** Whether this clock itself is paused. It also stands still while an ancestor is. */
    bool paused;
    uint8_t reserved[3];
    double step_tolerance;
    /** Its parent, if `has_parent` is set. */
    ccsched_clock parent;
    bool has_parent;
    uint8_t padding[7];
} ccsched_clock_info;

/**
 * One entry, as the hook of ccsched_save or ccsched_restore sees it. Pointers cannot be saved, so
 * when saving you get the pointers and set ids of your own choice. When restoring you get those
 * ids and set the pointers.
 */
typedef struct ccsched_binding {
    size_t size;
    /** The same when saving and when restoring. */
    ccsched_handle handle;
    /** A CCSCHED_KIND_ constant. */
    uint32_t kind;
    /** A script entry's id. */
    uint32_t script_id;
    /**
     * The pointers. An entry that had a target needs one again, and all but owners need a
     * callback.
     */
    void *target;
    ccsched_callback callback;
    void *context;
    /** A context given with this belongs to the library from then on, even if the restore fails. */
    ccsched_context_fn destroy;
    /**
     * The selector's kind and a key are saved, and filled in when restoring. If you then leave a
     * `function` NULL, the callback is the selector. You must set a member selector's `bytes` and
     * `length` again, and keep the bytes until the hook's next call or the end of the restore.
     */
    ccsched_selector selector;
    /** Your own numbers for the pointers; 0 unless you set them. The library only stores them. */
    uint64_t target_id;
    uint64_t callback_id;
    uint64_t context_id;
    /**
     * Set this, and return true, to leave the entry out of the save or of the restored state. It
     * then needs no ids or pointers. Saving does not stop it in the running scheduler.
     */
    bool drop;
    uint8_t padding[7];
} ccsched_binding;

/**
 * Completes `binding`. If it returns false, the whole save or restore is refused, and the log hook
 * is told which entry it was. It must not call the scheduler.
 */
typedef bool (*ccsched_bind_fn)(void *user, ccsched_binding *binding);

/** Gets an entry; `info` is valid during the call. */
typedef void (*ccsched_entry_fn)(void *user, const ccsched_entry_info *info);

/** Gets one line of UTF-8 without a newline, valid during the call. It is no format string. */
typedef void (*ccsched_line_fn)(void *user, const char *line);

/**
 * The calls of one piece of code. Entries with the same kind, function, selector, name and target
 * name share a row, which outlives them. So do timers whose keys differ only in numbers, or whose
 * names differ only after " [". The row has the name of its worst call.
 */
typedef struct ccsched_timing_info {
    size_t size;
    /** The function's address, or the first word of a member pointer. */
    size_t function;
    uint64_t calls;
    /** Seconds of real time: in all, and in the longest call. */
    double total;
    double worst;
    /** A CCSCHED_KIND_ constant. */
    uint32_t kind;
    uint32_t reserved;
    /** As in ccsched_entry_info. */
    char name[CCSCHED_NAME_SIZE];
    char target_name[CCSCHED_NAME_SIZE];
} ccsched_timing_info;

/** Gets a row of timings; `info` is valid during the call. */
typedef void (*ccsched_timing_fn)(void *user, const ccsched_timing_info *info);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version as major * 10000 + minor * 100 + patch.
 *
 * In a callback: allowed. Any thread; never waits.
 */
uint32_t ccsched_version(void);

/**
 * A static string that describes `status`; never NULL.
 *
 * In a callback: allowed. Any thread; never waits.
 */
const char *ccsched_status_message(ccsched_status status);

/**
 * Creates a scheduler. `options` may be NULL, for the native profile and no hooks.
 *
 * In a callback: allowed. Any thread; never waits.
 */
ccsched_status ccsched_create(const ccsched_options *options, ccsched_t **scheduler);

/**
 * Destroys the scheduler: destroys every context, posts included, and releases every target.
 * Calls made meanwhile, or later under ccsched_ref, return CCSCHED_DESTROYED.
 *
 * In a callback: no further callback runs, and the work is done as the outermost call returns.
 * Any thread; waits its turn, and after CCSCHED_BUSY the scheduler is still there.
 */
ccsched_status ccsched_destroy(ccsched_t *scheduler);

/**
 * Keeps the pointer safe to use until a matching ccsched_unref, even after ccsched_destroy. Take
 * one for each worker that may post after the scheduler is gone. It does not delay destruction.
 *
 * In a callback: allowed. Any thread; never waits.
 */
ccsched_status ccsched_ref(ccsched_t *scheduler);

/**
 * Gives back a reference from ccsched_ref.
 *
 * In a callback: allowed. Any thread; never waits.
 */
ccsched_status ccsched_unref(ccsched_t *scheduler);

/**
 * Allocates now for this many updates and timers in all, each on a target of its own, and keeps
 * that memory when they leave. A later call replaces the numbers; 0 and 0 lets the memory go. It
 * covers the default clock. Names, long keys, fixed updates, script entries in the cocos profiles,
 * and native timers that count ticks or run on every tick may still allocate.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_reserve(ccsched_t *scheduler, size_t updates, size_t timers);

/**
 * Advances by `dt` seconds and runs fixed steps, updates, timers, script entries and posts. `dt`
 * must be finite; the cocos profiles narrow it to float. A native clock runs for 200 years.
 *
 * In a callback: CCSCHED_NESTED, except in a post. Any thread; waits its turn.
 */
ccsched_status ccsched_tick(ccsched_t *scheduler, double dt);

/**
 * Caps the `dt` of each tick, before any time scale, so that a stall or a breakpoint does not
 * arrive as one huge frame. 0, the default, means no cap.
 *
 * In a callback: applies from the next tick. Any thread; waits its turn.
 */
ccsched_status ccsched_set_max_dt(ccsched_t *scheduler, double seconds);

/**
 * How much `dt` may pass after the last tick before anything is due, time scales allowed for. It
 * is 0 while a post or anything that needs every tick is waiting, and infinity if nothing will
 * come due. Otherwise it is at most the cap on `dt`, so that sleeping loses no time.
 *
 * In a callback: allowed, though the running tick may yet change the answer. Any thread; never
 * waits. If another thread is ticking, the wake hook is called when it has finished.
 */
ccsched_status ccsched_next_deadline(ccsched_t *scheduler, double *seconds);

/**
 * Switches on the CCSCHED_CURE_ flags given, and switches off the others. Each rids a cocos
 * profile of one of the engine's traps, and so changes the game's calls. The native profile has
 * none of those traps, and refuses the flags.
 *
 * In a callback: applies from the next tick. Any thread; waits its turn.
 */
ccsched_status ccsched_set_cures(ccsched_t *scheduler, uint32_t flags);

/**
 * Calls `callback(target, dt)` on every tick. If the target has an update: native keeps its place
 * if the priority is the same, and takes the new callback; cocos3 replaces it only if the
 * priority differs; cocos2 keeps the old one. docs/behaviour-cocos.md has every release's rule.
 *
 * In a callback: native first runs it in the next tick; the cocos profiles run it in this one if
 * it lands beyond the walk's next stop. Any thread; waits its turn.
 */
ccsched_status ccsched_schedule_update(ccsched_t *scheduler,
                                       void *target,
                                       ccsched_callback callback,
                                       int32_t priority);

/**
 * As ccsched_schedule_update, with every option. `handle` may be NULL. Where a cocos profile
 * keeps the old update, you get that one's handle; otherwise older handles go stale.
 *
 * In a callback: as ccsched_schedule_update. Any thread; waits its turn.
 */
ccsched_status ccsched_schedule_update_ex(ccsched_t *scheduler,
                                          const ccsched_update_desc *desc,
                                          ccsched_handle *handle);

/**
 * Asks whether the target has an update: CCSCHED_OK and its handle if so, or else
 * CCSCHED_NOT_FOUND. `handle` may be NULL.
 *
 * In a callback: allowed. Any thread; never waits.
 */
ccsched_status ccsched_find_update(ccsched_t *scheduler,
                                   void *target,
                                   ccsched_handle *handle);

/**
 * Unschedules the target's update, if it has one.
 *
 * In a callback: it is not called again; cocos2 keeps its place and its hold until the script
 * entries have run. Any thread; waits its turn.
 */
ccsched_status ccsched_unschedule_update(ccsched_t *scheduler, void *target);

/**
 * Unschedules the target's CCSCHED_FLAG_FIXED_STEP update, if it has one. Native profile only.
 *
 * In a callback: it is not called again. Any thread; waits its turn.
 */
ccsched_status ccsched_unschedule_fixed_update(ccsched_t *scheduler, void *target);

/**
 * Calls `callback(target, dt)` `repeat` + 1 times: first after `delay` seconds (one interval if
 * that is 0), then every `interval`. The callback is the selector. If the target has a timer with
 * that selector: native replaces it; cocos3 and axmol restart it with the new times but the old
 * callback; older engines change only its interval. Native refuses a NaN, and counts a negative
 * time as 0.
 *
 * In a callback: native never runs it in this tick; the cocos profiles start it in this tick if
 * the walk has yet to pass it. Any thread; waits its turn.
 */
ccsched_status ccsched_schedule_timer(ccsched_t *scheduler,
                                      void *target,
                                      ccsched_callback callback,
                                      double interval,
                                      uint32_t repeat,
                                      double delay);

/**
 * As ccsched_schedule_timer, with any kind of selector, and with CCSCHED_FLAG_PAUSED if `paused`.
 * It costs less than ccsched_schedule_timer_ex.
 *
 * In a callback: as ccsched_schedule_timer. Any thread; waits its turn.
 */
ccsched_status ccsched_schedule_selector(ccsched_t *scheduler,
                                         void *target,
                                         const ccsched_selector *selector,
                                         ccsched_callback callback,
                                         double interval,
                                         uint32_t repeat,
                                         double delay,
                                         bool paused);

/**
 * As ccsched_schedule_timer, with every option. `handle` may be NULL. Where a cocos profile
 * keeps the old timer, you get that one's handle; otherwise older handles go stale.
 *
 * In a callback: as ccsched_schedule_timer. Any thread; waits its turn.
 */
ccsched_status ccsched_schedule_timer_ex(ccsched_t *scheduler,
                                         const ccsched_timer_desc *desc,
                                         ccsched_handle *handle);

/**
 * Unschedules the target's timer whose selector is the function `callback`, if it has one.
 *
 * In a callback: it is not called again. Any thread; waits its turn.
 */
ccsched_status ccsched_unschedule_timer(ccsched_t *scheduler,
                                        void *target,
                                        ccsched_callback callback);

/**
 * As ccsched_unschedule_timer, for any kind of selector.
 *
 * In a callback: it is not called again. Any thread; waits its turn.
 */
ccsched_status ccsched_unschedule_timer_ex(ccsched_t *scheduler,
                                           void *target,
                                           const ccsched_selector *selector);

/**
 * Asks whether the target has a timer whose selector is the function `callback`: CCSCHED_OK and
 * its handle if so, or else CCSCHED_NOT_FOUND. `handle` may be NULL.
 *
 * In a callback: a timer in its last call is not found, except in the engines before 3.16. Any
 * thread; never waits.
 */
ccsched_status ccsched_find_timer(ccsched_t *scheduler,
                                  void *target,
                                  ccsched_callback callback,
                                  ccsched_handle *handle);

/**
 * As ccsched_find_timer, for any kind of selector.
 *
 * In a callback: as ccsched_find_timer. Any thread; never waits.
 */
ccsched_status ccsched_find_timer_ex(ccsched_t *scheduler,
                                     void *target,
                                     const ccsched_selector *selector,
                                     ccsched_handle *handle);

/**
 * Adds a script entry, and gives back its id (0 if refused). `id` and `handle` may be NULL.
 *
 * In a callback: native never runs it in this tick; the cocos profiles start it in this tick
 * unless the script entries have begun. Any thread; waits its turn.
 */
ccsched_status ccsched_schedule_script(ccsched_t *scheduler,
                                       const ccsched_script_desc *desc,
                                       uint32_t *id,
                                       ccsched_handle *handle);

/**
 * Unschedules the script entry with this id, if there is one. The cocos profiles destroy its
 * context when a tick next reaches it, as the engine does.
 *
 * In a callback: it is not called again. Any thread; waits its turn.
 */
ccsched_status ccsched_unschedule_script(ccsched_t *scheduler, uint32_t id);

/**
 * Pauses the target's entries; paused time does not count. Forgotten if the target has none.
 *
 * In a callback: applies at once, except that the cocos profiles finish visiting the timers of
 * the running timer's target. Any thread; never waits.
 */
ccsched_status ccsched_pause_target(ccsched_t *scheduler, void *target);

/**
 * Resumes the target's entries.
 *
 * In a callback: applies at once, except that a native timer waits for the next tick if it was
 * paused when the timers began. Any thread; never waits.
 */
ccsched_status ccsched_resume_target(ccsched_t *scheduler, void *target);

/**
 * Asks whether the target is paused. The cocos profiles answer for its timers if it has any, or
 * else for its update. A target without entries is not paused.
 *
 * In a callback: allowed. Any thread; never waits.
 */
ccsched_status ccsched_is_target_paused(ccsched_t *scheduler, void *target, bool *paused);

/**
 * Unschedules every entry of the target, and so cancels the posts that they own.
 *
 * In a callback: none of them is called again. Any thread; waits its turn.
 */
ccsched_status ccsched_clear_target(ccsched_t *scheduler, void *target);

/**
 * Clears everything but the targets with an update (or fixed update) below `priority`; INT32_MIN
 * clears all. Entries without a target go too. The cocos profiles clear any target that has
 * timers, whatever its update, and spare an update without a target if it is below `priority`.
 * Posts stay, unless their owner goes.
 *
 * In a callback: nothing cleared is called again. Any thread; waits its turn.
 */
ccsched_status ccsched_clear_from(ccsched_t *scheduler, int32_t priority);

/**
 * Pauses every target but those with an update (or fixed update) below `priority`, and lists in
 * `targets`, in no stated order, those that were not paused before. The cocos profiles pause all
 * targets' timers and the updates at or above `priority`, and list paused targets too.
 *
 * `count`, which may be NULL, gets the length of the list. If that exceeds `capacity` the result
 * is CCSCHED_BUFFER_TOO_SMALL and nothing is paused. Pass NULL and 0 if you need no list.
 *
 * In a callback: as ccsched_pause_target. Any thread; waits its turn.
 */
ccsched_status ccsched_pause_from(ccsched_t *scheduler,
                                  int32_t priority,
                                  void **targets,
                                  size_t capacity,
                                  size_t *count);

/**
 * Unschedules the entry, or cancels the post if it has not begun. Like every function that takes
 * a handle, it returns CCSCHED_NOT_FOUND for a stale one.
 *
 * In a callback: it is not called again. Any thread; waits its turn.
 */
ccsched_status ccsched_cancel(ccsched_t *scheduler, ccsched_handle handle);

/**
 * As ccsched_cancel, for a destructor, which has no way to report CCSCHED_BUSY. Once it has
 * returned, with any status, the entry's callback is not running on another thread and never will.
 * If another thread has the turn, the context is destroyed there.
 *
 * In a callback: as ccsched_cancel. Any thread; waits only while another thread is in this very
 * entry's callback, in a post that it owns or in a visit to it, and then for as long as that takes.
 */
ccsched_status ccsched_cancel_and_wait(ccsched_t *scheduler, ccsched_handle handle);

/**
 * Pauses one update, timer or script entry. This flag is apart from its target's: the entry runs
 * only while both are clear.
 *
 * In a callback: applies at once. Any thread; never waits.
 */
ccsched_status ccsched_pause_entry(ccsched_t *scheduler, ccsched_handle handle);

/**
 * Undoes ccsched_pause_entry.
 *
 * In a callback: as ccsched_resume_target. Any thread; never waits.
 */
ccsched_status ccsched_resume_entry(ccsched_t *scheduler, ccsched_handle handle);

/**
 * Starts a timer or script entry afresh: its delay and all its calls lie ahead again. It keeps
 * its handle, its pause flags and its place in the order of scheduling.
 *
 * In a callback: once the native timers have begun, it gives up its turn in this tick. In the
 * cocos profiles a timer that restarts itself starts afresh when the call returns. Any thread;
 * waits its turn.
 */
ccsched_status ccsched_restart_entry(ccsched_t *scheduler, ccsched_handle handle);

/**
 * Changes the interval of a timer or script entry without a restart: the running period keeps
 * its start and takes the new length, and a delay still running is not affected. If that puts a
 * native timer's deadline in the past, it is due now and its beat goes on from there. One whose
 * interval becomes 0 has its last call as its deadline; that change may need memory.
 *
 * In a callback: once the native timers have begun, a timer whose interval changes gives up its
 * turn in this tick. Any thread; waits its turn.
 */
ccsched_status ccsched_set_interval(ccsched_t *scheduler,
                                    ccsched_handle handle,
                                    double interval);

/**
 * Moves the next call of a timer or script entry to `seconds` from now, and its beat goes on from
 * there. 0 or less means the next tick. It is in ticks for a timer that counts them. Like a delay,
 * it is not affected by ccsched_set_interval. Native profile only.
 *
 * In a callback: the timer does not run (again) in this tick, or a fixed-step timer in this step.
 * But if it has no time left and is given none, nothing changes. Any thread; waits its turn.
 */
ccsched_status ccsched_set_remaining(ccsched_t *scheduler,
                                     ccsched_handle handle,
                                     double seconds);

/**
 * Fills `info`, whose `size` you have set, with the time remaining, the calls left and the rest.
 *
 * In a callback: allowed. Any thread; never waits.
 */
ccsched_status ccsched_get_entry(ccsched_t *scheduler,
                                 ccsched_handle handle,
                                 ccsched_entry_info *info);

/**
 * Fills `info`, whose `size` you have set, for the update, timer or script entry being called.
 *
 * In a callback: that is its use; elsewhere, posts and other threads included, it returns
 * CCSCHED_NOT_FOUND. Any thread; never waits.
 */
ccsched_status ccsched_get_current_call(ccsched_t *scheduler,
                                        ccsched_call_info *info);

/**
 * Has `function(context)` run once, at the end of a tick. Posts run in the order of posting,
 * except that a tick made by a post runs newer posts before the rest of the older ones.
 *
 * In a callback: it runs in this tick, unless the posts have begun. Any thread; never waits.
 */
ccsched_status ccsched_post(ccsched_t *scheduler,
                            ccsched_context_fn function,
                            void *context);

/**
 * As ccsched_post, with a destructor and an owner. `handle` may be NULL; it serves only for
 * ccsched_cancel and ccsched_get_entry, and is written before the post can run.
 *
 * In a callback: as ccsched_post. Any thread; never waits.
 */
ccsched_status ccsched_post_ex(ccsched_t *scheduler,
                               const ccsched_post_desc *desc,
                               ccsched_handle *handle);

/**
 * As ccsched_post, for a small value that you would otherwise have to allocate. The library calls
 * `type->move` to put the value in its queue, and later calls `type->function` with that copy,
 * which never moves again. If the call is refused, nothing has been moved. `type` must outlive
 * the post, so make it static.
 *
 * In a callback: as ccsched_post. Any thread; never waits.
 */
ccsched_status ccsched_post_value(ccsched_t *scheduler,
                                  const ccsched_post_type *type,
                                  void *value);

/**
 * Makes an entry that does nothing but own posts. Make it when you send a request, and post the
 * reply with it: if the target has been cleared by then, the reply is dropped, even if another
 * object has taken the address. Cancel the owner when you are done. `target` may be NULL.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_create_owner(ccsched_t *scheduler,
                                    void *target,
                                    ccsched_handle *handle);

/**
 * Drops the posts that no tick has taken yet, and destroys their contexts on this thread.
 *
 * In a callback: in a post, those taken together with it still run. Any thread; never waits.
 */
ccsched_status ccsched_drop_posts(ccsched_t *scheduler);

/**
 * Sets the factor on a clock's `dt`. It must be finite, and may be 0 or negative, though a native
 * clock never runs backwards. A child's scale multiplies its parent's.
 *
 * In a callback: applies from the next tick, but in a fixed step from the moment of that step. Any
 * thread; waits its turn.
 */
ccsched_status ccsched_set_time_scale(ccsched_t *scheduler,
                                      ccsched_clock clock,
                                      double scale);

/**
 * Caps the `dt` that a clock without a parent takes from a tick, before its scale. After a stall
 * that clock and its descendants go on where they were, while other clocks get the whole time. 0,
 * the default, means no cap. The cap of ccsched_set_max_dt acts first. A child clock is refused
 * with CCSCHED_INVALID_ARGUMENT. Native profile only.
 *
 * In a callback: as ccsched_set_time_scale. Any thread; waits its turn.
 */
ccsched_status ccsched_set_clock_max_dt(ccsched_t *scheduler,
                                        ccsched_clock clock,
                                        double seconds);

/**
 * Fills `info`, whose `size` you have set.
 *
 * In a callback: this tick's time has been added already, but in a fixed step only up to the moment
 * of that step. Any thread; never waits.
 */
ccsched_status ccsched_get_clock(ccsched_t *scheduler,
                                 ccsched_clock clock,
                                 ccsched_clock_info *info);

/**
 * Adds a clock, at time 0 and scale 1. Updates of all clocks run in one order of priority. Fixed
 * steps, and then timers, run in the order of the moments at which they fall, the oldest clock first
 * on a tie. A refused call gives back a stale id. Native profile only.
 *
 * In a callback: it starts with the next tick, but in a fixed step at once. Any thread; waits its turn.
 */
ccsched_status ccsched_create_clock(ccsched_t *scheduler,
                                    ccsched_clock *clock);

/**
 * As ccsched_create_clock, for a clock that follows `parent` for life: its scale multiplies the
 * parent's, it stands still while the parent does, and it starts with the length of the parent's
 * fixed step. A child with nothing due adds nothing to the cost of a tick, so prefer children when
 * each character has a clock. Among clocks without a parent, each different scale costs a little.
 *
 * In a callback: it starts with the next tick, but in a fixed step at once. Any thread; waits its turn.
 */
ccsched_status ccsched_create_child_clock(ccsched_t *scheduler,
                                          ccsched_clock parent,
                                          ccsched_clock *clock);

/**
 * Destroys a clock other than the default one, with its descendants, and unschedules their
 * entries.
 *
 * In a callback: none of them is called again. Any thread; waits its turn.
 */
ccsched_status ccsched_destroy_clock(ccsched_t *scheduler, ccsched_clock clock);

/**
 * Stops a clock and its descendants. Unlike at scale 0, nothing on them is called. Native
 * profile only.
 *
 * In a callback: applies at once. Any thread; never waits.
 */
ccsched_status ccsched_pause_clock(ccsched_t *scheduler, ccsched_clock clock);

/**
 * Undoes ccsched_pause_clock.
 *
 * In a callback: in a fixed step, the clock goes on from the moment of that step. Otherwise it runs
 * nothing more in this tick. Any thread; never waits.
 */
ccsched_status ccsched_resume_clock(ccsched_t *scheduler, ccsched_clock clock);

/**
 * Sets the length, in seconds, of the clock's fixed steps, and the most steps in one tick; whole
 * steps beyond that are dropped. They start as 1/60, or the parent's length, and 8. Time is gathered
 * towards a step only while the clock has a CCSCHED_FLAG_FIXED_STEP entry. Native profile only.
 *
 * In a callback: applies from the next step. Any thread; waits its turn.
 */
ccsched_status ccsched_set_fixed_step(ccsched_t *scheduler,
                                      ccsched_clock clock,
                                      double step,
                                      uint32_t max_steps);

/**
 * Steadies the clock's fixed steps against timing noise. A tick that is within `seconds` of a
 * whole number of steps gets that many, for as long as the simulation stays about that near to the
 * clock. No time is gained or lost in the long run. 0.002 suits most displays, and more than half
 * a step counts as half. 0, the default, switches it off. Native profile only.
 *
 * In a callback: applies from the next tick. Any thread; waits its turn.
 */
ccsched_status ccsched_set_step_tolerance(ccsched_t *scheduler,
                                          ccsched_clock clock,
                                          double seconds);

/**
 * Saves all clocks and entries, and the cap on `dt`, into `bytes`. `to_ids` is called for each
 * entry with its pointers, and sets the ids. If it returns false the result is CCSCHED_UNKNOWN_ID.
 * Posts are not saved. It allocates nothing. Native profile only.
 *
 * `length` gets the length of the saved state. If that exceeds `capacity` the result is
 * CCSCHED_BUFFER_TOO_SMALL, and `length` gets a capacity that is enough; pass NULL and 0 to ask for
 * it. A refused call may have written to `bytes`, so do not save over your only copy.
 *
 * In a callback: CCSCHED_NESTED, in a post too. Any thread; waits its turn.
 */
ccsched_status ccsched_save(ccsched_t *scheduler,
                            ccsched_bind_fn to_ids,
                            void *user,
                            void *bytes,
                            size_t capacity,
                            size_t *length);

/**
 * Replaces all clocks and entries, and the cap on `dt`, with those that ccsched_save wrote, in
 * this scheduler or in any other native one. Every later call is as it would have been after the
 * save. `from_ids` is called for each entry with its ids, and sets the pointers.
 *
 * The saved entries and clocks have their handles and ids again. The handles of all other entries,
 * and the ids of all other clocks, are stale for ever, unless CCSCHED_OPTION_REPEATABLE_IDS is set.
 * The restored targets are retained, and then the old entries' contexts are destroyed and their
 * targets released. Posts stay queued. The memory of the old entries is kept, so that restoring
 * again needs none.
 *
 * Bytes that are cut off or altered get CCSCHED_DAMAGED, and so do two entries that clash because
 * the hook has given two targets one address. Bytes from a later version get CCSCHED_TOO_NEW. An
 * entry that the hook does not know or leaves incomplete gets CCSCHED_UNKNOWN_ID. Native profile
 * only.
 *
 * In a callback: CCSCHED_NESTED, in a post too. Any thread; waits its turn.
 */
ccsched_status ccsched_restore(ccsched_t *scheduler,
                               ccsched_bind_fn from_ids,
                               void *user,
                               const void *bytes,
                               size_t length);

/**
 * Switches on the CCSCHED_DIAGNOSE_ flags given, and switches off the others.
 *
 * In a callback: applies from the next callback. Any thread; waits its turn.
 */
ccsched_status ccsched_set_diagnostics(ccsched_t *scheduler, uint32_t flags);

/**
 * Gives the CCSCHED_DIAGNOSE_ flags that are on.
 *
 * In a callback: allowed. Any thread; never waits.
 */
ccsched_status ccsched_get_diagnostics(ccsched_t *scheduler, uint32_t *flags);

/**
 * Whether any diagnostic flag or call hook is on. It costs next to nothing, so ask it before you
 * work out a name for an entry. It is false for NULL.
 *
 * In a callback: allowed. Any thread; never waits.
 */
bool ccsched_wants_names(ccsched_t *scheduler);

/**
 * Has `begin` called before every callback and post, and `end` after it with the same `info`,
 * even if it throws. They suit a profiler's zones. Either may be NULL. The call counts as begun
 * when `begin` runs, so `begin` cannot prevent it.
 *
 * In a callback: applies from the next callback. Any thread; waits its turn.
 */
ccsched_status ccsched_set_call_hooks(ccsched_t *scheduler,
                                      ccsched_entry_fn begin,
                                      ccsched_entry_fn end,
                                      void *user);

/**
 * Calls `visit` for each entry, in no stated order, then for each waiting post. What `visit`
 * removes is not visited afterwards, and what it adds is not visited.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_visit_entries(ccsched_t *scheduler,
                                     ccsched_entry_fn visit,
                                     void *user);

/**
 * Prints what ccsched_visit_entries visits, as a table.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_print_entries(ccsched_t *scheduler,
                                     ccsched_line_fn print,
                                     void *user);

/**
 * Calls `visit` for each row gathered under CCSCHED_DIAGNOSE_TIMINGS, greatest total first.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_visit_timings(ccsched_t *scheduler,
                                     ccsched_timing_fn visit,
                                     void *user);

/**
 * Prints what ccsched_visit_timings visits, as a table: the 20 greatest rows, those that had slow
 * calls, and the sum of the rest.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_print_timings(ccsched_t *scheduler,
                                     ccsched_line_fn print,
                                     void *user);

/**
 * While CCSCHED_DIAGNOSE_TIMINGS is on, warns through the log hook of each callback or action that
 * takes longer than `seconds`. Repeats are summed. 0, the default, means no such warnings.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_set_slow_call_limit(ccsched_t *scheduler, double seconds);

/**
 * Seconds of real time from a fixed moment, for ccsched_add_timing. It never goes back.
 *
 * In a callback: allowed. Any thread; never waits.
 */
double ccsched_real_time(void);

/**
 * Adds an action that has just taken `seconds` to the timings, if they are on. An action is a part
 * of a callback's work that you have timed yourself, such as one tween of many. If it was slow,
 * the warning names it and not the callback. Either name may be NULL.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_add_timing(ccsched_t *scheduler,
                                  const char *name,
                                  const char *target_name,
                                  double seconds);

/**
 * Under CCSCHED_DIAGNOSE_TRAPS in a cocos profile, like entries that wait paused together pass for
 * a pool, and raise no warning. This prints a line for each pool with entries that were never
 * resumed, even if they have gone by now.
 *
 * In a callback: allowed. Any thread; waits its turn.
 */
ccsched_status ccsched_print_pools(ccsched_t *scheduler, ccsched_line_fn print, void *user);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CCSCHED_H */
