# BENCH holds arguments: make bench BENCH='--megabytes 100 two-literals'

.PHONY: bench

bench: $(BUILD)/logsplit
	LOGSPLIT=$(abspath $<) PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tests/bench/compare.py $(BENCH)
