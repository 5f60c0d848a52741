// The example game's use of its clocks, which needs no SDL.
#include "../../examples/game/game.hpp"
#include "check.h"

CHECK_MAIN

static void play(Game &game, double seconds, Controls controls = {}) {
    for (long frame = std::lround(seconds * 60); frame > 0; --frame) {
        CHECK_EQ(game.tick(1.0 / 60, controls), CCSCHED_OK);
    }
}

TEST(the_pause_menu_blinks_while_all_else_stands_still) {
    Game game(1);
    play(game, 0.8);
    game.slow_down();
    play(game, 1.5);
    game.toggle_pause();
    const float height = game.rocks.at(0).at.y;
    const bool lit = game.cursor_lit;
    play(game, 0.4, {{1, 0}, true});
    CHECK(game.cursor_lit != lit && game.shots.empty());
    CHECK_EQ(game.rocks.at(0).at.y, height);
    CHECK_EQ(game.charge(), 0.5);
    game.toggle_pause();
    play(game, 0.4);
    CHECK(game.rocks.at(0).at.y > height);
}

TEST(slow_motion_lasts_three_seconds_and_recharges_in_five) {
    Game game(1);
    game.slow_down();
    play(game, 3);
    CHECK_EQ(std::lround(game.distance), 54);
    CHECK(!game.slowed() && game.charge() == 0);
    play(game, 2.5);
    game.slow_down();
    CHECK_EQ(std::lround(game.distance), 54 + 150);
    CHECK(!game.slowed() && game.charge() == 0.5);
}

TEST(a_player_who_shoots_scores_and_one_who_does_nothing_loses) {
    Game shooter(1), idler(1);
    for (int frame = 0; frame < 600; ++frame) shooter.tick(1.0 / 60, autopilot(shooter));
    CHECK(shooter.score >= 100 && shooter.wave == 2);
    play(idler, 120);
    CHECK(idler.score == 0 && idler.lives == 0 && !idler.playing());
}
