// Part of the drop-in scheduler, and no interface for games. C++98, without exceptions.
// The one way to the engine's log. Any thread may write a line at any time, but the engine gets it
// only on the thread that ticks.
//
// In 3.0 to 3.4 the engine's log crashes while the Director is being made, and from 3.4 to 3.16 it
// waits for the window's thread on Windows. So a line that comes before the first tick, from a
// scheduler's constructor or from another thread is held back until the next tick.

#ifndef CCSCHED_DROPIN_LOG_HPP
#define CCSCHED_DROPIN_LOG_HPP

#include "../../ccsched.h"
#include "flag.hpp"

#include <errno.h>
#include <sstream>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __ANDROID__
extern "C" int __android_log_print(int, const char *, const char *, ...); // NOLINT: Android's name
#endif

namespace ccsched_dropin {

// The log levels of lines that are neither errors nor warnings.
enum { log_timings = 0, log_note = 100 };

inline const char *level_name(uint32_t level) {
    if (level == log_timings) return "timings";
    if (level == log_note) return "note";
    return level == CCSCHED_LOG_ERROR ? "error" : "warning";
}

// C++98 has no name for a thread, but each has an errno of its own.
inline const void *this_thread() { return &errno; }

class Log {
public:
    // It lasts as long as a scheduler's constructor, and names the engine's log.
    class Constructing {
    public:
        explicit Constructing(ccsched_log_fn engine) {
            const SpinLock lock(shared().in_use);
            if (!shared().engine) atexit(exiting);
            shared().engine = engine;
            ++shared().constructors;
        }
        ~Constructing() {
            const SpinLock lock(shared().in_use);
            --shared().constructors;
        }
    };

    // The library's log hook.
    CCSCHED_DROPIN_COLD static void write(void *, uint32_t level, const char *text) {
        if (const ccsched_log_fn out = outlet_or_hold(level, text, true)) {
            give_out(out);
            out(NULL, level, text);
        }
    }

    // For a line that comes while other threads are waiting, since the engine's log may take a
    // lock.
    static void write_later(uint32_t level, const char *text) {
        outlet_or_hold(level, text, false);
    }

    static void error(const char *text) { write(NULL, CCSCHED_LOG_ERROR, text); }

    // Whether this thread may tick without calling `ticking`.
    static bool is_settled() { return shared().settled.get() == this_thread(); }

    static void created(ccsched_t *core) {
        const SpinLock lock(shared().in_use);
        if (!shared().oldest) shared().oldest = core;
    }

    static void destroying(ccsched_t *core) {
        const SpinLock lock(shared().in_use);
        if (shared().oldest == core) shared().oldest = NULL;
    }

    // The oldest scheduler is the Director's. A worker that ticks one of its own does not count.
    static void ticking(ccsched_t *core) {
        {
            const SpinLock lock(shared().in_use);
            const bool counts = !shared().ticker || !shared().oldest || shared().oldest == core;
            if (counts) shared().ticker = this_thread();
        }
        flush();
    }

    // If no scheduler has ever ticked, any thread stands in for the one that will.
    static bool is_ticking_thread() {
        const SpinLock lock(shared().in_use);
        return !shared().ticker || shared().ticker == this_thread();
    }

    static void flush() {
        if (!is_ticking_thread()) return;
        ccsched_log_fn out = NULL;
        {
            const SpinLock lock(shared().in_use);
            out = outlet();
        }
        if (out) give_out(out);
    }

    // From now on lines go to the system's log, since in 3.x the engine's may make a new Director.
    static void exiting() {
        shared().is_exiting.try_set();
        give_out(write_to_system);
    }

private:
    enum { most_held = 1000 };

    // Its text follows it.
    struct Line {
        Line *next;
        uint32_t level;
    };

    struct Held {
        Line *first;
        Line *last;
        unsigned long count, lost, lost_errors;
    };

    // It is never destroyed, since a scheduler may outlive every static object.
    struct Shared {
        Flag in_use;
        Flag is_exiting;
        ccsched_log_fn engine;
        int constructors;
        ccsched_t *oldest;
        const void *ticker;
        // The ticker while no line is held, or else NULL. A tick reads it without the lock.
        AtomicPointer settled;
        Held held;
    };

    static Shared &shared() {
        static Shared state;
        return state;
    }

    // Where the ticking thread's lines go, or NULL if they must wait. The caller holds the lock.
    static ccsched_log_fn outlet() {
        if (shared().is_exiting.is_set()) return write_to_system;
        return shared().constructors == 0 ? shared().engine : NULL;
    }

    static ccsched_log_fn outlet_or_hold(uint32_t level, const char *text, bool may_go_now) {
        const SpinLock lock(shared().in_use);
        const bool may_write = shared().ticker == this_thread() || shared().is_exiting.is_set();
        if (may_go_now && may_write && outlet()) return outlet();
        shared().settled.set(NULL);
        Held &held = shared().held;
        const size_t size = strlen(text) + 1;
        Line *line = held.count < most_held ? static_cast<Line *>(malloc(sizeof(Line) + size)) : 0;
        if (!line) {
            ++held.lost;
            if (level == CCSCHED_LOG_ERROR) ++held.lost_errors;
            return NULL;
        }
        line->next = NULL;
        line->level = level;
        memcpy(line + 1, text, size);
        (held.last ? held.last->next : held.first) = line;
        held.last = line;
        ++held.count;
        return NULL;
    }

    static Held take_held() {
        const SpinLock lock(shared().in_use);
        const Held held = shared().held;
        shared().held = Held();
        shared().settled.set(shared().ticker);
        return held;
    }

    static void give_out(ccsched_log_fn out) {
        Held held = take_held();
        while (Line *line = held.first) {
            held.first = line->next;
            out(NULL, line->level, reinterpret_cast<const char *>(line + 1));
            free(line);
        }
        if (held.lost == 0) return;
        std::ostringstream text;
        text << held.lost << " more lines came between two ticks and were left out, of which "
             << held.lost_errors << " were errors";
        out(NULL, held.lost_errors ? CCSCHED_LOG_ERROR : CCSCHED_LOG_WARNING, text.str().c_str());
    }

    static void write_to_system(void *, uint32_t level, const char *text) {
#ifdef __ANDROID__
        const int warning = 5;
        __android_log_print(warning, "ccsched", "ccsched %s: %s", level_name(level), text);
#else
        fprintf(stderr, "ccsched %s: %s\n", level_name(level), text);
#endif
    }
};

} // namespace ccsched_dropin

#endif
