TESTS += features/scheduling features/diagnostics features/day features/determinism features/wake

features/scheduling.sources := $(addprefix features/,handles.cpp missed.cpp clocks.cpp \
    long_frames.cpp fixed_step.cpp frame_timers.cpp deadline.cpp owners.cpp)
features/diagnostics.sources := $(addprefix features/,walk.cpp timings.cpp traps.cpp text.cpp)
features/wake.needs := threads
