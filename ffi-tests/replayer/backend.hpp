// What the player needs from a scheduler. Each replayer links exactly one open_backend.
#ifndef CCSCHED_REPLAYER_BACKEND_HPP
#define CCSCHED_REPLAYER_BACKEND_HPP

#include "../../include/ccsched/dropin/recording/event.hpp"

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

namespace replay {

using ccsched_recording::Profile;
// The profile that no recording has.
const Profile native = Profile(0);

// The N of tN, hN or pN. It can be any 32-bit number, so it is no index.
using Id = std::uint32_t;

// Timers s0 to s7.
const Id function_selectors = 8;
// As a repeat count. It is the engine's own value.
const std::uint32_t forever = ccsched_recording::endless;

// The name of a callback: t1.update, t1.s0, t1.k5, h1 or p1.
struct Name {
    enum Kind { Update, Function, Key, Script, Post };
    Kind kind;
    Id owner;
    // The M of sM or kM; otherwise 0.
    Id selector;
};

class Listener {
public:
    virtual ~Listener() = default;
    // Prints the call and runs its `on` commands, which call back in. A post passes any `dt`.
    virtual void called(Name name, float dt) = 0;
};

// Ends the replay. The player adds the line number.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// One scheduler, for one case. The methods are the commands of traces/README.md. A call that the
// scheduler refuses is no error. The reader has turned away what the profile does not have.
class Backend {
public:
    virtual ~Backend() = default;

    virtual void timer(Name name, double interval, std::uint32_t repeat, double delay,
                       bool paused) = 0;
    virtual void untimer(Name name) = 0;
    virtual void update(Id target, std::int32_t priority, bool paused) = 0;
    virtual void unupdate(Id target) = 0;
    virtual void clear(Id target) = 0;
    virtual void clear_from(std::int32_t priority) = 0;
    virtual void pause(Id target) = 0;
    virtual void resume(Id target) = 0;
    // In any order.
    virtual std::vector<Id> pause_from(std::int32_t priority) = 0;
    // Returns the entry's id, or 0 if refused. The player keeps each handler's latest.
    virtual std::uint32_t script(Id handler, double interval, bool paused) = 0;
    virtual void unscript(std::uint32_t entry) = 0;
    virtual void post(Id function) = 0;
    virtual void unpost() = 0;
    virtual void scale(double factor) = 0;
    // Whether the tick was accepted. The player itself counts none in which `dt` is not finite
    // or which is nested in anything but a post, so a back end that cannot tell may return true.
    virtual bool tick(double dt) = 0;
    virtual bool is_paused(Id target) = 0;
    virtual bool is_scheduled(Name name) = 0;
    virtual int holds(Id target) = 0;
};

struct Settings {
    Profile profile;
    // A CCSCHED_VECTOR_ constant; 0 unless --vector was given.
    std::uint32_t vector;
};

// Throws Error for a profile that it does not have.
std::unique_ptr<Backend> open_backend(const Settings &settings, Listener &listener);

} // namespace replay

#endif
