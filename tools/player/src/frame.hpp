// The events of one frame: a tick, and the calls made since the tick before it. C++98.

#ifndef CCSCHED_PLAYER_FRAME_HPP
#define CCSCHED_PLAYER_FRAME_HPP

#include "event_reader.hpp"

namespace ccsched_recording {

// The verb of the event that stands after a frame's last one.
const uint32_t end_of_frame = Event::VerbCount;

struct Frame {
    // Returns false if no event is left, or if the reader has an error.
    bool read(EventReader &reader) {
        const size_t most_events = 16000000;
        events.clear();
        lines.clear();
        is_whole = false;
        Event event = Event();
        while (!is_whole && reader.read(event)) {
            if (events.size() == most_events) {
                return reader.fail("a frame has more than 16,000,000 events");
            }
            events.push_back(event);
            lines.push_back(reader.line());
            if (event.opens_scope() && reader.depth() == 1) outermost = event.verb;
            is_whole = event.closes_scope() && reader.depth() == 0 && outermost == Event::Tick;
        }
        if (events.empty() || !reader.error().empty()) return false;
        events.push_back(make_event(end_of_frame));
        lines.push_back(reader.line());
        return true;
    }

    // The position after the end of the tick, callback or destructor that begins at `at`.
    size_t after_scope(size_t at) const {
        for (size_t depth = 0; events[at].verb != end_of_frame; ++at) {
            if (events[at].opens_scope()) ++depth;
            if (events[at].closes_scope() && --depth == 0) return at + 1;
        }
        return at;
    }

    std::vector<Event> events;
    // The line of each event.
    std::vector<size_t> lines;
    // False for the events after a scheduler's last tick, and for a tick that is cut off.
    bool is_whole;

private:
    uint32_t outermost;
};

} // namespace ccsched_recording

#endif
