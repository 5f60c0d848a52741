// A scenario as read from the format of traces/README.md.
#ifndef CCSCHED_REPLAYER_SCENARIO_HPP
#define CCSCHED_REPLAYER_SCENARIO_HPP

#include "backend.hpp"

#include <string>

namespace replay {

// The commands are the calls into a scheduler that a recording has, and two more.
struct Verb : ccsched_recording::Event {
    enum : std::uint32_t { Holds = VerbCount, On };
};

// As the count of an `on`.
const std::uint64_t each_call = 0;

struct Command {
    std::uint32_t verb;
    // A plain target is the name of its update.
    Name name;
    // An interval, a scale or a dt.
    double number;
    double delay;
    // A repeat count, a number of ticks, or the call that an `on` waits for.
    std::uint64_t count;
    std::int32_t priority;
    bool paused;
    std::uint64_t line;
};

struct Case {
    std::string name;
    // The command that an `on` runs is the next one here.
    std::vector<Command> commands;
};

struct Scenario {
    Profile profile;
    std::vector<Case> cases;
};

// Throws Error, with the line number, at the first thing that it cannot read.
Scenario read_scenario(const std::string &text);

inline Error error_at(std::uint64_t line, const std::string &message) {
    return Error("line " + std::to_string(line) + ": " + message);
}

// A name as one number, for hash tables.
struct NameHash {
    std::size_t operator()(const Name &name) const {
        return (std::size_t(name.owner) * 8191 + name.selector) * 5 + name.kind;
    }
};

inline bool operator==(const Name &a, const Name &b) {
    return a.kind == b.kind && a.owner == b.owner && a.selector == b.selector;
}

} // namespace replay

#endif
