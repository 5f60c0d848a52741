// Turns events into the lines of a recording. It knows no file and no thread. C++98.

#ifndef CCSCHED_RECORDING_WRITER_HPP
#define CCSCHED_RECORDING_WRITER_HPP

#include "forecast.hpp"
#include "spelling.hpp"

namespace ccsched_recording {

// Room to write in, which is blank at first. This one is in memory.
class Sheet {
public:
    virtual ~Sheet() {}

    // The bytes from `offset` on, until the next call. NULL if they cannot be had.
    virtual char *at(uint64_t offset, size_t size) {
        const size_t start = static_cast<size_t>(offset);
        if (text.size() < start + size) text.resize(start + size, ' ');
        return &text[start];
    }

    std::string text;
};

// The lines of all schedulers. The sheet holds a valid recording at every moment, so the process
// may die at any. The last line is open: it is written again with each event, and is a comment
// while that is going on.
class Lines {
public:
    explicit Lines(Sheet &sheet)
        : sheet_(sheet), start_(0), settled_(start_of_line(0)), shown_(settled_), run_(0),
          scheduler_(1) {
        add("recording " + spell_number(format_version));
    }

    // A line of its own.
    void add(const std::string &line) {
        end_line();
        show(line.data(), line.size());
        end_line();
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

    // The items that follow belong to this scheduler.
    void turn_to(uint32_t scheduler) {
        if (scheduler != scheduler_) add("scheduler " + spell_number(scheduler));
        scheduler_ = scheduler;
    }

    void add_item(const std::string &item) {
        const size_t width = 200;
        if (shown_.size + item.size() > width) end_line();
        settle();
        show(item.data(), item.size());
    }

    // Counts an event that was guessed right.
    void add_guess() {
        if (run_ == 0 || run_ == endless) settle();
        char digits[10];
        char *first = digits + sizeof digits;
        for (uint32_t rest = ++run_; rest != 0; rest /= 10) *--first = char('0' + rest % 10);
        show(first, static_cast<size_t>(digits + sizeof digits - first));
    }

    // What has been written so far is never touched again.
    void end_line() {
        if (shown_.size == 0) return;
        start_ += shown_.size + check_size;
        shown_ = start_of_line(check_of(shown_.hash));
        settle();
    }

    // The size of the lines that have ended.
    uint64_t size() const { return start_; }

private:
    // The first bytes of the open line.
    struct Part {
        size_t size;
        uint32_t hash;
    };

    // Such as " ~589c\n".
    static const size_t check_size = 7;

    static Part start_of_line(uint32_t previous_check) {
        const Part part = {0, first_hash(previous_check)};
        return part;
    }

    void settle() {
        settled_ = shown_;
        run_ = 0;
    }

    // Puts `item` after the settled part, in the place of one that is no longer.
    void show(const char *item, size_t size) {
        const char comma = ',';
        const bool is_first = settled_.size == 0;
        shown_.size = settled_.size + (is_first ? 0 : 1) + size;
        shown_.hash = is_first ? settled_.hash : hash_words(settled_.hash, &comma, &comma + 1);
        shown_.hash = hash_words(shown_.hash, item, item + size);

        // The order of the stores matters.
        volatile char *const line = sheet_.at(start_, shown_.size + check_size);
        if (!line) return;
        const char first = is_first ? item[0] : line[0];
        line[0] = '#';
        volatile char *to = line + settled_.size + 1;
        if (!is_first) to[-1] = comma;
        for (size_t i = is_first ? 1 : 0; i < size; ++i) *to++ = item[i];
        *to++ = ' ';
        *to++ = '~';
        for (int digit = 4; digit-- > 0;) *to++ = hex_digit(check_of(shown_.hash), digit);
        *to = '\n';
        line[0] = first;
    }

    Sheet &sheet_;
    // Where the open line starts.
    uint64_t start_;
    // The open line without its last item, and with it.
    Part settled_, shown_;
    // The last item, if that is a number of right guesses.
    uint32_t run_;
    uint32_t scheduler_;
    std::map<std::string, uint32_t> texts_;
};

// The events of one scheduler.
class EventWriter {
public:
    EventWriter(Lines &lines, uint32_t scheduler) : lines_(lines), scheduler_(scheduler) {}

    void write(const Event &event) {
        const Event guess = forecast_.guess();
        lines_.turn_to(scheduler_);
        if (guess == event) {
            lines_.add_guess();
        } else {
            if (event.verb == Event::Tick) lines_.end_line();
            lines_.add_item(correction(guess, event));
        }
        forecast_.note(event);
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

    Lines &lines_;
    const uint32_t scheduler_;
    Forecast forecast_;
};

} // namespace ccsched_recording

#endif
