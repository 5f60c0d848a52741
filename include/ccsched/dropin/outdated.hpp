// Part of the drop-in scheduler, and no interface for games. C++98.
// Has the compiler tell a game that still has the drop-in files of ccsched 1.0 what to do.

#ifndef CCSCHED_DROPIN_OUTDATED_HPP
#define CCSCHED_DROPIN_OUTDATED_HPP

#include "../../ccsched.h"

// The CCScheduler.cpp for 3.x included calls.hpp by itself.
#if defined(CCSCHED_DROPIN_CCSCHEDULER_H) && !defined(kCCPrioritySystem) && \
    !defined(CCSCHED_DROPIN_FUNCTIONS_HPP)
#error "This CCScheduler.cpp is from ccsched 1.0. Run the swap command, dropin/swap.py, again."
#endif

namespace ccsched_dropin {

// The one for 2.1.3 to 2.2.6 called this.
template <class Log> void post(ccsched_t *, Log, ccsched_context_fn, void *, ccsched_context_fn) {
    Log::this_CCScheduler_cpp_is_from_ccsched_1_0_so_run_the_swap_command_again();
}

} // namespace ccsched_dropin

#endif
