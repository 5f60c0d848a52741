# `make demo` plays a C++ scene in real time; `make hello` runs the plain C example.

DEMO_DIR = $(CARGO_TARGET_DIR)/demo
DEMO_FLAGS = -O2 -Wall -Wextra -Iinclude -L'$(LIB_DIR)' -lccsched \
    -Wl,-rpath,"$$(cd '$(LIB_DIR)' && pwd)"

.PHONY: demo hello

demo: lib
	@mkdir -p '$(DEMO_DIR)'
	@$(CXX) -std=c++11 examples/demo.cpp $(DEMO_FLAGS) -o '$(DEMO_DIR)/demo'
	@'$(DEMO_DIR)/demo'

hello: lib
	@mkdir -p '$(DEMO_DIR)'
	@$(CC) -std=c99 examples/hello.c $(DEMO_FLAGS) -o '$(DEMO_DIR)/hello'
	@'$(DEMO_DIR)/hello'
