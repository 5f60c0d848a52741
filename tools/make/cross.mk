# The checks on other platforms and the oldest Rust. They install what they need.

.PHONY: check-cross check-oldest-rust

# `make check-cross TARGETS="aarch64 windows"` picks some; tools/cross/check lists them all.
check-cross:
	@tools/cross/check $(TARGETS)

check-oldest-rust:
	@tools/cross/oldest-rust
