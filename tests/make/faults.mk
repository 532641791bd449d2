# make test-faults   fail the 1st, 2nd, ... Nth system call of a run, and check what it promised
# make soak          a writer, real logrotate and KILLS random kill -9, from the seed SEED; then every
#                    rotator with every kind of input and run, for ROUNDS rounds each

KILLS ?= 1000
SEED ?= 1
ROUNDS ?= 10
FAULTY := $(BUILD)/tests/faults

.PHONY: test-faults soak

test-cli: test-faults

# A sanitized program starts slowly, so there only every fifth call is failed.
test-faults: $(BUILD)/logsplit $(FAULTY)/logsplit $(FAULTY)/save_rules
	FAULT_STRIDE=$(if $(VARIANT),5,1) $(PYTEST) tests/faults

soak: $(BUILD)/logsplit
	$(TEST_ENV) SOAK_KILLS=$(KILLS) SOAK_SEED=$(SEED) $(PYTHON) -m pytest -qs tests/faults/test_soak.py
	$(TEST_ENV) MATRIX_WHOLE=1 MATRIX_ROUNDS=$(ROUNDS) SOAK_SEED=$(SEED) $(PYTHON) -m pytest -q tests/faults/test_rotation_matrix.py

$(FAULTY)/logsplit: $(BUILD)/tui/main.o $(FAULTY)/inject.o $(LIBRARY)
	@$(LINK) -o $@ $^ $(LIBS)

$(FAULTY)/save_rules: $(FAULTY)/save_rules.o $(FAULTY)/inject.o $(LIBRARY)
	@$(LINK) -o $@ $^ $(LIBS)
