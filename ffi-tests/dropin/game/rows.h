// Reads what diagnostics know through getCCSched. C++98.

#ifndef CCSCHED_DROPIN_TESTS_ROWS_H
#define CCSCHED_DROPIN_TESTS_ROWS_H

#include "support.h"

#include "ccsched.h"

#include <algorithm>
#include <vector>

namespace GAME {

// A scheduler that gathers timings, and so gives names.
class TimedStage : public Stage {
public:
    TimedStage() {
        ccsched_set_diagnostics(getCCSched(), CCSCHED_DIAGNOSE_TIMINGS);
        ccsched_set_slow_call_limit(getCCSched(), 0); // A busy machine makes any call slow.
    }

    // Runs every timer with an interval of 0 once. Gives "class: name" for each row, sorted.
    std::vector<std::string> rows() {
        frame(*this);
        frame(*this);
        std::vector<std::string> found;
        CHECK_EQ(ccsched_visit_timings(getCCSched(), add_row, &found), CCSCHED_OK);
        std::sort(found.begin(), found.end());
        return found;
    }

    std::string table() {
        const std::vector<std::string> found = rows();
        std::string text;
        for (size_t i = 0; i < found.size(); ++i) text += (i ? " | " : "") + found[i];
        return text;
    }

private:
    static void add_row(void *rows, const ccsched_timing_info *row) {
        const std::string text = std::string(row->target_name) + ": " + row->name;
        static_cast<std::vector<std::string> *>(rows)->push_back(text);
    }
};

} // namespace GAME

#endif
