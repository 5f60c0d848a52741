// Makes a recording's calls on the engine's scheduler class, stock or swapped. C++98.

#ifndef CCSCHED_PLAYER_ENGINE_STAGE_HPP
#define CCSCHED_PLAYER_ENGINE_STAGE_HPP

#include "actors.hpp"
#include "script_host.hpp"

// Define it to have the drop-in apply the recording's cures. That needs ccsched's header and
// library.
#ifdef SCHEDULER_PLAYER_CURES
#include "ccsched.h"
#endif

namespace ccsched_recording {

// It has a scheduler of its own, so that a running game's entries are neither timed nor disturbed.
class EngineStage : public Stage {
public:
    EngineStage() : texts_(NULL), audience_(NULL), scheduler_(NULL), pool_(NULL) {
#if SCHEDULER_PLAYER_ENGINE == 2
        directors_ = NULL;
#endif
        MethodTable<0, Actor::method_count>::fill(methods_);
    }

    bool is_stock() const {
#ifdef CCSCHED_DROPIN
        return false;
#else
        return true;
#endif
    }

    const char *open(const Outline &outline, const std::vector<std::string> &texts,
                     Audience &audience) {
        if (outline.has_scripts) {
#ifdef SCHEDULER_PLAYER_SCRIPTS
            if (scripts().getScriptEngine()) {
                return "the recording has script entries, so play it before the game sets its "
                       "script engine";
            }
            scripts().setScriptEngine(new ScriptHost(audience));
#else
            return "the recording has script entries, and this engine has no script bindings";
#endif
        }
        outline_ = outline;
        texts_ = &texts;
        audience_ = &audience;
        scheduler_ = new GameScheduler;
        // Those that the drop-in was compiled with make way for the recording's.
        perform(make_event(Event::Cures));
        perform(make_event(Event::MaxDt));
#if SCHEDULER_PLAYER_ENGINE == 2
        // A stock timer that is spent unschedules itself from the director's scheduler.
        if (outline.is_directors) {
            directors_ = engine::CCDirector::sharedDirector()->getScheduler();
            directors_->retain();
            engine::CCDirector::sharedDirector()->setScheduler(scheduler_);
        }
#endif
        pool_ = new GamePool;
        return NULL;
    }

    const char *prepare(const Event &call) {
        const bool needs_3 = call.name.kind == Name::Key || call.verb == Event::IsScheduled;
        if ((needs_3 && SCHEDULER_PLAYER_ENGINE == 2) || (call.verb == Event::Post && !has_post) ||
            (call.verb == Event::Unpost && !has_unpost)) {
            return "this engine's scheduler has no method for a call on this line";
        }
        if (call.name.kind == Name::Script && call.name.owner >= script_ids_.size()) {
            script_ids_.resize(call.name.owner + 1);
        }
        if (!call.name.has_target()) return NULL;
        while (roles_.size() <= call.name.owner) {
            roles_.push_back(new Role(*audience_, static_cast<uint32_t>(roles_.size())));
            if (!actors_die()) roles_.back()->enter();
        }
        if (call.name.kind == Name::Method &&
            roles_[call.name.owner]->method_index(call.name.selector) >= Actor::method_count) {
            return "one target has more than 256 different selectors";
        }
        return NULL;
    }

    bool perform(const Event &call) {
        GameScheduler &s = *scheduler_;
        switch (call.verb) {
        case Event::Tick: s.update(call.seconds); break;
        case Event::Timer:
        case Event::Update:
            call.name.kind == Name::Key ? schedule_lambda(call) : schedule_actor(call);
            break;
        case Event::Untimer: unschedule_timer(call.name); break;
        case Event::Unupdate: unschedule_update(s, actor(call.name)); break;
        case Event::Clear: clear(s, actor(call.name)); break;
        case Event::ClearFrom: clear_from(s, call.priority()); break;
        case Event::Pause: s.pauseTarget(actor(call.name)); break;
        case Event::Resume: s.resumeTarget(actor(call.name)); break;
        case Event::Post: schedule_lambda(call); break;
        case Event::Unpost: unpost(s, Has<has_unpost>()); break;
        case Event::Scale: s.setTimeScale(call.seconds); break;
        case Event::IsPaused: return s.isTargetPaused(actor(call.name));
#if SCHEDULER_PLAYER_ENGINE == 3
        case Event::IsScheduled:
            return call.name.kind == Name::Key ? s.isScheduled(key(call.name), actor(call.name))
                                               : s.isScheduled(method(call.name), actor(call.name));
#endif
#ifdef SCHEDULER_PLAYER_CURES
        case Event::Cures: ccsched_set_cures(s.getCCSched(), call.count); break;
        case Event::MaxDt: ccsched_set_max_dt(s.getCCSched(), call.seconds); break;
#endif
#ifdef SCHEDULER_PLAYER_SCRIPTS
        case Event::Script:
            script_ids_[call.name.owner] =
                s.scheduleScriptFunc(call.name.owner + 1, call.seconds, call.flags != 0);
            break;
        case Event::Unscript: s.unscheduleScriptEntry(script_ids_[call.name.owner]); break;
#endif
        default: break;
        }
        return false;
    }

