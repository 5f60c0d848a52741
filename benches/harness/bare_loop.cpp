#include "bare_loop.h"

void bare_loop(const BarePair *pairs, size_t count, float dt) {
    for (size_t i = 0; i < count; ++i) {
        pairs[i].function(pairs[i].target, dt);
    }
}
