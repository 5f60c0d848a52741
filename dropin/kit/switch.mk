# Turns CCSCHED_EXPERIMENTS=1 into a header that only the drop-in reads, in the folder
# ccsched_switch_dir, so that switching recompiles one file. It sets ccsched_switch_flags.

ccsched_switch_file := $(ccsched_switch_dir)/ccsched_switch.h
ccsched_switch_on := \#define CCSCHED_DROPIN_EXPERIMENTS 1
ccsched_switch := $(if $(filter 1 ON on,$(CCSCHED_EXPERIMENTS)),$(ccsched_switch_on),/* shipping */)

ifeq ($(filter 3.% 4.0 4.0.% 4.1 4.1.%,$(MAKE_VERSION)),)
ifneq ($(ccsched_switch),$(strip $(file <$(ccsched_switch_file))))
$(shell $(call ccsched_mkdir,$(ccsched_switch_dir)))
$(file >$(ccsched_switch_file),$(ccsched_switch))
endif
ccsched_switch_flags := -DCCSCHED_SWAP_SWITCH -I$(ccsched_switch_dir)
else ifeq ($(ccsched_switch),$(ccsched_switch_on))
$(error ccsched: CCSCHED_EXPERIMENTS needs GNU make 4.2. Use $(ccsched_kit)/settings.h instead)
endif
