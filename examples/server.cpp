// A headless server: a thousand rooms on four threads. Each thread has a scheduler, and sleeps
// until its next deadline or until the network thread posts to it.
#include "ccsched.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <thread>

namespace {

using Clock = std::chrono::steady_clock;

class Loop {
public:
    Loop() : scheduler_(options(this)), thread_([this] { run(); }) {}
    ~Loop() {
        scheduler_.post([this] { running_ = false; });
        thread_.join();
    }
    ccsched::SchedulerRef scheduler() const { return scheduler_; }

private:
    static ccsched_options options(Loop *loop) {
        ccsched_options options{};
        options.user = loop;
        options.wake = [](void *user) { static_cast<Loop *>(user)->wake(); };
        return options;
    }

    void wake() {
        const std::lock_guard<std::mutex> lock(mutex_);
        woken_ = true;
        alarm_.notify_one();
    }

    // The mutex is never held during a call to the scheduler, which may call wake().
    void sleep_until(Clock::time_point deadline) {
        std::unique_lock<std::mutex> lock(mutex_);
        alarm_.wait_until(lock, deadline, [this] { return woken_; });
        woken_ = false;
    }

    void run() {
        for (Clock::time_point last_tick = Clock::now(); running_;) {
            ccsched::Seconds wait{};
            scheduler_.next_deadline(&wait);
            wait = std::min(wait, ccsched::Seconds(3600)); // It is infinite while nothing is due.
            sleep_until(last_tick + std::chrono::duration_cast<Clock::duration>(wait));

            const Clock::time_point now = Clock::now();
            scheduler_.tick(now - last_tick);
            last_tick = now;
        }
    }

    std::mutex mutex_;
    std::condition_variable alarm_;
    bool woken_ = false;
    bool running_ = true;
    ccsched::Scheduler scheduler_;
    std::thread thread_;
};

// Once it is open, only its loop's thread changes a room, so it needs no lock.
struct Room {
    ccsched::SchedulerRef scheduler;
    ccsched::Handle mailbox;
    std::promise<void> closed;
    std::future<void> closing = closed.get_future();
    int rounds = 0;
    int messages = 0;

    void open(const Loop &loop) {
        scheduler = loop.scheduler();
        mailbox = scheduler.create_owner(this);
    }

    // Any thread may call this. A message for a closed room is dropped.
    void deliver() {
        scheduler.post([this] { receive(); }, mailbox);
    }

    void receive() {
        if (++messages > 1) return;
        scheduler.schedule_timer(this, &Room::play_round, std::chrono::milliseconds(100));
    }

    void play_round() {
        if (++rounds < 3) return;
        scheduler.clear_target(this);
        closed.set_value();
    }
};

} // namespace

int main() {
    static Room rooms[1000];
    {
        Loop loops[4];
        int opened = 0;
        for (Room &room : rooms) room.open(loops[opened++ % 4]);

        // This thread plays the network: one message starts each game, and one comes too late.
        for (Room &room : rooms) room.deliver();
        for (Room &room : rooms) room.closing.wait();
        for (Room &room : rooms) room.deliver();
    }

    int rounds = 0, messages = 0;
    for (const Room &room : rooms) {
        rounds += room.rounds;
        messages += room.messages;
    }
    std::printf("%d rounds played; %d of 2000 messages reached an open room\n", rounds, messages);
}
