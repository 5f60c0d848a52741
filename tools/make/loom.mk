# Model-checks the hand-over between threads: the real library, on loom's atomics and locks.

.PHONY: check-loom

check-loom:
	RUSTFLAGS='--cfg loom' $(CARGO) test --no-default-features \
	    --target-dir '$(CARGO_TARGET_DIR)/loom' --test loom
