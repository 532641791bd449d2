# make fuzz        run each target of tests/fuzz for FUZZ_SECONDS; it needs clang and libFuzzer
# make fuzz-NAME   run one. Its corpus, its log and any input that fails stay in build/fuzz/.

FUZZ_SECONDS ?= 180
FUZZERS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
SANITIZE_fuzz := $(SANITIZE_asan) -fsanitize=fuzzer-no-link

.PHONY: fuzz $(FUZZERS:%=fuzz-%)

ifneq ($(VARIANT),fuzz)
fuzz $(FUZZERS:%=fuzz-%): | $(filter deps,$(MAKECMDGOALS))
	@$(MAKE) VARIANT=fuzz CC=clang HS=0 $@
else
fuzz: $(FUZZERS:%=fuzz-%)

$(FUZZERS:%=fuzz-%): fuzz-%: $(BUILD)/tests/fuzz/%_fuzz
	@mkdir -p $(BUILD)/corpus/$*
	@$(TEST_ENV) $< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 \
		-artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* tests/fuzz/seeds/$* \
		2>$(BUILD)/$*.log || { tail -n 60 $(BUILD)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/fuzz/fuzz.o \
		$(patsubst %,$(BUILD)/%.o,$(basename $(filter-out tui/%,$(SOURCES))))
	@$(LINK) -fsanitize=fuzzer -fsanitize-link-c++-runtime -o $@ $^ $(LIBS)
endif
