#include "report.h"

#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace {

// Four significant digits or more, and no exponent.
std::string number(double value) {
    const int whole_digits = value > 0 ? static_cast<int>(std::floor(std::log10(value))) + 1 : 4;
    std::ostringstream text;
    text << std::fixed << std::setprecision(whole_digits < 4 ? 4 - whole_digits : 0) << value;
    return text.str();
}

double compared(const Row &row) {
    if (row.baseline) {
        return row.value / row.baseline->ns;
    }
    return row.is_bytes ? row.value : row.value / row.bare_call_ns;
}

bool misses(const Row &row) { return row.limit && compared(row) > *row.limit; }

void print_json(const Row &row) {
    std::cout << R"({"case": ")" << row.name << R"(", "profile": ")" << row.profile
              << R"(", "entries": )" << row.entries
              << (row.is_bytes ? R"(, "bytes": )" : R"(, "ns": )") << number(row.value)
              << R"(, "bare_call_ns": )" << number(row.bare_call_ns);
    if (row.baseline) {
        std::cout << ", \"" << row.baseline->key << "\": " << number(row.baseline->ns);
    }
    std::cout << "}\n";
}

void print_line(const Row &row) {
    std::cout << "  " << std::left << std::setw(30) << row.name << std::setw(12) << row.profile
              << std::right << std::setw(8) << row.entries << std::setw(12) << number(row.value);
    if (row.is_bytes) {
        std::cout << " bytes";
    } else {
        std::cout << " ns" << std::setw(12) << number(compared(row)) << " x "
                  << (row.baseline ? row.baseline->label
                                   : "bare call (" + number(row.bare_call_ns) + " ns)");
    }
    if (row.limit) {
        std::cout << "  limit " << *row.limit << (misses(row) ? ": MISSED" : ": holds");
    }
    std::cout << '\n';
}

} // namespace

void Report::heading(const char *text) const {
    if (!json_) {
        std::cout << '\n' << text << '\n';
    }
}

void Report::note(const std::string &text) const {
    (json_ ? std::cerr : std::cout) << "  " << text << '\n';
}

void Report::add(const Row &row) {
    (json_ ? print_json : print_line)(row);
    std::cout.flush();
    if (row.limit) {
        ++limits_;
    }
    if (misses(row)) {
        misses_.push_back(row);
    }
}

void Report::finish() const {
    if (json_ || limits_ == 0) {
        return;
    }
    std::cout << '\n' << limits_ - misses_.size() << " of " << limits_ << " limits hold.\n";
    for (const Row &row : misses_) {
        print_line(row);
    }
}
