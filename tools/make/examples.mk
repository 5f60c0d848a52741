# The programs in examples/, which ffi-tests/examples/tests.mk describes.

EXAMPLES := slow_motion fixed_step saved_game rollback cutscene server chrome_trace game
EXAMPLE_OUT := $(CARGO_TARGET_DIR)/ffi-tests/examples
# Make cannot take a space in a file name, and the path of the clone may have one.
from_ffi_tests = $(subst $(CURDIR)/,../,$1)

.PHONY: $(EXAMPLES:%=example/%)

# `make example/game` builds that example and runs it, with ARGS if given.
$(EXAMPLES:%=example/%): example/%: lib
	@$(MAKE) --silent --no-print-directory -C ffi-tests build/examples/$* OPT=-O2 \
	    LIB_DIR='$(call from_ffi_tests,$(LIB_DIR))' OUT='$(call from_ffi_tests,$(EXAMPLE_OUT))' >&2
	@'$(EXAMPLE_OUT)/examples/$*' $(ARGS)
