/*
 * Lua handlers as script entries: one that ends itself, one that fails, and one that is left.
 *
 *     make lib && make -C ffi-tests run/dropin/lua-example
 */

#include "binding.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static const char game[] = "local left, countdown = 3\n"
                           "countdown = schedule(function()\n"
                           "    print('countdown ' .. left)\n"
                           "    left = left - 1\n"
                           "    if left == 0 then unschedule(countdown) end\n"
                           "end, 1)\n"
                           "schedule(function() error('the door is stuck', 0) end, 2.5)\n"
                           "schedule(function(dt) print('autosave after ' .. dt .. ' s') end, 4)\n";

static void print_error(const char *message) { printf("error: %s\n", message); }

int main(void) {
    struct lua_binding binding = {luaL_newstate(), NULL, print_error};
    if (!binding.lua || ccsched_create(NULL, &binding.scheduler) != CCSCHED_OK) return 1;
    luaL_openlibs(binding.lua);
    open_binding(&binding);
    if (luaL_dostring(binding.lua, game)) {
        print_error(lua_tostring(binding.lua, -1));
        return 1;
    }

    for (int frame = 0; frame < 4 * 60; ++frame) ccsched_tick(binding.scheduler, 1.0 / 60);
    printf("handlers held: %d\n", count_handlers(binding.lua));

    ccsched_destroy(binding.scheduler);
    printf("handlers held after the scheduler is gone: %d\n", count_handlers(binding.lua));
    lua_close(binding.lua);
    return 0;
}
