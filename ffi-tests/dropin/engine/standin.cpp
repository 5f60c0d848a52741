#include "standin.h"

#include <stdio.h>
#include <vector>

namespace standin {

static std::vector<Counted *> pool;
static std::string log_text;

Counted::Counted() : count_(1) {}

Counted::~Counted() {}

void Counted::retain() { ++count_; }

void Counted::release() {
    if (--count_ == 0) delete this;
}

void Counted::autorelease() { pool.push_back(this); }

void end_frame() {
    std::vector<Counted *> released;
    released.swap(pool);
    for (size_t i = 0; i < released.size(); ++i) released[i]->release();
}

std::string take_log() {
    std::string taken;
    taken.swap(log_text);
    return taken;
}

void write_log(const std::string &line) { log_text.append(line).append("\n"); }

void write_log(const char *format, va_list arguments) {
    char line[2048];
    vsnprintf(line, sizeof line, format, arguments);
    write_log(line);
}

unsigned int next_object_id() {
    static unsigned int last = 0;
    return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

int next_script_id() {
    // Far from the ids that the library would choose, so that a test can tell the two apart.
    static int last = 5000;
    return ++last;
}

} // namespace standin
