# The checks on other platforms and the oldest Rust. They install what they need.

.PHONY: check-cross check-oldest-rust

# `make check-cross TARGETS="aarch64 windows"` picks some; cross/check lists them all.
check-cross:
	@cross/check $(TARGETS)

check-oldest-rust:
	@cross/oldest-rust
