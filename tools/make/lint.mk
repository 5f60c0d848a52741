# make lint                        every linter, on all code
# make lint TOOLS='tidy shell'     some of: rustfmt, clippy, format, tidy, shell, python
# make lint FILES='a.cpp b.c'      only these C and C++ files

.PHONY: lint

lint:
	@CARGO='$(CARGO)' FILES='$(FILES)' .ci/lint $(TOOLS)
