// The 3.2 engine and its back end.

#define GAME cocos3_2_game
#define cocos2d cocos3_2_engine

#include "CCScheduler.cpp" // NOLINT(bugprone-suspicious-include)
#include "engine.cpp"      // NOLINT(bugprone-suspicious-include)

#include "cocos3.hpp"
