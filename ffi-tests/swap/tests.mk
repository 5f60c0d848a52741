# The swap command. PYTHON=python2.7 runs the command, but not its tests, on another Python.
swap_checks := $(addprefix swap/,swap releases advice convert actions)
CHECKS += $(swap_checks)
$(swap_checks): swap/%:
	@python3 -B swap/test_$*.py --quiet

CHECKS += swap/generated-headers
swap/generated-headers:
	@python3 ../tools/codegen/dropin_headers.py --check
