// A recording's file: its lines, checked and sorted by scheduler. C++98, without exceptions.

#ifndef CCSCHED_PLAYER_RECORDING_HPP
#define CCSCHED_PLAYER_RECORDING_HPP

#include "words.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace ccsched_recording {

struct Line {
    Words words() const { return Words(begin, end); }

    // Without its comment and its check.
    const char *begin, *end;
    size_t number;
};

inline std::string at_line(size_t line, const std::string &message) {
    return "line " + spell_number(line) + ": " + message;
}

class Recording {
public:
    typedef std::map<uint32_t, std::vector<Line> > Schedulers;

    // `text` must outlive the recording.
    explicit Recording(const std::string &text)
        : texts_(1), scheduler_(1), last_line_(0), check_(0), checked_(false), ended_(false) {
        const char *at = text.data();
        const char *end = at + text.size();
        if (text.compare(0, 2, "\xff\xfe") == 0 || text.compare(0, 2, "\xfe\xff") == 0) {
            error_ = at_line(1, "this is UTF-16; save it as UTF-8");
            return;
        }
        if (text.compare(0, 3, "\xef\xbb\xbf") == 0) at += 3;
        // After a power cut, a file can end in zeros.
        while (end != at && end[-1] == '\0') --end;
        const char *last_word = end;
        while (last_word != at && (is_blank(last_word[-1]) || is_line_end(last_word[-1]))) {
            --last_word;
        }

        for (size_t number = 1; at < last_word && error_.empty(); ++number) {
            const char *stop = std::find_if(at, end, is_line_end);
            const Line line = {at, std::find(at, stop, '#'), number};
            const std::string problem = read(line, stop >= last_word, stop == end);
            if (!problem.empty()) error_ = at_line(number, problem);
            const bool crlf = end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n';
            at = stop == end ? end : stop + (crlf ? 2 : 1);
        }
        if (error_.empty() && last_line_ == 0) {
            error_ = at_line(1, "the file is empty, or is cut off in its first line");
        }
    }

    // Empty if the lines are sound. Their events have not been read yet.
    const std::string &error() const { return error_; }
    bool is_cut_off() const { return !ended_; }
    // The number of the last whole line.
    size_t last_line() const { return last_line_; }
    const Schedulers &schedulers() const { return schedulers_; }
    // Keys and labels by number, from 1.
    const std::vector<std::string> &texts() const { return texts_; }

private:
    static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

    // These functions return what is wrong, or nothing.
    std::string read(Line line, bool is_last, bool lacks_line_end) {
        if (line.words().at_end_of_line()) return "";
        const char *mark = std::find(line.begin, line.end, '~');
        Words after_mark(mark == line.end ? mark : mark + 1, line.end);
        const std::string written = after_mark.take();
        const bool has_mark = mark != line.end;
        line.end = mark;

        // A newer version may check its lines in another way, so the version is read first.
        if (last_line_ == 0) {
            std::string problem = read_version(line.words());
            if (!problem.empty()) return problem;
            checked_ = has_mark;
        }
        if (ended_) return "there is more after \"end\"";
        if (checked_) {
            if (is_last && written.size() < 4 && after_mark.at_end_of_line()) return "";
            uint32_t check = 0;
            check_ = check_of(hash_words(first_hash(check_), line.begin, line.end));
            if (!parse_hex(written, 4, check) || check != check_ || !after_mark.at_end_of_line()) {
                return "the recording is damaged: this line has changed, or the one before it is "
                       "missing";
            }
        } else if (has_mark) {
            return "the recording is damaged: this line has a check, but the first line has none";
        } else if (lacks_line_end && !line.words().accept("end")) {
            return "";
        }
        const bool is_first = last_line_ == 0;
        last_line_ = line.number;
        return is_first ? "" : sort(line);
    }

    static std::string read_version(Words words) {
        uint32_t version = 0;
        if (words.take() != "recording") return words.expected("\"recording\" and a version");
        if (!parse_number(words.take(), version) || version == 0)
            return words.expected("a version");
        if (version > format_version) {
            return "the recording has version " + spell_number(version) +
                   ", and this player reads up to version " + spell_number(format_version) +
                   "; take the player from a newer ccsched";
        }
        return finish(words);
    }

    static std::string finish(Words &words) {
        if (words.end_item() && words.at_end_of_line()) return "";
        return "there is more at the end of the line";
    }

    std::string sort(const Line &line) {
        Words words = line.words();
        if (words.accept("end")) {
            ended_ = true;
        } else if (words.accept("scheduler")) {
            if (!parse_number(words.take(), scheduler_)) return words.expected("a number");
        } else if (words.accept("text")) {
            const std::string next = 'k' + spell_number(texts_.size());
            if (words.take() != next) return words.expected(next);
            texts_.push_back("");
            if (!parse_text(words.take(), texts_.back())) return words.expected("a text in quotes");
        } else {
            schedulers_[scheduler_].push_back(line);
            return "";
        }
        return finish(words);
    }

    Schedulers schedulers_;
    std::vector<std::string> texts_;
    std::string error_;
    uint32_t scheduler_;
    size_t last_line_;
    uint32_t check_;
    // Whether the lines end in checks. Those of a file that was written by hand need not.
    bool checked_;
    bool ended_;
};

} // namespace ccsched_recording

#endif
