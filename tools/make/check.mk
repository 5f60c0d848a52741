# make check-all                      the C and C++ tests under each sanitizer, and a short fuzz
# make check-all TOOLS='asan tsan'    some of: asan (with UBSan), tsan, valgrind, fuzz
# make check-all GOALS=run/c-api/threads    some tests, in the words of ffi-tests/Makefile
# make fuzz-reader SECONDS=300        fuzzes the readers of traces and recordings for longer

.PHONY: check-all fuzz-reader

check-all:
	@CARGO='$(CARGO)' GOALS='$(GOALS)' .ci/sanitize $(TOOLS)

fuzz-reader:
	@FUZZ_SECONDS=$(or $(SECONDS),300) .ci/sanitize fuzz
