// What version 1.1 of the C interface adds, in terms of version 1.0.

#ifndef CCSCHED_DROPIN_PENDING_HPP
#define CCSCHED_DROPIN_PENDING_HPP

#include "../../ccsched.h"

#ifndef CCSCHED_MAX_POST_SIZE
#include <stdlib.h>

#define CCSCHED_MAX_POST_SIZE 64
#define CCSCHED_OPTION_QUEUE_REMOVALS 0
#define CCSCHED_DIAGNOSE_NAMES CCSCHED_DIAGNOSE_TRAPS
#define CCSCHED_PROFILE_COCOS3_0 300
#define CCSCHED_PROFILE_COCOS3_2 302
#define CCSCHED_PROFILE_COCOS3_8 308
#define CCSCHED_PROFILE_COCOS3_15 315
#define CCSCHED_PROFILE_AXMOL 1000

struct ccsched_post_type {
    size_t size;
    size_t value_size;
    void (*move)(void *to, void *from);
    ccsched_context_fn function;
    ccsched_context_fn destroy;
    const char *(*name)(void *value);
};

struct ccsched_pending_post {
    static void run(void *self) { static_cast<ccsched_pending_post *>(self)->type->function(self); }
    static void destroy(void *self) {
        static_cast<ccsched_pending_post *>(self)->type->destroy(self);
        free(self);
    }
    char value[CCSCHED_MAX_POST_SIZE];
    const ccsched_post_type *type;
};

inline ccsched_status ccsched_post_value(ccsched_t *core, const ccsched_post_type *type,
                                         void *value) {
    ccsched_pending_post *post = static_cast<ccsched_pending_post *>(malloc(sizeof *post));
    if (!post) return CCSCHED_OUT_OF_MEMORY;
    post->type = type;
    type->move(post, value);
    const ccsched_post_desc desc = {sizeof desc, ccsched_pending_post::run, post,
                                    ccsched_pending_post::destroy, ccsched_handle()};
    ccsched_post_ex(core, &desc, NULL);
    return CCSCHED_OK;
}

inline ccsched_status ccsched_set_cures(ccsched_t *, uint32_t) { return CCSCHED_UNSUPPORTED; }
#endif

#endif
