READER_SOURCES := replayer/reader.cpp replayer/words.cpp
# With a back end, these make a replayer.
REPLAYER_SOURCES := $(READER_SOURCES) $(patsubst %,replayer/%.cpp,arguments main output player)

TESTS += replayer/replay
replayer/replay.sources := $(REPLAYER_SOURCES) replayer/c_backend.cpp
replayer/replay.command = replayer/check-vector-paths $(RUN) $(OUT)/replayer/replay$(EXE)

PROGRAMS += replayer/fuzz_reader
replayer/fuzz_reader.sources := $(READER_SOURCES) replayer/fuzz_reader.cpp
