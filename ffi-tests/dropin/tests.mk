# The drop-ins, each with the stand-in for its engine. For a version V:
#   dropin_flags.V   finds its headers
#   dropin_engine.V  is what the engine's own library would hold
#   dropin_game.V    is game code that calls nothing but the engine

dropin_versions := 2.0.4 2.2.3 2.2.6 3.0 3.2 3.8 3.15 4.0 axmol

# A version, its folder, its stand-in, its STANDIN_VERSION, and its game files beside those of all.
define dropin_version
dropin_folder.$1 := ../dropin/$2
dropin_standin.$1 := dropin/engine/$3
dropin_flags.$1 := -I../dropin/$2 -Idropin/engine/$3 -DSTANDIN_VERSION=$4
dropin_engine.$1 := $(wildcard ../dropin/$2/*.cpp) dropin/engine/$3/engine.cpp \
    dropin/engine/standin.cpp
dropin_game.$1 := $(patsubst %,dropin/game/%.cpp,scheduler selectors $5)

TESTS += dropin/$1
dropin/$1.sources = $$(dropin_engine.$1) $$(dropin_game.$1) dropin/game/extras.cpp \
    dropin/game/lifecycle.cpp
# UBSan cannot check the dynamic type of an object without RTTI, or of a struct cast to Ref *.
dropin/$1.flags = $$(dropin_flags.$1) $$(dropin_language.$1) -fno-sanitize=vptr
endef
dropin_standin = $(dropin_standin.$1)
dropin_game3 := cocos3 timers cpp11

$(eval $(call dropin_version,2.0.4,2.0.4,2.x,204,cocos2))
$(eval $(call dropin_version,2.2.3,2.1.3-2.2.6,2.x,223,cocos2))
$(eval $(call dropin_version,2.2.6,2.1.3-2.2.6,2.x,226,cocos2 cpp11 threads))
$(eval $(call dropin_version,3.0,3.0-3.1.1,3.x,300,$(dropin_game3)))
$(eval $(call dropin_version,3.2,3.2-3.7.1,3.x,302,$(dropin_game3) threads))
$(eval $(call dropin_version,3.8,3.8-3.14.1,3.x,308,$(dropin_game3)))
$(eval $(call dropin_version,3.15,3.15-3.15.1,3.x,315,$(dropin_game3)))
$(eval $(call dropin_version,4.0,3.16-4.0,3.x,400,$(dropin_game3) threads))
$(eval $(call dropin_version,axmol,axmol,axmol,1000,$(dropin_game3) threads))

dropin_flags.3.0 += -Idropin/engine/3.x/base
dropin_flags.axmol += -std=c++17
dropin_language.2.0.4 := -std=c++98 -fno-exceptions
dropin_language.2.2.3 := -std=c++98 -fno-exceptions

# What diagnostics say depends on the family of engines, and not on the release.
define dropin_diagnostics
TESTS += dropin/diagnostics-$1
dropin/diagnostics-$1.sources := $(dropin_engine.$1) $(patsubst %,dropin/game/%.cpp,actions names no_rtti reports $2)
dropin/diagnostics-$1.flags = $$(dropin/$1.flags)
dropin/diagnostics-$1.needs := host
endef
$(eval $(call dropin_diagnostics,2.0.4))
$(eval $(call dropin_diagnostics,2.2.6,callable_names))
$(eval $(call dropin_diagnostics,4.0,callable_names))

dropin/game/no_rtti.cpp.flags := -fno-rtti

TESTS += dropin/macros-2.2 dropin/macros-4.0
dropin_leftovers := -DCCSCHED_DROPIN_DIAGNOSTICS=CCSCHED_DIAGNOSE_LEFTOVERS \
    -DCCSCHED_DROPIN_ENVIRONMENT=0
dropin/macros-2.2.sources := $(dropin_engine.2.2.3) dropin/game/macros.cpp
dropin/macros-2.2.flags := $(dropin_flags.2.2.3) $(dropin_leftovers) -DCCSCHED_DROPIN_NAMES=0 \
    -DCCSCHED_DROPIN_UPDATE_AGAIN_SETS_PAUSE=1
dropin/macros-4.0.sources := $(dropin_engine.4.0) dropin/game/macros.cpp
dropin/macros-4.0.flags := $(dropin_flags.4.0) $(dropin_leftovers) -DCC_ENABLE_SCRIPT_BINDING=0 \
    -fno-rtti -fno-exceptions

TESTS += dropin/cures
dropin/cures.sources := $(dropin_engine.3.2) dropin/game/cures.cpp
dropin/cures.flags := $(dropin_flags.3.2) -DCCSCHED_DROPIN_MAX_DT=0.25 \
    '-DCCSCHED_DROPIN_CURES=(CCSCHED_CURE_KEEP_REMAINDER|CCSCHED_CURE_REARM)'

TESTS += dropin/refused
dropin/refused.sources := $(dropin_engine.4.0) dropin/game/refused.cpp
dropin/refused.flags := $(dropin_flags.4.0) -DCCSCHED_DROPIN_OPTIONS=0x40000000

# A game links only the engine, so neither header nor object code may lead it to the library.
CHECKS += dropin/headers
dropin_game_objects = $(foreach version,$(dropin_versions), \
    $(foreach source,$(dropin_game.$(version)),$(OUT)/objects/dropin/$(version)/$(subst /,-,$(source)).o))
dropin/headers: $(addprefix build/dropin/,$(dropin_versions))
	@nm -u $(dropin_game_objects) > $(OUT)/dropin/game-symbols
	@cat $(dropin_game_objects:.o=.d) > $(OUT)/dropin/game-headers
	@! grep -E ' _?ccsched_' $(OUT)/dropin/game-symbols
	@! grep 'include/ccsched' $(OUT)/dropin/game-headers

# One program holds all the engines, so each source has the flags of its own.
TESTS += dropin/replay
dropin/replay.sources = $(REPLAYER_SOURCES) dropin/engine/standin.cpp $(wildcard dropin/replay/*.cpp)
dropin/replay/cocos2.cpp.flags := $(dropin_flags.2.2.3)
dropin/replay/cocos3_0.cpp.flags := $(dropin_flags.3.0)
dropin/replay/cocos3_2.cpp.flags := $(dropin_flags.3.2)
dropin/replay/cocos3_8.cpp.flags := $(dropin_flags.3.8)
dropin/replay/cocos3_15.cpp.flags := $(dropin_flags.3.15)
dropin/replay/cocos3.cpp.flags := $(dropin_flags.4.0)
dropin/replay/axmol.cpp.flags := $(dropin_flags.axmol)
dropin/replay.command = replayer/check-traces cocos $(RUN) $(OUT)/dropin/replay$(EXE) && \
    replayer/check-traces axmol $(RUN) $(OUT)/dropin/replay$(EXE)
dropin/replay.needs := exceptions

# Only that it builds and counts the right calls: a test judges no speed.
define dropin_benchmark
dropin/benchmark-$1.sources := $(dropin_engine.$1) ../benches/game/SchedulerBenchmark.cpp
dropin/benchmark-$1.flags := $(dropin_flags.$1) $(dropin_language.$1) -DSCHEDULER_BENCHMARK_MAIN
dropin/benchmark-$1.command = $$(RUN) $(OUT)/dropin/benchmark-$1$(EXE) 0 10 > /dev/null
endef
$(foreach version,$(dropin_versions),$(eval $(call dropin_benchmark,$(version))))
TESTS += $(addprefix dropin/benchmark-,2.0.4 4.0 axmol)
PROGRAMS += $(addprefix dropin/benchmark-,2.2.3 3.0 3.2 3.8 3.15)

dropin_lua := $(OUT)/dropin/lua-5.1
$(dropin_lua)/liblua.a: dropin/lua/build-lua
	@$< $(@D) $(CC) $(OPT)

TESTS += dropin/lua dropin/lua-example
dropin/lua.sources := dropin/lua/scripts.cpp ../examples/lua/binding.c
dropin/lua-example.sources := ../examples/lua/main.c ../examples/lua/binding.c
dropin/lua-example.command = $(RUN) $(OUT)/dropin/lua-example$(EXE) > $(dropin_lua)/output && \
    cat $(dropin_lua)/output && diff dropin/lua/example.expected $(dropin_lua)/output

define dropin_with_lua
$1.deps := $(dropin_lua)/liblua.a
$1.flags := -I../examples/lua -isystem $(dropin_lua)
$1.libs := $(dropin_lua)/liblua.a -lm
$1.needs := host
endef
$(foreach name,dropin/lua dropin/lua-example dropin/lua-diagnostics, \
    $(eval $(call dropin_with_lua,$(name))))

TESTS += dropin/lua-diagnostics
dropin/lua-diagnostics.sources := $(dropin_engine.4.0) dropin/lua/diagnostics.cpp
dropin/lua-diagnostics.flags += $(dropin_flags.4.0)
