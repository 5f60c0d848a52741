// Turns one scheduler's lines back into events, and refuses any that could not have happened.
// C++98, without exceptions.

#ifndef CCSCHED_PLAYER_EVENT_READER_HPP
#define CCSCHED_PLAYER_EVENT_READER_HPP

#include "../../../include/ccsched/dropin/recording/forecast.hpp"
#include "recording.hpp"

namespace ccsched_recording {

class EventReader {
public:
    EventReader(const Recording &recording, const std::vector<Line> &lines)
        : texts_(recording.texts().size()), lines_(lines), next_line_(0), run_(0), profile_(0),
          last_verb_(Event::VerbCount) {}

    // Returns false at the end of the lines, and at an error.
    bool read(Event &event) {
        while (run_ == 0 && words_.at_end_of_line()) {
            if (next_line_ == lines_.size()) return false;
            words_ = lines_[next_line_++].words();
        }
        event = forecast_.guess();
        if (run_ > 0) {
            --run_;
        } else if (!read_item(event)) {
            return false;
        }
        if (const char *problem = why_impossible(event)) {
            return fail('"' + spell_event(event) + "\" " + problem);
        }
        if (event.verb == Event::Open) profile_ = event.count;
        last_verb_ = event.verb;
        forecast_.note(event);
        return true;
    }

    // Makes `problem` the error, at the line of the last event. Returns false.
    bool fail(const std::string &problem) {
        error_ = at_line(line(), problem);
        return false;
    }

    const std::string &error() const { return error_; }
    size_t line() const { return lines_[next_line_ - 1].number; }
    // How many ticks, callbacks and destructors are running.
    size_t depth() const { return forecast_.depth(); }

private:
    bool require(bool found, const char *what) { return found || fail(words_.expected(what)); }

    // `event` comes in as the guess.
    bool read_item(Event &event) {
        const std::string word = words_.take();
        uint32_t number = 0;
        if (parse_number(word, number) && number > 0) {
            run_ = number - 1;
        } else if (parse_id(word, 't', number)) {
            if (!event.name.has_target()) return require(false, "an event");
            event.name.owner = number;
            const bool has_seconds = strpbrk(syntax_of(event.verb).fields, "sc") != NULL;
            if (has_seconds && !words_.at_end_of_item() && !read_field('s', event)) return false;
        } else {
            event = Event();
            if (!parse_verb(word, event.verb)) return require(false, "an event");
            for (const char *field = syntax_of(event.verb).fields; *field; ++field) {
                if (!read_field(*field, event)) return false;
            }
        }
        return require(words_.end_item(), "a comma or the end of the line");
    }

    bool read_field(char field, Event &event) {
        switch (field) {
        case 'c':
        case 's':
            return (field == 'c' && event.name.kind == Name::Post) ||
                   require(parse_float(words_.take(), event.seconds), "a number such as 0.25");
        case 'd': return require(parse_float(words_.take(), event.delay), "a delay such as 0.25");
        case 'r':
            event.count = endless;
            return words_.accept("forever") ||
                   require(parse_number(words_.take(), event.count), "a repeat count");
        case 'i': return require(parse_priority(words_.take(), event.count), "a priority");
        case 'n': return require(parse_number(words_.take(), event.count), "a whole number");
        case 'f': return require(parse_profile(words_.take(), event.count), "a cocos profile");
        case 'y':
            event.flags = words_.accept("yes");
            return event.flags != 0 || require(words_.take() == "no", "yes or no");
        case 'p': event.flags = words_.accept("paused"); return true;
        case 'q':
            return !words_.accept("quirks") ||
                   require(parse_number(words_.take(), event.flags), "a whole number");
        case 'l':
            return !words_.accept("as") ||
                   require(parse_id(words_.take(), 'k', event.label), "a text such as k1");
        default: return read_name(field, event.name);
        }
    }

    bool read_name(char field, Name &name) {
        const bool parsed = parse_name(words_.take(), name);
        switch (field) {
        case 'T': return require(parsed && name.kind == Name::Target, "a target such as t1");
        case 'M': return require(parsed && name.is_timer(), "a timer such as t1.s1 or t1.k1");
        case 'H': return require(parsed && name.kind == Name::Script, "a script entry such as h1");
        case 'P': return require(parsed && name.kind == Name::Post, "a post such as p1");
        case 'C': return require(parsed && name.kind != Name::Target, "a callback");
        default: return require(parsed, "a target or a callback");
        }
    }

    // NULL if the event can come next. The forecast and the player rely on these rules.
    const char *why_impossible(const Event &event) const {
        const size_t deepest = 1000;
        if (last_verb_ == Event::Close) return "comes after \"close\"";
        if ((event.verb == Event::Open) != (profile_ == 0)) {
            return "is out of place: each scheduler has one \"profile\", at its start";
        }
        const Name &name = event.name;
        if (name.owner > forecast_.unused(name)) return "skips a number";
        if (event.label >= texts_ ||
            (name.kind == Name::Key && (name.selector == 0 || name.selector >= texts_))) {
            return "needs a text that is not defined";
        }
        if (name.kind == Name::Key && profile_ == cocos2) return "has a key, and cocos2 has none";
        const bool needs_object =
            event.verb == Event::Update || (event.verb == Event::Timer && name.kind != Name::Key);
        if (needs_object && name.owner == 0) return "needs a target, and t0 is the null pointer";
        if (event.opens_scope() && depth() == deepest) return "is nested more than 1,000 deep";
        return is_in_place(event) ? NULL : "is out of place";
    }

    bool is_in_place(const Event &event) const {
        const bool in_tick = forecast_.in_tick();
        switch (event.verb) {
        case Event::Call:
        case Event::Done: return in_tick;
        case Event::Return: return depth() > 0 && !in_tick;
        case Event::Throw: return depth() > 0;
        case Event::Listed: return last_verb_ == Event::PauseFrom || last_verb_ == Event::Listed;
        default: return true;
        }
    }

    const size_t texts_;
    const std::vector<Line> &lines_;
    size_t next_line_;
    Words words_;
    // How many of the next events are as guessed.
    uint32_t run_;
    uint32_t profile_, last_verb_;
    Forecast forecast_;
    std::string error_;
};

} // namespace ccsched_recording

#endif
