#ifndef CCSCHED_DROPIN_REPLAY_OPEN_HPP
#define CCSCHED_DROPIN_REPLAY_OPEN_HPP

#include "../../replayer/backend.hpp"

namespace replay {

std::unique_ptr<Backend> open_cocos2(Listener &listener);
std::unique_ptr<Backend> open_cocos3(Listener &listener);

} // namespace replay

#endif
