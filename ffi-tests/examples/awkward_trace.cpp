// Prints a Chrome trace of awkward names, for tests/examples.rs to parse.
#include "../../examples/chrome_trace/chrome_trace.hpp"

int main() {
    const ccsched::Scheduler scheduler;
    const std::string keys[] = {
        "\"}]\\\"x",           "%s%n", "\\", std::string("\n\0\x7f", 3), "\xff\xe7\x8c\xab",
        std::string(200, '\\')};
    int target = 0;
    for (const std::string &key : keys) {
        scheduler.schedule_timer(
            &target, [] {}, ccsched::Seconds(1), 0, {},
            ccsched::TimerOptions().target_name("\"\t").key(key));
    }
    scheduler.post([] {});
    return ChromeTrace(scheduler, stdout).tick(ccsched::Seconds(1));
}
