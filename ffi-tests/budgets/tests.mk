# The game benchmark through one drop-in for each profile. Run these by tools/make/budgets.mk, which
# turns on the optimiser.

budget_profiles := cocos2=2.2.3 cocos3.0=3.0 cocos3.2=3.2 cocos3.8=3.8 cocos3.15=3.15 cocos3=4.0 \
    axmol=axmol
budget_programs := $(foreach pair,$(budget_profiles),dropin/benchmark-$(lastword $(subst =, ,$(pair))))

.PHONY: budgets/check budgets/write
budgets/check budgets/write: $(addprefix build/,$(budget_programs))
	@python3 -B budgets/budgets.py $(@F) $(subst =,=$(OUT)/dropin/benchmark-,$(budget_profiles))
