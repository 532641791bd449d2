# `make build/lint/PATH.c.ok` checks one file.

C_FILES := $(sort $(shell find rules core tui tests -name '*.[ch]' -o -name '*.cpp'))
PYTHON_FILES = $(shell grep -rlE '^.!.*python' tui docs samples tests) \
	$(shell find tui docs samples tests -name '*.py')
PYTHON_SOURCES = $(sort $(filter-out tests/%,$(PYTHON_FILES)))

.PHONY: lint format

lint: $(patsubst %,build/lint/%.ok,$(filter-out %.h,$(C_FILES)))
	clang-format --dry-run --Werror $(filter %.h,$(C_FILES))
	tests/make/check-layers
	$(PYTHON) -m flake8 $(sort $(PYTHON_FILES))
	$(PYTHON) -m mypy --scripts-are-modules $(PYTHON_SOURCES)

LINT_FLAGS = $(if $(filter %.cpp,$<),$(CXX_FLAGS),$(SOURCE_FLAGS))

.SECONDEXPANSION:
build/lint/%.ok: % .clang-tidy .clang-format | $$(GENERATED) $$(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "LINT $<"
	@clang-format --dry-run --Werror $<
	@$(CC) $(LINT_FLAGS) -O2 -Werror -MMD -MP -MT $@ -MF $@.d -S -o /dev/null $<
	@clang-tidy --quiet $< -- $(LINT_FLAGS) 2>/dev/null
	@touch $@

format:
	clang-format -i $(C_FILES)

-include $(shell find build/lint -name '*.d' 2>/dev/null)
