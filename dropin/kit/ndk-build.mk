# The engine's Android.mk includes this, and links the module ccsched_swap. That is the library in
# prebuilt/ for this ABI, or else empty. The scheduler's header makes the same choice by itself,
# since some of the engine's modules would not get a flag from here. See README.md.

ccsched_kit := $(strip $(ccsched_kit))
LOCAL_PATH := $(ccsched_kit)

ccsched_target.arm64-v8a := aarch64-linux-android
ccsched_target.armeabi-v7a := armv7-linux-androideabi
ccsched_target.x86 := i686-linux-android
ccsched_target.x86_64 := x86_64-linux-android
ccsched_target := $(ccsched_target.$(TARGET_ARCH_ABI))
ccsched_library := prebuilt/$(ccsched_target)/libccsched.a
ccsched_api := $(or $(TARGET_PLATFORM_LEVEL),$(TARGET_PLATFORM:android-%=%))

ccsched_reason :=
ifeq ($(ccsched_target),)
ccsched_reason := ccsched has no library for this ABI
else ifneq ($(filter $(ccsched_api),3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20),)
ccsched_reason := ccsched needs Android API level 21, and this build is for level $(ccsched_api)
else ifeq ($(wildcard $(LOCAL_PATH)/$(ccsched_library)),)
ccsched_reason := it is not converted. To convert it, run swap.py with --target $(ccsched_target)
endif

include $(CLEAR_VARS)
LOCAL_MODULE := ccsched_swap
ifneq ($(ccsched_reason),)
$(info ccsched: $(TARGET_ARCH_ABI) has the STOCK scheduler, because $(ccsched_reason).)
include $(BUILD_STATIC_LIBRARY)
else
ccsched_switch_dir := $(abspath $(TARGET_OBJS))/ccsched-switch
ccsched_mkdir = $(call host-mkdir,$1)
include $(ccsched_kit)/switch.mk
LOCAL_SRC_FILES := $(ccsched_library)
LOCAL_EXPORT_C_INCLUDES := $(LOCAL_PATH)/include
LOCAL_EXPORT_CFLAGS := $(ccsched_switch_flags)
LOCAL_EXPORT_LDLIBS := -ldl -llog -lm
LOCAL_EXPORT_LDFLAGS := -Wl,--exclude-libs,libccsched.a
include $(PREBUILT_STATIC_LIBRARY)
endif
