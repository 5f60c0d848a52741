// Which cases there are, at which sizes, and the limits that they should keep.
#pragma once

#include "cases/cases.h"

struct Limit {
    // The size at which it applies, or 0 for every size.
    size_t entries;
    double cocos;
    double native;
};

struct Case {
    const char *name;
    const char *meaning;
    std::function<void(const Cell &, Report &)> run;
    std::vector<size_t> sizes;
    std::optional<Limit> limit = std::nullopt;
    bool native_only = false;
};

std::vector<Case> catalogue();
