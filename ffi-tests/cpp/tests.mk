TESTS += cpp/wrapper cpp/threads cpp/exceptions

# The wrapper must work in an engine that is built without exceptions and RTTI.
cpp/wrapper.sources := $(RIG) cpp/callbacks.cpp cpp/lifetimes.cpp cpp/methods.cpp cpp/gameplay.cpp
cpp/wrapper.flags := -fno-exceptions -fno-rtti
cpp/threads.sources := $(RIG) cpp/threads.cpp
cpp/threads.needs := threads
cpp/exceptions.sources := $(RIG) cpp/exceptions.cpp
cpp/exceptions.needs := exceptions

# The header is compiled inside other people's projects, with their standard and their warnings.
CPP_STRICT := -pedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wcast-qual \
    -Wundef -Wnon-virtual-dtor -Wdouble-promotion
define cpp_standard
TESTS += cpp/c++$1
cpp/c++$1.sources := cpp/standards.cpp
cpp/c++$1.flags := -std=c++$1 $(CPP_STRICT)
endef
$(foreach year,11 14 17 20,$(eval $(call cpp_standard,$(year))))

CHECKS += cpp/messages
cpp/messages:
	@cpp/check-messages $(CXX)
