# The samples are compiled in, so that the test also runs where there are no files to read.
TESTS += saved/samples
saved/samples.deps := $(OUT)/saved/version-1.inc $(OUT)/saved/version-2.inc
saved/samples.flags := -I$(OUT)/saved

$(OUT)/saved/%.inc: saved/%.bin
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@
