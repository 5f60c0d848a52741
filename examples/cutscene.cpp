// A cutscene written as a C++20 coroutine. Each wait counts from the deadline of the one before, so
// the scene keeps to its script at any frame rate. Skipping it destroys the coroutine's locals.
#include "ccsched.hpp"

#include <coroutine>
#include <cstdio>
#include <exception>
#include <utility>

using namespace std::chrono_literals;

// Owns a running coroutine. Destroying it stops the scene.
class Cutscene {
public:
    struct promise_type {
        Cutscene get_return_object() {
            return Cutscene(std::coroutine_handle<promise_type>::from_promise(*this));
        }
        std::suspend_never initial_suspend() noexcept { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { std::terminate(); }
    };

    Cutscene(Cutscene &&other) noexcept : coroutine_(std::exchange(other.coroutine_, nullptr)) {}
    ~Cutscene() {
        if (coroutine_) coroutine_.destroy();
    }
    bool done() const { return coroutine_.done(); }

private:
    explicit Cutscene(std::coroutine_handle<> coroutine) : coroutine_(coroutine) {}
    std::coroutine_handle<> coroutine_;
};

// `co_await Wait(scheduler, 2s)`. It lives in the coroutine, whose end therefore cancels the timer.
class Wait {
public:
    Wait(ccsched::SchedulerRef scheduler, ccsched::Seconds time)
        : scheduler_(std::move(scheduler)), time_(time) {}

    bool await_ready() const { return false; }
    // If the timer is refused, the scene goes on at once.
    bool await_suspend(std::coroutine_handle<> coroutine) {
        timer_ = scheduler_.after(
            time_, [coroutine] { coroutine.resume(); }, ccsched::TimerOptions().from_deadline());
        return timer_->status() == CCSCHED_OK;
    }
    void await_resume() const {}

private:
    ccsched::SchedulerRef scheduler_;
    ccsched::Seconds time_;
    ccsched::ScopedHandle timer_;
};

struct Letterbox {
    Letterbox() { std::printf(" [bars on]"); }
    ~Letterbox() { std::printf(" [bars off]"); }
};

Cutscene intro(ccsched::SchedulerRef scheduler) {
    const Letterbox bars;
    co_await Wait(scheduler, 450ms);
    for (const char *word : {"You", "shall", "pay", "the", "toll."}) {
        std::printf(" %s", word);
        co_await Wait(scheduler, 110ms);
    }
    co_await Wait(scheduler, 1s);
}

void play(int fps, int skip_at_frame) {
    const ccsched::Scheduler scheduler;
    int frame = 0;
    std::printf("%3d fps:", fps);
    for (const Cutscene scene = intro(scheduler); !scene.done() && frame != skip_at_frame;
         ++frame) {
        scheduler.tick(ccsched::Seconds(1.0 / fps));
    }
    // Nothing of a skipped scene is left to run.
    scheduler.tick(10s);
    std::printf(" after %.3f s\n", double(frame) / fps);
}

int main() {
    for (const int fps : {30, 60, 144}) play(fps, -1);
    play(60, 36);
}
