// Prints results as they come, as a table or as one JSON object to a line.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// Another figure from the same rounds, such as a fresh scene's beside an old one's.
struct Baseline {
    const char *key;
    const char *label;
    double ns;
};

struct Row {
    std::string name;
    std::string profile;
    size_t entries = 0;
    double value = 0;
    double bare_call_ns = 0;
    bool is_bytes = false;
    std::optional<Baseline> baseline;
    // In multiples of the baseline if there is one; otherwise in bytes, or in bare calls.
    std::optional<double> limit;
};

class Report {
public:
    explicit Report(bool json) : json_(json) {}

    // Says what the next rows mean. Only the table shows it.
    void heading(const char *text) const;

    // Goes to stderr when stdout is JSON.
    void note(const std::string &text) const;

    void add(const Row &row);
    void finish() const;

private:
    bool json_;
    size_t limits_ = 0;
    std::vector<Row> misses_;
};
