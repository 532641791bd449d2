# make            build build/logsplit        make deps    install what the other goals need
# make run        try it on the sample        make test    every test, also under the sanitizers
# make lint       format, static checks       make bench   speed beside ripgrep, awk, jq, DuckDB
# make portable   one static file, packed     make install put it under PREFIX
#
# HS=0 leaves libhs out. VARIANT=asan or tsan builds with that sanitizer, in build/VARIANT.

VERSION := 1.1.0
VARIANT ?=
BUILD ?= build$(if $(VARIANT),/$(VARIANT))
HS ?= 1
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3

ifeq ($(filter -j%,$(MAKEFLAGS))$(filter-out 0,$(MAKELEVEL)),)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-print-directory --no-builtin-rules

SANITIZE_asan := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZE_tsan := -O1 -fsanitize=thread

# pkg-config is asked on first use, so that `make deps run` works before anything is installed.
PACKAGES := glib-2.0 libpcre2-8 ncursesw simdjson yajl libisal libarchive libzstd liblzma liblz4 \
	$(if $(filter 1,$(HS)),libhs)
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $$(patsubst -I%,-isystem %,$$(filter-out -D_XOPEN_SOURCE% \
	-D_DEFAULT_SOURCE,$$(shell pkg-config --cflags $(PACKAGES)))))$(PACKAGE_CFLAGS)
PACKAGE_LIBS = $(eval PACKAGE_LIBS := $$(shell pkg-config --libs $(PACKAGES)))$(PACKAGE_LIBS)

SOURCE_FLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-I. -I$(BUILD) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DLOGSPLIT_VERSION='"$(VERSION)"' \
	-DHAVE_LIBHS=$(HS) $(PACKAGE_CFLAGS) $(CPPFLAGS)
CXX_FLAGS = -std=gnu++17 -Wall -Wextra -Wshadow -I. $(PACKAGE_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) -pthread $(CFLAGS) $(SANITIZE_$(VARIANT))
LINK = $(CC) -pthread $(CFLAGS) $(SANITIZE_$(VARIANT)) -Wl,--as-needed $(LDFLAGS)
LIBS = $(PACKAGE_LIBS) -lbz2 -lstdc++ -lm

MAIN := tui/main.c
SOURCES := $(filter-out $(MAIN) tui/portable/%,$(sort $(shell find rules core tui -name '*.c' -o -name '*.cpp')))
LIBRARY := $(BUILD)/liblogsplit.a
# Files that the sources include and the build makes; the included makefiles add to the list.
GENERATED :=

.PHONY: all deps run clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/logsplit

include $(sort $(wildcard rules/*/*.mk tui/*/*.mk)) $(sort $(wildcard tests/make/*.mk))

AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

$(BUILD)/logsplit: $(BUILD)/$(MAIN:.c=.o) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS)

$(LIBRARY): $(patsubst %,$(BUILD)/%.o,$(basename $(SOURCES)))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c $(BUILD)/libhs-$(HS) | $(GENERATED) $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

# simdjson needs C++. The C compiler's driver takes it too, so CC and CFLAGS hold for everything.
$(BUILD)/%.o: %.cpp | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(CXX_FLAGS) -pthread $(CFLAGS) $(SANITIZE_$(VARIANT)) -MMD -MP -c -o $@ $<

# Changing HS rebuilds everything.
$(BUILD)/libhs-$(HS):
	@mkdir -p $(@D) && rm -f $(BUILD)/libhs-* && touch $@

deps:
	@HS=$(HS) tui/package/install-deps $(filter-out deps,$(MAKECMDGOALS))

run: $(BUILD)/logsplit
	@if [ -t 0 ] && [ -t 1 ]; then mode=; else mode='--batch --force'; fi; set -x; \
	$(BUILD)/logsplit $$mode -r samples/shop.rules -o logsplit-out samples/shop.log

clean:
	rm -rf build

-include $(shell find $(addprefix $(BUILD)/,rules core tui tests) -name '*.d' 2>/dev/null)
