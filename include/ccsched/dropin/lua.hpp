// Part of the drop-in scheduler, and no interface for games. C++11.
// What Scheduler::diagnoseLua runs in the game's Lua state, and what that asks of the drop-in.
//
// The engine gives the scheduler only a number for each Lua function. So the module wraps the three
// bindings that take such a function, and looks at it and at the Lua stack on the way in.

#ifndef CCSCHED_DROPIN_LUA_HPP
#define CCSCHED_DROPIN_LUA_HPP

#include "reports.hpp"
#include "scripts.hpp"

#include <string.h>

namespace ccsched_dropin {

class Lua {
public:
    // `core` is the scheduler that the module speaks to from now on.
    static const char *module_for(ccsched_t *core) {
        watched().set(core);
        return source();
    }

    static void destroying(ccsched_t *core) {
        if (watched().get() == core) watched().set(nullptr);
    }

    static double answer(const char *request, const char *text, const char *node, double number) {
        ccsched_t *core = static_cast<ccsched_t *>(const_cast<void *>(watched().get()));
        const auto is = [request](const char *word) { return strcmp(request, word) == 0; };
        if (is("time")) return ccsched_real_time();
        if (is("has names")) return ccsched_wants_names(core);
        if (is("has timings")) return diagnostics(core) & CCSCHED_DIAGNOSE_TIMINGS;
        if (is("has traps")) return diagnostics(core) & CCSCHED_DIAGNOSE_TRAPS;
        if (is("name the next")) ScriptName::set(text);
        if (is("add timing")) ccsched_add_timing(core, text, node, ccsched_real_time() - number);
        if (is("log timings")) Reports::ask_for_timings(core);
        if (is("outlived")) return warn_of_running_entry(core);
        return 0;
    }

private:
    static AtomicPointer &watched() {
        static AtomicPointer core;
        return core;
    }

    // The name comes back from the library, which has made it printable.
    static bool warn_of_running_entry(ccsched_t *core) {
        ccsched_call_info call = {};
        ccsched_entry_info entry = {};
        call.size = sizeof call;
        entry.size = sizeof entry;
        if (ccsched_get_current_call(core, &call) != CCSCHED_OK) return false;
        if (ccsched_get_entry(core, call.handle, &entry) != CCSCHED_OK) return false;
        if (entry.kind != CCSCHED_KIND_SCRIPT) return false;
        const std::string line = describe(entry) + ": it has outlived the scene that made it. "
                                                   "Unschedule it in the scene's onExit or "
                                                   "onCleanup, or schedule it on a node.";
        Log::write(nullptr, CCSCHED_LOG_WARNING, line.c_str());
        return true;
    }

