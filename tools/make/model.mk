# make model    twenty times the generated programs of `cargo test`, optimised (docs/testing.md)

MODEL_ROUNDS ?= 20

.PHONY: model

# A folder of its own, so that the release library never has these assertions.
model:
	MODEL_ROUNDS=$(MODEL_ROUNDS) CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS=true \
	    CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true \
	    $(CARGO) test --release --no-default-features \
	    --target-dir '$(CARGO_TARGET_DIR)/model' --test model -- --nocapture $(ONLY)
