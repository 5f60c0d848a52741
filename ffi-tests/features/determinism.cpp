// One hash over a busy native run. It is the same on every platform, on every vector path and
// wherever the targets lie in memory, so lockstep games and replays can rely on the calls.
#include "rig.hpp"

namespace {

const uint64_t expected_hash = 0x5e0f316d3c09f3bb;
const long expected_calls = 233980;

class Run {
public:
    uint64_t hash = 0xcbf29ce484222325;
    long calls = 0;

    Run(ccsched_t *scheduler, bool reversed) : s_(scheduler) {
        for (uint32_t id = 0; id < target_count; ++id) {
            targets_[id] = &storage_[reversed ? target_count - 1 - id : id];
            *targets_[id] = {this, id};
        }
        for (int i = 1; i < 3; ++i) CHECK_OK(ccsched_create_clock(s_, &clocks_[i]));
        CHECK_OK(ccsched_set_max_dt(s_, 0.7));
        for (int frame = 0; frame < 3000; ++frame) {
            for (int i = 0; i < 4; ++i) act();
            const double dt = below(50) == 0 ? time(1 << 20) : time(1 << 15);
            CHECK_OK(ccsched_tick(s_, dt));
            observe();
        }
    }

private:
    enum : uint32_t { target_count = 256, handle_count = 128 };
    struct Target {
        Run *run;
        uint32_t id;
    };

    uint32_t below(uint32_t limit) {
        random_ = random_ * 6364136223846793005 + 1442695040888963407;
        return static_cast<uint32_t>(random_ >> 33) % limit;
    }
    // Exact on any floating-point unit, and seldom a whole number of the clock's units.
    double time(uint32_t limit) { return below(limit) / 1048576.0; }

    void mix(uint64_t value) {
        for (int shift = 0; shift < 64; shift += 8) {
            hash = (hash ^ ((value >> shift) & 0xff)) * 0x100000001b3;
        }
    }
    void mix_bits(double value) {
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        mix(bits);
    }

    static void called(void *object, float dt) {
        const Target &target = *static_cast<Target *>(object);
        Run &run = *target.run;
        auto call = sized<ccsched_call_info>();
        CHECK(ccsched_get_current_call(run.s_, &call) == CCSCHED_OK);
        ++run.calls;
        run.mix(target.id);
        run.mix_bits(dt);
        run.mix(call.missed);
        if (run.below(64) == 0) run.act();
    }
    static void posted(void *object) {
        const Target &target = *static_cast<Target *>(object);
        target.run->mix(target.id);
    }

    void observe() {
        auto entry = sized<ccsched_entry_info>();
        if (ccsched_get_entry(s_, handles_[below(handle_count)], &entry) == CCSCHED_OK) {
            mix_bits(entry.remaining);
            mix(entry.calls_left);
        }
        auto clock = sized<ccsched_clock_info>();
        CHECK_OK(ccsched_get_clock(s_, clocks_[below(3)], &clock));
        mix_bits(clock.time);
        mix_bits(clock.fixed_fraction);
    }

    ccsched_status add_timer(Target *target, ccsched_clock clock, ccsched_handle *handle) {
        static const char *const keys[] = {"a", "b", "c"};
        auto desc = on_clock(clock, keyed(target, keys[below(3)], every(0)));
        desc.callback = called;
        if (below(2) == 0) desc.repeat = below(6);
        if (below(6) == 0) {
            desc.flags = CCSCHED_FLAG_COUNT_TICKS;
            desc.interval = below(20);
        } else {
            desc.flags = below(4) == 0 ? CCSCHED_FLAG_START_NEXT_TICK : 0;
            desc.interval = time(1 << 19);
            desc.delay = below(2) == 0 ? time(1 << 20) : 0;
            desc.missed = below(3);
        }
        return ccsched_schedule_timer_ex(s_, &desc, handle);
    }

    ccsched_status add_update(Target *target, ccsched_clock clock, ccsched_handle *handle) {
        auto desc = on_clock(clock, on_target(target, at_priority(0)));
        desc.callback = called;
        desc.priority = static_cast<int32_t>(below(5)) - 2;
        desc.flags = below(3) == 0 ? CCSCHED_FLAG_FIXED_STEP : 0;
        return ccsched_schedule_update_ex(s_, &desc, handle);
    }

    ccsched_status post(Target *target, ccsched_handle owner) {
        auto desc = sized<ccsched_post_desc>();
        desc.function = posted;
        desc.context = target;
        desc.owner = owner;
        return ccsched_post_ex(s_, &desc, nullptr);
    }

    // Each random number is drawn in a statement of its own: compilers order arguments freely.
    ccsched_status choose() {
        Target *target = targets_[below(target_count)];
        ccsched_handle &handle = handles_[below(handle_count)];
        const ccsched_clock clock = clocks_[below(3)];
        switch (below(24)) {
        case 0: return add_update(target, clock, &handle);
        case 1: return ccsched_cancel(s_, handle);
        case 2: return ccsched_pause_entry(s_, handle);
        case 3: return ccsched_resume_entry(s_, handle);
        case 4: return ccsched_restart_entry(s_, handle);
        case 5: return ccsched_set_interval(s_, handle, time(1 << 18));
        case 6: return ccsched_pause_target(s_, target);
        case 7:
        case 8: return ccsched_resume_target(s_, target);
        case 9:
        case 10: return ccsched_clear_target(s_, target);
        case 11: return post(target, handle);
        case 12: return ccsched_set_time_scale(s_, clock, time(1 << 21));
        case 13: return (below(8) == 0 ? ccsched_pause_clock : ccsched_resume_clock)(s_, clock);
        case 14: return ccsched_set_fixed_step(s_, clock, (1 + below(31)) / 1024.0, 4);
        default: return add_timer(target, clock, &handle);
        }
    }
    void act() { mix(static_cast<uint32_t>(choose())); }

    ccsched_t *s_;
    uint64_t random_ = 1;
    Target storage_[target_count] = {};
    Target *targets_[target_count] = {};
    ccsched_handle handles_[handle_count] = {};
    ccsched_clock clocks_[3] = {CCSCHED_DEFAULT_CLOCK};
};

void check_run(uint32_t vector, bool reversed, uint32_t diagnostics) {
    auto options = sized<ccsched_options>();
    options.vector = vector;
    ccsched_t *scheduler = nullptr;
    CHECK_OK(ccsched_create(&options, &scheduler));
    CHECK_OK(ccsched_set_diagnostics(scheduler, diagnostics));
    const Run run(scheduler, reversed);
    CHECK_OK(ccsched_destroy(scheduler));
    CHECK_EQ(run.calls, expected_calls);
    CHECK_EQ(run.hash, expected_hash);
}

} // namespace

TEST(the_same_inputs_give_the_same_calls) { check_run(CCSCHED_VECTOR_AUTO, false, 0); }

TEST(addresses_the_vector_path_and_timings_do_not_matter) {
    check_run(CCSCHED_VECTOR_PLAIN, true, CCSCHED_DIAGNOSE_TIMINGS);
}
