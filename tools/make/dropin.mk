# make dropin-headers    writes the headers of the drop-ins from 3.0 on again, from their template

.PHONY: dropin-headers

dropin-headers:
	python3 tools/codegen/dropin_headers.py
