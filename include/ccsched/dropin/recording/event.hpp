// One thing that happened at a scheduler: a call into it, or a callback out of it. A recording is a
// list of these. The recorder and the player share this file. C++98.

#ifndef CCSCHED_RECORDING_EVENT_HPP
#define CCSCHED_RECORDING_EVENT_HPP

#include <stdint.h>
#include <string.h>

namespace ccsched_recording {

// The newest version of the format in docs/recording.md.
const uint32_t format_version = 1;

// As a repeat count. It is the engine's own value.
const uint32_t endless = 0xfffffffeU;

// The values are the library's CCSCHED_PROFILE_ constants, which the player cannot include.
enum Profile {
    cocos2 = 2,
    cocos3 = 3,
    cocos3_0 = 300,
    cocos3_2 = 302,
    cocos3_8 = 308,
    cocos3_15 = 315,
    axmol = 1000
};

// What an event is about: t1, t1.update, t1.s1, t1.k1, h1 or p1.
struct Name {
    // The values are part of the format, since the forecast hashes them.
    enum Kind { Nothing, Target, Update, Method, Key, Script, Post };

    bool has_target() const { return kind >= Target && kind <= Key; }
    bool is_timer() const { return kind == Method || kind == Key; }

    uint32_t kind;
    // The number of the target, the script entry or the post.
    uint32_t owner;
    // The number of the method, or of the key's text.
    uint32_t selector;
};

inline Name make_name(uint32_t kind, uint32_t owner, uint32_t selector = 0) {
    const Name name = {kind, owner, selector};
    return name;
}

inline bool operator==(const Name &a, const Name &b) {
    return a.owner == b.owner && a.kind == b.kind && a.selector == b.selector;
}

inline bool operator<(const Name &a, const Name &b) {
    if (a.owner != b.owner) return a.owner < b.owner;
    return a.kind != b.kind ? a.kind < b.kind : a.selector < b.selector;
}

// Fields that a verb does not use are zero, so that events can be compared field by field.
struct Event {
    // The values are part of the format too: add new ones at the end.
    enum Verb {
        // How the scheduler is set up.
        Open,
        Director,
        Cures,
        MaxDt,
        Close,
        // Calls into the scheduler.
        Timer,
        Untimer,
        Update,
        Unupdate,
        Clear,
        ClearFrom,
        Pause,
        Resume,
        PauseFrom,
        Script,
        Unscript,
        Post,
        Unpost,
        Scale,
        Tick,
        IsPaused,
        IsScheduled,
        // What the scheduler did.
        Listed,
        Refused,
        Call,
        Destroy,
        Return,
        Throw,
        Done,
        VerbCount
    };

    // A tick, a callback and a destructor each hold the events that happen inside them.
    bool opens_scope() const { return verb == Tick || verb == Call || verb == Destroy; }
    bool closes_scope() const { return verb == Return || verb == Throw || verb == Done; }
    static bool is_call_in(uint32_t verb) { return verb >= Timer && verb <= IsScheduled; }
    int32_t priority() const { return static_cast<int32_t>(count); }

    uint32_t verb;
    Name name;
    // An interval, a dt or a time scale.
    float seconds;
    float delay;
    // A repeat count, a priority, a profile or a set of cures.
    uint32_t count;
    // "paused", the answer to a question, or a profile's quirks.
    uint32_t flags;
    // The number of a text that says what the callback is in the game's code, or 0.
    uint32_t label;
};

inline Event make_event(uint32_t verb, Name name = Name()) {
    Event event = Event();
    event.verb = verb;
    event.name = name;
    return event;
}

// Floats are examined by their bits, because a game may be compiled with -ffast-math.
inline uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

inline float float_of(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

inline bool operator==(const Event &a, const Event &b) {
    return a.verb == b.verb && a.name == b.name && bits_of(a.seconds) == bits_of(b.seconds) &&
           bits_of(a.delay) == bits_of(b.delay) && a.count == b.count && a.flags == b.flags &&
           a.label == b.label;
}

const uint32_t sign_bit = 0x80000000U;
const uint32_t infinity_bits = 0x7f800000U;
const uint32_t nan_bits = 0x7fc00000U;

// The format has one NaN, where processors have many.
inline float with_one_nan(float value) {
    return (bits_of(value) & ~sign_bit) > infinity_bits ? float_of(nan_bits) : value;
}

} // namespace ccsched_recording

#endif
