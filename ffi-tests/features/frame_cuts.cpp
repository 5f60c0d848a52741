// A simulation made of fixed steps makes the same calls however time is cut into frames. The
// simulations are generated: each call changes entries and clocks of one tree at random.
#include "rig.hpp"

#include <deque>
#include <random>

namespace {

const uint32_t no_cap = CCSCHED_MAX_CALLS_PER_TICK;
const double lengths[] = {1.0 / 60, 1.0 / 60, 1.0 / 30, 1.0 / 50, 0.007};

// What one call was given, and what it saw of some clock and some entry.
struct Sight {
    size_t actor;
    float dt;
    double late, time, fraction, remaining;

    bool operator==(const Sight &other) const {
        return actor == other.actor && dt == other.dt && late == other.late && time == other.time &&
               fraction == other.fraction && remaining == other.remaining;
    }
};

class Simulation {
public:
    explicit Simulation(unsigned seed) : dice_(seed) {
        CHECK_OK(ccsched_create(nullptr, &s_));
        clocks_.push_back(CCSCHED_DEFAULT_CLOCK);
        if (below(2)) CHECK_OK(ccsched_create_clock(s_, &clocks_[0]));
        CHECK_OK(ccsched_set_fixed_step(s_, clocks_[0], 1.0 / 60, no_cap));
        // Nothing stops this one, so the simulation always goes on.
        start(on_clock(clocks_[0], every(0.05, CCSCHED_FOREVER, 0, CCSCHED_FLAG_FIXED_STEP)));
        handles_[0] = {};
        for (int i = 0; i < 4; ++i) add_clock();
        for (int i = 0; i < 8; ++i) add_entry();
    }
    ~Simulation() { ccsched_destroy(s_); }
    Simulation(const Simulation &) = delete;
    Simulation &operator=(const Simulation &) = delete;

    // Ticks until it has made so many calls, and gives those.
    std::vector<Sight> play(size_t calls, const std::function<double()> &next_dt) {
        wanted_ = calls;
        while (sights_.size() < calls) CHECK_OK(ccsched_tick(s_, next_dt()));
        return sights_;
    }

private:
    struct Actor {
        Simulation *simulation;
        size_t number;
    };

    size_t below(size_t bound) { return dice_() % bound; }
    template <class T, size_t N> T pick(const T (&values)[N]) { return values[below(N)]; }
    // One of the latest, since the older ones are mostly gone.
    template <class T> T recent(const std::vector<T> &values) {
        return values[values.size() - 1 - below(std::min<size_t>(values.size(), 12))];
    }
    ccsched_clock any_clock() { return below(5) == 0 ? clocks_[0] : recent(clocks_); }
    double wait() { return pick({0.0, 0.004, 1.0 / 60, 0.05, 0.1, 0.33, 1.0}); }

    static void call(void *context, float dt) {
        const Actor &actor = *static_cast<Actor *>(context);
        actor.simulation->act(actor.number, dt);
    }

    template <class Desc> void start(Desc desc) {
        actors_.push_back({this, actors_.size()});
        desc.callback = call;
        desc.context = &actors_.back();
        handles_.emplace_back();
        schedule(desc, &handles_.back());
    }
    void schedule(const ccsched_timer_desc &desc, ccsched_handle *handle) {
        ccsched_schedule_timer_ex(s_, &desc, handle);
    }
    void schedule(const ccsched_update_desc &desc, ccsched_handle *handle) {
        ccsched_schedule_update_ex(s_, &desc, handle);
    }

    void add_entry() {
        const ccsched_clock clock = any_clock();
        void *target = &targets_[below(sizeof targets_)];
        if (below(4) == 0) {
            const auto update = at_priority(int32_t(below(3)), CCSCHED_FLAG_FIXED_STEP);
            return start(on_clock(clock, on_target(target, update)));
        }
        auto timer = every(wait(), pick<uint32_t>({0, 0, 3, 20}));
        timer.delay = wait();
        timer.flags = CCSCHED_FLAG_FIXED_STEP | pick<uint32_t>({0, CCSCHED_FLAG_FROM_DEADLINE});
        timer.missed = uint32_t(below(3));
        start(on_clock(clock, on_target(target, timer)));
    }

