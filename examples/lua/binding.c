/*
 * A Lua error is a longjmp, which must never cross the scheduler. So a handler runs under
 * lua_pcall, and the functions that Lua calls raise errors only before or after a ccsched call.
 */

#include "binding.h"

#include <lauxlib.h>
#include <stdlib.h>

struct handler {
    const struct lua_binding *binding;
    int reference;
};

static void call_handler(void *context, float dt) {
    const struct handler *handler = context;
    lua_State *lua = handler->binding->lua;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, handler->reference);
    lua_pushnumber(lua, dt);
    if (lua_pcall(lua, 1, 0, 0) != 0) {
        const int is_text = lua_type(lua, -1) == LUA_TSTRING;
        handler->binding->report_error(is_text ? lua_tostring(lua, -1) : luaL_typename(lua, -1));
        lua_pop(lua, 1);
    }
}

/* The scheduler calls this exactly once, and never while the handler runs. */
static void free_handler(void *context) {
    struct handler *handler = context;
    luaL_unref(handler->binding->lua, LUA_REGISTRYINDEX, handler->reference);
    free(handler);
}

static int schedule(lua_State *lua) {
    const struct lua_binding *binding = lua_touserdata(lua, lua_upvalueindex(1));
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    const double interval = luaL_checknumber(lua, 2);
    lua_pushvalue(lua, 1);
    const int reference = luaL_ref(lua, LUA_REGISTRYINDEX);

    struct handler *handler = malloc(sizeof *handler);
    if (!handler) {
        luaL_unref(lua, LUA_REGISTRYINDEX, reference);
        return luaL_error(lua, "out of memory");
    }
    *handler = (struct handler){binding, reference};

    const ccsched_script_desc desc = {.size = sizeof desc,
                                      .callback = call_handler,
                                      .context = handler,
                                      .destroy = free_handler,
                                      .interval = interval};
    uint32_t id = 0;
    const ccsched_status status = ccsched_schedule_script(binding->scheduler, &desc, &id, NULL);
    /* A refused handler has been freed already. */
    if (status != CCSCHED_OK) return luaL_error(lua, "%s", ccsched_status_message(status));
    lua_pushnumber(lua, id);
    return 1;
}

static int unschedule(lua_State *lua) {
    const struct lua_binding *binding = lua_touserdata(lua, lua_upvalueindex(1));
    const double id = luaL_checknumber(lua, 1);
    if (!(id >= 0 && id <= UINT32_MAX) || id != (uint32_t)id) {
        return luaL_argerror(lua, 1, "not an id");
    }
    ccsched_unschedule_script(binding->scheduler, (uint32_t)id);
    return 0;
}

static void add_function(struct lua_binding *binding, const char *name, lua_CFunction function) {
    lua_pushlightuserdata(binding->lua, binding);
    lua_pushcclosure(binding->lua, function, 1);
    lua_setglobal(binding->lua, name);
}

void open_binding(struct lua_binding *binding) {
    add_function(binding, "schedule", schedule);
    add_function(binding, "unschedule", unschedule);
}

int count_handlers(lua_State *lua) {
    int count = 0;
    for (lua_pushnil(lua); lua_next(lua, LUA_REGISTRYINDEX); lua_pop(lua, 1)) {
        count += lua_isfunction(lua, -1);
    }
    return count;
}
