#include "ccsched.h"
#include "check.h"

static void the_version_is_the_headers(void) {
    CHECK(ccsched_version() ==
          CCSCHED_VERSION_MAJOR * 10000 + CCSCHED_VERSION_MINOR * 100 + CCSCHED_VERSION_PATCH);
}

int main(void) {
    RUN_TEST(the_version_is_the_headers);
    return 0;
}
