# Installing and packing, both by way of CMakeLists.txt. See docs/platforms.md.

PREFIX ?= /usr/local
CMAKE ?= cmake
# For the configuration, such as -DCMAKE_TOOLCHAIN_FILE=... or -DCMAKE_INSTALL_LIBDIR=lib64.
CMAKE_FLAGS ?=
# CMake keeps its first compiler, so each set of flags has a folder of its own.
cmake_dir = $(CARGO_TARGET_DIR)/cmake/$(firstword $(shell echo $(CC) $(CMAKE_FLAGS) | cksum))

.PHONY: installable install dist source-dist check-packaging check-abi check-released abi-baseline

# Apart from `install`, so that `sudo make install` finds everything built and needs no Rust.
installable:
	@command -v $(CMAKE) >/dev/null || { echo 'error: installing needs CMake 3.16 or later' >&2; exit 1; }
	@test -f '$(cmake_dir)/cmake_install.cmake' || $(CMAKE) -S . -B '$(cmake_dir)' \
	    -DCMAKE_INSTALL_LIBDIR=lib -DCCSCHED_CARGO_TARGET_DIR='$(CARGO_TARGET_DIR)' $(CMAKE_FLAGS)
	@MAKEFLAGS= $(CMAKE) --build '$(cmake_dir)'

install: export DESTDIR := $(DESTDIR)
install: export PREFIX := $(PREFIX)
install: installable
	@$(CMAKE) --install '$(cmake_dir)' --prefix "$$PREFIX"

dist: installable
	@set -e; name=$$(cat '$(cmake_dir)/package/name'); dist='$(CARGO_TARGET_DIR)/dist'; \
	rm -rf "$$dist/$$name"; \
	DESTDIR= $(CMAKE) --install '$(cmake_dir)' --prefix "$$dist/$$name" >/dev/null; \
	tar -C "$$dist" -czf "$$dist/$$name.tar.gz" "$$name"; \
	rm -rf "$$dist/$$name"; \
	echo "$$dist/$$name.tar.gz"

source-dist:
	@CARGO='$(CARGO)' tools/packaging/source-dist '$(CARGO_TARGET_DIR)/dist'

check-packaging:
	@tools/packaging/check

check-abi: lib
	@tests/abi/check '$(LIB_DIR)/libccsched.so'

check-released: lib
	@tests/abi/check-released '$(LIB_DIR)'

# Adds what is new to the baseline. It refuses to record a break.
abi-baseline: lib
	@tests/abi/check --record '$(LIB_DIR)/libccsched.so'
