C_API_RIG := $(RIG) c-api/operations.cpp c-api/places.cpp

TESTS += c-api/plain

TESTS += c-api/promises
c-api/promises.sources := $(C_API_RIG) $(addprefix c-api/,$(addsuffix .cpp, \
    bad_input basics crashes differences extremes lifetimes memory post_queue reentry))
# Every kind of refusal happens in there, and the library must not print a word.
c-api/promises.command = said=$$($(RUN) $(OUT)/c-api/promises$(EXE) 2>&1) && test -z "$$said" \
    || { printf '%s\n' "$$said" >&2; exit 1; }

TESTS += c-api/unwinding
c-api/unwinding.sources := $(C_API_RIG) c-api/unwinding.cpp
c-api/unwinding.needs := exceptions

TESTS += c-api/threads
c-api/threads.sources := $(C_API_RIG) $(addprefix c-api/threads_,guests.cpp posts.cpp turns.cpp)
c-api/threads.needs := threads

TESTS += c-api/events
c-api/events.needs := threads exceptions

TESTS += c-api/limits
c-api/limits.sources := $(RIG) c-api/limits.cpp
c-api/limits.needs := big threads
# The cap on time; the rig has the cap on memory.
c-api/limits.command = ulimit -t 900 && $(RUN) $(OUT)/c-api/limits$(EXE)

# The first replaces glibc's malloc, as the sanitizers and valgrind do. The second counts sleeps and
# bytes of stack, which those add to.
ifneq ($(shell getconf GNU_LIBC_VERSION 2>/dev/null),)
c-api/own_allocator.needs := host plain
else
c-api/own_allocator.needs := glibc
override LACKS += glibc
endif
TESTS += c-api/own_allocator c-api/host_threads
c-api/host_threads.sources := $(RIG) c-api/host_threads.cpp
c-api/host_threads.needs := threads $(c-api/own_allocator.needs)

TESTS += c-api/hello
c-api/hello.sources := $(ROOT)/examples/hello.c
c-api/hello.command = $(RUN) $(OUT)/c-api/hello$(EXE) >$(OUT)/c-api/hello.out \
    && tr -d '\r' <$(OUT)/c-api/hello.out | diff c-api/hello.expected -

TESTS += c-api/demo
c-api/demo.sources := $(ROOT)/examples/demo.cpp
c-api/demo.needs := threads
c-api/demo.command = $(RUN) $(OUT)/c-api/demo$(EXE) >$(OUT)/c-api/demo.out \
    && awk '{ ++n[$$1] } END { exit !(n["update"] && n["Custom"] == 3 && n["Once"] == 1) }' \
    $(OUT)/c-api/demo.out

CHECKS += c-api/standards c-api/exports
c-api/standards:
	@for standard in c99 c11 c17; do \
	    $(CC) -x c -std=$$standard $(C_API_STRICT) -Wstrict-prototypes c-api/standards.c || exit; \
	done
	@for standard in c++98 c++11 c++14 c++17 c++20; do \
	    $(CXX) -x c++ -std=$$standard $(C_API_STRICT) -Wold-style-cast c-api/standards.c || exit; \
	done
C_API_STRICT := -fsyntax-only -pedantic $(WARNINGS) -Wshadow -Wundef -Wconversion -I$(ROOT)/include

c-api/exports:
	@c-api/check-exports '$(LIB_DIR)'
