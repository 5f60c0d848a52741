// Plays a whole recording on a stage, and writes the report. C++98.

#ifndef CCSCHED_PLAYER_PLAYER_HPP
#define CCSCHED_PLAYER_PLAYER_HPP

#include "explain.hpp"
#include "stopwatch.hpp"

namespace ccsched_recording {

// The exit status of the player.
enum Verdict { AllTheSame, Differs, CannotPlay, DiffersOnPurpose };

struct Report {
    Verdict verdict;
    // Whole lines of printable ASCII.
    std::string text;
};

// Such as "1,500 frames".
inline std::string counted(uint64_t count, const char *noun) {
    std::string digits = spell_number(count);
    for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
    return digits + ' ' + noun + (count == 1 ? "" : "s");
}

class Player {
public:
    // A short recording is played up to `most_passes` times, and each frame's best time counts.
    // Otherwise the worst frame would be the one in which the system ran something else.
    Player(const std::string &text, Stage &stage, int most_passes)
        : recording_(text), stage_(stage), most_passes_(most_passes), frame_number_(0),
          playback_(NULL), verdict_(AllTheSame), has_stopped_(false), callbacks_(0),
          other_calls_(0), frames_(0), moved_destructors_(0) {}

    Report play() {
        error_ = recording_.error();
        const Recording::Schedulers &all = recording_.schedulers();
        typedef Recording::Schedulers::const_iterator Iterator;
        for (Iterator it = all.begin(); it != all.end() && error_.empty(); ++it) {
            parts_.push_back(survey(it->first, it->second));
        }
        const double start = microseconds_now();
        const double patience = 5e6;
        for (int pass = 0; pass < most_passes_ && !has_stopped_; ++pass) {
            if (pass > 0 && microseconds_now() - start > patience) break;
            for (size_t i = 0; i < parts_.size() && error_.empty() && !has_stopped_; ++i) {
                play(parts_[i], pass == 0);
            }
        }
        const Report failure = {CannotPlay, error_ + '\n'};
        const Report report = {verdict_, findings_ + summary() + unfinished_ + timings()};
        return error_.empty() ? report : failure;
    }

    // How far playing has come, in case the scheduler crashes. The line is 0 between frames.
    size_t frame_number() const { return frame_number_; }
    size_t line() const { return playback_ ? playback_->line() : 0; }

private:
    // One scheduler's share of the recording.
    struct Part {
        uint32_t number;
        const std::vector<Line> *lines;
        Outline outline;
        // For each whole frame that was played.
        std::vector<double> microseconds;
    };

    // Reads every event once, so that nothing is played from a recording that has an error.
    Part survey(uint32_t number, const std::vector<Line> &lines) {
        Part part = {number, &lines, Outline(), std::vector<double>()};
        EventReader reader(recording_, lines);
        while (frame_.read(reader)) {
            for (size_t i = 0; i < frame_.events.size(); ++i) {
                const Event &event = frame_.events[i];
                if (event.verb == Event::Open) part.outline.profile = event.count;
                if (event.verb == Event::Open) part.outline.quirks = event.flags;
                if (event.verb == Event::Director) part.outline.is_directors = true;
                if (event.verb == Event::Script) part.outline.has_scripts = true;
                if (event.verb == Event::Destroy) part.outline.has_destructors = true;
            }
        }
        error_ = reader.error();
        if (reader.depth() > 0 && error_.empty()) note_unfinished(part);
        return part;
    }

    // After a crash or a hang, this is the culprit.
    void note_unfinished(const Part &part) {
        Explainer explainer(part.outline, recording_.texts(), stage_.is_stock());
        EventReader reader(recording_, *part.lines);
        uint64_t frames = 0;
        for (; frame_.read(reader); ++frames) {
            for (size_t i = 0; i + 1 < frame_.events.size(); ++i) explainer.note(frame_.events[i]);
        }
        if (explainer.running().empty()) return;
        unfinished_ += "it ends " + explainer.running() + ", in frame " + spell_number(frames) +
                       of(part) + '\n';
    }

    bool can(const char *problem, size_t line) {
        if (problem) error_ = at_line(line, problem);
        return !problem;
    }

    bool prepare_frame() {
        for (size_t i = 0; i < frame_.events.size(); ++i) {
            const Event &event = frame_.events[i];
            if (event.verb >= Event::Listed) continue;
            if (!can(stage_.prepare(event), frame_.lines[i])) return false;
        }
        return true;
    }

