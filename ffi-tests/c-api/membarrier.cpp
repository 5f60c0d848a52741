// When the library makes Linux's membarrier call, and what it does if that is refused. This program
// stands in for libc's syscall(), and answers that one call itself.
#include "rig.hpp"

#include <cerrno>
#include <cstdarg>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <thread>

namespace {

std::atomic<int> asked{0};
std::atomic<bool> refusing{false};

void without_barrier(ccsched_options &options) {
    options.flags = CCSCHED_OPTION_NO_PROCESS_BARRIER;
}

// Has this thread tick and then another, and returns how often the library asked meanwhile.
int tick_on_two_threads(Rig &rig) {
    const int before = asked;
    rig.update(rig.node(), "u");
    CHECK_EQ(rig.tick(), "u");
    CHECK_EQ(asked.load(), before);
    for (int i = 0; i < 3; ++i) std::thread([&] { CHECK_EQ(rig.tick(), "u"); }).join();
    CHECK_EQ(rig.tick(), "u");
    return asked - before;
}

} // namespace

extern "C" long syscall(long number, ...) noexcept {
    if (number == SYS_membarrier) {
        ++asked;
        errno = EPERM;
        return refusing ? -1 : 0;
    }
    va_list list;
    va_start(list, number);
    long words[6];
    for (long &word : words) word = va_arg(list, long);
    va_end(list);
    const auto real = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

// One test, since the library remembers the first success.
TEST(membarrier_is_optional_and_used_once_when_a_second_thread_comes) {
    Rig forbidden(native, without_barrier);
    CHECK_EQ(tick_on_two_threads(forbidden), 0);
    CHECK_EQ(asked.load(), 0);

    refusing = true;
    Rig refused(native);
    CHECK_EQ(asked.load(), 1);
    CHECK_EQ(tick_on_two_threads(refused), 0);

    refusing = false;
    Rig allowed(native), refused_later(native), still_forbidden(native, without_barrier);
    CHECK_EQ(asked.load(), 2);
    CHECK_EQ(tick_on_two_threads(allowed), 1);
    CHECK_EQ(tick_on_two_threads(still_forbidden), 0);

    refusing = true;
    CHECK_EQ(tick_on_two_threads(refused_later), 1);
    const int before = asked;
    for (int i = 0; i < 3000; ++i) CHECK_EQ(refused_later.tick(), "u");
    std::thread([&] { CHECK_EQ(refused_later.tick(), "u"); }).join();
    CHECK_EQ(asked.load(), before);
}
