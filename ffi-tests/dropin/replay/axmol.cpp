// The axmol engine and its back end.

#define GAME axmol_game

#include "Scheduler.cpp" // NOLINT(bugprone-suspicious-include)
#include "engine.cpp"    // NOLINT(bugprone-suspicious-include)

#include "cocos3.hpp"
