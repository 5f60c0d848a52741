// The process's one recording: its file, its lock and its schedulers. C++98.

#ifndef CCSCHED_RECORDING_RECORDER_HPP
#define CCSCHED_RECORDING_RECORDER_HPP

#include "session.hpp"

namespace ccsched_recording {

// All but `get` needs the lock.
class Recorder {
public:
    // It is never destroyed, because static objects may use a scheduler to the very end.
    static Recorder &get() {
        static Recorder *const recorder = new Recorder;
        return *recorder;
    }

    // NULL if nothing is being recorded. The first call opens the file.
    Session *new_session(ccsched_log_fn log) {
        if (!output.has_started()) {
            output.start(log);
            atexit(at_exit);
            after_fork_in_child(in_child);
        }
        return output.is_on() ? new Session(output, ++schedulers_) : NULL;
    }

    Session *find(ccsched_t *core) const {
        const Sessions::const_iterator found = sessions.find(core);
        return found == sessions.end() || !output.is_on() ? NULL : found->second;
    }

    typedef std::map<ccsched_t *, Session *> Sessions;

    Lock lock;
    Output output;
    Sessions sessions;

private:
    Recorder() : schedulers_(0) {}

    static void at_exit() {
        const Lock::Held held(get().lock);
        get().output.finish();
    }

    static void in_child() { get().output.stop_in_child(); }

    uint32_t schedulers_;
};

} // namespace ccsched_recording

#endif
