# make check-budgets    fails if a case of benches/game takes more instructions than its budget
# make budgets          counts them again, and rewrites ffi-tests/budgets/budgets.txt

.PHONY: check-budgets budgets

BUDGETS = $(MAKE) -s -C ffi-tests LIB_DIR='$(LIB_DIR)' OUT='$(CARGO_TARGET_DIR)/ffi-tests/budgets' \
    OPT='-O2 -DNDEBUG' LINK_LIB='$(LIB_DIR)/libccsched.a -ldl'

check-budgets: lib
	@$(BUDGETS) budgets/check

budgets: lib
	@$(BUDGETS) budgets/write
