# The recorder and the player. This file uses the variables of dropin/tests.mk.

TESTS += recording/replay
recording/replay.sources := recording/replay.cpp replayer/arguments.cpp replayer/words.cpp
recording/replay.command = recording/check-samples $(RUN) $(OUT)/recording/replay$(EXE)
recording/replay.needs := exceptions

# A sample that is spelled out gives the same answer.
TESTS += recording/spell_out
recording/spell_out.sources := recording/spell_out.cpp replayer/arguments.cpp replayer/words.cpp
recording/spell_out.command = recording/check-samples sh -c \
    '$(RUN) $(OUT)/recording/spell_out$(EXE) | $(RUN) $(OUT)/recording/replay$(EXE) "$$@"' replay
recording/spell_out.needs := exceptions host
$(OUT)/recording/spell_out$(EXE): | $(OUT)/recording/replay$(EXE)

TESTS += recording/format
recording/format.needs := exceptions

PROGRAMS += recording/fuzz_reader

# The player, built as a user builds it. It shares the engine's objects with the drop-in's tests.
define recording_player
PROGRAMS += recording/player-$1
recording/player-$1.sources := $(dropin_engine.$1) ../tools/player/SchedulerPlayer.cpp
recording/player-$1.flags = $$(dropin/$1.flags)
endef
$(foreach version,$(dropin_versions),$(eval $(call recording_player,$(version))))
../tools/player/SchedulerPlayer.cpp.flags := -DSCHEDULER_PLAYER_MAIN -DSCHEDULER_PLAYER_CURES

# A game records itself, and both the player and the C interface play the result.
define recording_round_trip
TESTS += recording/game-$1
recording/game-$1.sources := $(dropin_engine.$1) recording/game.cpp
recording/game-$1.flags = $$(dropin/$1.flags) -DCCSCHED_DROPIN_RECORD=1
recording/game-$1.command = RUN='$$(RUN)' recording/check-round-trip \
    $(patsubst %,$(OUT)/recording/%$(EXE),game-$1 player-$1 replay)
recording/game-$1.needs := threads exceptions host
$(OUT)/recording/game-$1$(EXE): | $(patsubst %,$(OUT)/recording/%$(EXE),player-$1 replay)
endef
$(foreach version,2.0.4 4.0 axmol,$(eval $(call recording_round_trip,$(version))))
# The recorder is compiled as the engine is, in 2.x as C++98. Only the game needs more.
recording/game.cpp.flags := -std=c++17 -fexceptions

# The settings of a build for experiments, which is told that it runs on a phone, and of one to ship.
PROGRAMS += recording/experiments recording/shipping
recording/experiments.sources := $(dropin_engine.3.2) recording/uneven.cpp
recording/experiments.flags = $(dropin/3.2.flags) -DCCSCHED_DROPIN_EXPERIMENTS=1 \
    -DCCSCHED_DROPIN_RECORD_IN_WRITABLE_FOLDER=1
recording/shipping.sources := $(recording/experiments.sources)
recording/shipping.flags = $(dropin/3.2.flags)
CHECKS += recording/settings
recording/settings: $(patsubst %,$(OUT)/recording/%$(EXE),experiments shipping replay)
	@recording/check-settings $(abspath $^)

CHECKS += recording/compare
recording/compare: $(OUT)/recording/experiments$(EXE)
	@python3 -B recording/test_compare.py $(LIB_DIR) $< \
	    $(filter-out %uneven.cpp.o,$(call objects,recording/experiments))

CHECKS += recording/amalgamation
recording/amalgamation:
	@../tools/player/amalgamate | cmp -s - ../tools/player/SchedulerPlayer.cpp || \
	    { echo 'tools/player/SchedulerPlayer.cpp is stale: run "make player"' >&2; exit 1; }
