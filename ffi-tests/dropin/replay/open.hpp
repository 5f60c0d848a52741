// One program holds all the engines. Each is compiled as one file, with flags of its own, and in
// namespaces of its own.

#ifndef CCSCHED_DROPIN_REPLAY_OPEN_HPP
#define CCSCHED_DROPIN_REPLAY_OPEN_HPP

#include "../../replayer/backend.hpp"

#define DECLARE_ENGINE(game)                                           \
    namespace game {                                                   \
    std::unique_ptr<replay::Backend> open(replay::Listener &listener); \
    }

DECLARE_ENGINE(cocos2_game)
DECLARE_ENGINE(cocos3_0_game)
DECLARE_ENGINE(cocos3_2_game)
DECLARE_ENGINE(cocos3_8_game)
DECLARE_ENGINE(cocos3_15_game)
DECLARE_ENGINE(cocos3_game)
DECLARE_ENGINE(axmol_game)

#endif
