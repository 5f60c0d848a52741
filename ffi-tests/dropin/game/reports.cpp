// Diagnostics that are switched on from outside the game, and what they say when it ends.

#include "support.h"

#include "ccsched.h"

#include <sys/wait.h>
#include <unistd.h>

using namespace GAME;

struct Stray : Node {};
struct Tidy : Node {};

// For names.cpp, which has a class of the same name.
namespace {
struct Hidden : Node {};
} // namespace
Node *new_hidden_node() { return new Hidden; }

namespace {

struct ActionManager : Node {};

// A scheduler that the game makes while CCSCHED_DIAGNOSE is set.
Scheduler *started_with(const char *setting) {
    standin::take_log();
    setenv("CCSCHED_DIAGNOSE", setting, 1);
    Scheduler *s = new Scheduler;
    unsetenv("CCSCHED_DIAGNOSE");
    ccsched_set_slow_call_limit(s->getCCSched(), 0); // A busy machine makes any call slow.
    return s;
}

std::string log_at_end(Scheduler *s) {
    s->release();
    return standin::take_log();
}

std::string log_of_a_game(const char *setting) {
    Stray stray;
    Scheduler *s = started_with(setting);
    schedule_update(*s, &stray, 0, false);
    frame(*s);
    return log_at_end(s);
}

// What `game` writes to stderr in a process of its own, which then exits.
std::string stderr_of(void (*game)()) {
    int ends[2];
    CHECK_EQ(pipe(ends), 0);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        game();
        exit(0);
    }
    close(ends[1]);
    std::string text;
    for (char byte = 0; read(ends[0], &byte, 1) == 1;) text += byte;
    close(ends[0]);
    int status = -1;
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
    return text;
}

Scheduler *leaked;

void leak_a_scheduler() {
    static Stray stray;
    leaked = started_with("all");
    schedule_update(*leaked, &stray, 0, false);
    frame(*leaked);
    clear_all(*leaked);
}

void exit_before_a_tick() { leaked = started_with("timing"); }

void exit_in_mid_play() {
    static Stray stray;
    leaked = started_with("leftovers");
    schedule_update(*leaked, &stray, 0, false);
    frame(*leaked);
}

int count(const std::string &text, const char *part) {
    int found = 0;
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
        ++found;
    return found;
}

void end_tidily() { log_of_a_game("all"); }

} // namespace

TEST(the_environment_switches_each_diagnostic_on) {
    const std::string timings = log_of_a_game("timings");
    CHECK(contains(timings, "ccsched timings: ") && contains(timings, "Stray"));
    CHECK(!contains(timings, "never unscheduled"));

    const std::string leftovers = log_of_a_game("leftovers");
    CHECK_EQ(leftovers.find("ccsched warning: never unscheduled: update \"update\" of Stray 0x"),
             0);
    CHECK(!contains(leftovers, "ccsched timings: "));

    const std::string both = log_of_a_game(" timings, leftovers,traps\r\n");
    CHECK(contains(both, "ccsched timings: ") && contains(both, "never unscheduled"));
    CHECK_EQ(log_of_a_game("names"), "");
    CHECK_EQ(log_of_a_game(""), "");
}

TEST(an_unknown_word_in_the_environment_is_an_error_and_switches_nothing_on) {
    CHECK_EQ(log_of_a_game("timings,%s"),
             "ccsched error: CCSCHED_DIAGNOSE is ignored, since it may list only traps, timings, "
             "leftovers, names and all\n");
}

TEST(the_constructor_logs_nothing_and_the_next_tick_does) {
    Scheduler *s = started_with("timing");
    CHECK_EQ(standin::take_log(), "");
    frame(*s);
    CHECK(contains(standin::take_log(), "CCSCHED_DIAGNOSE is ignored"));
    CHECK_EQ(log_at_end(s), "");
}

TEST(a_held_line_comes_out_although_no_tick_follows) {
    CHECK(contains(log_at_end(started_with("timing")), "CCSCHED_DIAGNOSE is ignored"));
    CHECK(contains(stderr_of(exit_before_a_tick), "CCSCHED_DIAGNOSE is ignored"));
}

TEST(a_scheduler_that_called_nothing_prints_no_timings) {
    CHECK_EQ(log_at_end(started_with("all")), "");
}

TEST(leftovers_are_listed_although_the_director_clears_them_first) {
    ActionManager actions;
    Stray stray, paused_stray;
    Tidy stacked_scene;
    Scheduler *s = started_with("leftovers");
    schedule_update(*s, &actions, INT_MIN, false);
    schedule(*s, selector(&Node::update), &stray, 1);
    schedule_update(*s, &paused_stray, 0, true);
    schedule_update(*s, &stacked_scene, 0, true);
    frame(*s);
    clear_all(*s);
    clear(*s, &stacked_scene);
    std::string log = standin::take_log();
    CHECK_EQ(count(log, "\n"), STANDIN_VERSION >= 308 ? 1 : 0);
    log += log_at_end(s);
    CHECK(contains(log, "never unscheduled: timer") && contains(log, "never unscheduled: update"));
    CHECK(count(log, "Stray") == 2 && count(log, "\n") == 2);
}

TEST(the_table_comes_before_the_director_may_kill_the_process_and_only_once) {
    ActionManager actions;
    Scheduler *s = started_with("timings");
    schedule_update(*s, &actions, INT_MIN, false);
    frame(*s);
    clear_all(*s);
    CHECK(contains(standin::take_log(), "ActionManager"));
    CHECK_EQ(log_at_end(s), "");
}

TEST(the_table_comes_at_intervals_and_on_demand) {
    Stray stray;
    Scheduler *s = started_with("timings");
    schedule_update(*s, &stray, 0, false);
    for (int second = 0; second < 100; ++second) frame(*s);
    CHECK_EQ(count(standin::take_log(), "total ms"), 3);
    s->logTimings();
    CHECK(contains(standin::take_log(), " 100 update Stray"));
    CHECK_EQ(log_at_end(s), "");

    Stage plain;
    plain.logTimings();
    CHECK(contains(standin::take_log(), "there are no timings"));
}

TEST(nodes_that_pass_for_a_pool_are_listed_at_the_end) {
    Stray strays[5];
    Scheduler *s = started_with("traps");
    for (int i = 0; i < 5; ++i) schedule_update(*s, &strays[i], 0, true);
    frame(*s);
    CHECK_EQ(log_at_end(s),
             "ccsched note: never resumed: 5 like update \"update\" of Stray. If they "
             "are no pool, add their nodes with addChild.\n");
}

TEST(what_a_game_clears_and_then_plays_on_is_no_leftover) {
    Stray stray;
    Scheduler *s = started_with("leftovers");
    schedule_update(*s, &stray, 0, false);
    clear_all(*s);
    frame(*s);
    clear_all(*s);
    CHECK_EQ(log_at_end(s), "");
}

TEST(a_scheduler_that_is_never_destroyed_reports_at_exit) {
    const std::string text = stderr_of(leak_a_scheduler);
    CHECK(contains(text, "ccsched timings: ") && contains(text, "never unscheduled"));
    CHECK(contains(stderr_of(exit_in_mid_play), "never unscheduled: update"));
    CHECK_EQ(stderr_of(end_tidily), "");
}
