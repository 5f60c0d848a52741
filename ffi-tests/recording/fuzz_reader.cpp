// libFuzzer's target for the reader of recordings: `make fuzz-reader`.
#include "../../include/ccsched/dropin/recording/writer.hpp"
#include "../../tools/player/src/player.hpp"
#include "check.h"

namespace {

using namespace ccsched_recording;

// A few digits can stand for billions of events, which would only waste the fuzzer's time.
const size_t most_events = 2000;

// Calls back whatever was last scheduled, so that playing meets differences of all kinds.
class Echo : public Stage {
public:
    bool is_stock() const override { return true; }
    const char *open(const Outline &, const std::vector<std::string> &,
                     Audience &audience) override {
        audience_ = &audience;
        names_.clear();
        return nullptr;
    }
    const char *prepare(const Event &) override { return nullptr; }
    bool perform(const Event &call) override {
        if (call.verb == Event::Timer) names_.push_back(call.name);
        if (call.verb == Event::Update) names_.push_back(make_name(Name::Update, call.name.owner));
        if (call.verb == Event::Untimer) audience_->destroyed(call.name);
        for (size_t i = names_.size(); call.verb == Event::Tick && i > 0; --i) {
            audience_->called(Name(names_[i - 1]), call.seconds);
        }
        return false;
    }
    std::vector<uint32_t> pause_from(int32_t) override { return {1}; }
    void close() override {}

private:
    Audience *audience_ = nullptr;
    std::vector<Name> names_;
};

// Each scheduler's events, up to its first error. Returns false if there are too many.
bool read_all(const Recording &recording, std::map<uint32_t, std::vector<Event>> &events) {
    for (const auto &scheduler : recording.schedulers()) {
        EventReader reader(recording, scheduler.second);
        for (Event event = {}; reader.read(event);) {
            events[scheduler.first].push_back(event);
            if (events[scheduler.first].size() > most_events) return false;
        }
    }
    return true;
}

// Whatever can be read is written and read again to the same events.
void check_round_trip(const Recording &recording,
                      const std::map<uint32_t, std::vector<Event>> &events) {
    Sheet sheet;
    Lines lines(sheet);
    for (size_t i = 1; i < recording.texts().size(); ++i) lines.text_number(spell_number(i));
    for (const auto &scheduler : events) {
        EventWriter writer(lines, scheduler.first);
        for (const Event &event : scheduler.second) writer.write(event);
    }
    const Recording again(sheet.text);
    CHECK_EQ(again.error(), "");
    std::map<uint32_t, std::vector<Event>> read_again;
    CHECK(read_all(again, read_again));
    CHECK(read_again == events);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
    const std::string text(data, data + size);
    const Recording recording(text);
    std::map<uint32_t, std::vector<Event>> events;
    if (!read_all(recording, events)) return 0;
    check_round_trip(recording, events);

    Echo stage;
    const Report report = Player(text, stage, 1).play();
    CHECK(report.verdict != CannotPlay || report.text.compare(0, 5, "line ") == 0);
    for (const char c : report.text) CHECK(c == '\n' || (c >= ' ' && c <= '~'));
    return 0;
}
