# Each [layout] of rules/layouts/*.rules, in the order of the files' names, becomes a row of the
# table in rules/field/layout_table.c. The tests get the files' lines, examples included.

LAYOUT_FILES := $(sort $(wildcard rules/layouts/*.rules))
GENERATED += $(BUILD)/layouts.inc $(BUILD)/layout_lines.inc

# The folder is a prerequisite so that deleting a file is noticed.
$(BUILD)/layouts.inc: $(LAYOUT_FILES) rules/layouts rules/layouts/layouts.mk
	@mkdir -p $(@D)
	@sed -n -e 's/[\\"?]/\\&/g' -e 's/^\[layout \(.*\)\]$$/}, { .name = "\1",/p' \
		-e 's/^match = \(.*\)/.match = "\1",/p' -e 's/^time-format = \(.*\)/.time_format = "\1",/p' \
		$(LAYOUT_FILES) | sed -e '1s/^}, //' -e '$$s/$$/ }/' > $@

$(BUILD)/layout_lines.inc: $(LAYOUT_FILES) rules/layouts rules/layouts/layouts.mk
	@mkdir -p $(@D)
	@sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&",/' $(LAYOUT_FILES) > $@
