// Part of the drop-in scheduler, and no interface for games. C++98.
// When the timings, the unused pools and the leftovers are logged.
//
// A game can end in three ways that run our code. The Director calls unscheduleAll and then
// releases its scheduler; or it calls unscheduleAll and then kills the process, as on Android; or
// the game calls exit. Each of the three reports what has not been reported yet.
//
// unscheduleAll would hide every leftover, so what it removes is remembered. If another tick
// follows, the game was not ending, and the list is forgotten. So is each entry that the game still
// unschedules, as the destructors of the scenes on the Director's stack do.

#ifndef CCSCHED_DROPIN_REPORTS_HPP
#define CCSCHED_DROPIN_REPORTS_HPP

#include "../../ccsched.h"
#include "log.hpp"

#include <limits.h>
#include <map>
#include <sstream>
#include <stdlib.h>
#include <string>
#include <vector>

// The seconds of play between two tables of timings.
#ifndef CCSCHED_DROPIN_TABLE_SECONDS
#define CCSCHED_DROPIN_TABLE_SECONDS 30
#endif

// With timings on, a callback that takes longer than so many seconds is logged at once.
#ifndef CCSCHED_DROPIN_SLOW_SECONDS
#define CCSCHED_DROPIN_SLOW_SECONDS 0.008
#endif

// Whether the Director may kill the process before it releases its scheduler.
#ifndef CCSCHED_DROPIN_IS_KILLED
#if defined(__ANDROID__) || defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__)
#define CCSCHED_DROPIN_IS_KILLED 1
#else
#define CCSCHED_DROPIN_IS_KILLED 0
#endif
#endif

namespace ccsched_dropin {

inline uint32_t diagnostics(ccsched_t *core) {
    uint32_t flags = 0;
    if (ccsched_wants_names(core)) ccsched_get_diagnostics(core, &flags);
    return flags;
}

// An entry in the words of the library's warnings.
inline std::string describe(const ccsched_entry_info &entry) {
    std::ostringstream text;
    switch (entry.kind) {
    case CCSCHED_KIND_UPDATE: text << "update"; break;
    case CCSCHED_KIND_SCRIPT: text << "script entry"; break;
    default: text << "timer";
    }
    if (*entry.name) text << " \"" << entry.name << '"';
    if (entry.target) {
        text << " of " << entry.target_name << (*entry.target_name ? " " : "") << entry.target;
    }
    return text.str();
}

class Reports {
public:
    // For `unscheduled`: entries of any kind.
    enum { every_kind = 0 };

    // Whether any scheduler has ticked with diagnostics on.
    static bool are_wanted() { return shared().are_wanted.is_set(); }

    // Tables that the game switches on later are printed only when it asks.
    static void created(ccsched_t *core) {
        ccsched_set_slow_call_limit(core, CCSCHED_DROPIN_SLOW_SECONDS);
        const uint32_t printed =
            diagnostics(core) & (CCSCHED_DIAGNOSE_TIMINGS | CCSCHED_DIAGNOSE_TRAPS);
        const SpinLock lock(shared().in_use);
        if (!shared().reports) {
            shared().reports = new ReportMap();
            atexit(exiting);
        }
        (*shared().reports)[core].has_tables = printed != 0;
    }

    // Only for a scheduler that has diagnostics on.
    CCSCHED_DROPIN_COLD static void ticking(ccsched_t *core, float dt) {
        shared().are_wanted.try_set();
        if (is_table_due(core)) log_tables(core);
        const SpinLock lock(shared().in_use);
        if (Report *report = find(core)) {
            report->cleared.clear();
            report->has_ticked = true;
            if (dt > 0) report->seconds += dt;
        }
    }

    // A worker leaves it to the next tick, for which it would have to wait.
    static void ask_for_timings(ccsched_t *core) {
        if (!(diagnostics(core) & CCSCHED_DIAGNOSE_TIMINGS)) {
            return Log::write(NULL, CCSCHED_LOG_WARNING,
                              "there are no timings, since they are off. See CCSCHED_DIAGNOSE");
        }
        if (Log::is_ticking_thread()) return log_tables(core);
        const SpinLock lock(shared().in_use);
        if (Report *report = find(core)) report->is_asked_for = true;
    }

    // `is_scene_gone` says whether this engine's Director cleans its running scene up first.
    CCSCHED_DROPIN_COLD static void clearing_all(ccsched_t *core, bool is_scene_gone) {
        const uint32_t flags = diagnostics(core);
        if (!(flags & ~CCSCHED_DIAGNOSE_NAMES) || !Log::is_ticking_thread()) return;
        const Survey found(core, flags);
        ccsched_call_info call = ccsched_call_info();
        call.size = sizeof call;
        const bool is_in_a_callback = ccsched_get_current_call(core, &call) == CCSCHED_OK;

        log(core, take_due(core, found, is_in_a_callback, is_scene_gone));
    }

    static void unscheduled(ccsched_t *core, void *target, uint32_t kind) {
        if (shared().has_leftovers.is_set()) forget_cleared(core, target, kind);
    }

    static void destroying(ccsched_t *core) {
        Report report;
        {
            const SpinLock lock(shared().in_use);
            const Report *known = find(core);
            if (!known) return; // The exit has reported on it already.
            report = *known;
            shared().reports->erase(core);
        }
        log_last(core, report);
    }

private:
    struct Leftover {
        uint32_t kind;
        bool is_paused;
        std::string line;
    };
    // By target.
    typedef std::multimap<void *, Leftover> Leftovers;

