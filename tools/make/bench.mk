# make bench                       the benchmark, as a table
# make -s bench JSON=1             the same, as one JSON object to a line
# make bench ARGS=--help           its filters
# make bench-chart RESULTS=FILE    draws such JSON as docs/images/performance.svg

BENCH_DIR := $(CARGO_TARGET_DIR)/bench
BENCH_JOBS ?= 2
BENCH_CXX = $(CXX) -std=c++17 -O2 -DNDEBUG -falign-loops=32 -Wall -Wextra -Werror -Iinclude \
	$(CPPFLAGS) $(CXXFLAGS)
BENCH_MODULE = $(BENCH_CXX) -shared -fPIC $(LDFLAGS) -o $@ $<
BENCH_CCSCHED = -L$(LIB_DIR) -lccsched -Wl,-rpath,$(abspath $(LIB_DIR))
BENCH_HEADERS := include/ccsched.h \
	$(wildcard benches/*.h benches/harness/*.h benches/cases/*.h benches/peers/*.h)
BENCH_SOURCES := benches/main.cpp benches/catalogue.cpp $(wildcard benches/cases/*.cpp) \
	$(filter-out %/bare_loop.cpp,$(wildcard benches/harness/*.cpp))
BENCH_OBJECTS := $(BENCH_SOURCES:benches/%.cpp=$(BENCH_DIR)/%.o)
BENCH_PEERS := $(patsubst %,$(BENCH_DIR)/peer-%.so,nexus-timer asio libuv native)
BENCH_WHEEL := benches/peers/wheel

# Succeeds if the header $(1) is installed.
bench_has = echo | $(BENCH_CXX) -E -x c++ -include $(1) - >/dev/null 2>&1

.PHONY: bench bench-build bench-chart

# The build talks on stderr, so that stdout holds only results.
bench:
	@$(MAKE) -s -j$(BENCH_JOBS) bench-build >&2
	@$(BENCH_DIR)/bench $(if $(filter-out 0,$(JSON)),--json) $(ARGS)

bench-build: lib $(BENCH_DIR)/bench $(BENCH_PEERS)

bench-chart: $(BENCH_DIR)/chart
	$(if $(RESULTS),,$(error Set RESULTS to a file written by `make -s bench JSON=1`))
	$< <'$(RESULTS)' >$<.svg
	mkdir -p docs/images
	mv $<.svg docs/images/performance.svg

$(BENCH_DIR)/%.o: benches/%.cpp $(BENCH_HEADERS)
	@mkdir -p $(@D)
	$(BENCH_CXX) -c -o $@ $<

$(BENCH_DIR)/bench: $(BENCH_OBJECTS) $(BENCH_DIR)/libbare_loop.so | lib
	$(BENCH_CXX) $(LDFLAGS) -o $@ $(BENCH_OBJECTS) $(BENCH_CCSCHED) \
		-L$(@D) -lbare_loop -Wl,-rpath,$(abspath $(@D)) -ldl

$(BENCH_DIR)/libbare_loop.so: benches/harness/bare_loop.cpp $(BENCH_HEADERS) | $(BENCH_DIR)
	$(BENCH_MODULE)

$(BENCH_DIR)/chart: benches/chart.cpp | $(BENCH_DIR)
	$(BENCH_CXX) $(LDFLAGS) -o $@ $<

$(BENCH_DIR)/peer-native.so: benches/peers/native.cpp $(BENCH_HEADERS) | lib $(BENCH_DIR)
	$(BENCH_MODULE) $(BENCH_CCSCHED)

# The other peers are optional: the benchmark names each one whose module it does not find.
$(BENCH_DIR)/peer-libuv.so: benches/peers/libuv.cpp benches/peers/peer.h | $(BENCH_DIR)
	if $(call bench_has,uv.h); then $(BENCH_MODULE) -luv; fi || rm -f $@

# With hidden symbols, Asio calls its own functions directly, as it would in a program.
$(BENCH_DIR)/peer-asio.so: benches/peers/asio.cpp benches/peers/peer.h | $(BENCH_DIR)
	if $(call bench_has,asio/version.hpp); then \
		$(BENCH_MODULE) -fvisibility=hidden -DASIO_DISABLE_VISIBILITY -pthread; \
	fi || rm -f $@

$(BENCH_DIR)/peer-nexus-timer.so: $(wildcard $(BENCH_WHEEL)/Cargo.* $(BENCH_WHEEL)/src/*) | $(BENCH_DIR)
	CARGO_NET_RETRY=0 CARGO_HTTP_TIMEOUT=15 $(CARGO) build --release --locked --quiet \
		--manifest-path $(BENCH_WHEEL)/Cargo.toml --target-dir $(@D)/wheel \
		&& cp $(@D)/wheel/release/libpeer_wheel.$(if $(filter Darwin,$(shell uname)),dylib,so) $@ \
		|| rm -f $@

$(BENCH_DIR):
	@mkdir -p $@
