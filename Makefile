# Front doors. Cargo builds the library; each file in tools/make/ adds the commands of one topic.

CARGO ?= cargo
CARGO_TARGET_DIR ?= $(CURDIR)/target
export CARGO_TARGET_DIR
LIB_DIR := $(CARGO_TARGET_DIR)/release

.PHONY: lib header

lib:
	@$(CARGO) build --release --quiet
	@[ "$$(uname)" != Linux ] || tools/packaging/hide-symbols '$(LIB_DIR)/libccsched.a' '$(LIB_DIR)/libccsched.a' $(CXX)

# Rewrites include/ccsched.h from src/ffi.
header:
	CCSCHED_WRITE_HEADER=1 $(CARGO) test --test header

include $(wildcard tools/make/*.mk)
