# The swap command. PYTHON=python2.7 runs the command, but not its tests, on another Python.
CHECKS += swap/command
swap/command:
	@python3 -B swap/test_swap.py --quiet

CHECKS += swap/generated-headers
swap/generated-headers:
	@python3 ../tools/codegen/dropin_headers.py --check
