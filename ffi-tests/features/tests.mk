TESTS += features/scheduling features/diagnostics features/day features/determinism features/wake

features/scheduling.sources := $(RIG) $(addprefix features/,handles.cpp missed.cpp clocks.cpp \
    long_frames.cpp fixed_step.cpp frame_timers.cpp deadline.cpp owners.cpp)
features/diagnostics.sources := $(RIG) $(addprefix features/,walk.cpp timings.cpp traps.cpp text.cpp)
$(foreach name,day determinism wake,$(eval features/$(name).sources := $(RIG) features/$(name).cpp))
features/wake.needs := threads
