// spell_out [FILE]: prints a recording with one event on each line, nothing left to guess and no
// checks. The result is a recording too, which can be read and edited.
#include "../../tools/player/src/event_reader.hpp"
#include "../replayer/arguments.hpp"

#include <iostream>
#include <stdexcept>

namespace {

using namespace ccsched_recording;

void require_no(const std::string &error) {
    if (!error.empty()) throw std::runtime_error(error);
}

void spell_out(const Recording &recording) {
    require_no(recording.error());
    std::cout << "recording " << format_version << '\n';
    for (size_t i = 1; i < recording.texts().size(); ++i) {
        std::cout << "text k" << i << ' ' << spell_text(recording.texts()[i]) << '\n';
    }
    for (const auto &scheduler : recording.schedulers()) {
        std::cout << "scheduler " << scheduler.first << '\n';
        EventReader reader(recording, scheduler.second);
        size_t line = 0;
        for (Event event = {}; reader.read(event);) {
            if (line != reader.line()) std::cout << "# line " << (line = reader.line()) << '\n';
            const size_t depth = reader.depth() - (event.opens_scope() ? 1 : 0);
            std::cout << std::string(2 * depth, ' ') << spell_event(event) << '\n';
        }
        require_no(reader.error());
    }
    if (!recording.is_cut_off()) std::cout << "end\n";
    if (!std::cout.flush()) require_no("cannot write the recording");
}

} // namespace

int main(int argc, char **argv) {
    try {
        spell_out(Recording(replay::read_arguments(argc, argv).input));
        return 0;
    } catch (const std::exception &error) {
        std::cerr << "replay: " << error.what() << '\n';
        return 2;
    }
}
