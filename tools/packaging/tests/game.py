"""Runs a timer through ctypes. The argument is the path of the shared library."""

import ctypes
import sys
from ctypes import c_double, c_float, c_uint32, c_void_p

Callback = ctypes.CFUNCTYPE(None, c_void_p, c_float)

lib = ctypes.CDLL(sys.argv[1])
lib.ccsched_schedule_timer.argtypes = [
    c_void_p,
    c_void_p,
    Callback,
    c_double,
    c_uint32,
    c_double,
]
lib.ccsched_tick.argtypes = [c_void_p, c_double]

calls: list[float] = []
callback = Callback(lambda _target, dt: calls.append(dt))
scheduler = c_void_p()
assert lib.ccsched_create(None, ctypes.byref(scheduler)) == 0
assert lib.ccsched_schedule_timer(scheduler, 1, callback, 0.5, 1, 0) == 0
for _ in range(8):
    assert lib.ccsched_tick(scheduler, 0.25) == 0
assert lib.ccsched_destroy(scheduler) == 0
print(calls)
