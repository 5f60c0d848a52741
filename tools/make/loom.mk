# Model-checks the gate, the turn and the posts: the real library, on loom's atomics and locks.

.PHONY: check-loom

check-loom:
	RUSTFLAGS='--cfg loom' $(CARGO) test --no-default-features \
	    --config profile.dev.package.ccsched.opt-level=0 \
	    --target-dir '$(CARGO_TARGET_DIR)/loom' --test loom
