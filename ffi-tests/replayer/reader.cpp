#include "scenario.hpp"
#include "words.hpp"

#include <algorithm>
#include <map>

namespace replay {
namespace {

Verb read_verb(Words &words) {
    static const struct {
        const char *word;
        Verb verb;
    } verbs[] = {
        {"tick", Verb::Tick},
        {"timer", Verb::Timer},
        {"untimer", Verb::Untimer},
        {"update", Verb::Update},
        {"unupdate", Verb::Unupdate},
        {"clear", Verb::Clear},
        {"clear-from", Verb::ClearFrom},
        {"pause", Verb::Pause},
        {"resume", Verb::Resume},
        {"pause-from", Verb::PauseFrom},
        {"script", Verb::Script},
        {"unscript", Verb::Unscript},
        {"post", Verb::Post},
        {"unpost", Verb::Unpost},
        {"scale", Verb::Scale},
        {"paused?", Verb::IsPaused},
        {"scheduled?", Verb::IsScheduled},
        {"held?", Verb::Holds},
        {"on", Verb::On},
    };
    const std::string word = words.word("a command");
    for (const auto &known : verbs) {
        if (word == known.word) return known.verb;
    }
    throw Error("unknown command " + quoted(word));
}

Command read_command(Words &words) {
    Command command = {};
    command.verb = read_verb(words);
    switch (command.verb) {
    case Verb::Timer:
        command.name = words.timer();
        command.number = words.number("an interval");
        command.count = words.accept("forever")
                            ? forever
                            : words.count("'forever' or a repeat count", 0, UINT32_MAX);
        command.delay = words.number("a delay");
        command.paused = words.accept("paused");
        break;
    case Verb::Untimer:
    case Verb::IsScheduled: command.name = words.timer(); break;
    case Verb::Update:
        command.name = words.owner('t', "a target");
        command.priority = words.priority();
        command.paused = words.accept("paused");
        break;
    case Verb::Unupdate:
    case Verb::Clear:
    case Verb::Pause:
    case Verb::Resume:
    case Verb::IsPaused:
    case Verb::Holds: command.name = words.owner('t', "a target"); break;
    case Verb::ClearFrom:
    case Verb::PauseFrom: command.priority = words.priority(); break;
    case Verb::Script:
        command.name = words.owner('h', "a handler");
        command.number = words.number("an interval");
        command.paused = words.accept("paused");
        break;
    case Verb::Unscript: command.name = words.owner('h', "a handler"); break;
    case Verb::Post: command.name = words.owner('p', "a posted function"); break;
    case Verb::Unpost: break;
    case Verb::Scale: command.number = words.number("a time scale"); break;
    case Verb::Tick:
        command.number = words.number("a dt");
        command.count = words.empty() ? 1 : words.count("a number of ticks", 0, UINT64_MAX);
        break;
    case Verb::On:
        command.name = words.callback();
        command.count =
            words.accept("each") ? each_call : words.count("'each' or a call", 1, UINT64_MAX);
        break;
    }
    return command;
}

Profile read_profile(Words &words) {
    static const std::map<std::string, Profile> profiles = {
        {"cocos2", Profile::Cocos2},       {"cocos3.0", Profile::Cocos3_0},
        {"cocos3.2", Profile::Cocos3_2},   {"cocos3.8", Profile::Cocos3_8},
        {"cocos3.15", Profile::Cocos3_15}, {"cocos3", Profile::Cocos3},
        {"axmol", Profile::Axmol},         {"native", Profile::Native},
    };
    const char *what = "cocos2, cocos3.0, cocos3.2, cocos3.8, cocos3.15, cocos3, axmol or native";
    const std::string word = words.word(what);
    const auto found = profiles.find(word);
    if (found != profiles.end()) return found->second;
    throw Error(std::string("expected ") + what + ", found " + quoted(word));
}

class Reader {
public:
    void read_line(Words words, std::uint64_t line) {
        if (words.empty()) return;
        if (words.accept("profile")) {
            if (state_ != Start) throw Error("'profile' comes once, at the top");
            scenario_.profile = read_profile(words);
            state_ = BeforeCases;
        } else if (state_ == Start) {
            throw Error("expected 'profile' first, found " + quoted(words.word("")));
        } else if (words.accept("case")) {
            scenario_.cases.push_back(Case{words.rest("the name of the case"), {}});
            state_ = Commands;
        } else if (state_ == BeforeCases) {
            throw Error("expected 'case', found " + quoted(words.word("")));
        } else if (state_ == Expected) {
            return;
        } else if (words.accept("expect")) {
            state_ = Expected;
        } else {
            while (add(read_command(words), line) == Verb::On) continue;
        }
        words.finish();
    }

    Scenario finish(std::uint64_t line) {
        if (state_ == Start) throw error_at(line, "expected 'profile', found the end of the input");
        return std::move(scenario_);
    }

private:
    Verb add(Command command, std::uint64_t line) {
        const bool cocos2 = scenario_.profile == Profile::Cocos2;
        if (command.name.kind == Name::Key && cocos2) throw Error("cocos2 has no string keys");
        if (command.verb == Verb::Holds && !cocos2) throw Error("'held?' is only for cocos2");
        command.line = line;
        scenario_.cases.back().commands.push_back(command);
        return command.verb;
    }

    enum State { Start, BeforeCases, Commands, Expected };
    State state_ = Start;
    Scenario scenario_ = {};
};

bool starts_with(const std::string &text, const std::string &prefix) {
    return text.compare(0, prefix.size(), prefix) == 0;
}

} // namespace

Scenario read_scenario(const std::string &text) {
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff")) {
        throw error_at(1, "this is UTF-16; save it as UTF-8");
    }
    const char *at = text.data() + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    const char *const end = text.data() + text.size();
    Reader reader;
    std::uint64_t line = 0;
    do {
        const char *stop = std::find_if(at, end, [](char c) { return c == '\n' || c == '\r'; });
        try {
            reader.read_line(Words(at, stop), ++line);
        } catch (const Error &error) {
            throw error_at(line, error.what());
        }
        const bool crlf = end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n';
        at = stop == end ? end : stop + (crlf ? 2 : 1);
    } while (at != end);
    return reader.finish(line);
}

} // namespace replay
