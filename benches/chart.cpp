// Draws the benchmark's JSON lines, from stdin, as an SVG chart on stdout.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Series {
    std::string name;
    const char *colour;
};

struct Panel {
    const char *title;
    std::vector<std::string> cases;
    std::vector<Series> series;
    // Whether lengths are in bare calls rather than nanoseconds.
    bool relative;
};

struct Result {
    double ns;
    double bare_call_ns;
};
using Results = std::map<std::pair<std::string, std::string>, Result>;

constexpr int WIDTH = 760;
constexpr int MARGIN = 20;
constexpr int BARS_LEFT = 170;
constexpr int BARS_WIDTH = 470;
constexpr int BAR_PITCH = 14;
constexpr int GROUP_GAP = 10;

// The benchmark writes flat objects with plain names, so this is all the JSON that is needed.
std::string field(const std::string &line, const std::string &key) {
    const size_t name = line.find('"' + key + "\":");
    if (name == std::string::npos) {
        return "";
    }
    const size_t start = line.find_first_not_of(" \"", name + key.size() + 3);
    return start == std::string::npos
               ? ""
               : line.substr(start, line.find_first_of("\",}", start) - start);
}

double positive(const std::string &line, const std::string &key) {
    const double value = std::strtod(field(line, key).c_str(), nullptr);
    if (!std::isfinite(value) || value <= 0) {
        throw std::runtime_error("no positive " + key + " in: " + line);
    }
    return value;
}

Results read_results() {
    Results results;
    for (std::string line; std::getline(std::cin, line);) {
        if (field(line, "entries") == "10000" && field(line, "bytes").empty()) {
            results[{field(line, "case"), field(line, "profile")}] = {
                positive(line, "ns"), positive(line, "bare_call_ns")};
        }
    }
    return results;
}

std::string rounded(double value) {
    std::ostringstream text;
    const int decimals = value < 1 ? 1 - static_cast<int>(std::floor(std::log10(value))) : 1;
    text << std::fixed << std::setprecision(value < 10 ? decimals : 0) << value;
    return text.str();
}

class Chart {
public:
    void add(const Panel &panel, const Results &results) {
        const auto length = [&](const Result &result) {
            return panel.relative ? result.ns / result.bare_call_ns : result.ns;
        };
        double longest = 0;
        for (const auto &[key, result] : results) {
            if (std::count(panel.cases.begin(), panel.cases.end(), key.first) != 0) {
                longest = std::max(longest, length(result));
            }
        }
        y_ += 30;
        text(MARGIN, y_, panel.title, R"(font-size="14" font-weight="bold")");
        y_ += 14;
        for (const std::string &name : panel.cases) {
            const int top = y_;
            for (const Series &series : panel.series) {
                if (const auto found = results.find({name, series.name}); found != results.end()) {
                    bar(series, length(found->second), longest);
                }
            }
            if (y_ == top) {
                throw std::runtime_error("no result for " + name + " at 10,000 entries");
            }
            text(MARGIN, (top + y_) / 2 + 3, name, R"(font-size="13")");
            y_ += GROUP_GAP;
        }
    }

    void print() const {
        const int height = y_ + GROUP_GAP;
        std::cout << R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width=")" << WIDTH
                  << R"(" height=")" << height << R"(" viewBox="0 0 )" << WIDTH << ' ' << height
                  << R"(" font-family="sans-serif">)" << '\n'
                  << "<title>What ccsched costs at 10,000 entries; shorter is faster</title>\n"
                  << R"(<rect width="100%" height="100%" fill="#fff"/>)" << '\n'
                  << body_.str() << "</svg>\n";
    }

private:
    void text(int x, int y, const std::string &words, const char *style) {
        body_ << R"(<text x=")" << x << R"(" y=")" << y << R"(" fill="#222" )" << style << '>'
              << words << "</text>\n";
    }

    void bar(const Series &series, double value, double longest) {
        const int width = std::max(1, static_cast<int>(std::lround(value / longest * BARS_WIDTH)));
        body_ << R"(<rect x=")" << BARS_LEFT << R"(" y=")" << y_ << R"(" width=")" << width
              << R"(" height=")" << BAR_PITCH - 2 << R"(" fill=")" << series.colour << "\"/>\n";
        text(BARS_LEFT + width + 6, y_ + 10, rounded(value) + ' ' + series.name,
             R"(font-size="11")");
        y_ += BAR_PITCH;
    }

    std::ostringstream body_;
    int y_ = 0;
};

void draw() {
    const Series native{"native", "#0072b2"};
    const std::vector<Series> profiles = {{"cocos2", "#e69f00"}, {"cocos3", "#009e73"}, native};
    const char *grey = "#999";
    const std::array<Panel, 3> panels = {{
        {"A tick of 10,000 entries, in bare calls per entry (shorter is faster)",
         {"updates", "every-frame-timers", "mixed-timers", "idle-timers", "idle-timers-4"},
         profiles,
         true},
        {"A change among 10,000 entries, in bare calls",
         {"churn", "priority-insert"},
         profiles,
         true},
        {"10,000 one-shot timers in other libraries, in nanoseconds per timer",
         {"peers-schedule", "peers-cancel", "peers-fire"},
         {native, {"nexus-timer", grey}, {"libuv", grey}, {"asio", grey}},
         false},
    }};
    const Results results = read_results();
    Chart chart;
    for (const Panel &panel : panels) {
        chart.add(panel, results);
    }
    chart.print();
}

} // namespace

int main() {
    try {
        draw();
        return EXIT_SUCCESS;
    } catch (const std::exception &error) {
        std::cerr << "chart: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
