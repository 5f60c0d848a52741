// The process's one recording: when it starts and stops, and where it goes. C++98.

#ifndef CCSCHED_RECORDING_OUTPUT_HPP
#define CCSCHED_RECORDING_OUTPUT_HPP

#include "../log.hpp"
#include "engine.hpp"
#include "file.hpp"
#include "system.hpp"

namespace ccsched_recording {

class Output {
public:
    // The first call starts the recording. It is never destroyed, because static objects may use a
    // scheduler to the very end.
    static Output &get() {
        static Output *const output = new Output;
        return *output;
    }

    // Once it is off, it stays off.
    bool is_on() const { return is_on_.is_set(); }

    void before_tick() {
        if (was_forked_.is_set()) {
            was_forked_.clear();
            log(CCSCHED_LOG_WARNING, "this process was forked, so it is not being recorded");
        }
        if (!is_on()) return;
        // Only one thread finds the flag clear.
        if (!is_placed_.is_set() && is_placed_.try_set()) open(writable_folder() + name_);
        check_file();
    }

    // Schedulers that run on different threads share the file, so the rest needs this. Neither the
    // library nor the game is ever called while it is locked.
    Mutex &mutex() { return mutex_; }

    uint32_t new_scheduler_number() { return ++schedulers_; }
    Lines &lines() { return lines_; }

    // The line that shows a callback must not be a comment when that callback crashes, so a thread
    // never writes another thread's line again.
    void begin_event() {
        if (writer_ != ccsched_dropin::this_thread()) lines_.end_line();
        writer_ = ccsched_dropin::this_thread();
    }

private:
    Output()
        : name_(wanted_name()), lines_(file_), is_on_(), is_placed_(), was_forked_(),
          writer_(ccsched_dropin::this_thread()), schedulers_(0) {
        if (name_.empty()) return;
        is_on_.try_set();
        atexit(at_exit);
        after_fork_in_child(in_child);
        if (needs_writable_folder(name_)) return;
        is_placed_.try_set();
        open(name_);
    }

    static void log(uint32_t level, const std::string &message) {
        ccsched_dropin::Log::write(NULL, level, message.c_str());
    }

    void open(const std::string &path) {
        {
            const Locked locked(mutex_);
            file_.open(path);
        }
        check_file();
        if (is_on()) log(ccsched_dropin::log_note, "recording to " + file_.path);
    }

    void check_file() {
        {
            const Locked locked(mutex_);
            file_.flush();
            if (file_.error.empty() || !is_on()) return;
            is_on_.clear();
        }
        log(CCSCHED_LOG_ERROR, "cannot record to " + file_.path + ": " + file_.error);
    }

    static void at_exit() {
        Output &output = get();
        if (!output.is_on()) return;
        const Locked locked(output.mutex_);
        output.is_on_.clear();
        output.lines_.add("end");
        if (output.file_.is_open() && output.file_.error.empty()) {
            output.file_.close(output.lines_.size());
        }
    }

    // The file is the parent's, and the mutex may be locked for good.
    static void in_child() {
        if (get().is_on()) get().was_forked_.try_set();
        get().is_on_.clear();
    }

    const std::string name_;
    Mutex mutex_;
    File file_;
    Lines lines_;
    ccsched_dropin::Flag is_on_, is_placed_, was_forked_;
    const void *writer_;
    uint32_t schedulers_;
};

} // namespace ccsched_recording

#endif
