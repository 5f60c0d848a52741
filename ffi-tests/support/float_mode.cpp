#include "float_mode.hpp"

#include "check.h"

#include <set>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace {

bool flush_denormals(bool operands_too) {
#if defined(__SSE2__)
    _mm_setcsr(_mm_getcsr() | (operands_too ? 0x8040 : 0x8000));
    return true;
#elif defined(__aarch64__)
    unsigned long control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    if (operands_too) asm volatile("msr fpcr, %0" : : "r"(control | 1UL << 24));
    return operands_too;
#else
    (void)operands_too;
    return false;
#endif
}

bool enter(const std::string &name) {
    if (name == "flush" || name == "flush-results") return flush_denormals(name == "flush");
#ifdef FE_UPWARD
    if (name == "nearest") return std::fesetround(FE_TONEAREST) == 0;
    if (name == "upward") return std::fesetround(FE_UPWARD) == 0;
    if (name == "downward") return std::fesetround(FE_DOWNWARD) == 0;
    if (name == "toward-zero") return std::fesetround(FE_TOWARDZERO) == 0;
#endif
    return name == "nearest";
}

// Besides the modes of FloatMode, the variable may say "traps". Where the processor cannot trap,
// the program fails at its end instead.
struct WholeProgram {
    WholeProgram() {
        if (!name) return;
        if (!traps()) CHECK(enter(name));
#ifdef __GLIBC__
        if (traps()) feenableexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
#endif
    }
    ~WholeProgram() {
        if (name && traps()) CHECK_EQ(take_float_exceptions(), "");
    }
    bool traps() const { return strcmp(name, "traps") == 0; }
    const char *name = getenv("CHECK_FLOAT_MODE");
} const whole_program;

} // namespace

FloatMode::FloatMode(const std::string &name) : saved_() {
    static std::set<std::string> reported;
    std::fegetenv(&saved_);
    is_set = enter(name);
    if (!is_set && reported.insert(name).second) {
        printf("LEFT OUT the floating-point mode %s: this platform lacks it\n", name.c_str());
    }
}

FloatMode::~FloatMode() { std::fesetenv(&saved_); }

std::string take_float_exceptions() {
    std::string raised;
#ifdef FE_INVALID
    if (std::fetestexcept(FE_INVALID)) raised += "invalid ";
    if (std::fetestexcept(FE_OVERFLOW)) raised += "overflow ";
    if (std::fetestexcept(FE_DIVBYZERO)) raised += "divide ";
    std::feclearexcept(FE_ALL_EXCEPT);
#else
    static const int reported = puts("LEFT OUT floating-point exceptions: this platform has none");
    (void)reported;
#endif
    return raised;
}
