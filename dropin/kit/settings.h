// Your settings for the drop-in scheduler. swap.py leaves this file alone, and a change to it
// recompiles only the drop-in. ccsched's docs/swap.md lists the macros. For example:
//
// #define CCSCHED_DROPIN_CURES (CCSCHED_CURE_REARM | CCSCHED_CURE_KEEP_REMAINDER)
// #define CCSCHED_DROPIN_MAX_DT 0.25
