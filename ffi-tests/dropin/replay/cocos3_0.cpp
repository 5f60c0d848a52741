// The 3.0 engine and its back end.

#define GAME cocos3_0_game
#define cocos2d cocos3_0_engine

#include "CCScheduler.cpp" // NOLINT(bugprone-suspicious-include)
#include "engine.cpp"      // NOLINT(bugprone-suspicious-include)

#include "cocos3.hpp"
