# The preview is all threads, so its unit tests also run under the thread sanitizer.

PREVIEW_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/preview*_test.c))

.PHONY: test-preview bench-workbench

test-threads: test-preview

test-preview: $(PREVIEW_TESTS)
	@set -e; for program in $^; do $(TEST_ENV) $$program; done

# BENCH_OPTIONS='--large 500M' tries it on a smaller log.
bench-workbench: $(BUILD)/logsplit
	$(PYTHON) tests/bench/workbench.py --logsplit $< $(BENCH_OPTIONS)