    // What is scheduled. Clearing spares posts, and the system's update is the Director's own.
    struct Survey {
        Survey(ccsched_t *core, uint32_t flags) : has_systems_update(false) {
            ccsched_visit_entries(core, add, this);
            if (!(flags & CCSCHED_DIAGNOSE_LEFTOVERS)) all.clear();
            if (!all.empty()) shared().has_leftovers.try_set();
        }

        static void add(void *self, const ccsched_entry_info *entry) {
            Survey &survey = *static_cast<Survey *>(self);
            if (entry->kind == CCSCHED_KIND_UPDATE && entry->priority == INT_MIN) {
                survey.has_systems_update = true;
            } else if (entry->kind != CCSCHED_KIND_POST) {
                const Leftover leftover = {entry->kind, entry->target_paused,
                                           "never unscheduled: " + describe(*entry)};
                survey.all.insert(std::make_pair(entry->target, leftover));
            }
        }

        Leftovers all;
        bool has_systems_update;
    };

    struct Report {
        Report()
            : has_tables(false), is_directors(false), is_asked_for(false), has_ticked(false),
              seconds(0) {}
        bool has_news() const { return has_tables && has_ticked; }

        bool has_tables, is_directors;
        // These three count from the last table.
        bool is_asked_for, has_ticked;
        double seconds;
        Leftovers cleared;
    };
    typedef std::map<ccsched_t *, Report> ReportMap;

    // It is never destroyed, since a scheduler may outlive every static object.
    struct Shared {
        Flag in_use;
        Flag are_wanted;
        // Spares other games the lock.
        Flag has_leftovers;
        ReportMap *reports;
    };

    static Shared &shared() {
        static Shared state;
        return state;
    }

    // NULL once a scheduler has had its last report. The caller holds the lock.
    static Report *find(ccsched_t *core) {
        if (!shared().reports) return NULL;
        const ReportMap::iterator found = shared().reports->find(core);
        return found == shared().reports->end() ? NULL : &found->second;
    }

    static bool is_table_due(ccsched_t *core) {
        const SpinLock lock(shared().in_use);
        const Report *report = find(core);
        if (!report) return false;
        return report->is_asked_for ||
               (report->has_news() && report->seconds >= CCSCHED_DROPIN_TABLE_SECONDS);
    }

    // What an unscheduleAll must log at once. The other leftovers are remembered.
    static Report take_due(ccsched_t *core, const Survey &found, bool is_in_a_callback,
                           bool is_scene_gone) {
        Report due;
        const SpinLock lock(shared().in_use);
        Report *report = find(core);
        if (!report) return due;
        report->is_directors = report->is_directors || found.has_systems_update;
        const bool may_be_the_end = report->is_directors && !is_in_a_callback;
        due.is_asked_for = may_be_the_end && report->has_news();
        for (Leftovers::const_iterator it = found.all.begin(); it != found.all.end(); ++it) {
            // The nodes of a scene that is still there may yet clear their own entries.
            const bool is_certain = is_scene_gone && !it->second.is_paused;
            const bool is_due = may_be_the_end && (is_certain || CCSCHED_DROPIN_IS_KILLED);
            std::string &line = (is_due ? due : *report).cleared.insert(*it)->second.line;
            if (is_due && !is_certain) line += ", unless its scene was still there";
        }
        return due;
    }

    CCSCHED_DROPIN_COLD static void forget_cleared(ccsched_t *core, void *target, uint32_t kind) {
        const SpinLock lock(shared().in_use);
        Report *report = find(core);
        if (!report) return;
        Leftovers::iterator it = report->cleared.lower_bound(target);
        while (it != report->cleared.end() && it->first == target) {
            const Leftovers::iterator entry = it++;
            if (kind == every_kind || kind == entry->second.kind) report->cleared.erase(entry);
        }
    }

    static void add_line(void *lines, const char *line) {
        static_cast<std::vector<std::string> *>(lines)->push_back(line);
    }

    static void log_tables(ccsched_t *core) {
        {
            const SpinLock lock(shared().in_use);
            if (Report *report = find(core)) {
                report->is_asked_for = report->has_ticked = false;
                report->seconds = 0;
            }
        }
        std::vector<std::string> pools, table;
        ccsched_print_pools(core, add_line, &pools);
        for (size_t i = 0; i < pools.size(); ++i) Log::write(NULL, log_note, pools[i].c_str());
        ccsched_print_timings(core, add_line, &table);
        // The first line is the heading, which is not worth printing alone.
        if (table.size() < 2) return;
        for (size_t i = 0; i < table.size(); ++i) Log::write(NULL, log_timings, table[i].c_str());
    }

    static void log(ccsched_t *core, const Report &report) {
        const Leftovers &leftovers = report.cleared;
        for (Leftovers::const_iterator it = leftovers.begin(); it != leftovers.end(); ++it) {
            Log::write(NULL, CCSCHED_LOG_WARNING, it->second.line.c_str());
        }
        if (report.has_news() || report.is_asked_for) log_tables(core);
    }

    static void log_last(ccsched_t *core, Report &report) {
        if (diagnostics(core) & CCSCHED_DIAGNOSE_LEFTOVERS) {
            const Survey found(core, CCSCHED_DIAGNOSE_LEFTOVERS);
            report.cleared.insert(found.all.begin(), found.all.end());
        }
        log(core, report);
    }

    // Many games never destroy their scheduler: they call exit, or leak a node that retains it.
    static void exiting() {
        Log::exiting();
        ReportMap reports;
        {
            const SpinLock lock(shared().in_use);
            reports.swap(*shared().reports);
        }
        for (ReportMap::iterator it = reports.begin(); it != reports.end(); ++it) {
            log_last(it->first, it->second);
        }
    }
};

} // namespace ccsched_dropin

#endif
