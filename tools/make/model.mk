# docs/testing.md describes these.
# make model                        twenty times the generated programs of `cargo test`, optimised
# make fuzz FUZZER=programs|saves   coverage-guided input; add SANITIZER=address to check memory too
# make mutants MUTATED=FILE...      mutation testing of these files, or else of all with rules

MODEL_ROUNDS ?= 20
FUZZER ?= programs
FUZZ_SECONDS ?= 300
SANITIZER ?= none
# The containers, the vector code, the lock and the diagnostics have tests of their own.
MUTATED ?= $(filter-out %/check.rs %/kernel.rs %/usage.rs, \
    $(wildcard $(addprefix src/,cocos/*.rs dispatch/*.rs native/*.rs native/*/*.rs registry/*.rs)))

.PHONY: model fuzz mutants

# A folder of its own, so that the release library never has these assertions.
model:
	MODEL_ROUNDS=$(MODEL_ROUNDS) CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS=true \
	    CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true \
	    $(CARGO) test --release --no-default-features \
	    --target-dir '$(CARGO_TARGET_DIR)/model' --test model -- --nocapture $(ONLY)

fuzz mutants: SHELL := bash

# RUSTC_BOOTSTRAP lets a stable compiler use the sanitizers.
fuzz:
	. .ci/tools.sh && need_cargo cargo-fuzz 0.13.2 && \
	RUSTC_BOOTSTRAP=1 $(CARGO) fuzz run --fuzz-dir tests/fuzz --sanitizer $(SANITIZER) \
	    --target-dir '$(CARGO_TARGET_DIR)/fuzz' $(FUZZER) -- -max_total_time=$(FUZZ_SECONDS) \
	    -max_len=2048 -len_control=0 -verbosity=0 -print_funcs=0 -print_final_stats=1

# It builds in a copy of the tree, which must not share this one's target folder.
mutants:
	. .ci/tools.sh && need_cargo cargo-mutants 27.1.0 && mkdir -p '$(CARGO_TARGET_DIR)' && \
	env -u CARGO_TARGET_DIR CARGO_PROFILE_DEV_DEBUG=0 MODEL_NO_SHRINK=1 \
	    $(CARGO) mutants --output '$(CARGO_TARGET_DIR)' $(MUTATED:%=--file %)
