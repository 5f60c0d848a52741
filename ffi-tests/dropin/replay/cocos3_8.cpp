// The 3.8 engine and its back end.

#define GAME cocos3_8_game
#define cocos2d cocos3_8_engine

#include "CCScheduler.cpp" // NOLINT(bugprone-suspicious-include)
#include "engine.cpp"      // NOLINT(bugprone-suspicious-include)

#include "cocos3.hpp"
