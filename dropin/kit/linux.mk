# The makefiles of a 2.x engine and its games include this. If prebuilt/ has a library for the
# compiler's platform, the build gets the drop-in. See README.md.

ccsched_kit := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
ccsched_platform := $(or $(CCSCHED_RUST_TARGET),$(shell \
    $(CXX) $(filter -m% --target=%,$(CXXFLAGS)) -x c++ -E -P $(ccsched_kit)/rust-target.c.in | \
    sed -n 's/[" ]//g; s/.*rust-target\[\(.*\)\].*/\1/p'))
ccsched_library := $(wildcard $(ccsched_kit)/prebuilt/$(ccsched_platform)/libccsched.a)
# Only the engine's own makefile has this.
ccsched_object := $(filter %/CCScheduler.o,$(OBJECTS))

ifneq ($(ccsched_library),)
DEFINES += -DCCSCHED_SWAP=1
INCLUDES += -I$(ccsched_kit)/include
ifneq ($(ccsched_object),)
ccsched_switch_dir := $(or $(OBJ_DIR),.)/ccsched-switch
ccsched_mkdir = mkdir -p $1
include $(ccsched_kit)/switch.mk
INCLUDES += $(ccsched_switch_flags)
STATICLIBS += $(ccsched_library) -lpthread -ldl -lm
$(ccsched_object): $(ccsched_library) $(ccsched_kit)/settings.h \
    $(if $(ccsched_switch_flags),$(ccsched_switch_file))
endif
else ifneq ($(ccsched_object),)
$(info ccsched: this build has the STOCK scheduler, because its platform is not converted. To \
    convert it, run swap.py with --target $(ccsched_platform).)
endif
