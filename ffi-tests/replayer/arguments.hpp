// The command line of a replayer: [--vector PATH] [FILE].
#ifndef CCSCHED_REPLAYER_ARGUMENTS_HPP
#define CCSCHED_REPLAYER_ARGUMENTS_HPP

#include <cstdint>
#include <string>

namespace replay {

struct Arguments {
    // A CCSCHED_VECTOR_ constant.
    std::uint32_t vector;
    // All of the file, or of the standard input.
    std::string input;
};

// Throws Error.
Arguments read_arguments(int argc, char **argv);

} // namespace replay

#endif
