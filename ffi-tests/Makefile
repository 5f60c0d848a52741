# Builds and runs the C and C++ test programs. `cargo test`, the sanitizers and the cross builds
# all come through here, and differ only in the variables below. Paths start at this folder.
#
#   make -C ffi-tests                    run everything
#   make -C ffi-tests group/c-api        run the tests whose names begin with c-api/
#   make -C ffi-tests run/c-api/threads  run one; build/NAME only builds it, as $(OUT)/NAME$(EXE)
#   CHECK_ONLY=name make -C ...          run only the TEST of that name in a program
#   make -C ffi-tests build              build everything
#
# Each folder's tests.mk adds names (folder/name) to these lists:
#   TESTS       programs that pass by exiting with 0
#   PROGRAMS    programs that are built on demand, and not run
#   CHECKS      phony targets with a recipe of their own, which cannot leave the build machine
# and may set, for each name:
#   NAME.sources   its .c and .cpp files; the default is NAME.c or NAME.cpp
#   NAME.flags     compiler flags; a -std= here wins. FILE.flags does the same for one source
#   NAME.libs      linker flags
#   NAME.deps      files to make before it is compiled
#   NAME.args      its arguments
#   NAME.command   the command that runs it, if that is not $(RUN) program arguments
#   NAME.needs     any of: threads, exceptions, big (a gigabyte, or minutes when emulated), host
#                  (the build machine's own system and libraries), plain (no sanitizer or valgrind)

ROOT := ..
# The folder that holds libccsched.
LIB_DIR ?= $(ROOT)/target/release
# The linker flags for the library. A static library named here is a prerequisite too.
LINK_LIB ?= -L'$(LIB_DIR)' -lccsched -Wl,-rpath,'$(abspath $(LIB_DIR))'
OUT ?= $(ROOT)/target/ffi-tests/release
EXE ?=
# Goes before each program that is run: an emulator, node or valgrind.
RUN ?=
# What this platform or tool cannot offer, in the words of NAME.needs.
LACKS ?=
OPT ?= -O0
# For both compiling and linking, such as -fsanitize=address.
FLAGS ?=
THREAD_FLAGS ?= $(if $(filter threads,$(LACKS)),,-pthread)
WARNINGS := -Wall -Wextra -Werror

.DEFAULT_GOAL := test
.DELETE_ON_ERROR:
.SUFFIXES:

TESTS :=
PROGRAMS :=
CHECKS :=
# The source of the fixture in support/rig.hpp.
RIG := support/rig.cpp
include $(sort $(wildcard */tests.mk))

sources = $(or $($1.sources),$(wildcard $1.c $1.cpp),$(error $1 has no sources))
missing = $(filter $(LACKS),$($1.needs) $(if $(filter $1,$(CHECKS)),host plain))
available = $(foreach name,$1,$(if $(call missing,$(name)),,$(name)))
equal = $(and $(findstring x$1,x$2),$(findstring x$2,x$1))
# Programs with the same flags share their objects, in the folder of the first of them.
$(foreach name,$(TESTS) $(PROGRAMS),$(eval $(name).key := $$(strip $$($(name).flags) $$($(name).deps))))
$(foreach name,$(TESTS) $(PROGRAMS),$(eval $(name).folder := $(firstword \
    $(foreach other,$(TESTS) $(PROGRAMS),$(if $(call equal,$($(name).key),$($(other).key)),$(other))))))
object = $(OUT)/objects/$($1.folder)/$(subst /,-,$(subst ../,,$2)).o
objects = $(foreach source,$(call sources,$1),$(call object,$1,$(source)))
compiler = $(if $(filter %.cpp,$1),$(CXX),$(CC))
# Tests that do without a feature see CHECK_LACKS_threads and the like.
source_flags = $(if $(filter %.cpp,$2),-std=c++11,-std=c99) $(WARNINGS) -I$(ROOT)/include -Isupport \
    $(LACKS:%=-DCHECK_LACKS_%) $($1.flags) $($2.flags)

