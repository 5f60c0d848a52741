#include "arguments.hpp"
#include "words.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

namespace replay {
namespace {

std::uint32_t vector_path(const std::string &name) {
    // In the order of the CCSCHED_VECTOR_ constants.
    const char *const names[] = {"auto", "plain", "sse2", "avx2", "neon", "avx512"};
    for (std::uint32_t i = 0; i < sizeof names / sizeof *names; ++i) {
        if (name == names[i]) return i;
    }
    throw Error("--vector takes auto, plain, sse2, avx2, avx512 or neon, not " + quoted(name));
}

std::string read_input(const char *path) {
    const std::string cannot = std::string("cannot read ") + (path ? path : "the input") + ": ";
    std::FILE *file = path ? std::fopen(path, "rb") : stdin;
    if (!file) throw Error(cannot + std::strerror(errno));
    std::string text;
    char block[4096];
    while (const std::size_t size = std::fread(block, 1, sizeof block, file)) {
        text.append(block, size);
    }
    const int failure = std::ferror(file) ? errno : 0;
    if (path) std::fclose(file);
    if (failure != 0) throw Error(cannot + std::strerror(failure));
    return text;
}

} // namespace

Arguments read_arguments(int argc, char **argv) {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    std::uint32_t vector = 0;
    const char *path = nullptr;
    for (int i = 1; i < argc; ++i) {
        if (std::strcmp(argv[i], "--vector") == 0) {
            vector = vector_path(++i < argc ? argv[i] : "");
        } else if (argv[i][0] != '-' && !path) {
            path = argv[i];
        } else {
            throw Error("unexpected argument " + quoted(argv[i]));
        }
    }
    return {vector, read_input(path)};
}

} // namespace replay
