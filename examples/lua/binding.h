/* Script entries for Lua 5.1. */

#ifndef CCSCHED_EXAMPLE_LUA_BINDING_H
#define CCSCHED_EXAMPLE_LUA_BINDING_H

#include "ccsched.h"

#include <lua.h>

struct lua_binding {
    /* The main thread: a coroutine that schedules a handler may be gone when that runs. */
    lua_State *lua;
    ccsched_t *scheduler;
    void (*report_error)(const char *message);
};

/*
 * Gives Lua two functions:
 *
 *     id = schedule(handler, interval)   -- calls handler(dt) until it is unscheduled
 *     unschedule(id)
 *
 * Destroy the scheduler before you close Lua, and keep `binding` until then.
 */
void open_binding(struct lua_binding *binding);

/* How many functions Lua's registry keeps alive. */
int count_handlers(lua_State *lua);

#endif
