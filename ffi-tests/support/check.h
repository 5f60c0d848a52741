/*
 * Assertions for the test programs, in C99 and C++98. A failure ends the process on the spot, so
 * they work in callbacks, on any thread and without exceptions.
 *
 * C++: write TEST(name) { ... } in any file of the program, and CHECK_MAIN in one of them. The
 * program's arguments or $CHECK_ONLY, if given, name the tests to run, and with $CHECK_LIST it only
 * prints their names. C: call RUN_TEST(function) from main.
 */
#ifndef CCSCHED_TESTS_CHECK_H
#define CCSCHED_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GNUC__
#define CHECK_NORETURN __attribute__((noreturn))
#else
#define CHECK_NORETURN
#endif

#ifdef __cplusplus
#define CHECK_INLINE inline
#else
#define CHECK_INLINE static inline
#endif

CHECK_INLINE const char **check_current_test(void) {
    static const char *name = "main";
    return &name;
}

CHECK_NORETURN CHECK_INLINE void check_fail(const char *file, int line, const char *what) {
    fflush(stdout);
    fprintf(stderr, "%s:%d: FAILED in %s: %s\n", file, line, *check_current_test(), what);
    fflush(stderr);
    abort();
}

#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, #condition))
#define RUN_TEST(function) (*check_current_test() = #function, function())

/* The size of a heavy load: `full`, divided by $CHECK_DIVISOR under a slow tool. */
CHECK_INLINE long check_scaled(long full) {
    const char *text = getenv("CHECK_DIVISOR");
    const long divisor = text ? strtol(text, NULL, 10) : 1;
    if (divisor <= 1) return full;
    printf("REDUCED  %s: 1/%ld of %ld\n", *check_current_test(), divisor, full);
    return (full + divisor - 1) / divisor;
}

#ifdef __cplusplus

#include <sstream>

/* Like CHECK(actual == expected), and prints both. */
#define CHECK_EQ(actual, expected) check::equal((actual), (expected), __FILE__, __LINE__, #actual)

#define TEST(name)                                     \
    static void name();                                \
    static check::Test name##_registered(#name, name); \
    static void name()

#define CHECK_MAIN \
    int main(int argc, char **argv) { return check::run(argc, argv); }

namespace check {

template <class A, class E>
void equal(const A &actual, const E &expected, const char *file, int line, const char *what) {
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#endif
    if (actual == expected) return;
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
    std::ostringstream text;
    text.precision(17);
    text << what << "\n  is:        " << actual << "\n  should be: " << expected;
    check_fail(file, line, text.str().c_str());
}

struct Test {
    const char *name;
    void (*body)();
    Test *next;

    static Test *&first() {
        static Test *head = NULL;
        return head;
    }

    Test(const char *test_name, void (*test_body)()) : name(test_name), body(test_body), next() {
        Test **last = &first();
        while (*last) last = &(*last)->next;
        *last = this;
    }
};

inline int run(int argc, char **argv) {
    const char *const only = getenv("CHECK_ONLY");
    int ran = 0;
    for (const Test *test = Test::first(); test; test = test->next) {
        bool wanted = only ? strcmp(only, test->name) == 0 : argc < 2;
        for (int i = 1; i < argc; ++i) wanted = wanted || strcmp(argv[i], test->name) == 0;
        if (!wanted) continue;
        *check_current_test() = test->name;
        if (getenv("CHECK_LIST")) {
            puts(test->name);
        } else {
            test->body();
        }
        ++ran;
    }
    *check_current_test() = "main";
    CHECK(ran > 0 && ran >= argc - 1);
    return 0;
}

} // namespace check

#endif
#endif
