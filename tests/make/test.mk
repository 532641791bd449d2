# Each tests/unit/NAME_test.c is a Check program. The other folders of tests/ hold pytest files,
# which run the binary that LOGSPLIT names.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
# GLib's slices hide leaks and races from the sanitizers.
TEST_ENV := G_SLICE=always-malloc G_DEBUG=fatal-criticals LOGSPLIT=$(abspath $(BUILD))/logsplit \
	ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
	TSAN_OPTIONS=exitcode=99:halt_on_error=1 PYTHONDONTWRITEBYTECODE=1
PYTEST = $(TEST_ENV) $(PYTHON) -m pytest -q

.PHONY: test test-unit test-cli test-screen test-threads

test: | $(filter deps,$(MAKECMDGOALS))
	$(MAKE) -Otarget test-unit test-cli test-screen test-package
	$(MAKE) -Otarget VARIANT=asan test-unit test-cli test-screen
	$(MAKE) -Otarget VARIANT=tsan test-threads
	$(MAKE) -Otarget HS=0 BUILD=build/no-libhs CFLAGS=-O0 test-threads

test-unit: $(UNIT_TESTS)
	@set -e; for program in $^; do $(TEST_ENV) $$program; done

test-cli: $(BUILD)/logsplit
	$(PYTEST) tests/cli

test-screen: $(BUILD)/logsplit
	$(PYTEST) tests/screen

test-threads: $(BUILD)/logsplit
	$(PYTEST) tests/cli/test_property.py tests/cli/test_reducers.py tests/cli/test_formats.py
	$(PYTEST) tests/cli/test_decoding_ahead.py tests/cli/test_unwrapping.py
	$(PYTEST) tests/cli/test_live.py tests/cli/test_questions.py -k threads_carry

$(BUILD)/tests/unit/support.a: $(UNIT_SUPPORT)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/tests/unit/support.a $(LIBRARY)
	@$(LINK) -o $@ $^ $(LIBS) $(shell pkg-config --libs check)
