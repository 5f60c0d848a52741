// A saved game. A tower and its timers are saved in the middle of play, and loaded into a new
// scheduler, as the next launch of the game would do. The loaded game goes on like the first.
#include "ccsched.hpp"

#include <cstdio>
#include <vector>

using std::chrono::milliseconds;

// Pointers and lambdas cannot be saved, so each callback has a number that never changes.
enum CallbackId { Shoot = 1, Upgrade = 2 };

struct SaveFile {
    int frame = 0;
    int damage = 0;
    std::vector<unsigned char> schedule;
};

class Game {
public:
    void start() {
        scheduler_.every(this, milliseconds(700), &Game::shoot);
        scheduler_.after(this, milliseconds(2500), &Game::upgrade);
    }

    void play(const char *title, int frames) {
        std::printf("%s:", title);
        for (const int end = frame_ + frames; frame_ < end; ++frame_) {
            scheduler_.tick(ccsched::Seconds(1.0 / 60));
        }
        std::printf("\n");
    }

    bool save(SaveFile &file) {
        const auto to_ids = [&](ccsched::Binding &entry) {
            if (entry.is_timer(this, &Game::shoot)) entry.callback_id = Shoot;
            if (entry.is_timer(this, &Game::upgrade)) entry.callback_id = Upgrade;
            return entry.callback_id != 0;
        };
        if (scheduler_.save(to_ids, &file.schedule) != CCSCHED_OK) return false;
        file.frame = frame_;
        file.damage = damage_;
        return true;
    }

    // If the scheduler refuses the file, the running game is left as it was.
    bool load(const SaveFile &file) {
        const auto from_ids = [&](ccsched::Binding &entry) {
            switch (entry.callback_id) {
            case Shoot: return entry.bind(this, &Game::shoot);
            case Upgrade: return entry.bind(this, &Game::upgrade);
            default: return false;
            }
        };
        const ccsched_status status = scheduler_.restore(from_ids, file.schedule);
        if (status != CCSCHED_OK) {
            std::printf("cannot load: %s\n", ccsched_status_message(status));
            return false;
        }
        frame_ = file.frame;
        damage_ = file.damage;
        return true;
    }

private:
    void shoot() { std::printf(" [frame %d: hit for %d]", frame_, damage_); }
    void upgrade() { damage_ *= 2; }

    int frame_ = 0;
    int damage_ = 10;
    ccsched::Scheduler scheduler_;
};

int main() {
    SaveFile file;
    Game first;
    first.start();
    first.play("before saving", 100);
    if (!first.save(file)) return 1;
    first.play("after saving ", 120);

    Game second;
    if (!second.load(file)) return 1;
    second.play("after loading", 120);

    file.schedule.pop_back();
    return second.load(file) ? 1 : 0;
}
