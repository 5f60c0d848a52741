// The back end for 3.x and axmol, which have keys. It is included once for each engine.

#include "backend.hpp"
#include "open.hpp"

namespace GAME {

class Backend : public EngineBackend {
public:
    using EngineBackend::EngineBackend;

    void timer(Name name, double interval, std::uint32_t repeat, double delay,
               bool paused) override {
        if (name.kind != Name::Key) {
            return EngineBackend::timer(name, interval, repeat, delay, paused);
        }
        scheduler_->schedule([this, name](float dt) { listener_.called(name, dt); },
                             target(name.owner), narrow(interval), repeat, narrow(delay), paused,
                             key(name));
    }

    void untimer(Name name) override {
        if (name.kind != Name::Key) return EngineBackend::untimer(name);
        scheduler_->unschedule(key(name), target(name.owner));
    }

    bool is_scheduled(Name name) override {
        if (name.kind == Name::Key) return scheduler_->isScheduled(key(name), target(name.owner));
        return scheduler_->isScheduled(Target::method(name.selector), target(name.owner));
    }

private:
    static std::string key(Name name) { return "k" + std::to_string(name.selector); }
};

std::unique_ptr<replay::Backend> open(replay::Listener &listener) {
    return std::unique_ptr<replay::Backend>(new Backend(listener));
}

} // namespace GAME
