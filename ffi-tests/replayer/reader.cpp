#include "../../include/ccsched/dropin/recording/spelling.hpp"
#include "scenario.hpp"
#include "words.hpp"

#include <algorithm>

namespace replay {
namespace {

const char *meaning_of_seconds(std::uint32_t verb) {
    return verb == Verb::Tick ? "a dt" : verb == Verb::Scale ? "a time scale" : "an interval";
}

// The letters are those of spelling.hpp. A scenario has neither labels nor answers.
void read_field(char field, Words &words, Command &command) {
    switch (field) {
    case 'T': command.name = words.owner('t', "a target"); break;
    case 'M': command.name = words.timer(); break;
    case 'H': command.name = words.owner('h', "a handler"); break;
    case 'P': command.name = words.owner('p', "a posted function"); break;
    case 's': command.number = words.number(meaning_of_seconds(command.verb)); break;
    case 'd': command.delay = words.number("a delay"); break;
    case 'r':
        command.count = words.accept("forever")
                            ? forever
                            : words.count("'forever' or a repeat count", 0, UINT32_MAX);
        break;
    case 'i': command.priority = words.priority(); break;
    case 'p': command.paused = words.accept("paused"); break;
    default: break;
    }
}

Command read_command(Words &words) {
    Command command = {};
    const std::string word = words.word("a command");
    if (word == "on") {
        command.verb = Verb::On;
        command.name = words.callback();
        command.count =
            words.accept("each") ? each_call : words.count("'each' or a call", 1, UINT64_MAX);
    } else if (word == "held?") {
        command.verb = Verb::Holds;
        read_field('T', words, command);
    } else if (ccsched_recording::parse_verb(word, command.verb) &&
               Verb::is_call_in(command.verb)) {
        const std::string fields = ccsched_recording::syntax_of(command.verb).fields;
        for (const char field : fields) read_field(field, words, command);
    } else {
        throw Error("unknown command " + quoted(word));
    }
    if (command.verb == Verb::Tick) {
        command.count = words.empty() ? 1 : words.count("a number of ticks", 0, UINT64_MAX);
    }
    return command;
}

Profile read_profile(Words &words) {
    const char *what = "cocos2, cocos3.0, cocos3.2, cocos3.8, cocos3.15, cocos3, axmol or native";
    const std::string word = words.word(what);
    std::uint32_t profile = 0;
    if (word == "native") return native;
    if (ccsched_recording::parse_profile(word, profile)) return Profile(profile);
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
    std::uint32_t add(Command command, std::uint64_t line) {
        const bool cocos2 = scenario_.profile == Profile::cocos2;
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
