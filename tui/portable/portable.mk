# make portable and portable-sources; docs/install.md describes them. The portable file is linked from
# the ordinary build's objects and those of this folder.

PORTABLE := $(BUILD)/portable
TARBALL := $(BUILD)/logsplit-$(VERSION)-linux-$(shell uname -m)
PORTABLE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tui/portable/*.c))
OWN_LIBRARIES := $(patsubst %,$(PORTABLE)/lib%.a,converters isal simdjson)
STATIC_LIBRARIES := $(if $(filter 1,$(HS)),hs) archive nettle z zstd lzma lz4 bz2 glib-2.0 pcre2-8 \
	ncursesw tinfo yajl_s stdc++ m

.PHONY: portable portable-sources always

portable: $(PORTABLE)/logsplit tree
	@rm -rf $(PORTABLE)/tree
	@$(MAKE) install DESTDIR=$(PORTABLE)/tree PREFIX= >/dev/null
	@SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) tui/portable/make-tarball $(PORTABLE) $(TARBALL).tar.gz

portable-sources: portable
	@tui/portable/pack-sources $(PORTABLE) $(TARBALL)-lgpl-sources.tar

# It is linked every time, so that it holds the versions that the notice names.
$(PORTABLE)/logsplit: $(BUILD)/$(MAIN:.c=.o) $(PORTABLE_OBJECTS) $(PORTABLE)/embedded.o \
		$(LIBRARY) $(OWN_LIBRARIES) always
	@echo "LINK $@"
	@$(LINK) -fuse-ld=bfd -static-pie -s -Wl,-z,now,-z,noexecstack,--gc-sections,-Map=$@.map -o $@ \
		$$(nm $(PORTABLE_OBJECTS) | sed -n 's/.* T __wrap_/-Wl,--wrap=/p') \
		$(filter-out always,$^) $(STATIC_LIBRARIES:%=-l%)

$(OWN_LIBRARIES): $(PORTABLE)/lib%.a: always | $(filter deps,$(MAKECMDGOALS))
	+@tui/portable/build-library $(PORTABLE) $*

$(PORTABLE)/embedded.o: tui/portable/embedded.s $(addprefix $(PORTABLE)/,gconv-modules.cache LC_CTYPE terminals)
	@$(AS) -I$(PORTABLE) --noexecstack -o $@ $<

$(PORTABLE)/gconv-modules.cache: always | $(filter deps,$(MAKECMDGOALS))
	@install -D -C -m 644 $$($(CC) -print-file-name=gconv/gconv-modules.cache) $@

$(PORTABLE)/LC_CTYPE: always | $(filter deps,$(MAKECMDGOALS))
	@install -D -C -m 644 $(firstword $(wildcard /usr/lib/locale/C.*/LC_CTYPE)) $@

$(PORTABLE)/terminals: tui/portable/describe-terminals | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D) && $< >$@
