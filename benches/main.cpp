// The benchmark: reads the filters and runs the cells that they select. `make bench` builds it.
#include "catalogue.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace {

constexpr const char *USAGE = R"(usage: bench [options], or make bench ARGS='options'
  --case A,B      only these cases
  --profile A,B   only these of cocos2, cocos3 and native
  --entries N,M   these sizes, from 1 to 1000000, instead of each case's own
  --seconds S     how long to sample each cell, from 0.001 to 10; the default is 0.08
  --json          one JSON object to a line
A missed limit is shown, but only a wrong count of calls or a refused call fails the run.
)";

constexpr std::array<Profile, 3> PROFILES = {{{"cocos2", CCSCHED_PROFILE_COCOS2},
                                              {"cocos3", CCSCHED_PROFILE_COCOS3},
                                              {"native", CCSCHED_PROFILE_NATIVE}}};

struct Options {
    std::vector<Case> cases = catalogue();
    std::vector<Profile> profiles{PROFILES.begin(), PROFILES.end()};
    std::vector<size_t> sizes;
    double seconds = 0.08;
    bool json = false;
    bool help = false;
};

std::vector<std::string> split(const std::string &list) {
    std::vector<std::string> words;
    std::istringstream stream(list + ',');
    for (std::string word; std::getline(stream, word, ',');) {
        words.push_back(word);
    }
    return words;
}

template <class Items> auto pick(const Items &items, const std::string &names) {
    std::vector<typename Items::value_type> picked;
    for (const std::string &name : split(names)) {
        const auto found = std::find_if(items.begin(), items.end(),
                                        [&](const auto &item) { return name == item.name; });
        if (found == items.end()) {
            throw std::invalid_argument("unknown name '" + name + "'; --help lists them");
        }
        picked.push_back(*found);
    }
    return picked;
}

template <class Number> Number parse_number(const std::string &text, Number least, Number most) {
    std::istringstream stream(text);
    Number value{};
    if (!(stream >> value) || !stream.eof() || value < least || value > most) {
        throw std::invalid_argument("'" + text +
                                    "' is not a number in the range that --help gives");
    }
    return value;
}

Options parse(const std::vector<std::string> &words) {
    Options options;
    for (size_t i = 0; i < words.size(); ++i) {
        const std::string &flag = words[i];
        const auto value = [&] {
            if (++i == words.size()) {
                throw std::invalid_argument(flag + " needs a value");
            }
            return words[i];
        };
        if (flag == "--case") {
            options.cases = pick(catalogue(), value());
        } else if (flag == "--profile") {
            options.profiles = pick(PROFILES, value());
        } else if (flag == "--entries") {
            for (const std::string &size : split(value())) {
                options.sizes.push_back(parse_number<size_t>(size, 1, 1'000'000));
            }
        } else if (flag == "--seconds") {
            options.seconds = parse_number(value(), 0.001, 10.0);
        } else if (flag == "--json") {
            options.json = true;
        } else if (flag == "--help") {
            options.help = true;
        } else {
            throw std::invalid_argument("unknown option '" + flag + "'; --help lists them");
        }
    }
    return options;
}

void run_cell(const Case &which, Profile profile, size_t entries, double seconds, Report &report) {
    Cell cell{which.name, profile, entries, seconds, {}};
    if (which.limit && (which.limit->entries == 0 || which.limit->entries == entries)) {
        cell.limit =
            profile.id == CCSCHED_PROFILE_NATIVE ? which.limit->native : which.limit->cocos;
    }
    try {
        which.run(cell, report);
    } catch (const std::runtime_error &error) {
        throw std::runtime_error(cell.name + ", " + profile.name + ", " + std::to_string(entries) +
                                 " entries: " + error.what());
    }
}

void run(const Options &options) {
    Report report(options.json);
    for (const Case &which : options.cases) {
        report.heading(which.meaning);
        const bool own_sizes = options.sizes.empty() || which.sizes.front() == 0;
        for (const Profile profile : options.profiles) {
            if (which.native_only && profile.id != CCSCHED_PROFILE_NATIVE) {
                continue;
            }
            for (const size_t entries : own_sizes ? which.sizes : options.sizes) {
                run_cell(which, profile, entries, options.seconds, report);
            }
        }
    }
    report.finish();
}

void print_help() {
    std::cout << USAGE << "\ncases:\n";
    for (const Case &which : catalogue()) {
        std::cout << "  " << which.name << ": " << which.meaning << '\n';
    }
}

} // namespace

int main(int argc, char **argv) {
    try {
        const Options options = parse({argv + 1, argv + argc});
        if (options.help) {
            print_help();
        } else {
            run(options);
        }
    } catch (const std::exception &error) {
        std::cerr << "bench: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
