-- Runs a timer through LuaJIT's FFI. The argument is the path of the shared library.
local ffi = require("ffi")
ffi.cdef([[
typedef struct ccsched_t ccsched_t;
int32_t ccsched_create(const void *options, ccsched_t **scheduler);
int32_t ccsched_schedule_timer(ccsched_t *scheduler, void *target, void (*callback)(void *, float),
                               double interval, uint32_t repeat, double delay);
int32_t ccsched_tick(ccsched_t *scheduler, double dt);
int32_t ccsched_destroy(ccsched_t *scheduler);
]])
local lib = ffi.load(arg[1])

local out = ffi.new("ccsched_t *[1]")
assert(lib.ccsched_create(nil, out) == 0)
local scheduler = out[0]

-- LuaJIT cannot call back into Lua from a call that it has compiled.
local function tick(dt)
  assert(lib.ccsched_tick(scheduler, dt) == 0)
end
jit.off(tick)

local calls = {}
local function record(_, dt)
  calls[#calls + 1] = dt
end
assert(lib.ccsched_schedule_timer(scheduler, out, record, 0.5, 1, 0) == 0)
for _ = 1, 1000 do
  tick(0.25)
end
assert(lib.ccsched_destroy(scheduler) == 0)
print(table.concat(calls, " "))