    void add_clock() {
        ccsched_clock clock = 0;
        if (ccsched_create_child_clock(s_, any_clock(), &clock) != CCSCHED_OK) return;
        CHECK_OK(ccsched_set_fixed_step(s_, clock, pick(lengths), no_cap));
        clocks_.push_back(clock);
    }

    void act(size_t actor, float dt) {
        if (sights_.size() == wanted_) return;
        const ccsched_clock clock = any_clock();
        const ccsched_handle handle = recent(handles_);
        auto call = sized<ccsched_call_info>();
        auto about_clock = sized<ccsched_clock_info>();
        auto about_entry = sized<ccsched_entry_info>();
        CHECK_OK(ccsched_get_current_call(s_, &call));
        ccsched_get_clock(s_, clock, &about_clock);
        ccsched_get_entry(s_, handle, &about_entry);
        sights_.push_back({actor, dt, call.late, about_clock.time, about_clock.fixed_fraction,
                           about_entry.remaining});
        if (below(4) == 0) add_entry();
        if (below(3) == 0) change_entry(handle);
        if (below(3) == 0) change_clock(clock);
    }

    // Stale handles and destroyed clocks are refused, in every run alike.
    ccsched_status change_entry(ccsched_handle handle) {
        switch (below(9)) {
        case 0: return ccsched_cancel(s_, handle);
        case 1: return ccsched_pause_entry(s_, handle);
        case 2: return ccsched_resume_entry(s_, handle);
        case 3: return ccsched_restart_entry(s_, handle);
        case 4: return ccsched_set_interval(s_, handle, wait());
        case 5: return ccsched_set_remaining(s_, handle, wait());
        case 6: return ccsched_pause_target(s_, &targets_[below(sizeof targets_)]);
        default: return ccsched_resume_target(s_, &targets_[below(sizeof targets_)]);
        }
    }

    ccsched_status change_clock(ccsched_clock clock) {
        const bool is_top = clock == clocks_[0];
        switch (below(12)) {
        case 0: return add_clock(), CCSCHED_OK;
        case 1: return is_top || below(4) ? CCSCHED_OK : ccsched_destroy_clock(s_, clock);
        case 2: return ccsched_set_fixed_step(s_, clock, pick(lengths), no_cap);
        case 3: return is_top ? CCSCHED_OK : ccsched_pause_clock(s_, clock);
        case 4: return is_top ? CCSCHED_OK : ccsched_set_time_scale(s_, clock, 0);
        case 5:
        case 6:
        case 7: return ccsched_resume_clock(s_, clock);
        default: return ccsched_set_time_scale(s_, clock, pick({1.0, 1.0, 2.0, 0.5, 0.3, 1.7}));
        }
    }

    ccsched_t *s_ = nullptr;
    std::minstd_rand dice_;
    std::vector<ccsched_clock> clocks_;
    std::vector<ccsched_handle> handles_;
    std::deque<Actor> actors_;
    char targets_[8] = {};
    std::vector<Sight> sights_;
    size_t wanted_ = 0;
};

} // namespace

TEST(a_simulation_makes_the_same_calls_however_time_is_cut_into_frames) {
    const size_t calls = 500;
    for (unsigned seed = 1; seed <= unsigned(check_scaled(150)); ++seed) {
        const Note note("seed " + std::to_string(seed));
        const auto expected = Simulation(seed).play(calls, [] { return 1.0 / 60; });
        for (const double fps : {0.5, 30.0, 50.0, 144.0}) {
            CHECK(Simulation(seed).play(calls, [=] { return 1 / fps; }) == expected);
        }
        std::minstd_rand noise(seed);
        const auto uneven = [&] { return noise() % 4 ? double(noise() % 90001) * 1e-6 : 0; };
        CHECK(Simulation(seed).play(calls, uneven) == expected);
    }
}
