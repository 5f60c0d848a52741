// Script entries driven by a real Lua, through the example's binding, in each profile.

#include "check.h"

#include "ccsched.h"

extern "C" {
#include "binding.h"

#include <lauxlib.h>
#include <lualib.h>
}

CHECK_MAIN

namespace {

const uint32_t profiles[] = {CCSCHED_PROFILE_NATIVE, CCSCHED_PROFILE_COCOS2,
                             CCSCHED_PROFILE_COCOS3};

std::string errors;

class Game {
public:
    Game(uint32_t profile, const char *script) {
        ccsched_options options = {};
        options.size = sizeof options;
        options.profile = profile;
        CHECK_EQ(ccsched_create(&options, &binding_.scheduler), CCSCHED_OK);
        binding_.lua = luaL_newstate();
        binding_.report_error = [](const char *message) { errors.append(message).append(";"); };
        errors.clear();
        luaL_openlibs(binding_.lua);
        open_binding(&binding_);
        run(script);
        // In the cocos profiles the first tick only starts the entries.
        if (profile != CCSCHED_PROFILE_NATIVE) tick(1);
    }

    // However a test ends, the registry keeps nothing and the stack is level.
    ~Game() {
        CHECK_EQ(ccsched_destroy(binding_.scheduler), CCSCHED_OK);
        CHECK_EQ(handlers(), 0);
        CHECK_EQ(lua_gettop(binding_.lua), 0);
        lua_close(binding_.lua);
    }

    void run(const char *script) const {
        if (luaL_dostring(binding_.lua, script))
            check_fail(__FILE__, __LINE__, lua_tostring(binding_.lua, -1));
    }
    void tick(int count) const {
        while (count-- > 0) CHECK_EQ(ccsched_tick(binding_.scheduler, 0.5), CCSCHED_OK);
    }
    int handlers() const { return count_handlers(binding_.lua); }

private:
    lua_binding binding_{};
};

} // namespace

TEST(a_handler_unschedules_itself_and_is_collected) {
    for (const uint32_t profile : profiles) {
        Game game(profile, R"(
            calls, watch = 0, setmetatable({}, {__mode = 'v'})
            local id
            local function handler(dt)
                assert(dt == 1)
                calls = calls + 1
                if calls == 2 then unschedule(id) end
                collectgarbage()
                assert(watch[1])
            end
            watch[1], id = handler, schedule(handler, 1))");
        CHECK_EQ(game.handlers(), 1);
        game.tick(10);
        CHECK_EQ(errors, "");
        CHECK_EQ(game.handlers(), 0);
        game.run("collectgarbage() assert(calls == 2 and watch[1] == nil)");
    }
}

TEST(an_error_stops_neither_its_handler_nor_the_others) {
    for (const uint32_t profile : profiles) {
        Game game(profile, R"(
            calls = 0
            schedule(function() calls = calls + 1 end, 0)
            schedule(function() error(calls < 3 and '100%s' or {}, 0) end, 0)
            schedule(function() calls = calls + 1 end, 0))");
        game.tick(2);
        CHECK_EQ(errors, "100%s;table;");
        game.run("assert(calls == 4)");
        CHECK_EQ(game.handlers(), 3);
    }
}

TEST(a_handler_outlives_the_coroutine_that_scheduled_it) {
    for (const uint32_t profile : profiles) {
        Game game(profile, R"(
            coroutine.wrap(function() schedule(function() called = true end, 0) end)()
            collectgarbage())");
        game.tick(1);
        game.run("assert(called)");
    }
}

TEST(handlers_that_replace_themselves_leave_no_references) {
    for (const uint32_t profile : profiles) {
        Game game(profile, R"(
            calls = 0
            local function again()
                calls = calls + 1
                unschedule(id)
                if calls < 100 then id = schedule(again, 0) end
            end
            id = schedule(again, 0))");
        game.tick(300);
        game.run("assert(calls == 100)");
        CHECK_EQ(game.handlers(), 0);
    }
}

TEST(a_refusal_is_a_lua_error_and_keeps_no_reference) {
    Game game(CCSCHED_PROFILE_NATIVE, R"(
        assert(not pcall(schedule, print, 0 / 0))
        assert(not pcall(schedule, 'print', 1))
        assert(not pcall(unschedule, -1))
        assert(not pcall(unschedule, 1.5))
        unschedule(12345))");
    CHECK_EQ(game.handlers(), 0);
}
