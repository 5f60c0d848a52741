// Compiled with -fno-rtti, as a game may be while its engine is not.

#include "versions.h"

namespace {
struct Anonymous : GAME::Node {};
} // namespace

GAME::Node *new_node_without_rtti() { return new Anonymous; }
