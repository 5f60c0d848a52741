#include "backend.hpp"
#include "open.hpp"

#include "ccsched/dropin/calls.hpp"

namespace game2 {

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

} // namespace game2

std::unique_ptr<replay::Backend> replay::open_cocos2(Listener &listener) {
    return std::unique_ptr<Backend>(new game2::Backend(listener));
}
