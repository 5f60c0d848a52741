# Stands in for ndk-build: it reads Android.mk, and prints each module's kind, name and file.

ifndef my-dir
this := $(abspath $(lastword $(MAKEFILE_LIST)))
my-dir = $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
# ndk-build's names for the files to include; here each sets `kind` and names this one.
CLEAR_VARS = $(eval LOCAL_MODULE :=)$(eval LOCAL_SRC_FILES :=)
PREBUILT_STATIC_LIBRARY = $(eval kind := static)$(this)
PREBUILT_SHARED_LIBRARY = $(eval kind := shared)$(this)
# A module that is built from sources prints nothing.
BUILD_STATIC_LIBRARY =
host-mkdir = mkdir -p $1
APP_BUILD_SCRIPT ?= $(abspath $(dir $(this))../../Android.mk)
include $(APP_BUILD_SCRIPT)
all: ; @:
else
$(if $(wildcard $(LOCAL_EXPORT_C_INCLUDES)/ccsched.h),,$(error $(LOCAL_MODULE) exports no header))
$(info $(kind) $(LOCAL_MODULE) $(LOCAL_SRC_FILES))
endif
