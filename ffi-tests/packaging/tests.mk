TESTS += packaging/older_program

# tools/packaging/check builds these from outside the checkout, as a user would.
PROGRAMS += packaging/game packaging/c_game packaging/frames packaging/load packaging/two_rusts

# As the engine's Windows project has it: the engine, the drop-in and the static library in a DLL,
# and the game in an executable. tools/cross/check gives the linker flags.
ifdef ENGINE_DLL_LIBS
define engine_dll
TESTS += packaging/dll-game-$1
packaging/dll-game-$1.sources := $(dropin_game.$1)
packaging/dll-game-$1.flags := $(dropin_flags.$1) $(dropin_language.$1) -DSTANDIN_IMPORT
packaging/dll-game-$1.deps := $(OUT)/packaging/engine-$1.dll
packaging/dll-game-$1.libs := $(OUT)/packaging/engine-$1.dll

$(OUT)/packaging/engine-$1.dll: $(dropin_engine.$1) $(LIB_DIR)/libccsched.a \
    $(wildcard $(ROOT)/include/ccsched/dropin/* $(dropin_folder.$1)/* $(call dropin_standin,$1)/*)
	@mkdir -p $$(@D)
	@$$(CXX) -shared -std=c++11 $$(OPT) $$(WARNINGS) -I$(ROOT)/include -Isupport $(dropin_flags.$1) \
	    $(dropin_language.$1) -DSTANDIN_EXPORT $(dropin_engine.$1) \
	    $(LIB_DIR)/libccsched.a $(ENGINE_DLL_LIBS) -o $$@
endef
$(foreach version,$(dropin_versions),$(eval $(call engine_dll,$(version))))
endif
