# docs/testing.md describes these.
# make model                        twenty times the generated programs of `cargo test`, optimised
# make fuzz FUZZER=programs|saves   coverage-guided input; add SANITIZER=address to check memory too
# make mutants                      mutation testing of the rules

MODEL_ROUNDS ?= 20
FUZZER ?= programs
FUZZ_RUNS ?= 1000000
# The files with the rules. The containers, the vector code, the lock and the diagnostics have
# tests of their own.
MUTATED ?= $(filter-out %/check.rs %/kernel.rs,$(wildcard src/cocos/*.rs src/native/*.rs)) \
    $(wildcard src/native/*/*.rs) $(addprefix src/registry/,entry.rs pending.rs removing.rs restoring.rs) \
    $(addprefix src/dispatch/,cocos.rs hooks.rs lease.rs native.rs posts.rs save.rs state.rs tick.rs)

.PHONY: model fuzz mutants

# A folder of its own, so that the release library never has these assertions.
model:
	MODEL_ROUNDS=$(MODEL_ROUNDS) CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS=true \
	    CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true \
	    $(CARGO) test --release --no-default-features \
	    --target-dir '$(CARGO_TARGET_DIR)/model' --test model -- --nocapture $(ONLY)

# Only the library reports its coverage. Counting the model's too would be slow, and would lead the
# fuzzer towards code that is not under test.
fuzz_flags = -Cpasses=sancov-module $(SANITIZER:%=-Zsanitizer=%)
fuzz_coverage = "-Cllvm-args=-sanitizer-coverage-level=3", \
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters", "-Cllvm-args=-sanitizer-coverage-pc-table"
fuzz_folder = $(CARGO_TARGET_DIR)/fuzz
fuzz_host = $(shell rustc --print host-tuple)

fuzz:
	RUSTC_BOOTSTRAP=1 RUSTFLAGS='$(strip $(fuzz_flags))' $(CARGO) build --release --target $(fuzz_host) \
	    -Zprofile-rustflags --config 'profile.release.package.ccsched.rustflags=[$(fuzz_coverage)]' \
	    --target-dir '$(fuzz_folder)' --manifest-path tests/fuzz/Cargo.toml --bin $(FUZZER)
	mkdir -p '$(fuzz_folder)/corpus/$(FUZZER)'
	'$(fuzz_folder)/$(fuzz_host)/release/$(FUZZER)' -runs=$(FUZZ_RUNS) -max_len=1024 -len_control=0 \
	    -entropic_scale_per_exec_time=1 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
	    -artifact_prefix='$(fuzz_folder)/' '$(fuzz_folder)/corpus/$(FUZZER)'

mutants:
	CARGO_TARGET_DIR='$(CARGO_TARGET_DIR)/mutation' $(CARGO) run --quiet \
	    --manifest-path tests/mutation/Cargo.toml -- '$(CARGO_TARGET_DIR)/mutants' $(MUTATED)