    void play(Part &part, bool is_first_pass) {
        Playback playback(stage_, part.outline);
        const size_t first_line = part.lines->front().number;
        if (!can(stage_.open(part.outline, recording_.texts(), playback), first_line)) return;
        EventReader reader(recording_, *part.lines);
        for (size_t index = 0; !has_stopped_ && frame_.read(reader) && prepare_frame(); ++index) {
            frame_number_ = index + 1;
            playback_ = &playback;
            const double start = microseconds_now();
            playback.play(frame_);
            const double time = microseconds_now() - start;
            playback_ = NULL;
            stage_.end_frame();

            const std::vector<Difference> &differences = playback.differences();
            const bool stops = !differences.empty() && differences.back().ends_playing();
            if (is_first_pass) {
                for (size_t i = 0; i < differences.size(); ++i) report(part, index, differences[i]);
                count(stops ? differences.back().at : frame_.events.size() - 1, !stops);
                if (frame_.is_whole && !stops) part.microseconds.push_back(time);
            } else if (index < part.microseconds.size() && time < part.microseconds[index] &&
                       !stops) {
                part.microseconds[index] = time;
            }
            if (stops) break;
        }
        if (is_first_pass) moved_destructors_ += playback.moved_destructors();
        stage_.close();
    }

    void count(size_t events, bool as_frame) {
        for (size_t i = 0; i < events; ++i) {
            const uint32_t verb = frame_.events[i].verb;
            if (verb == Event::Call || verb > end_of_frame) ++callbacks_;
            if (Event::is_call_in(verb) && verb != Event::Tick) ++other_calls_;
        }
        if (as_frame && frame_.is_whole) ++frames_;
    }

    void report(const Part &part, size_t frame_index, const Difference &difference) {
        // Only now is the story up to here needed, so it is read again.
        Explainer explainer(part.outline, recording_.texts(), stage_.is_stock());
        EventReader reader(recording_, *part.lines);
        Frame frame;
        for (size_t index = 0; index <= frame_index && frame.read(reader); ++index) {
            const size_t end = index < frame_index ? frame.events.size() : difference.at;
            for (size_t i = 0; i < end; ++i) explainer.note(frame.events[i]);
        }
        const Event &recorded = frame.events[difference.at];
        const size_t line = frame.lines[difference.at];
        if (difference.kind == Difference::CannotThrow) {
            can("a callback throws, so build the player with exceptions", line);
            return;
        }

        const char *purpose = explainer.purpose(difference, recorded);
        findings_ += "frame " + spell_number(frame_index + 1) + of(part) +
                     (purpose ? " differs on purpose" : " differs") + ", at line " +
                     spell_number(line) + ":\n" + explainer.describe(difference, recorded);
        if (purpose) findings_ += std::string("  why:      ") + purpose + '\n';
        if (!purpose && verdict_ == DiffersOnPurpose) {
            findings_ += "  This may follow from the difference above.\n";
        }
        verdict_ = purpose ? DiffersOnPurpose : Differs;
        has_stopped_ = difference.ends_playing();
    }

    std::string of(const Part &part) const {
        return recording_.schedulers().size() > 1 ? " of scheduler " + spell_number(part.number)
                                                  : "";
    }

    std::string summary() const {
        const std::string calls =
            counted(callbacks_ + other_calls_, "call") + " in " + counted(frames_, "frame");
        std::string text = has_stopped_             ? "the same before that: " + calls
                           : verdict_ == AllTheSame ? calls + ", all the same"
                                                    : "otherwise the same: " + calls;
        text += "\n(" + counted(callbacks_, "callback") + ", and " + counted(other_calls_, "call") +
                " into " +
                (parts_.size() > 1 ? counted(parts_.size(), "scheduler") : "the scheduler") + ")\n";
        if (moved_destructors_ != 0) {
            text += counted(moved_destructors_, "destructor") +
                    " that called the scheduler ran at another moment here; the calls were made "
                    "as recorded\n";
        }
        if (recording_.is_cut_off()) {
            text += "the recording is cut off after line " + spell_number(recording_.last_line()) +
                    (has_stopped_ ? "\n" : ", and was played up to there\n");
        }
        return text;
    }

    static std::string tenths(double value) {
        const uint64_t count = static_cast<uint64_t>(floor(value * 10 + 0.5));
        return spell_number(count / 10) + '.' + spell_number(count % 10);
    }

    std::string timings() const {
        std::string text;
        for (size_t i = 0; i < parts_.size(); ++i) {
            std::vector<double> times = parts_[i].microseconds;
            if (times.empty()) continue;
            const size_t worst =
                size_t(std::max_element(times.begin(), times.end()) - times.begin());
            std::sort(times.begin(), times.end());
            text += "microseconds for each frame" + of(parts_[i]) + ": median " +
                    tenths(times[times.size() / 2]) + ", worst " + tenths(times.back()) +
                    " (frame " + spell_number(worst + 1) + ")\n";
        }
        return text;
    }

    const Recording recording_;
    Stage &stage_;
    const int most_passes_;
    std::vector<Part> parts_;
    Frame frame_;
    size_t frame_number_;
    const Playback *playback_;
    std::string error_, findings_, unfinished_;
    Verdict verdict_;
    bool has_stopped_;
    uint64_t callbacks_, other_calls_, frames_, moved_destructors_;
};

} // namespace ccsched_recording

#endif
