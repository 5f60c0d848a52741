// libFuzzer's target for the reader: `make fuzz-reader`.
#include "check.h"
#include "scenario.hpp"

#include <algorithm>

namespace {

using namespace replay;

// What the player takes for granted.
void check_playable(const Case &scene) {
    CHECK(!scene.name.empty() && scene.name.find_first_of("\r\n") == std::string::npos);
    CHECK(scene.commands.empty() || scene.commands.back().verb != Verb::On);
    for (const Command &command : scene.commands) {
        CHECK(command.name.kind != Name::Function || command.name.selector < function_selectors);
        CHECK(command.verb != Verb::Timer || command.count <= UINT32_MAX);
    }
}

// The error, or else an outline of the scenario.
std::string outcome(const std::string &text) {
    try {
        std::string outline;
        for (const Case &scene : read_scenario(text).cases) {
            check_playable(scene);
            outline += scene.name;
            for (const Command &command : scene.commands) {
                outline += ' ' + std::to_string(command.line);
            }
        }
        return outline;
    } catch (const Error &error) {
        std::string said = error.what();
        CHECK(said.compare(0, 5, "line ") == 0 && said.size() < 300);
        CHECK(std::all_of(said.begin(), said.end(), [](char c) { return c >= ' ' && c <= '~'; }));
        return said;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
    const std::string text(data, data + size);
    const std::string plain = outcome(text);
    if (text.find('\r') != std::string::npos) return 0;
    // As an editor on Windows would save it, it reads the same.
    std::string saved;
    for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c == ' ' ? '\t' : c);
    CHECK_EQ(outcome(saved), plain);
    return 0;
}
