// Eight threads post a million functions against ticks, drops and destruction.
#include "rig.hpp"

#include <thread>

namespace {

const int poster_count = 8;

// Plain fields, so that ThreadSanitizer sees whether the library orders their use.
struct Letter {
    long *last_run_of_its_thread;
    long number;
    int runs;
    int deaths;
    ccsched_status status;
};

void run_letter(void *context) {
    Letter &letter = *static_cast<Letter *>(context);
    CHECK(letter.deaths == 0 && letter.number > *letter.last_run_of_its_thread);
    *letter.last_run_of_its_thread = letter.number;
    ++letter.runs;
}

class Posters {
public:
    // Each thread holds a reference, as one that may outlive the scheduler must.
    explicit Posters(ccsched_t *scheduler)
        : each_(check_scaled(1000000) / poster_count), letters_(each_ * poster_count) {
        for (int i = 0; i < poster_count; ++i) {
            CHECK_OK(ccsched_ref(scheduler));
            threads_.emplace_back([this, scheduler, i] { send(scheduler, i); });
        }
    }

    long total() const { return each_ * poster_count; }
    long sent() const { return sent_.load(std::memory_order_relaxed); }
    // Lets the threads send the second half, which waits so that it meets what the test does next.
    void go_on() { held_.store(false, std::memory_order_relaxed); }

    void join() {
        for (std::thread &thread : threads_) thread.join();
    }

    // Returns how many ran.
    long check_each_died_once() const {
        long ran = 0;
        for (const Letter &letter : letters_) {
            CHECK(letter.status == CCSCHED_OK || letter.status == CCSCHED_DESTROYED);
            CHECK(letter.deaths == 1 && letter.runs <= (letter.status == CCSCHED_OK ? 1 : 0));
            ran += letter.runs;
        }
        return ran;
    }

private:
    void send(ccsched_t *scheduler, int thread) {
        auto desc = sized<ccsched_post_desc>();
        desc.function = run_letter;
        desc.destroy = [](void *letter) { ++static_cast<Letter *>(letter)->deaths; };
        for (long i = 0; i < each_; ++i) {
            while (i == each_ / 2 && held_.load(std::memory_order_relaxed))
                std::this_thread::yield();
            Letter &letter = letters_[thread * each_ + i];
            letter.last_run_of_its_thread = &last_run_[thread];
            letter.number = i + 1;
            desc.context = &letter;
            letter.status = ccsched_post_ex(scheduler, &desc, nullptr);
            sent_.fetch_add(1, std::memory_order_relaxed);
        }
        CHECK_OK(ccsched_unref(scheduler));
    }

    const long each_;
    std::vector<Letter> letters_;
    long last_run_[poster_count] = {};
    std::atomic<long> sent_{0};
    std::atomic<bool> held_{true};
    std::vector<std::thread> threads_;
};

void tick_until(Rig &rig, const Posters &posters, long sent) {
    for (bool last = false; !last; std::this_thread::yield()) {
        last = posters.sent() >= sent;
        rig.tick();
    }
}

} // namespace

TEST(against_ticks_none_is_lost_or_run_twice_and_each_threads_order_is_kept) {
    Rig rig(native);
    Posters posters(rig);
    posters.go_on();
    tick_until(rig, posters, posters.total());
    posters.join();
    rig.tick();
    CHECK_EQ(posters.check_each_died_once(), posters.total());
}

TEST(against_drops_from_another_thread_each_dies_once) {
    Rig rig(cocos3);
    Posters posters(rig);
    tick_until(rig, posters, posters.total() / 4);
    std::thread dropper([&] {
        posters.go_on();
        for (; posters.sent() < posters.total(); std::this_thread::yield()) {
            CHECK_OK(ccsched_drop_posts(rig));
        }
    });
    tick_until(rig, posters, posters.total());
    dropper.join();
    posters.join();
    rig.tick();
    CHECK(posters.check_each_died_once() >= posters.total() / 4);
}

TEST(against_destruction_each_dies_once_and_the_last_thread_frees_the_rest) {
    Rig rig(cocos2);
    Posters posters(rig);
    tick_until(rig, posters, posters.total() / 4);
    posters.go_on();
    CHECK_OK(ccsched_destroy(rig));
    posters.join();
    const long ran = posters.check_each_died_once();
    CHECK(ran >= posters.total() / 4 && ran <= posters.total() / 2);
    CHECK_EQ(rig.ends.load(), 1);
}

TEST_PROFILES(a_post_may_lose_the_race_with_destruction_at_any_point) {
    for (long round = check_scaled(200); round > 0; --round) {
        Rig rig(profile);
        std::atomic<int> sent{0};
        CHECK_OK(ccsched_ref(rig));
        std::thread worker([&] {
            for (; sent < 300; ++sent) {
                if (Rig::submit(rig, Kind::Post, nullptr, rig.probe("p")) != CCSCHED_OK) break;
            }
            CHECK_OK(ccsched_unref(rig));
        });
        while (sent < round % 8) std::this_thread::yield();
        CHECK_OK(ccsched_destroy(rig));
        worker.join();
        CHECK_EQ(rig.ends.load(), 1);
    }
}

TEST(a_post_finds_its_handle_written_and_may_free_the_place) {
    struct Request {
        ccsched_handle handle;
        long *done;
    };
    const long count = 2000;
    long done = 0;
    Rig rig(native);
    std::thread worker([&] {
        for (long i = 0; i < count; ++i) {
            auto *request = new Request{ccsched_handle(), &done};
            auto desc = sized<ccsched_post_desc>();
            desc.context = request;
            desc.function = [](void *context) {
                const Request &own = *static_cast<Request *>(context);
                CHECK(own.handle.generation != 0);
                ++*own.done;
            };
            desc.destroy = [](void *context) { delete static_cast<Request *>(context); };
            CHECK_OK(ccsched_post_ex(rig, &desc, &request->handle));
        }
    });
    while (done < count) {
        CHECK_OK(ccsched_tick(rig, 0));
        std::this_thread::yield();
    }
    worker.join();
}
