// What playing needs from a scheduler, and what the scheduler's callbacks report back. C++98.

#ifndef CCSCHED_PLAYER_STAGE_HPP
#define CCSCHED_PLAYER_STAGE_HPP

#include "../../../include/ccsched/dropin/recording/event.hpp"

#include <string>
#include <vector>

namespace ccsched_recording {

// What one scheduler's events hold, as found before they are played.
struct Outline {
    Outline()
        : profile(0), quirks(0), is_directors(false), has_scripts(false), has_destructors(false) {}

    uint32_t profile, quirks;
    bool is_directors, has_scripts;
    // Whether any destructor called the scheduler. If none did, they need not be reported.
    bool has_destructors;
};

class Audience {
public:
    virtual ~Audience() {}
    // A callback has begun. A post passes 0.
    virtual void called(const Name &name, float dt) = 0;
    // The scheduler has let go of a callback's captures, or in 2.x of a target.
    virtual void destroyed(const Name &name) = 0;
};

// One scheduler at a time, with objects that stand for the game's.
class Stage {
public:
    virtual ~Stage() {}

    // Whether the scheduler is the engine's own, which we differ from on purpose in a few cases.
    virtual bool is_stock() const = 0;

    // These two return why the stage cannot do it, or NULL. A stage that has opened is closed.
    virtual const char *open(const Outline &outline, const std::vector<std::string> &texts,
                             Audience &audience) = 0;
    // Sees each call of a frame before the frame is timed, and makes the objects that it needs.
    virtual const char *prepare(const Event &call) = 0;

    // Makes a call into the scheduler. Returns the answer, if it is a question.
    virtual bool perform(const Event &call) = 0;
    // Returns the numbers of the targets, in any order.
    virtual std::vector<uint32_t> pause_from(int32_t priority) = 0;
    virtual void end_frame() {}
    virtual void close() = 0;
};

} // namespace ccsched_recording

#endif
