// Posts whose context the library keeps in its own queue.
#include "rig.hpp"

namespace {

// As large as a value may be. It knows its own address, and so notices if it is moved again.
struct Letter {
    Rig *rig;
    Tally *tally;
    const Letter *home;
    char text[CCSCHED_MAX_POST_SIZE - 3 * sizeof(void *)];
};

Letter &letter_at(void *value) {
    auto &letter = *static_cast<Letter *>(value);
    CHECK(letter.home == &letter && reinterpret_cast<uintptr_t>(value) % 16 == 0);
    return letter;
}

const ccsched_post_type letter_type = {
    sizeof(ccsched_post_type),
    sizeof(Letter),
    [](void *to, void *from) {
        auto *letter = new (to) Letter(*static_cast<Letter *>(from));
        letter->home = letter;
        static_cast<Letter *>(from)->tally = nullptr;
    },
    [](void *value) {
        const Letter &letter = letter_at(value);
        ++letter.tally->calls;
        letter.rig->note(letter.text);
    },
    [](void *value) { ++letter_at(value).tally->deaths; },
    [](void *value) -> const char * { return letter_at(value).text; }};

ccsched_status send(Rig &rig, Tally &tally, const std::string &text) {
    Letter letter = {&rig, &tally, nullptr, {}};
    text.copy(letter.text, sizeof letter.text - 1);
    const ccsched_status status = ccsched_post_value(rig, &letter_type, &letter);
    CHECK_EQ(letter.tally == nullptr, status == CCSCHED_OK);
    return status;
}

} // namespace

TEST_PROFILES(values_run_in_order_among_other_posts_and_never_move_again) {
    Tally tally;
    Rig rig(profile);
    std::string expected;
    for (int i = 0; i < 1000; ++i) {
        CHECK_OK(send(rig, tally, std::to_string(i)));
        rig.post("p");
        expected += std::to_string(i) + " p ";
    }
    CHECK_EQ(rig.tick() + " ", expected);
    CHECK(tally.calls == 1000 && tally.deaths == 1000);
}

TEST_PROFILES(a_value_that_never_runs_is_destroyed_once) {
    Tally tally;
    Rig rig(profile);
    CHECK_OK(send(rig, tally, "dropped"));
    CHECK_OK(ccsched_drop_posts(rig));
    CHECK_EQ(tally.deaths, 1);
    CHECK_OK(send(rig, tally, "too late"));
    rig.destroy();
    CHECK(tally.calls == 0 && tally.deaths == 2);
}

TEST_PROFILES(a_refused_value_stays_with_the_caller) {
    Tally tally;
    Rig rig(profile);
    rig.heap.budget = 0;
    CHECK_EQ(send(rig, tally, "starved"), CCSCHED_OUT_OF_MEMORY);
    CHECK_OK(ccsched_ref(rig));
    rig.destroy();
    CHECK_EQ(send(rig, tally, "too late"), CCSCHED_DESTROYED);
    CHECK_OK(ccsched_unref(rig));
    CHECK(tally.calls == 0 && tally.deaths == 0);
}

TEST_PROFILES(a_steady_stream_of_values_allocates_nothing) {
    Tally tally;
    Rig rig(profile);
    for (int frame = 0; frame < 100; ++frame) {
        if (frame == 10) rig.heap.budget = 0;
        for (int i = 0; i < 100; ++i) CHECK_OK(send(rig, tally, "x"));
        rig.tick();
    }
    CHECK(tally.calls == 10000 && rig.heap.failures == 0);
}

TEST_PROFILES(values_are_timed_by_their_names) {
    Tally tally;
    Rig rig(profile);
    CHECK_OK(ccsched_set_diagnostics(rig, CCSCHED_DIAGNOSE_TIMINGS));
    for (const char *name : {"texture", "sound", "texture"}) CHECK_OK(send(rig, tally, name));
    CHECK_EQ(std::string(rig.entries().at(1).name), "sound");
    rig.tick();
    CHECK_EQ(rig.timings().size(), 2);
    for (const auto &row : rig.timings())
        CHECK_EQ(row.calls, contains(row.name, "texture") ? 2 : 1);
}

TEST_PROFILES(names_are_wanted_while_any_diagnostic_or_call_hook_is_on) {
    Rig rig(profile);
    CHECK(!ccsched_wants_names(rig) && !ccsched_wants_names(nullptr));
    for (const uint32_t flag : {CCSCHED_DIAGNOSE_TRAPS, CCSCHED_DIAGNOSE_TIMINGS,
                                CCSCHED_DIAGNOSE_LEFTOVERS, CCSCHED_DIAGNOSE_NAMES, 0}) {
        CHECK_OK(ccsched_set_diagnostics(rig, flag));
        CHECK_EQ(ccsched_wants_names(rig), flag != 0);
    }
    CHECK_OK(ccsched_set_call_hooks(
        rig, nullptr, [](void *, const ccsched_entry_info *) {}, nullptr));
    CHECK(ccsched_wants_names(rig));
    CHECK_OK(ccsched_set_call_hooks(rig, nullptr, nullptr, nullptr));
    CHECK(!ccsched_wants_names(rig));
}

TEST_PROFILES(a_value_is_not_asked_for_its_name_while_no_names_are_wanted) {
    auto type = letter_type;
    type.name = [](void *) -> const char * { check_fail(__FILE__, __LINE__, "asked"); };
    Tally tally;
    Rig rig(profile);
    Letter letter = {&rig, &tally, nullptr, "sound"};
    CHECK_OK(ccsched_post_value(rig, &type, &letter));
    CHECK_EQ(rig.tick(), "sound");
}
