// The rules of the game. Everything that happens over time is an entry in the scheduler, on one of
// three clocks: the world's, which slows; the player's, which only pauses; and the menu's.
#pragma once

#include "ccsched.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

constexpr float field_width = 960, field_height = 540;

struct Vec {
    float x, y;
    Vec operator+(Vec other) const { return {x + other.x, y + other.y}; }
    Vec operator-(Vec other) const { return {x - other.x, y - other.y}; }
    Vec operator*(float factor) const { return {x * factor, y * factor}; }
    float length() const { return std::hypot(x, y); }
};

inline Vec direction(float angle) { return {std::cos(angle), std::sin(angle)}; }

struct Body {
    Vec at, speed;
    float size; // At 0 it is gone.
    unsigned look;
};

struct Controls {
    Vec steer;
    bool fire;
};

class Game {
public:
    Body ship{{field_width / 2, field_height - 90}, {0, 0}, 14, 0};
    std::vector<Body> rocks, shots, sparks;
    float distance = 0;
    int score = 0, wave = 1, lives = 3;
    bool paused = false, cursor_lit = true;

    // `seed` picks the rocks.
    explicit Game(unsigned seed) : random_(seed) {
        scheduler_.create_clock(&world_);
        scheduler_.create_clock(&player_);
        scheduler_.set_max_dt(ccsched::Seconds(0.1));
        scheduler_.set_fixed_step(world_, ccsched::Seconds(1.0 / 120), 12);

        scheduler_.schedule_update(
            this, &Game::step, 0,
            ccsched::UpdateOptions().clock(world_).flags(CCSCHED_FLAG_FIXED_STEP));
        spawner_ = every(0.5, world_, &Game::spawn);
        every(8, world_, &Game::next_wave);
        every(0.4, CCSCHED_DEFAULT_CLOCK, &Game::blink);
    }
    Game(const Game &) = delete;
    Game &operator=(const Game &) = delete;

    ccsched_status tick(double dt, Controls controls) {
        controls_ = controls;
        if (controls.fire && playing() && remaining(reload_) == 0) shoot();
        return scheduler_.tick(ccsched::Seconds(dt));
    }

    void toggle_pause() {
        if (lives > 0) set_paused(!paused);
    }

    void slow_down() {
        if (!playing() || charge() < 1) return;
        scheduler_.set_time_scale(world_, 0.3);
        slow_ = after(slow_seconds, player_, [this] {
            scheduler_.set_time_scale(world_, 1);
            recharge_ = after(recharge_seconds, player_, [] {});
        });
    }

    bool playing() const { return !paused; }
    bool slowed() const { return remaining(slow_) > 0; }
    bool shielded() const { return remaining(shield_) > 0; }

    // The slow-motion meter, from 0 to 1, is read straight off its timers.
    double charge() const {
        return slowed() ? remaining(slow_) / slow_seconds
                        : 1 - remaining(recharge_) / recharge_seconds;
    }

    // How many seconds before its last step to draw a body, so that slow motion stays smooth.
    float lag() const {
        ccsched_clock_info clock{};
        scheduler_.get_clock(world_, &clock);
        return static_cast<float>((1 - clock.fixed_fraction) * clock.fixed_step);
    }

private:
    static constexpr double slow_seconds = 3, recharge_seconds = 5;

    ccsched::Handle every(double seconds, ccsched_clock clock, void (Game::*member)()) {
        return scheduler_.schedule_timer(this, member, ccsched::Seconds(seconds), CCSCHED_FOREVER,
                                         {}, ccsched::TimerOptions().clock(clock));
    }

    template <class F> ccsched::Handle after(double seconds, ccsched_clock clock, F function) {
        return scheduler_.schedule_timer(this, function, ccsched::Seconds(seconds), 0, {},
                                         ccsched::TimerOptions().clock(clock));
    }

    static double remaining(const ccsched::Handle &timer) {
        ccsched_entry_info info{};
        return timer.get_entry(&info) == CCSCHED_OK ? info.remaining : 0;
    }

    void set_paused(bool pause) {
        paused = pause;
        for (ccsched_clock clock : {world_, player_}) {
            pause ? scheduler_.pause_clock(clock) : scheduler_.resume_clock(clock);
        }
    }

    float between(float low, float high) {
        return low + (high - low) * static_cast<float>(random_() % 1024) / 1024;
    }

    void blink() { cursor_lit = !cursor_lit; }

    void next_wave() { spawner_.set_interval(ccsched::Seconds(1.0 / (++wave + 1))); }

    void spawn() {
        const float size = between(16, 52);
        rocks.push_back({{between(0, field_width), -size},
                         {between(-30, 30), between(60, 130) + 10 * static_cast<float>(wave)},
                         size,
                         static_cast<unsigned>(random_())});
    }

    void shoot() {
        for (float side : {-1.0F, 1.0F}) {
            shots.push_back({ship.at + Vec{12 * side, -8}, {25 * side, -620}, 3, 0});
        }
        reload_ = after(0.22, player_, [] {});
    }

    void explode(Body &rock) {
        for (unsigned i = 0; i < static_cast<unsigned>(rock.size * 2); ++i) {
            const Vec heading = direction(between(0, 6.283F));
            sparks.push_back({rock.at, heading * between(30, 300), between(2, 6), i});
        }
        rock.size = 0;
    }

    void collide(Body &rock) {
        const auto touches = [&](const Body &body) {
            return rock.size > 0 && body.size > 0 &&
                   (body.at - rock.at).length() < body.size + rock.size;
        };
        for (Body &shot : shots) {
            if (!touches(shot)) continue;
            shot.size = 0;
            score += 10 * wave;
            explode(rock);
        }
        if (!touches(ship) || shielded()) return;
        explode(rock);
        shield_ = after(2, world_, [] {});
        if (--lives == 0) set_paused(true);
    }

    static void move(std::vector<Body> &bodies, float dt, float shrink) {
        for (Body &body : bodies) {
            body.at = body.at + body.speed * dt;
            body.size -= shrink * dt;
        }
        const auto gone = [](const Body &body) {
            return body.size <= 0 || body.at.y < -60 || body.at.y > field_height + 60;
        };
        bodies.erase(std::remove_if(bodies.begin(), bodies.end(), gone), bodies.end());
    }

    void step(float dt) {
        const Vec wanted = ship.at + controls_.steer * ((slowed() ? 700.0F : 380.0F) * dt);
        const Vec allowed{std::min(std::max(wanted.x, 24.0F), field_width - 24),
                          std::min(std::max(wanted.y, 80.0F), field_height - 40)};
        ship.speed = (allowed - ship.at) * (1 / dt);
        ship.at = allowed;
        distance += 60 * dt;
        for (Body &rock : rocks) collide(rock);
        move(rocks, dt, 0);
        move(shots, dt, 0);
        move(sparks, dt, 5);
    }

    std::minstd_rand random_;
    Controls controls_{};
    ccsched_clock world_ = 0, player_ = 0;
    ccsched::Handle spawner_, reload_, shield_, slow_, recharge_;
    ccsched::Scheduler scheduler_;
};

// Plays the demo: chases the lowest rock above the ship, and fires when it is near.
inline Controls autopilot(const Game &game) {
    const Body *prey = nullptr;
    for (const Body &rock : game.rocks) {
        if (rock.at.y < game.ship.at.y - 90 && (!prey || rock.at.y > prey->at.y)) prey = &rock;
    }
    if (!prey) return {{0, 0}, false};
    const float gap = prey->at.x - game.ship.at.x;
    return {{std::min(std::max(gap / 40, -1.0F), 1.0F), 0}, std::abs(gap) < 120};
}
