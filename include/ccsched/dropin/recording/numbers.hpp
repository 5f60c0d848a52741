// The numbers by which one scheduler's recording knows the game's objects. C++98.

#ifndef CCSCHED_RECORDING_NUMBERS_HPP
#define CCSCHED_RECORDING_NUMBERS_HPP

#include "call.hpp"

namespace ccsched_recording {

// Numbers are given in the order of first use. A target is an address, as it is to the scheduler,
// so an object that is made where another has died gets the same number.
class Numbers {
public:
    explicit Numbers(Lines &lines) : lines_(lines), last_script_(0), last_post_(0) {}

    Event numbered(const Call &call) {
        Event event = call.event;
        Name &name = event.name;
        if (name.has_target() && call.target) name.owner = number_in(targets_, call.target);
        if (name.is_timer()) {
            const char *first = static_cast<const char *>(call.selector->bytes);
            const std::string bytes(first, first + call.selector->length);
            name.selector =
                name.kind == Name::Key ? lines_.text_number(bytes) : number_in(methods_, bytes);
        }
        if (event.verb == Event::Script) name.owner = scripts_[call.script_id] = ++last_script_;
        if (event.verb == Event::Unscript) name.owner = known(scripts_, call.script_id);
        if (event.verb == Event::Post) name.owner = ++last_post_;
        event.label = label(call);
        return event;
    }

    // t0 for a target that has no number, such as one that was scheduled through getCCSched().
    Name known_target(const void *address) const {
        return make_name(Name::Target, known(targets_, address));
    }

    void forget_script(uint32_t id) { scripts_.erase(id); }

private:
    template <class Key> static uint32_t number_in(std::map<Key, uint32_t> &map, const Key &key) {
        uint32_t &number = map[key];
        if (number == 0) number = static_cast<uint32_t>(map.size());
        return number;
    }

    template <class Key> static uint32_t known(const std::map<Key, uint32_t> &map, const Key &key) {
        const typename std::map<Key, uint32_t>::const_iterator found = map.find(key);
        return found == map.end() ? 0 : found->second;
    }

    // A lambda's name ends in " [key]", which the event has already.
    uint32_t label(const Call &call) {
        std::string text = call.target_name ? call.target_name : "";
        if (call.callback_name) text.append(text.empty() ? "" : " ") += call.callback_name;
        text = text.substr(0, text.find(" ["));
        return text.empty() ? 0 : lines_.text_number(text);
    }

    Lines &lines_;
    std::map<const void *, uint32_t> targets_;
    std::map<std::string, uint32_t> methods_;
    // By the engine's id, for those that are alive.
    std::map<uint32_t, uint32_t> scripts_;
    uint32_t last_script_, last_post_;
};

} // namespace ccsched_recording

#endif
