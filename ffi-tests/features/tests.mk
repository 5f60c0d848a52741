TESTS += $(addprefix features/,scheduling gameplay diagnostics day determinism wake float_modes)

FEATURES_RIG := $(RIG) support/float_mode.cpp
features/scheduling.sources := $(FEATURES_RIG) $(addprefix features/,handles.cpp missed.cpp \
    clocks.cpp long_frames.cpp fixed_step.cpp frame_timers.cpp deadline.cpp owners.cpp)
features/gameplay.sources := $(FEATURES_RIG) $(addprefix features/,floats.cpp retiming.cpp \
    simulation.cpp child_clocks.cpp order.cpp frame_cuts.cpp army.cpp saving.cpp dropping.cpp ids.cpp \
    cures.cpp post_values.cpp)
features/diagnostics.sources := $(FEATURES_RIG) $(addprefix features/,walk.cpp timings.cpp \
    traps.cpp lifecycle.cpp native_traps.cpp text.cpp)
$(foreach name,day determinism wake float_modes, \
    $(eval features/$(name).sources := $(FEATURES_RIG) features/$(name).cpp))
features/wake.needs := threads

# A replayer that can be put in a floating-point mode, as the programs above can.
PROGRAMS += features/replay
features/replay.sources = $(replayer/replay.sources) support/float_mode.cpp

CHECKS += features/in_float_modes
features/in_float_modes: $(addprefix $(OUT)/features/,replay scheduling gameplay diagnostics)
	@features/check-float-modes $^
