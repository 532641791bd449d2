# make install, uninstall, deb, dist and test-package; docs/install.md describes them.

PREFIX ?= /usr/local
ZSH_COMPLETIONS ?= share/zsh/site-functions

# What is installed is first laid out here, as it will lie under PREFIX.
TREE := $(BUILD)/tree
MANUAL := $(wildcard README.md docs/*.* samples/*.* samples/*/*.* samples/*/*/*.*)
INSTALLED_PROGRAMS := bin/logsplit bin/logsplit-spark
INSTALLED_DATA := share/man/man1/logsplit.1 share/man/man1/logsplit-spark.1 \
	share/man/man5/logsplit-rules.5 share/bash-completion/completions/logsplit \
	$(ZSH_COMPLETIONS)/_logsplit share/fish/vendor_completions.d/logsplit.fish \
	$(addprefix share/doc/logsplit/,$(MANUAL))
INSTALLED := $(INSTALLED_PROGRAMS) $(INSTALLED_DATA)

# The last commit's time, so that two builds of it agree. In a source archive the files have it.
SOURCE_DATE_EPOCH ?= $(shell test -e .git && git log -1 --format=%ct 2>/dev/null || date -r Makefile +%s)

.PHONY: tree install uninstall deb dist test-package

tree: $(addprefix $(TREE)/,$(INSTALLED))

$(TREE)/bin/logsplit: $(BUILD)/logsplit
	@install -D $< $@

$(TREE)/bin/logsplit-spark: tui/spark/logsplit-spark
	@install -D $< $@

$(TREE)/share/doc/logsplit/%: %
	@install -D -m 644 $< $@

# $(call man_page,SUMMARY)
man_page = @mkdir -p $(@D) && awk -v name=$(basename $(@F)) -v section=$(subst .,,$(suffix $@)) \
	-v summary='$(1)' -v version=$(VERSION) -v date=$$(date -u -d @$(SOURCE_DATE_EPOCH) +%F) \
	-f docs/tools/markdown-to-man.awk $< >$@

$(TREE)/share/man/man1/logsplit.1: docs/command-line.md docs/tools/markdown-to-man.awk
	$(call man_page,split logs by rules that you preview as you type)

$(TREE)/share/man/man1/logsplit-spark.1: docs/cluster.md docs/tools/markdown-to-man.awk
	$(call man_page,spread one split of logs over many machines)

$(TREE)/share/man/man5/logsplit-rules.5: docs/rule-file.md docs/tools/markdown-to-man.awk
	$(call man_page,the rule file of logsplit)

$(TREE)/share/bash-completion/completions/logsplit: $(BUILD)/logsplit
	@mkdir -p $(@D) && $< --completion bash >$@

$(TREE)/$(ZSH_COMPLETIONS)/_logsplit: $(BUILD)/logsplit
	@mkdir -p $(@D) && $< --completion zsh >$@

$(TREE)/share/fish/vendor_completions.d/logsplit.fish: $(BUILD)/logsplit
	@mkdir -p $(@D) && $< --completion fish >$@

install: tree
	@set -e; root="$(DESTDIR)$(PREFIX)"; \
	for file in $(INSTALLED_PROGRAMS); do install -D $(TREE)/$$file "$$root/$$file"; done; \
	for file in $(INSTALLED_DATA); do install -D -m 644 $(TREE)/$$file "$$root/$$file"; done; \
	echo "Installed logsplit under $$root"

uninstall:
	@set -e; root="$(DESTDIR)$(PREFIX)"; \
	for file in $(INSTALLED); do rm -f "$$root/$$file"; done; \
	[ ! -d "$$root/share/doc/logsplit" ] || find "$$root/share/doc/logsplit" -type d -empty -delete; \
	echo "Removed logsplit from $$root"

deb: tree
	@rm -rf $(BUILD)/deb
	@$(MAKE) install DESTDIR=$(BUILD)/deb/debian/logsplit PREFIX=/usr \
		ZSH_COMPLETIONS=share/zsh/vendor-completions
	@SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) tui/package/make-deb $(VERSION) $(BUILD)/deb $(BUILD)

dist: | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(BUILD)
	git archive --prefix=logsplit-$(VERSION)/ -o $(BUILD)/logsplit-$(VERSION).tar.gz HEAD

test-package: tree
	$(PYTEST) tests/package
