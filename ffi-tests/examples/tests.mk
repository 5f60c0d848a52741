# Runs the programs in ../examples. Those with a .expected file here must print exactly that.
define printing_example
TESTS += examples/$1
examples/$1.sources := $(wildcard $(ROOT)/examples/$1.c $(ROOT)/examples/$1.cpp)
examples/$1.command = $$(RUN) $$< > $$<.out && tr -d '\r' < $$<.out | diff examples/$1.expected -
endef
$(foreach file,$(wildcard examples/*.expected), \
    $(eval $(call printing_example,$(basename $(notdir $(file))))))
examples/server.needs := threads
examples/cutscene.flags := -std=c++20

TESTS += examples/game_rules
PROGRAMS += examples/chrome_trace examples/awkward_trace
examples/chrome_trace.sources := $(ROOT)/examples/chrome_trace/main.cpp

ifeq ($(shell pkg-config --atleast-version=2.0.18 sdl2 2>/dev/null && echo found),found)
TESTS += examples/game
examples/game.sources := $(ROOT)/examples/game/main.cpp
examples/game.flags := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags sdl2))
examples/game.libs := $(shell pkg-config --libs sdl2)
examples/game.needs := host plain
examples/game.command = $< --screenshot $<.bmp > $<.out && grep -q '^score [1-9]' $<.out
else
# Not one of CHECKS, which would report it as passed.
.PHONY: run/examples/game
test group/examples: run/examples/game
run/examples/game:
	@echo 'LEFT OUT examples/game: it needs pkg-config and SDL 2.0.18 or later (libsdl2-dev)'
	@test "$$CI" != true || test -n '$(filter host plain,$(LACKS))'
endif
