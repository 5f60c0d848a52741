// Writes a trace: buffered, and the same bytes with every C library.
#ifndef CCSCHED_REPLAYER_OUTPUT_HPP
#define CCSCHED_REPLAYER_OUTPUT_HPP

#include "backend.hpp"

#include <cstdio>
#include <string>

namespace replay {

class Output {
public:
    explicit Output(std::FILE *file) : file_(file) {}

    Output &text(const std::string &text);
    Output &text(const char *text);
    Output &number(std::uint64_t value);
    Output &name(Name name);
    // As glibc's %.9g.
    Output &seconds(float value);
    // These two throw Error if the file cannot be written.
    void end_line();
    void flush();

private:
    std::FILE *file_;
    std::string buffer_;
    // Most calls of a tick get the same dt, and formatting it is most of a replay's work.
    std::uint32_t last_bits_ = 0;
    std::string last_seconds_ = "0";
};

} // namespace replay

#endif
