// replayer [--vector PATH] [FILE]: plays a scenario and prints its trace. See traces/README.md.
#include "arguments.hpp"
#include "player.hpp"

int main(int argc, char **argv) {
    try {
        const replay::Arguments arguments = replay::read_arguments(argc, argv);
        const replay::Scenario scenario = replay::read_scenario(arguments.input);
        replay::Output output(stdout);
        for (const replay::Case &scene : scenario.cases) {
            replay::play(scene, {scenario.profile, arguments.vector}, output);
            // After a crash, the first case that is missing is the one that caused it.
            output.flush();
        }
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "replay: %s\n", error.what());
        return 1;
    }
}
