#ifndef CCSCHED_REPLAYER_PLAYER_HPP
#define CCSCHED_REPLAYER_PLAYER_HPP

#include "output.hpp"
#include "scenario.hpp"

namespace replay {

// Plays one case on a new scheduler and prints its trace.
void play(const Case &scene, const Settings &settings, Output &output);

} // namespace replay

#endif