    std::vector<uint32_t> pause_from(int32_t priority) {
        const std::set<void *> paused = pause_all(*scheduler_, priority);
        std::vector<uint32_t> numbers;
        for (std::set<void *>::const_iterator it = paused.begin(); it != paused.end(); ++it) {
            numbers.push_back(*it ? static_cast<Actor *>(*it)->role().number() : 0);
        }
        return numbers;
    }

    void end_frame() {
        delete pool_;
        pool_ = new GamePool;
    }

    void close() {
#if SCHEDULER_PLAYER_ENGINE == 2
        if (outline_.is_directors) {
            engine::CCDirector::sharedDirector()->setScheduler(directors_);
            directors_->release();
        }
#endif
        scheduler_->release();
        delete pool_;
        for (; !roles_.empty(); roles_.pop_back()) delete roles_.back();
        script_ids_.clear();
#ifdef SCHEDULER_PLAYER_SCRIPTS
        if (outline_.has_scripts) scripts().removeScriptEngine();
#endif
    }

private:
    // In 2.x the scheduler can hold the last reference to a target. To learn when it lets go, the
    // player gives up its own.
    bool actors_die() const { return SCHEDULER_PLAYER_ENGINE == 2 && outline_.has_destructors; }

    Actor *actor(const Name &name) const {
        return name.owner == 0 ? NULL : roles_[name.owner]->actor();
    }
    engine::SEL_SCHEDULE method(const Name &name) const {
        return methods_[roles_[name.owner]->method_index(name.selector)];
    }
    const std::string &key(const Name &name) const { return (*texts_)[name.selector]; }

    void schedule_actor(const Event &call) {
        Role &role = *roles_[call.name.owner];
        // A game that schedules an object from its destructor has crashed before long.
        if (role.is_dying()) return;
        const bool is_new = role.enter();
        if (call.verb == Event::Update) {
            schedule_update(*scheduler_, role.actor(), call);
        } else {
            schedule(*scheduler_, method(call.name), role.actor(), call);
        }
        if (is_new) role.actor()->release();
    }

    void schedule_lambda(const Event &call) {
        const Lambda lambda = {audience_, call.name.owner, call.name.selector};
        if (outline_.has_destructors) return schedule_function(WatchedLambda(lambda), call);
        schedule_function(lambda, call);
    }

    template <class Function> void schedule_function(const Function &function, const Event &call) {
        if (call.verb == Event::Post) return post(*scheduler_, function, Has<has_post>());
#if SCHEDULER_PLAYER_ENGINE == 3
        scheduler_->schedule(function, actor(call.name), call.seconds, call.count, call.delay,
                             call.flags != 0, key(call.name));
#endif
    }

    void unschedule_timer(const Name &name) {
#if SCHEDULER_PLAYER_ENGINE == 3
        if (name.kind == Name::Key) return scheduler_->unschedule(key(name), actor(name));
#endif
        unschedule(*scheduler_, method(name), actor(name));
    }

    Outline outline_;
    const std::vector<std::string> *texts_;
    Audience *audience_;
    GameScheduler *scheduler_;
#if SCHEDULER_PLAYER_ENGINE == 2
    // The director's own scheduler, while ours takes its place.
    GameScheduler *directors_;
#endif
    GamePool *pool_;
    // These two are by number.
    std::vector<Role *> roles_;
    std::vector<unsigned int> script_ids_;
    engine::SEL_SCHEDULE methods_[Actor::method_count];
};

} // namespace ccsched_recording

#endif
