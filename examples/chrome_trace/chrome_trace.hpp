// Writes a scheduler's calls as a Chrome trace, which ui.perfetto.dev opens. Copy it into a game.
#pragma once

#include "ccsched.hpp"

#include <cstdio>
#include <string>

class ChromeTrace {
public:
    // Use it on the ticking thread, and make and destroy it between ticks. You close the file.
    ChromeTrace(ccsched::SchedulerRef scheduler, std::FILE *file)
        : scheduler_(std::move(scheduler)), file_(file) {
        std::fputs(R"([{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"game"}})",
                   file_);
        ccsched_set_call_hooks(scheduler_.get(), begin, end, this);
    }
    ChromeTrace(const ChromeTrace &) = delete;
    ChromeTrace &operator=(const ChromeTrace &) = delete;
    ~ChromeTrace() {
        ccsched_set_call_hooks(scheduler_.get(), nullptr, nullptr, nullptr);
        std::fputs("\n]\n", file_);
    }

    // Ticks inside a slice of its own, so that the timeline shows the frames.
    ccsched_status tick(ccsched::Seconds dt) {
        event('B', "tick");
        const ccsched_status status = scheduler_.tick(dt);
        event('E', "tick");
        return status;
    }

private:
    using Clock = std::chrono::steady_clock;

    static void begin(void *self, const ccsched_entry_info *info) {
        static_cast<ChromeTrace *>(self)->event('B', label(*info));
    }
    static void end(void *self, const ccsched_entry_info *info) {
        static_cast<ChromeTrace *>(self)->event('E', label(*info));
    }

    static std::string label(const ccsched_entry_info &info) {
        const char *unnamed = info.kind == CCSCHED_KIND_POST ? "(post)" : "(unnamed)";
        const std::string name = *info.name ? info.name : unnamed;
        return *info.target_name ? info.target_name + ("." + name) : name;
    }

    void event(char phase, const std::string &name) const {
        // Whole microseconds: %f would write a decimal comma in some locales.
        const auto time = (Clock::now() - start_) / std::chrono::microseconds(1);
        std::fprintf(file_, ",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":1,\"ts\":%s,\"name\":\"", phase,
                     std::to_string(time).c_str());
        // The library hands out printable UTF-8, so only these two need escaping.
        for (const char &letter : name) {
            if (letter == '"' || letter == '\\') std::fputc('\\', file_);
            // Perfetto 52 misses the end of a string that ends in an escaped backslash.
            if (letter == '\\' && &letter == &name.back()) {
                std::fputs("u005c", file_);
            } else {
                std::fputc(letter, file_);
            }
        }
        std::fputs("\"}", file_);
    }

    ccsched::SchedulerRef scheduler_;
    std::FILE *file_;
    Clock::time_point start_ = Clock::now();
};
