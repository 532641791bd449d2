#include "tui/options/about.h"

#include "core/store/rule_store.h"
#include "rules/field/json_tokens.h"
#include "rules/route/prefilter/prefilter.h"
#include "tui/base/grid.h"
#include "tui/options/option_table.h"

#include <bzlib.h>
#include <curses.h>
#include <isa-l.h>
#include <lz4.h>
#include <lzma.h>
#include <yajl/yajl_version.h>
#include <zstd.h>

static const char help_opening[] =
    "Usage: logsplit [OPTION...] [INPUT...]\n"
    "Split logs by rules: in the workbench, which shows where each record would go\n"
    "as you type them, or with --batch. The first rule that matches takes a record.\n"
    "An INPUT is a file, a pipe, a folder, a zip or tar, or - (the default), and\n"
    "may be compressed.\n"
    "\n"
    "Most used:\n";

static const char help_examples[] =
    "\n"
    "Examples:\n"
    "  logsplit app.log\n"
    "      Explore a log in the workbench.\n"
    "  logsplit --batch -m -e 'Preparing:' -t sql.log -e 'Caused by:' -t error.log \\\n"
    "           -o out app.log\n"
    "      Split it into out/sql.log and out/error.log, with stack traces whole.\n"
    "  logsplit --batch -w 'level >= warn' -t '{.level}.log' --since 2h logs/\n"
    "      Choose records by their fields, which --fields lists, and name files so.\n"
    "  logsplit --batch -c 'route(path), count(), p99(took)' --top 10 logs/\n"
    "      Count and time the commonest requests.\n"
    "  logsplit --batch -r by-day app.log.2.gz app.log.1 app.log\n"
    "      Use a preset, a saved rule set or a rule file.\n"
    "  logsplit --suggest app.log > app.rules\n"
    "      Have rules written for you.\n";

static const char help_closing[] =
    "\n"
    "Exit status: 0 done; 1 failed, and nothing changed; 2 bad options or rules;\n"
    "3 partly done. The manual is in logsplit(1) and logsplit-rules(5).\n";

static void list_options(GString *text, bool common)
{
    for (const struct option_info *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        if (option->heading && !common)
            g_string_append_printf(text, "\n%s:\n", option->heading);
        if (option->is_common != common)
            continue;
        char letter[] = { '-', option->letter, ',', '\0' };
        g_autofree char *usage = g_strjoin(" ", option->name, option->argument, NULL);
        g_string_append_printf(text, "  %3s --%-18s  %s\n", option->letter ? letter : "", usage,
                               option->help);
    }
}

GString *about_help(void)
{
    GString *text = g_string_new(help_opening);
    list_options(text, true);
    g_string_append(text, help_examples);
    list_options(text, false);
    return g_string_append(text, help_closing);
}

GString *about_version(void)
{
    g_autofree char *pcre2 = pattern_library_version();
    g_autofree char *libhs = prefilter_library_version();
    const char *bzip2 = BZ2_bzlibVersion();
    int yajl = yajl_version();

    GString *text = g_string_new("logsplit " LOGSPLIT_VERSION "\n");
    g_string_append_printf(text, "PCRE2 %s\nlibhs %s\n%s\n", pcre2, libhs, curses_version());
    g_string_append_printf(text, "GLib %u.%u.%u\n", glib_major_version, glib_minor_version,
                           glib_micro_version);
    g_string_append_printf(text, "simdjson %s\n", json_library_version());
    g_string_append_printf(text, "YAJL %d.%d.%d\n", yajl / 10000, yajl / 100 % 100, yajl % 100);
    g_string_append_printf(text, "ISA-L %d.%d.%d\n", ISAL_MAJOR_VERSION, ISAL_MINOR_VERSION,
                           ISAL_PATCH_VERSION);
    g_string_append_printf(text, "zstd %s\nliblzma %s\nbzip2 %.*s\nLZ4 %s\n", ZSTD_versionString(),
                           lzma_version_string(), (int)strcspn(bzip2, ","), bzip2,
                           LZ4_versionString());
    return text;
}

GString *about_rule_sets(void)
{
    g_autoptr(GPtrArray) sets = rule_store_list((struct bytes){ 0 });
    struct grid *grid = grid_new("<<<", SIZE_MAX);
    for (size_t i = 0; i < sets->len; i++) {
        const struct rule_listing *set = sets->pdata[i];
        grid_add(grid, set->name, set->origin == ORIGIN_PRESET ? "preset" : "saved",
                 set->description);
    }
    GString *text = g_string_new(NULL);
    grid_finish(grid, text);
    return text;
}
