// Turns events into the lines of a recording. It knows no file and no thread. C++98.

#ifndef CCSCHED_RECORDING_WRITER_HPP
#define CCSCHED_RECORDING_WRITER_HPP

#include "forecast.hpp"
#include "spelling.hpp"

namespace ccsched_recording {

// The lines of all schedulers, in the order of the file.
class Lines {
public:
    Lines() : check_(0), scheduler_(1) { add("recording " + spell_number(format_version)); }

    void add(const std::string &line) {
        check_ = line_check(check_, line.data(), line.data() + line.size());
        unwritten_.append(line).append(" ~").append(spell_hex(check_, 4)) += '\n';
    }

    void add(uint32_t scheduler, const std::string &line) {
        if (scheduler != scheduler_) add("scheduler " + spell_number(scheduler));
        scheduler_ = scheduler;
        add(line);
    }

    // The number of a key or a label, which is defined the first time.
    uint32_t text_number(const std::string &text) {
        uint32_t &number = texts_[text];
        if (number == 0) {
            number = static_cast<uint32_t>(texts_.size());
            add("text k" + spell_number(number) + ' ' + spell_text(text));
        }
        return number;
    }

    // The lines that were added since the last call.
    std::string take() {
        std::string taken;
        taken.swap(unwritten_);
        return taken;
    }

private:
    std::string unwritten_;
    uint32_t check_, scheduler_;
    std::map<std::string, uint32_t> texts_;
};

// The events of one scheduler.
class EventWriter {
public:
    EventWriter(Lines &lines, uint32_t scheduler) : lines_(lines), scheduler_(scheduler), run_(0) {}

    void write(const Event &event) {
        const Event guess = forecast_.guess();
        if (guess == event) {
            if (++run_ == endless) end_run();
        } else {
            end_run();
            if (event.verb == Event::Tick) end_line();
            add(correction(guess, event));
        }
        forecast_.note(event);
    }

    // Hands over everything that has happened so far.
    void end_line() {
        end_run();
        if (!line_.empty()) lines_.add(scheduler_, line_);
        line_.clear();
    }

private:
    // Often the guess needs only another target, or that and another interval.
    static std::string correction(Event guess, const Event &event) {
        if (!event.name.has_target()) return spell_event(event);
        std::string target = 't' + spell_number(event.name.owner);
        guess.name.owner = event.name.owner;
        if (guess == event) return target;
        guess.seconds = event.seconds;
        return guess == event ? target + ' ' + spell_float(event.seconds) : spell_event(event);
    }

    void end_run() {
        const uint32_t run = run_;
        run_ = 0;
        if (run != 0) add(spell_number(run));
    }

    void add(const std::string &item) {
        const size_t width = 200;
        if (line_.size() + item.size() > width) end_line();
        if (!line_.empty()) line_ += ',';
        line_ += item;
    }

    Lines &lines_;
    const uint32_t scheduler_;
    Forecast forecast_;
    // How many events in a row were guessed right, and are not in `line_` yet.
    uint32_t run_;
    std::string line_;
};

} // namespace ccsched_recording

#endif
