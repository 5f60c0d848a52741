# The ndk-build modules of ccsched. See docs/platforms.md.
#
#   LOCAL_STATIC_LIBRARIES += ccsched_static
#   ...
#   $(call import-module,ccsched)
#
# Cargo builds the static library while ndk-build reads this file. To do without Rust, set
# CCSCHED_PREBUILT to a folder that holds ABI/libccsched.a or ABI/libccsched.so; the latter gives
# the module ccsched_shared. Set CCSCHED_CARGO to cargo's path if it is not on the PATH.

LOCAL_PATH := $(call my-dir)

ccsched_target.arm64-v8a := aarch64-linux-android
ccsched_target.armeabi-v7a := armv7-linux-androideabi
ccsched_target.x86 := i686-linux-android
ccsched_target.x86_64 := x86_64-linux-android
ccsched_target := $(ccsched_target.$(TARGET_ARCH_ABI))

ccsched_api := $(or $(TARGET_PLATFORM_LEVEL),$(TARGET_PLATFORM:android-%=%))
ifneq ($(filter $(ccsched_api),3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20),)
ccsched_too_old := ccsched needs Android API level 21 or later, and this build is for level \
    $(ccsched_api). Set APP_PLATFORM := android-21 in Application.mk, and raise the app's \
    minSdkVersion (PROP_MIN_SDK_VERSION in gradle.properties) to 21
# Only the shared library links at a lower level, and the game then fails to load on such a phone.
ifeq ($(if $(CCSCHED_PREBUILT),$(wildcard $(CCSCHED_PREBUILT)/$(TARGET_ARCH_ABI)/libccsched.so)),)
$(error $(ccsched_too_old))
endif
$(warning $(ccsched_too_old))
endif

ifdef CCSCHED_PREBUILT
ccsched_dir := $(abspath $(CCSCHED_PREBUILT))/$(TARGET_ARCH_ABI)
ifeq ($(wildcard $(ccsched_dir)/libccsched.a $(ccsched_dir)/libccsched.so),)
$(error ccsched: neither libccsched.a nor libccsched.so is in $(ccsched_dir))
endif
else ifeq ($(ccsched_target),)
$(error ccsched: no library for the ABI '$(TARGET_ARCH_ABI)'; use arm64-v8a, armeabi-v7a, x86 or x86_64)
else
ccsched_cargo_dir := $(abspath $(or $(CARGO_TARGET_DIR),$(LOCAL_PATH)/target))
ccsched_dir := $(ccsched_cargo_dir)/$(ccsched_target)/release
ifneq ($(strip $(shell $(or $(CCSCHED_CARGO),cargo) rustc --quiet --lib --release --locked \
    --no-default-features --crate-type staticlib --config "$(LOCAL_PATH)/.cargo/config.toml" \
    --manifest-path "$(LOCAL_PATH)/Cargo.toml" --target $(ccsched_target) \
    --target-dir "$(ccsched_cargo_dir)" -- -Cforce-frame-pointers=yes && echo built)),built)
$(error ccsched: cargo failed. Install Rust from https://rustup.rs, then run: rustup target add $(ccsched_target))
endif
endif

# Not $(wildcard) for cargo's file: make may have read that folder before cargo wrote to it.
ifneq ($(if $(CCSCHED_PREBUILT),$(wildcard $(ccsched_dir)/libccsched.a),built),)
include $(CLEAR_VARS)
LOCAL_MODULE := ccsched_static
LOCAL_SRC_FILES := $(ccsched_dir)/libccsched.a
LOCAL_EXPORT_C_INCLUDES := $(LOCAL_PATH)/include
LOCAL_EXPORT_LDLIBS := -ldl -llog -lm
LOCAL_EXPORT_LDFLAGS := -Wl,--exclude-libs,libccsched.a -Wl,-z,max-page-size=16384
include $(PREBUILT_STATIC_LIBRARY)
endif

ifneq ($(if $(CCSCHED_PREBUILT),$(wildcard $(ccsched_dir)/libccsched.so)),)
include $(CLEAR_VARS)
LOCAL_MODULE := ccsched_shared
LOCAL_SRC_FILES := $(ccsched_dir)/libccsched.so
LOCAL_EXPORT_C_INCLUDES := $(LOCAL_PATH)/include
include $(PREBUILT_SHARED_LIBRARY)
endif
