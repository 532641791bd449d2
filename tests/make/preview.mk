# The preview is all threads, so its unit tests also run under the thread sanitizer.

PREVIEW_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/preview*_test.c))

.PHONY: test-preview bench-workbench

test-threads: test-preview

test-preview: $(PREVIEW_TESTS)
	@set -e; for program in $^; do $(TEST_ENV) $$program; done

# BENCH holds arguments: make bench-workbench BENCH='--large 500 --no-lnav'
bench-workbench: $(BUILD)/logsplit
	LOGSPLIT=$(abspath $<) PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tests/bench/workbench.py $(BENCH)
