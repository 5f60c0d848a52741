// The 2.x engine and its back end.

#define GAME cocos2_game

#include "CCScheduler.cpp" // NOLINT(bugprone-suspicious-include)
#include "engine.cpp"      // NOLINT(bugprone-suspicious-include)

#include "backend.hpp"
#include "open.hpp"

namespace GAME {

class Backend : public EngineBackend {
public:
    using EngineBackend::EngineBackend;

    // 2.x has no method for this question, so it goes through the accessor.
    bool is_scheduled(Name name) override {
        const cocos2d::SEL_SCHEDULE method = Target::method(name.selector);
        const ccsched_selector wanted = ccsched_dropin::member_selector(method);
        return ccsched_find_timer_ex(scheduler_->getCCSched(), target(name.owner), &wanted,
                                     nullptr) == CCSCHED_OK;
    }
};

std::unique_ptr<replay::Backend> open(replay::Listener &listener) {
    return std::unique_ptr<replay::Backend>(new Backend(listener));
}

} // namespace GAME