# Other settings in the same OUT folder must not reuse its objects.
SETTINGS := $(strip $(CC) $(CXX) $(OPT) $(FLAGS) $(THREAD_FLAGS) $(LACKS) $(LINK_LIB) $(LDFLAGS))
.PHONY: always
$(OUT)/settings: export SETTINGS := $(SETTINGS)
$(OUT)/settings: always
	@mkdir -p $(@D)
	@printf '%s\n' "$$SETTINGS" | cmp -s - $@ || printf '%s\n' "$$SETTINGS" > $@

# Reading the standard headers is half the time of compiling a test, so that is done once. Sources
# from outside this folder do without, which shows that they include what they use.
PRECOMPILED := $(OUT)/standard.hpp
$(PRECOMPILED).gch: support/standard.hpp $(OUT)/settings
	@cp $< $(PRECOMPILED)
	@$(CXX) $(OPT) $(FLAGS) $(THREAD_FLAGS) -std=c++11 -x c++-header -c $(PRECOMPILED) -o $@
# Any other flag may change what the standard headers mean.
language_flags = $(filter -D_%,$1) $(filter-out -I% -D% -W% -fno-sanitize=vptr,$1)
precompiled = $(if $(strip $(filter ../% %.c,$2) $(call language_flags,$($1.flags) $($2.flags))),,$(PRECOMPILED))

define object_rule
$(call object,$1,$2).has_rule := yes
$(call object,$1,$2): $2 $(OUT)/settings $($1.deps) $(wildcard $(dir $1)tests.mk $(dir $2)tests.mk) \
    $(addsuffix .gch,$(call precompiled,$1,$2))
	@mkdir -p $$(@D)
	@$(call compiler,$2) $$(OPT) $$(FLAGS) $$(THREAD_FLAGS) $$(call source_flags,$1,$2) \
	    $(addprefix -include ,$(call precompiled,$1,$2)) -MMD -MP -c $$< -o $$@
-include $(patsubst %.o,%.d,$(call object,$1,$2))
endef

define program_rule
$(OUT)/$1$(EXE): $(call objects,$1) $(filter %.a,$(LINK_LIB))
	@mkdir -p $$(@D)
	@$(call compiler,$(call sources,$1)) $$(OPT) $$(FLAGS) $$(THREAD_FLAGS) $$(filter %.o,$$^) \
	    $$($1.libs) $$(LINK_LIB) $$(LDFLAGS) -o $$@
.PHONY: build/$1
build/$1: $(OUT)/$1$(EXE)
endef

# describe/NAME builds a program, and prints its name, sources and command for `cargo test`.
define run_rule
.PHONY: run/$1 describe/$1
ifneq ($(call missing,$1),)
run/$1:
	@echo 'LEFT OUT $1: it needs $(call missing,$1)'
else ifneq ($(filter $1,$(CHECKS)),)
.PHONY: $1
run/$1: $1
	@echo 'passed   $1'
else
describe/$1: $(OUT)/$1$(EXE)
	@:$$(info $1	$$(call sources,$1)	$$(or $$($1.command),$$(RUN) $$< $$($1.args)))
run/$1: $(OUT)/$1$(EXE)
	@$$(or $$($1.command),$$(RUN) $$< $$($1.args))
	@echo 'passed   $1'
endif
endef

$(foreach name,$(TESTS) $(PROGRAMS),$(eval $(call program_rule,$(name))) \
    $(foreach source,$(call sources,$(name)),$(if $($(call object,$(name),$(source)).has_rule),, \
    $(eval $(call object_rule,$(name),$(source))))))
$(foreach name,$(TESTS) $(CHECKS),$(eval $(call run_rule,$(name))) \
    $(eval group/$(firstword $(subst /, ,$(name))): run/$(name)))

.PHONY: test build list compile-commands
test: $(addprefix run/,$(TESTS) $(CHECKS))
build: $(addprefix build/,$(call available,$(TESTS)))
list:
	@printf '%s\n' $(TESTS) $(CHECKS)

# One line for each source of each program, with its flags, for clang-tidy.
compile-commands: $(foreach name,$(TESTS) $(PROGRAMS),$($(name).deps))
	@:$(foreach name,$(TESTS) $(PROGRAMS),$(foreach source,$(call sources,$(name)), \
	    $(info $(source) $(strip $(call source_flags,$(name),$(source))))))
