// replay [--vector PATH] [FILE]: plays a recording through the C interface, and answers as the
// player does. See docs/recording.md.
#include "../../tools/player/src/player.hpp"
#include "../replayer/arguments.hpp"
#include "c_stage.hpp"

#include <stdexcept>

int main(int argc, char **argv) {
    using namespace ccsched_recording;
    try {
        const replay::Arguments arguments = replay::read_arguments(argc, argv);
        CStage stage(arguments.vector);
        const Report report = Player(arguments.input, stage, 1).play();
        fputs(report.verdict == CannotPlay ? "replay: " : "", stderr);
        fputs(report.text.c_str(), report.verdict == CannotPlay ? stderr : stdout);
        return report.verdict;
    } catch (const std::exception &error) {
        fprintf(stderr, "replay: %s\n", error.what());
        return CannotPlay;
    }
}