    // Lua 5.1 to 5.4, and LuaJIT.
    static const char *source() {
        return R"lua(
local ask = debug.getregistry().ccsched.ask
local cc = rawget(_G, "ax") or cc
local getinfo, getlocal, getupvalue = debug.getinfo, debug.getlocal, debug.getupvalue

local was_set_up = rawget(_G, "ccsched")
rawset(_G, "ccsched", {logTimings = function() ask("log timings") end})
if was_set_up or ask("has names") == 0 then return end

local own_source = getinfo(1, "S").source
local MOST_LEVELS, MOST_FIELDS = 24, 64

-- Places

local function is_games(info)
    local source = info.source
    return info.what ~= "C" and info.what ~= "tail" and source ~= own_source
        and not source:find("%f[%w]framework[/\\.]")
        and not source:find("%f[%w]cocos2d[/\\.][%w.]+$")
end

local function place(info, line)
    local file = info.source:gsub("^[@=]", ""):gsub("^%./", "")
    if file:find("\n") then file = info.short_src end
    if #file > 80 then file = "..." .. file:sub(-77) end
    return file .. ":" .. line
end

-- Where the game has written `f`, or a function that a framework has wrapped in it.
local function written_at(f, depth)
    local info = getinfo(f, "Su")
    if is_games(info) then return place(info, info.linedefined) end
    for i = 1, depth > 0 and info.nups or 0 do
        local _, value = getupvalue(f, i)
        local found = type(value) == "function" and written_at(value, depth - 1)
        if found then return found end
    end
end

local function called_at()
    for level = 2, MOST_LEVELS do
        local info = getinfo(level, "Sl")
        if not info then return end
        if is_games(info) then return place(info, info.currentline) end
    end
end

local function name_of(f)
    local info = getinfo(f, "S")
    return written_at(f, 2) or called_at() or place(info, info.linedefined)
end

-- Scenes

local function has_parent_method(value) return value.getParent end

local function is_node(value)
    if type(value) ~= "userdata" then return false end
    local ok, method = pcall(has_parent_method, value)
    return ok and method ~= nil and not tolua.isnull(value)
end

local function scene_of(node)
    while node:getParent() do node = node:getParent() end
    if tolua.type(node):find("^%a+%.Scene$") then return node end
end

local Origin = {}

-- A controller is no node, but has one.
local function node_in(object)
    local key, value
    for _ = 1, MOST_FIELDS do
        key, value = next(object, key)
        if key == nil or is_node(value) then return value end
    end
end

-- What the function at this level of the stack works on: an origin, a node in a scene, or any node.
local function subject_at(level, f)
    local any
    for _, get in ipairs({getlocal, getupvalue}) do
        for i = 1, 255 do
            local name, value = get(get == getlocal and level + 1 or f, i)
            if not name then break end
            if getmetatable(value) == Origin then return value end
            if name == "self" and type(value) == "table" then value = node_in(value) end
            if name:sub(1, 1) ~= "(" and is_node(value) then
                if name == "self" or scene_of(value) then return value end
                any = any or value
            end
        end
    end
    return any
end

-- A scene schedules while it is being built, when the one before it is still running. So a node on
-- the stack says more than the running scene does. An entry that is made by another has its origin,
-- and one that a module makes as it is loaded has no scene.
local function find_origin()
    local running = cc.Director:getInstance():getRunningScene()
    running = running and scene_of(running)
    for level = 2, MOST_LEVELS do
        local info = getinfo(level, "Sf")
        if not info then break end
        if info.func == require then return setmetatable({}, Origin) end
        local subject = info.func and info.what ~= "C" and subject_at(level, info.func)
        if getmetatable(subject) == Origin then return subject end
        if subject then
            local origin = {node = subject, scene = scene_of(subject), running = running}
            return setmetatable(origin, Origin)
        end
    end
    return setmetatable({scene = running}, Origin)
end

local function is_scene_gone(origin)
    if origin.node and not origin.scene then
        origin.scene = tolua.isnull(origin.node) and origin.running
            or not tolua.isnull(origin.node) and scene_of(origin.node)
    end
    return origin.scene and tolua.isnull(origin.scene)
end

local warned = {}

-- The search calls methods of the game's objects, and an error there must not reach the game.
local function watched(f, name)
    local is_known, origin = pcall(find_origin)
    if not is_known then return f end
    return function(dt)
        local ok, is_gone = pcall(is_scene_gone, origin)
        if ok and is_gone and not warned[name] then warned[name] = ask("outlived") ~= 0 end
        f(dt) -- No tail call, so that find_origin sees this level.
    end
end

-- Bindings

local function timed(f, name)
    return function(node, ...)
        local class = node and (node.__cname or tolua.type(node)) or ""
        local start = ask("time")
        f(node, ...)
        ask("add timing", name, class, start)
    end
end

local function unnamed(...)
    ask("name the next", "")
    return ...
end

local function wrap(class, method, flag, decorate)
    local binding = class[method]
    class[method] = function(self, f, ...)
        if type(f) ~= "function" then return binding(self, f, ...) end
        local name = name_of(f)
        if flag and ask(flag) ~= 0 then f = decorate(f, name) end
        ask("name the next", name)
        return unnamed(binding(self, f, ...))
    end
end

wrap(cc.Scheduler, "scheduleScriptFunc", "has traps", watched)
wrap(cc.Node, "scheduleUpdateWithPriorityLua")
wrap(cc.CallFunc, "create", "has timings", timed)
)lua";
    }
};

} // namespace ccsched_dropin

#endif
