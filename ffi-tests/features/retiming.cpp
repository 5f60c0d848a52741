// Moving a timer's next call, and counting from a deadline.
#include "rig.hpp"

namespace {

// Ticks at 60 fps through the frames from `first` to `last`, and lists those that had a call.
std::string frames_with_calls(Rig &rig, int first, int last) {
    std::string frames;
    for (int frame = first; frame <= last; ++frame) {
        if (!rig.tick(1.0 / 60).empty()) frames += std::to_string(frame) + " ";
    }
    return frames;
}

ccsched_timer_desc chained(double wait, uint32_t flags = 0) {
    return every(wait, 0, 0, CCSCHED_FLAG_FROM_DEADLINE | flags);
}

} // namespace

TEST(a_faster_gun_fires_at_once_and_then_keeps_its_new_beat) {
    Scene scene;
    const auto gun = scene.add("gun", every(1));
    CHECK_EQ(frames_with_calls(scene, 1, 58), "");
    CHECK_OK(ccsched_set_interval(scene, gun, 0.5));
    CHECK_EQ(frames_with_calls(scene, 59, 150), "59 88 118 148 ");
}

TEST(a_faster_gun_has_missed_nothing_and_has_no_burst_to_make_up) {
    Scene scene;
    auto desc = every(8);
    desc.missed = CCSCHED_MISSED_BURST;
    const auto gun = scene.add("gun", desc, [&] { CHECK_EQ(scene.current_call().missed, 0); });
    scene.tick(7);
    CHECK_OK(ccsched_pause_entry(scene, gun));
    CHECK_OK(ccsched_set_interval(scene, gun, 1));
    CHECK_EQ(scene.entry(gun).remaining, 0);
    CHECK_OK(ccsched_resume_entry(scene, gun));
    scene.notes_dt = false;
    CHECK_EQ(scene.ticks(4, 0.25), "gun|||gun|");
}

TEST(bonus_time_and_a_shortened_cooldown_move_the_beat) {
    Scene scene;
    const auto timer = scene.add("t", every(1, 2));
    CHECK_EQ(frames_with_calls(scene, 1, 30), "");
    CHECK_OK(ccsched_set_remaining(scene, timer, scene.entry(timer).remaining + 2));
    CHECK_EQ(frames_with_calls(scene, 31, 190), "180 ");
    CHECK_OK(ccsched_set_remaining(scene, timer, 0.1));
    CHECK_EQ(scene.entry(timer).calls_left, 2);
    CHECK_EQ(frames_with_calls(scene, 191, 400), "196 256 ");
    CHECK_EQ(ccsched_set_remaining(scene, timer, 1), CCSCHED_NOT_FOUND);
}

TEST(with_nothing_remaining_a_timer_fires_at_once_and_then_repeats) {
    for (const double nothing : {0.0, -0.5, -infinity}) {
        Scene scene;
        const auto timer =
            scene.add("t", every(1, CCSCHED_FOREVER, 0, CCSCHED_FLAG_START_NEXT_TICK));
        CHECK_OK(ccsched_set_remaining(scene, timer, nothing));
        CHECK_EQ(scene.deadline(), 0);
        CHECK_EQ(frames_with_calls(scene, 1, 120), "1 60 120 ");
    }
}

TEST(a_timer_that_is_moved_in_a_tick_waits_for_the_next) {
    Scene scene;
    ccsched_handle timer = {};
    const Action move = [&] { CHECK_OK(ccsched_set_remaining(scene, timer, 0)); };
    scene.add("u", at_priority(0), once(move));
    timer = scene.add("t", every(9), move);
    CHECK_EQ(scene.ticks(3, 1), "u(1)|u(1) t(2)|u(1) t(1)|");
}

TEST(what_remains_is_set_for_scripts_frame_timers_and_paused_timers_too) {
    Scene scene;
    scene.notes_dt = false;
    const auto frames = scene.add("frames", every(9, 0, 0, CCSCHED_FLAG_COUNT_TICKS));
    const auto paused = scene.add("paused", every(9, 0, 0, CCSCHED_FLAG_PAUSED));
    CHECK_OK(ccsched_set_remaining(scene, frames, 2));
    CHECK_OK(ccsched_set_remaining(scene, paused, 1));
    CHECK_OK(ccsched_set_remaining(scene, scene.script("script").handle, 3));
    CHECK_EQ(scene.ticks(3, 1), "|frames|script|");
    CHECK_OK(ccsched_resume_entry(scene, paused));
    CHECK_EQ(scene.tick(1), "script paused");
}

TEST(a_callback_learns_how_late_it_is) {
    Scene scene;
    std::vector<double> late;
    const Action note = [&] { late.push_back(scene.current_call().late); };
    auto burst = every(1);
    burst.missed = CCSCHED_MISSED_BURST;
    scene.add("update", at_priority(0), note);
    scene.add("merged", every(0.5), note);
    scene.add("burst", burst, note);
    scene.add("frames", every(1, 0, 0, CCSCHED_FLAG_COUNT_TICKS), note);
    scene.tick(2.25);
    CHECK((late == std::vector<double>{0, 1.75, 1.25, 0.25, 0}));
}

TEST(a_hundred_chained_waits_end_within_a_frame_of_their_sum) {
    for (const int fps : {30, 60, 144}) {
        for (const bool floats : {false, true}) {
            Scene scene;
            int waits = 0, frames = 0;
            const Action next = [&] {
                if (waits++ < 100) scene.add("wait", chained(floats ? 0.11F : 0.11), next);
            };
            next();
            while (!scene.entries().empty()) {
                scene.tick(1.0 / fps);
                ++frames;
            }
            CHECK_EQ(frames, 11 * fps);
        }
    }
}

TEST(a_chain_that_is_behind_catches_up_by_one_link_in_each_tick) {
    Scene scene;
    const Action next = [&] { scene.add("wait", chained(1), next); };
    next();
    CHECK_EQ(scene.tick(3.5), "wait(3.5)");
    CHECK_EQ(scene.ticks(4, 0.125), "wait(2.625)|wait(1.75)||wait(1)|");
}

TEST(without_a_deadline_on_its_own_time_line_a_timer_counts_from_now) {
    Scene scene;
    const ccsched_clock other = scene.new_clock();
    std::vector<double> remaining;
    const auto add = [&](const ccsched_timer_desc &desc) {
        remaining.push_back(scene.entry(scene.add("next", desc)).remaining);
    };
    scene.add("late", every(0.25, 0), [&] {
        add(chained(4));
        add(on_clock(other, chained(4)));
        add(chained(4, CCSCHED_FLAG_FIXED_STEP));
        add(every(4));
    });
    scene.post("post", {}, [&] { add(chained(4)); });
    scene.tick(1);
    add(chained(4));
    CHECK((remaining == std::vector<double>{3.25, 4, 4, 4, 4, 4}));
}

TEST(the_cocos_profiles_refuse_to_count_from_a_deadline) { check_cocos_refuses(chained(1)); }
