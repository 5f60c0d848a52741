// The floating-point modes that a host may have set when it calls the library. A program that is
// linked with float_mode.cpp runs wholly in the mode that $CHECK_FLOAT_MODE names, if that is set.
#ifndef CCSCHED_TESTS_FLOAT_MODE_HPP
#define CCSCHED_TESTS_FLOAT_MODE_HPP

#include <cfenv>
#include <string>

// While it lives, this thread is in the mode of that name.
class FloatMode {
public:
    // "nearest" is the default. The others are "upward", "downward" and "toward-zero" for rounding,
    // "flush" for taking denormals as zero, and "flush-results" for doing so only to results.
    explicit FloatMode(const std::string &name);
    ~FloatMode();
    FloatMode(const FloatMode &) = delete;
    FloatMode &operator=(const FloatMode &) = delete;

    // False if this platform lacks the mode, which has then been reported.
    bool is_set = false;

private:
    std::fenv_t saved_;
};

// The exceptions that debug builds of engines trap, as far as they have been raised since the last
// call. Unlike a trap, this works on every processor that has the flags.
std::string take_float_exceptions();

#endif
