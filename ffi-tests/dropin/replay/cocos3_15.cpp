// The 3.15 engine and its back end.

#define GAME cocos3_15_game
#define cocos2d cocos3_15_engine

#include "CCScheduler.cpp" // NOLINT(bugprone-suspicious-include)
#include "engine.cpp"      // NOLINT(bugprone-suspicious-include)

#include "cocos3.hpp"
