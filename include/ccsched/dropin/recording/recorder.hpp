// The process's one recording: its file, its lock and its schedulers. C++98.

#ifndef CCSCHED_RECORDING_RECORDER_HPP
#define CCSCHED_RECORDING_RECORDER_HPP

#include "../settings.hpp"
#include "session.hpp"

#include <errno.h>

// Where to record, unless the environment variable CCSCHED_RECORD says otherwise.
#ifndef CCSCHED_DROPIN_RECORD_FILE
#define CCSCHED_DROPIN_RECORD_FILE "ccsched-recording.txt"
#endif

namespace ccsched_recording {

// All but `get` and `save` need the lock.
class Recorder {
public:
    // It is never destroyed, because static objects may use a scheduler to the very end.
    static Recorder &get() {
        static Recorder *const recorder = new Recorder;
        return *recorder;
    }

    // NULL if nothing is being recorded. The first call opens the file.
    Session *new_session(ccsched_log_fn log) {
        if (!log_) start(log);
        return is_recording_ ? new Session(lines, ++schedulers_) : NULL;
    }

    bool is_recording() {
        const Lock::Held held(lock);
        return is_recording_;
    }

    Session *find(ccsched_t *core) const {
        const Sessions::const_iterator found = sessions.find(core);
        return found == sessions.end() ? NULL : found->second;
    }

    void log(uint32_t level, const std::string &message) const {
        log_(NULL, level, message.c_str());
    }

    // Where a platform has no threads, the ticks must see to the file.
    void after_tick() {
        if (has_thread_ || milliseconds_now() - last_saved_ < milliseconds_between_saves) return;
        last_saved_ = milliseconds_now();
        save(false);
    }

    typedef std::map<ccsched_t *, Session *> Sessions;

    Lock lock;
    Lines lines;
    Sessions sessions;

private:
    static const uint32_t milliseconds_between_saves = 250;

    Recorder()
        : log_(NULL), file_(NULL), is_recording_(false), has_thread_(false), last_saved_(0),
          process_(this_process()), schedulers_(0) {}

    void start(ccsched_log_fn log_hook) {
        log_ = log_hook;
        std::string wanted = ccsched_dropin::environment_variable("CCSCHED_RECORD");
        if (wanted.empty()) wanted = CCSCHED_DROPIN_RECORD ? CCSCHED_DROPIN_RECORD_FILE : "off";
        if (wanted == "off") return;
        if (!open_unused_file(wanted)) return complain(errno);
        log(CCSCHED_LOG_WARNING, "recording to " + path_);
        is_recording_ = true;
        save(false);
        has_thread_ = start_thread<&Recorder::keep_saving>();
        atexit(at_exit);
    }

    // The recording of a crash must survive the next start, so play.txt is followed by play-2.txt.
    bool open_unused_file(const std::string &wanted) {
        size_t dot = wanted.find_last_of("./\\");
        if (dot == std::string::npos || wanted[dot] != '.') dot = wanted.size();
        path_ = wanted;
        for (uint32_t number = 2; (file_ = fopen(path_.c_str(), "ab")) != NULL; ++number) {
            setvbuf(file_, NULL, _IONBF, 0);
            if (fseek(file_, 0, SEEK_END) != 0 || ftell(file_) == 0) return true;
            fclose(file_);
            path_ = wanted.substr(0, dot) + '-' + spell_number(number) + wanted.substr(dot);
        }
        return false;
    }

    void complain(int reason) const {
        log(CCSCHED_LOG_ERROR, "cannot record to " + path_ + ": " + strerror(reason));
    }

    // A thread does this, so that a slow disk holds up no frame, and so that the file is up to date
    // even if the game hangs in a callback.
    static void keep_saving() {
        do {
            sleep_milliseconds(milliseconds_between_saves);
        } while (get().save(false));
    }

    static void at_exit() {
        if (get().process_ == this_process()) get().save(true);
    }

    // Returns whether recording goes on.
    bool save(bool is_last) {
        std::string text;
        {
            const Lock::Held held(lock);
            if (!is_recording_) return false;
            for (Sessions::iterator it = sessions.begin(); it != sessions.end(); ++it) {
                it->second->end_line();
            }
            if (is_last) lines.add("end");
            text = lines.take();
            if (is_last) stop();
            // Taken before the other lock is given up, so that texts reach the file in order.
            file_mutex_.lock();
        }
        const bool written = fwrite(text.data(), 1, text.size(), file_) == text.size();
        const int reason = errno;
        file_mutex_.unlock();
        if (written) return true;
        const Lock::Held held(lock);
        stop();
        complain(reason);
        return false;
    }

    void stop() {
        is_recording_ = false;
        for (Sessions::iterator it = sessions.begin(); it != sessions.end(); ++it) {
            it->second->close();
            it->second->release();
        }
        sessions.clear();
    }

    ccsched_log_fn log_;
    std::string path_;
    RecursiveMutex file_mutex_;
    FILE *file_;
    bool is_recording_, has_thread_;
    uint32_t last_saved_;
    // A forked child must not end its parent's recording.
    const unsigned long process_;
    uint32_t schedulers_;
};

} // namespace ccsched_recording

#endif
