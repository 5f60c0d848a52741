#include "player.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace replay {
namespace {

class Player final : public Listener {
public:
    Player(const Case &scene, const Settings &settings, Output &output)
        : scene_(scene), profile_(settings.profile), output_(output) {
        // An `on` counts the calls made before its line too.
        for (const Command &command : scene.commands) {
            if (command.verb == Verb::On) watched_[command.name];
        }
        backend_ = open_backend(settings, *this);
    }

    void play() {
        output_.text("case ").text(scene_.name).end_line();
        bool belongs_to_on = false;
        for (const Command &command : scene_.commands) {
            try {
                if (!belongs_to_on) run(command);
            } catch (const Error &error) {
                throw error_at(command.line, error.what());
            }
            belongs_to_on = command.verb == Verb::On;
        }
    }

    void called(Name name, float dt) override {
        line().name(name);
        if (name.kind != Name::Post) output_.text(" ").seconds(dt);
        output_.end_line();

        const auto found = watched_.find(name);
        if (found == watched_.end()) return;
        const Watch &watch = found->second;
        const std::uint64_t call = ++found->second.calls;
        const bool could_tick = may_tick_;
        may_tick_ = name.kind == Name::Post;
        run_all(watch, call);
        run_all(watch, each_call);
        may_tick_ = could_tick;
    }

private:
    struct Watch {
        std::uint64_t calls = 0;
        std::map<std::uint64_t, std::vector<const Command *>> commands;
    };

    Output &line() { return output_.number(ticks_).text(" "); }

    void run_all(const Watch &watch, std::uint64_t call) {
        const auto found = watch.commands.find(call);
        if (found == watch.commands.end()) return;
        // By index, since an `on` among them may add to this very list.
        for (std::size_t i = 0, count = found->second.size(); i < count; ++i) {
            run(*found->second[i]);
        }
    }

    void tick(double dt) {
        // The first double that rounds to an infinite float.
        const double too_wide = 3.4028235677973366e38;
        const bool finite = profile_ == native ? std::isfinite(dt) : std::abs(dt) < too_wide;
        const bool counts = finite && may_tick_;
        if (counts) ++ticks_;
        if (!backend_->tick(dt) && counts) --ticks_;
    }

    void pause_from(std::int32_t priority) {
        std::vector<Id> targets = backend_->pause_from(priority);
        std::sort(targets.begin(), targets.end());
        line().text("pause-from");
        for (const Id target : targets) output_.text(" t").number(target);
        output_.end_line();
    }

    void ask(const Command &command) {
        const Id target = command.name.owner;
        if (command.verb == Verb::Holds) {
            const std::string holds = std::to_string(backend_->holds(target));
            line().text("held? t").number(target).text(" ").text(holds);
        } else if (command.verb == Verb::IsPaused) {
            const bool yes = backend_->is_paused(target);
            line().text("paused? t").number(target).text(yes ? " yes" : " no");
        } else {
            const bool yes = backend_->is_scheduled(command.name);
            line().text("scheduled? ").name(command.name).text(yes ? " yes" : " no");
        }
        output_.end_line();
    }

    void run(const Command &c) {
        Backend &backend = *backend_;
        const Id owner = c.name.owner;
        switch (c.verb) {
        case Verb::Timer:
            return backend.timer(c.name, c.number, std::uint32_t(c.count), c.delay, c.paused);
        case Verb::Untimer: return backend.untimer(c.name);
        case Verb::Update: return backend.update(owner, c.priority, c.paused);
        case Verb::Unupdate: return backend.unupdate(owner);
        case Verb::Clear: return backend.clear(owner);
        case Verb::ClearFrom: return backend.clear_from(c.priority);
        case Verb::Pause: return backend.pause(owner);
        case Verb::Resume: return backend.resume(owner);
        case Verb::PauseFrom: return pause_from(c.priority);
        case Verb::Script:
            if (const auto entry = backend.script(owner, c.number, c.paused))
                scripts_[owner] = entry;
            return;
        case Verb::Unscript:
            if (scripts_.count(owner) != 0) backend.unscript(scripts_[owner]);
            return;
        case Verb::Post: return backend.post(owner);
        case Verb::Unpost: return backend.unpost();
        case Verb::Scale: return backend.scale(c.number);
        case Verb::Tick:
            for (std::uint64_t i = 0; i < c.count; ++i) tick(c.number);
            return;
        case Verb::IsPaused:
        case Verb::IsScheduled:
        case Verb::Holds: return ask(c);
        case Verb::On: return watched_[c.name].commands[c.count].push_back(&c + 1);
        default: return;
        }
    }

    const Case &scene_;
    const Profile profile_;
    Output &output_;
    std::uint64_t ticks_ = 0;
    bool may_tick_ = true;
    std::unordered_map<Name, Watch, NameHash> watched_;
    std::unordered_map<Id, std::uint32_t> scripts_;
    std::unique_ptr<Backend> backend_;
};

} // namespace

void play(const Case &scene, const Settings &settings, Output &output) {
    Player(scene, settings, output).play();
}

} // namespace replay
