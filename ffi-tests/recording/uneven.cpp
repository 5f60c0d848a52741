// A game that prints how often its timer ran: less often with a cap on dt, and more often if the
// timer keeps its remainder. See check-settings.
#include "cocos2d.h"

#include <cstdio>

int main() {
    int calls = 0;
    cocos2d::Scheduler s;
    s.schedule([&calls](float) { ++calls; }, &calls, 0.75F, false, "uneven");
    for (int frame = 0; frame <= 12; ++frame) s.update(0.5F);
    std::printf("%d\n", calls);
    std::fputs(standin::take_log().c_str(), stderr);
}
