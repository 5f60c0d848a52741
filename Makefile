# Front doors. Cargo builds the library; each file in tools/make/ adds the commands of one topic.

CARGO ?= cargo
CARGO_TARGET_DIR ?= $(CURDIR)/target
export CARGO_TARGET_DIR
LIB_DIR := $(CARGO_TARGET_DIR)/release
HIDDEN_ARCHIVE := $(CARGO_TARGET_DIR)/lib/libccsched.a

.PHONY: lib header

# Builds cargo's libraries in $(LIB_DIR). On Linux it also writes $(HIDDEN_ARCHIVE), which
# exports only the functions of ccsched.h.
lib:
	@$(CARGO) build --release --quiet --no-default-features
	@[ "$$(uname)" != Linux ] || [ '$(HIDDEN_ARCHIVE)' -nt '$(LIB_DIR)/libccsched.a' ] || \
	    tools/packaging/hide-symbols '$(LIB_DIR)/libccsched.a' '$(HIDDEN_ARCHIVE)' $(CXX)

# Rewrites include/ccsched.h from src/ffi.
header:
	CCSCHED_WRITE_HEADER=1 $(CARGO) test --test header

include $(wildcard tools/make/*.mk)
