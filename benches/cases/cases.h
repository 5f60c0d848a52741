// The cases. Each measures one cell, checks the calls that were made, and reports its rows.
#pragma once

#include "../harness/measure.h"
#include "../harness/report.h"
#include "../harness/scene.h"

#include <string>

struct Cell {
    std::string name;
    Profile profile;
    size_t entries;
    // How long to go on taking samples.
    double seconds;
    std::optional<double> limit;

    Row row(double value, double bare_call_ns) const {
        return {name, profile.name, entries, value, bare_call_ns, false, {}, limit};
    }

    // One of several rows of a case.
    Row part(const char *suffix, double value, double bare_call_ns) const {
        Row result = row(value, bare_call_ns);
        result.name += suffix;
        return result;
    }
};

enum class Work : uint8_t { updates, idle, idle_4, mixed, every_frame };

void fresh_ticks(Work work, const Cell &cell, Report &report);
void old_ticks(Work work, const Cell &cell, Report &report);

// `flags` are CCSCHED_OPTION_ flags.
void churn(const Cell &cell, Report &report);
void priority_insert(const Cell &cell, Report &report);

void worst_churn(const Cell &cell, Report &report);
void worst_growth(const Cell &cell, Report &report);
void worst_leaving(const Cell &cell, Report &report);

void memory_update(const Cell &cell, Report &report);
void memory_timer(const Cell &cell, Report &report);

void one_target(const Cell &cell, Report &report);
void distinct_priorities(const Cell &cell, Report &report);
void far_addresses(const Cell &cell, Report &report);

void idle_clocks(const Cell &cell, Report &report);
void rollback(const Cell &cell, Report &report);

void peers(const Cell &cell, Report &report);
