// Plays traces through the engine's classes. This is what all versions share.

#ifndef CCSCHED_DROPIN_REPLAY_BACKEND_HPP
#define CCSCHED_DROPIN_REPLAY_BACKEND_HPP

#include "../../replayer/backend.hpp"
#include "../game/versions.h"

#include "ccsched.h"

#include <map>

namespace GAME {

using replay::Id;
using replay::Name;

class Target : public Object {
public:
    Target(replay::Listener &listener, Id id) : listener_(listener), id_(id) {}
    Id id() const { return id_; }

    // In 2.x this overrides the engine's method; 3.x finds it by its name.
    void update(float dt) { listener_.called({Name::Update, id_, 0}, dt); }

    static cocos2d::SEL_SCHEDULE method(Id number) {
        static void (Target::*const methods[replay::function_selectors])(float) = {
            &Target::fire<0>, &Target::fire<1>, &Target::fire<2>, &Target::fire<3>,
            &Target::fire<4>, &Target::fire<5>, &Target::sixth,   &Target::seventh};
        return selector(methods[number]);
    }

private:
    template <Id Number> void fire(float dt) {
        listener_.called({Name::Function, id_, Number}, dt);
    }
    virtual void sixth(float dt) { fire<6>(dt); }
    virtual void seventh(float dt) { fire<7>(dt); }

    replay::Listener &listener_;
    Id id_;
};

class EngineBackend : public replay::Backend, ScriptHost {
public:
    explicit EngineBackend(replay::Listener &listener) : listener_(listener) {}

    ~EngineBackend() override {
        scheduler_.reset();
        end_frame();
    }

    void timer(Name name, double interval, std::uint32_t repeat, double delay,
               bool paused) override {
        schedule(*scheduler_, Target::method(name.selector), target(name.owner), narrow(interval),
                 repeat, narrow(delay), paused);
    }
    void untimer(Name name) override {
        unschedule(*scheduler_, Target::method(name.selector), target(name.owner));
    }
    void update(Id id, std::int32_t priority, bool paused) override {
        schedule_update(*scheduler_, target(id), priority, paused);
    }
    void unupdate(Id id) override { unschedule_update(*scheduler_, target(id)); }
    void clear(Id id) override { GAME::clear(*scheduler_, target(id)); }
    void clear_from(std::int32_t priority) override { GAME::clear_from(*scheduler_, priority); }
    void pause(Id id) override { scheduler_->pauseTarget(target(id)); }
    void resume(Id id) override { scheduler_->resumeTarget(target(id)); }

    std::vector<Id> pause_from(std::int32_t priority) override {
        std::vector<Id> ids;
        for (void *paused : GAME::pause_from(*scheduler_, priority)) {
            ids.push_back(static_cast<Target *>(paused)->id());
        }
        // The list's own holds on the targets are no part of a trace.
        end_frame();
        return ids;
    }

    std::uint32_t script(Id handler, double interval, bool paused) override {
        // To the engine, handler 0 is no handler.
        handlers_.push_back(handler);
        const auto number = static_cast<unsigned int>(handlers_.size());
        return scheduler_->scheduleScriptFunc(number, narrow(interval), paused);
    }
    void unscript(std::uint32_t entry) override { scheduler_->unscheduleScriptEntry(entry); }

    void post(Id function) override {
        GAME::post(*scheduler_, [this, function] {
            listener_.called({Name::Post, function, 0}, 0);
        });
    }
    void unpost() override {
#if DROPS_POSTS
        drop_posts(*scheduler_);
#else
        // These releases have no method for it.
        ccsched_drop_posts(scheduler_->getCCSched());
#endif
    }

    void scale(double factor) override { scheduler_->setTimeScale(narrow(factor)); }
    bool tick(double dt) override {
        scheduler_->update(narrow(dt));
        end_frame();
        return true;
    }

    bool is_paused(Id id) override { return scheduler_->isTargetPaused(target(id)); }
    int holds(Id id) override { return static_cast<int>(references(target(id))) - 1; }

protected:
    static float narrow(double number) { return static_cast<float>(number); }

    Target *target(Id id) {
        std::unique_ptr<Target> &slot = targets_[id];
        if (!slot) slot.reset(new Target(listener_, id));
        return slot.get();
    }

    replay::Listener &listener_;
    std::unique_ptr<Scheduler> scheduler_{new Scheduler};

private:
    static void end_frame() {
        standin::end_frame();
        standin::take_log();
    }

    void called(int handler, float dt) override {
        listener_.called({Name::Script, handlers_.at(static_cast<size_t>(handler) - 1), 0}, dt);
    }
    void removeScriptHandler(int) override {}

    std::map<Id, std::unique_ptr<Target>> targets_;
    std::vector<Id> handlers_;
};

} // namespace GAME

#endif
