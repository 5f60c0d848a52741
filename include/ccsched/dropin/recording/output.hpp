// When the recording starts and stops, and where it goes. C++98.

#ifndef CCSCHED_RECORDING_OUTPUT_HPP
#define CCSCHED_RECORDING_OUTPUT_HPP

#include "../flag.hpp"
#include "file.hpp"
#include "place.hpp"
#include "system.hpp"

namespace ccsched_recording {

class Output {
    File file_;

public:
    Output() : lines(file_), log_(NULL), is_on_(), was_forked_(), writer_() {}

    bool is_on() const { return is_on_.is_set(); }
    bool has_started() const { return log_ != NULL; }

    void start(ccsched_log_fn log_hook) {
        log_ = log_hook;
        name_ = wanted_name();
        if (name_.empty()) return;
        is_on_.try_set();
        if (!needs_writable_folder(name_)) open(name_);
    }

    void before_tick() {
        if (was_forked_.is_set()) {
            was_forked_.clear();
            log(CCSCHED_LOG_WARNING, "this process was forked, so it is not being recorded");
        }
        if (!is_on()) return;
        if (!file_.is_open()) open(writable_folder() + name_);
        file_.flush();
        stop_at_error();
    }

    // The line that shows a callback must not be a comment when that callback crashes, so a thread
    // never writes another thread's line again.
    void begin_event() {
        if (!is_this_thread(writer_)) lines.end_line();
        writer_ = this_thread();
    }

    void finish() {
        if (!is_on()) return;
        lines.add("end");
        if (file_.is_open() && file_.error.empty()) file_.close(lines.size());
        is_on_.clear();
    }

    // The file is the parent's.
    void stop_in_child() {
        if (is_on()) was_forked_.try_set();
        is_on_.clear();
    }

    void log(uint32_t level, const std::string &message) const {
        log_(NULL, level, message.c_str());
    }

    Lines lines;

private:
    void open(const std::string &path) {
        file_.open(path);
        stop_at_error();
        if (is_on()) log(CCSCHED_LOG_WARNING, "recording to " + file_.path);
    }

    void stop_at_error() {
        if (file_.error.empty() || !is_on()) return;
        is_on_.clear();
        log(CCSCHED_LOG_ERROR, "cannot record to " + file_.path + ": " + file_.error);
    }

    ccsched_log_fn log_;
    std::string name_;
    ccsched_dropin::Flag is_on_, was_forked_;
    ThreadId writer_;
};

} // namespace ccsched_recording

#endif
