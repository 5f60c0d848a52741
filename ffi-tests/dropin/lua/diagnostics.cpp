// Scheduler::diagnoseLua in a real Lua. The engine's bindings are made up, mostly in Lua itself.

#include "../game/rows.h"

extern "C" {
#include <lauxlib.h>
#include <lualib.h>
}

using namespace GAME;

CHECK_MAIN

namespace {

// A node is a userdata, and what is known of it lies in a table.
const char *const bindings = R"lua(
    local known = {}
    handlers = {}
    cc = {Scheduler = {}, Node = {}, CallFunc = {}, Director = {}}
    tolua = {isnull = function(node) return known[node].is_freed end,
             type = function(node) return known[node].class end}
    function new(class, parent)
        local node = newproxy(true)
        getmetatable(node).__index = cc.Node
        known[node] = {class = class, parent = parent}
        return node
    end
    function free(node) known[node].is_freed = true end
    function cc.Node:getParent() return known[self].parent end
    function cc.Node:scheduleUpdateWithPriorityLua() schedule_update() end
    function cc.CallFunc:create(f) return f end
    function cc.Director:getInstance() return self end
    function cc.Director:getRunningScene() return running end
    function cc.Scheduler:scheduleScriptFunc(f)
        handlers[#handlers + 1] = f
        return schedule_script(#handlers)
    end
)lua";

const char *const framework = R"lua(
    function later(f) return cc.Scheduler:scheduleScriptFunc(function() f() end) end
    function each_frame(node) node:scheduleUpdateWithPriorityLua(function() end) end
)lua";

class Game : public ScriptHost {
public:
    explicit Game(uint32_t diagnostics) {
        ccsched_set_diagnostics(s.getCCSched(), diagnostics);
        luaL_openlibs(lua_);
        offer("schedule_script", [](lua_State *lua) {
            const auto handler = static_cast<unsigned int>(lua_tointeger(lua, 1));
            lua_pushinteger(lua, of(lua).s.scheduleScriptFunc(handler, 0, false));
            return 1;
        });
        offer("schedule_update", [](lua_State *lua) {
            of(lua).s.scheduleUpdate(&of(lua).node_, 0, false);
            return 0;
        });
        run(bindings, "=[C]");
        s.diagnoseLua(this);
        run(framework, "@src/framework/scheduler.lua");
    }
    ~Game() override {
        clear_all(s);
        standin::end_frame();
        lua_close(lua_);
    }

    // As in the engine's LuaStack.
    lua_State *getLuaState() const { return lua_; }
    void executeString(const char *code) const { run(code, code); }

    void run(const std::string &code, const char *file = "@./game.lua") const {
        if (luaL_loadbuffer(lua_, code.data(), code.size(), file) || lua_pcall(lua_, 0, 0, 0)) {
            check_fail(__FILE__, __LINE__, lua_tostring(lua_, -1));
        }
        CHECK_EQ(lua_gettop(lua_), 0);
    }
    std::string play() {
        for (int i = 0; i < 3; ++i) frame(s);
        return standin::take_log();
    }

    TimedStage s;

private:
    void called(int handler, float) override {
        run("handlers[" + std::to_string(handler) + "]()", "=[C]");
    }
    void removeScriptHandler(int) override {}

    static Game &of(lua_State *lua) {
        return *static_cast<Game *>(lua_touserdata(lua, lua_upvalueindex(1)));
    }
    void offer(const char *name, lua_CFunction function) {
        lua_pushlightuserdata(lua_, this);
        lua_pushcclosure(lua_, function, 1);
        lua_setglobal(lua_, name);
    }

    lua_State *lua_ = luaL_newstate();
    Node node_;
};

std::string outlived(const std::string &place) {
    return "ccsched warning: script entry \"" + place +
           "\": it has outlived the scene that made it. Unschedule it in the scene's onExit or "
           "onCleanup, or schedule it on a node.\n";
}

} // namespace

TEST(lua_code_is_named_by_the_games_own_line) {
    Game game(CCSCHED_DIAGNOSE_TIMINGS);
    game.run("assert(cc.Scheduler:scheduleScriptFunc(function() end) > 5000)\n"
             "for i = 1, 100 do later(function() end) end\n"
             "each_frame(new('cc.Node'))\n"
             "cc.CallFunc:create(function(_, extra) got = extra end)(new('cc.Sprite'), 7)\n"
             "assert(got == 7)");
    CHECK_EQ(game.s.table(),
             ": game.lua:1 | : game.lua:2 | cc.Sprite: game.lua:4 | cocos2d::Node: game.lua:3");
    game.run("ccsched.logTimings()");
    CHECK(contains(standin::take_log(), " 100 script -                    game.lua:2\n"));
}

TEST(with_diagnostics_off_nothing_is_wrapped) {
    Game game(0);
    game.run("assert(debug.getinfo(cc.CallFunc.create, 'S').source == '=[C]')");
}

TEST(an_entry_that_outlives_its_scene_is_reported_once) {
    Game game(CCSCHED_DIAGNOSE_TRAPS);
    game.run("running = new('cc.Scene') for i = 1, 3 do later(function() end) end");
    CHECK_EQ(game.play(), "");
    game.run("free(running) running = new('cc.Scene')");
    CHECK_EQ(game.play(), outlived("game.lua:1"));
}

TEST(an_entry_belongs_to_the_scene_that_is_being_built) {
    Game game(CCSCHED_DIAGNOSE_TRAPS);
    game.run("running, next_scene = new('cc.Scene'), new('cc.Scene')\n"
             "local function build(self) later(function() end) end\n"
             "build(new('cc.Layer', next_scene)) build({view = next_scene})");
    game.run("free(running) running = next_scene");
    CHECK_EQ(game.play(), "");
    game.run("free(running) running = nil");
    CHECK_EQ(game.play(), outlived("game.lua:2"));
}

TEST(an_entry_made_outside_any_scene_is_meant_to_last_and_so_are_those_it_makes) {
    Game game(CCSCHED_DIAGNOSE_TRAPS);
    game.run("later(function() if running and not made then made = later(function() end) end end)\n"
             "running = new('cc.Scene')\n"
             "package.preload.network = function() later(function() end) end\n"
             "require('network')");
    CHECK_EQ(game.play(), "");
    game.run("assert(made) free(running) running = nil");
    CHECK_EQ(game.play(), "");
}
