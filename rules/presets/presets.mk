# Each rules/presets/NAME.rules becomes a row of the table in rules/presets/presets.c.

PRESET_NAMES := $(sort $(basename $(notdir $(wildcard rules/presets/*.rules))))
GENERATED += $(BUILD)/presets.inc

# The folder is a prerequisite so that deleting a preset is noticed.
$(BUILD)/presets.inc: $(PRESET_NAMES:%=rules/presets/%.rules) rules/presets rules/presets/presets.mk
	@mkdir -p $(@D)
	@for name in $(PRESET_NAMES); do \
		echo "{ \"$$name\","; \
		sed -e 's/[\\"?]/\\&/g' -e 's/.*/  "&\\n"/' rules/presets/$$name.rules; \
		echo '},'; \
	done > $@
