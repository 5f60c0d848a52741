// Part of the drop-in scheduler, and no interface for games. C++98.
// What diagnostics say when a game ends: its timings, and what it never unscheduled.
//
// The Director clears its scheduler before it lets go of it, which would hide every leftover. So
// what unscheduleAll removes is remembered. If another tick follows, the game was not ending, and
// the list is forgotten. So is each entry that the game still unschedules, as the destructors of
// the scenes on the Director's stack do.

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

namespace ccsched_dropin {

inline uint32_t diagnostics(ccsched_t *core) {
    uint32_t flags = 0;
    // The first question never waits for another thread, and the second may.
    if (ccsched_wants_names(core)) ccsched_get_diagnostics(core, &flags);
    return flags;
}

class Reports {
public:
    // For `unscheduled`: entries of any kind.
    enum { every_kind = 0 };

    // Whether any scheduler remembers entries that were cleared.
    static bool any_cleared() { return shared().any_cleared.is_set(); }

    // Has the timings printed when this scheduler is destroyed, or else when the process exits.
    static void print_timings_at_end(ccsched_t *core) {
        const SpinLock lock(shared().in_use);
        report_for(core).prints_timings = true;
    }

    static void clearing_all(ccsched_t *core) {
        if (!(diagnostics(core) & CCSCHED_DIAGNOSE_LEFTOVERS)) return;
        Leftovers cleared;
        ccsched_visit_entries(core, add_if_the_games, &cleared);
        const SpinLock lock(shared().in_use);
        report_for(core).cleared.insert(cleared.begin(), cleared.end());
        shared().any_cleared.try_set();
    }

    static void ticking(ccsched_t *core) {
        if (any_cleared()) forget_cleared(core);
    }

    static void unscheduled(ccsched_t *core, void *target, uint32_t kind) {
        if (any_cleared()) forget_cleared(core, target, kind);
    }

    static void destroying(ccsched_t *core) {
        Report report = take_report(core);
        const uint32_t flags = diagnostics(core);
        if (flags & CCSCHED_DIAGNOSE_LEFTOVERS) ccsched_visit_entries(core, add, &report.cleared);
        print(core, report);
    }

    // Destructors may have called the scheduler while it was being destroyed.
    static void destroyed(ccsched_t *core) { take_report(core); }

private:
    struct Leftover {
        uint32_t kind;
        std::string line;
    };
    // By target.
    typedef std::multimap<void *, Leftover> Leftovers;

    struct Report {
        Report() : prints_timings(false) {}
        bool prints_timings;
        Leftovers cleared;
    };
    typedef std::map<ccsched_t *, Report> ReportMap;

    // It is never destroyed, since a scheduler may outlive every static object.
    struct Shared {
        Flag in_use;
        // Spares a game without such lists the lock.
        Flag any_cleared;
        ReportMap *reports;
    };

    static Shared &shared() {
        static Shared state;
        return state;
    }

    // The caller holds the lock.
    static Report &report_for(ccsched_t *core) {
        if (!shared().reports) {
            shared().reports = new ReportMap();
            atexit(print_at_exit);
        }
        return (*shared().reports)[core];
    }

    static Report take_report(ccsched_t *core) {
        const SpinLock lock(shared().in_use);
        if (!shared().reports) return Report();
        Report report = report_for(core);
        shared().reports->erase(core);
        return report;
    }

    CCSCHED_DROPIN_COLD static void forget_cleared(ccsched_t *core) {
        const SpinLock lock(shared().in_use);
        report_for(core).cleared.clear();
        const ReportMap &reports = *shared().reports;
        for (ReportMap::const_iterator it = reports.begin(); it != reports.end(); ++it) {
            if (!it->second.cleared.empty()) return;
        }
        shared().any_cleared.clear();
    }

    CCSCHED_DROPIN_COLD static void forget_cleared(ccsched_t *core, void *target, uint32_t kind) {
        const SpinLock lock(shared().in_use);
        Leftovers &cleared = report_for(core).cleared;
        Leftovers::iterator it = cleared.lower_bound(target);
        while (it != cleared.end() && it->first == target) {
            const Leftovers::iterator entry = it++;
            if (kind == every_kind || kind == entry->second.kind) cleared.erase(entry);
        }
    }

    static const char *kind_name(uint32_t kind) {
        switch (kind) {
        case CCSCHED_KIND_UPDATE: return "update";
        case CCSCHED_KIND_TIMER: return "timer";
        case CCSCHED_KIND_SCRIPT: return "script entry";
        case CCSCHED_KIND_POST: return "post";
        default: return "entry";
        }
    }

    static void add(void *leftovers, const ccsched_entry_info *entry) {
        std::ostringstream line;
        line << "never unscheduled: " << kind_name(entry->kind);
        if (*entry->name) line << " \"" << entry->name << '"';
        if (entry->target) {
            line << " of " << entry->target_name << (*entry->target_name ? " " : "")
                 << entry->target;
        }
        const Leftover leftover = {entry->kind, line.str()};
        static_cast<Leftovers *>(leftovers)->insert(std::make_pair(entry->target, leftover));
    }

    // Clearing spares posts, and the update at the system's priority is the Director's own.
    static void add_if_the_games(void *leftovers, const ccsched_entry_info *entry) {
        const bool is_systems = entry->kind == CCSCHED_KIND_UPDATE && entry->priority == INT_MIN;
        if (!is_systems && entry->kind != CCSCHED_KIND_POST) add(leftovers, entry);
    }

    static void add_line(void *lines, const char *line) {
        static_cast<std::vector<std::string> *>(lines)->push_back(line);
    }

    static void print(ccsched_t *core, const Report &report) {
        const Leftovers &leftovers = report.cleared;
        for (Leftovers::const_iterator it = leftovers.begin(); it != leftovers.end(); ++it) {
            Log::write(NULL, CCSCHED_LOG_WARNING, it->second.line.c_str());
        }
        std::vector<std::string> table;
        if (report.prints_timings) ccsched_print_timings(core, add_line, &table);
        // The first line is the heading, which is not worth printing alone.
        if (table.size() < 2) return;
        for (size_t i = 0; i < table.size(); ++i) Log::write(NULL, log_timings, table[i].c_str());
    }

    // Many games never destroy their scheduler: they call exit, or leak a node that retains it.
    static void print_at_exit() {
        Log::exiting();
        ReportMap reports;
        {
            const SpinLock lock(shared().in_use);
            reports.swap(*shared().reports);
        }
        for (ReportMap::const_iterator it = reports.begin(); it != reports.end(); ++it) {
            print(it->first, it->second);
        }
    }
};

} // namespace ccsched_dropin

#endif
