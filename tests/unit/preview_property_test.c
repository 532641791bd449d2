/* What you preview is what gets written: for seeded logs and rules, the files that the rows add up
 * to, paged in either direction, and the counts must equal those of a real split. */
#include "core/engine/engine.h"
#include "tests/unit/preview_support.h"

enum { SEEDS = 80 };

static GRand *dice;

static int roll(int sides)
{
    return g_rand_int_range(dice, 0, sides);
}

#define pick(...)                                                                                  \
    ((const char *[]){ __VA_ARGS__ }[roll(G_N_ELEMENTS(((const char *[]){ __VA_ARGS__ })))])

static void add_line(GString *log, bool wrapped, int second, const char *line)
{
    const char *stream = pick("stdout", "stdout", "stderr");
    int cut = wrapped && roll(5) == 0 ? roll((int)strlen(line) + 1) : 0;
    if (cut)
        g_string_append_printf(log, "2024-03-01T10:00:00Z %s P %.*s\n", stream, cut, line);
    if (wrapped)
        g_string_append_printf(log, "2024-03-01T10:%02d:%02dZ %s F ", second / 60, second % 60,
                               stream);
    g_string_append_printf(log, "%s\n", line + cut);
}

static void write_log(const char *path, bool wrapped)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (int left = roll(150), second = 0; left > 0; left--) {
        second += roll(9);
        int request = roll(25), secret = roll(1000);
        const char *level = pick("INFO", "INFO", "INFO", "INFO", "WARN", "ERROR");
        g_autofree char *line =
            roll(3) ? g_strdup_printf("2024-03-01 10:%02d:%02d %s req=%d pw=s%d", second / 60,
                                      second % 60, level, request, secret)
                    : g_strdup(pick("\tat a.B.c(B.java:1)", "Caused by: Oops", "", "错误 req=3",
                                    "{\"level\":50,\"req\":\"\\u0031\"}", "lvl=warn req=1.0"));
        add_line(log, wrapped, second, line);
    }
    if (log->len && roll(4) == 0)
        g_string_truncate(log, log->len - 1);
    if (roll(3) == 0)
        write_gzip(path, bytes_in(log));
    else
        write_file(path, log->str);
}

static void add_condition(GString *rules)
{
    g_string_append_printf(rules, "where = %s\n",
                           pick("level >= warn", "req = 1 or req = 13", "not req > 20",
                                "has @cause or req < 9", "time >= 2024-03-01T10:03Z",
                                "message ~ pw and @file = a.log"));
}

static char *make_rules(bool wrapped)
{
    GString *rules = g_string_new(wrapped ? "[input]\nunwrap = cri\n" : "[input]\n");
    g_string_append(rules, pick("", "multiline = yes\n", "record-start = WARN|ERROR\n"));
    g_string_append(rules, pick("", "mask = pw=(\\w+)\n"));
    if (roll(5) == 0)
        add_condition(rules);
    g_string_append(rules, pick("", "[output]\nunmatched = rest\n"));
    for (int i = roll(4); i >= 0; i--) {
        g_string_append_printf(
            rules, "[rule r%d]\nmatch = %s\n", i,
            pick("(ERROR)", "(WARN|Oops)", "req=(1\\d)", "^\\t(at)", "(错)", "^(.)"));
        if (roll(4) == 0)
            add_condition(rules);
        if (roll(8) == 0) {
            g_string_append(rules, "drop = yes\n");
            continue;
        }
        g_string_append_printf(rules, "to = %s\n",
                               pick("shared", "{rule}", "{rule}-{1}", "{rule}-{time:%M}",
                                    "{rule}-{file}", "{rule}-{.level}-{.time(5m)}"));
        g_string_append(rules, pick("", "", "continue = yes\n"));
        g_string_append(rules, pick("", "", "before = 1\n", "before = 7\n"));
        g_string_append(rules, pick("", "", "after = 2\n", "after = 9\n"));
        g_string_append(rules, pick("", "", "", "related = req=(\\d+)\n", "value = <{0}>\n"));
    }
    return g_string_free(rules, false);
}

static void add_row(GHashTable *files, const struct row *row, bool in_front)
{
    for (size_t i = 0; i < row->destination_count; i++) {
        const struct row_destination *to = &row->destinations[i];
        const char *old = g_hash_table_lookup(files, to->path);
        const char *text = to->written.data ? to->written.data : row->text.data;
        old = old ? old : "";
        g_hash_table_insert(files, g_strdup(to->path),
                            in_front ? g_strconcat(text, "\n", old, NULL)
                                     : g_strconcat(old, text, "\n", NULL));
    }
}

/* Returns how many rows there were. */
static uint64_t page_through(GHashTable *files, bool backward)
{
    struct window_request request = { .position = backward ? LOG_END : LOG_START };
    for (uint64_t rows = 0;;) {
        *(backward ? &request.before : &request.after) = 1 + roll(25);
        const struct window *window = window_for(request);
        for (size_t i = 0; i < window->count; i++)
            add_row(files, &window->rows[backward ? window->count - 1 - i : i], backward);
        rows += window->count;
        if (backward ? window->at_start : window->at_end)
            return rows;
        request.position = backward ? window->rows->position : window->rows[window->count - 1].end;
    }
}

static void compare_rows(const struct report *report, bool backward)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    ck_assert_uint_eq(page_through(files, backward), report_records_read(report));
    for (size_t i = 0; i < report->outputs->len; i++) {
        const char *path = g_array_index(report->outputs, struct output_report, i).path;
        g_autofree char *full = g_build_filename(preview_job.output.folder, path, NULL);
        g_autofree char *written = read_file(full);
        const char *previewed = g_hash_table_lookup(files, path);
        ck_assert_msg(g_str_equal(written, previewed ? previewed : ""), "%s differs", path);
        g_hash_table_remove(files, path);
    }
    ck_assert_uint_eq(g_hash_table_size(files), 0);
}

static uint64_t counted_for(const struct counts *counts, const char *path)
{
    uint64_t records = 0;
    for (size_t i = 0; i < counts->rules->rule_count; i++)
        for (size_t k = 0; k < counts->by_rule[i].file_count; k++)
            if (g_str_equal(counts->by_rule[i].files[k].path, path))
                records += counts->by_rule[i].files[k].records;
    return records;
}

static void compare_counts(const struct report *report, const struct counts *counts)
{
    for (size_t i = 0; i < OUTCOME_COUNT; i++)
        ck_assert_uint_eq(counts->outcomes[i], report->outcomes[i]);
    for (size_t i = 0; i < report->rules->len; i++) {
        const struct rule_report *rule = &g_array_index(report->rules, struct rule_report, i);
        ck_assert_uint_eq(counts->by_rule[i].taken, rule->records);
        ck_assert_uint_eq(counts->by_rule[i].copies, rule->copies);
    }
    for (size_t i = 0; i < report->outputs->len; i++) {
        const struct output_report *file = &g_array_index(report->outputs, struct output_report, i);
        if (!g_str_equal(file->path, "rest"))
            ck_assert_uint_eq(counted_for(counts, file->path), file->records);
    }
}

START_TEST(the_preview_equals_the_split)
{
    dice = g_rand_new_with_seed(_i);
    bool wrapped = roll(4) == 0;
    write_log("a.log", wrapped);
    write_log("b.log", wrapped);
    g_autofree char *rules = make_rules(wrapped);
    prepare_job(rules, pick("a.log", "a.log b.log"));
    preview_job.merge = roll(4) == 0;
    if (roll(5) == 0)
        preview_job.since = (struct timestamp){ 1709287200 + roll(200), .known = true };
    GError *error = NULL;
    struct report *report = engine_split(&preview_job, &error);
    ck_assert_msg(report, "%s", error ? error->message : "");

    preview_job.limits.block_size = 16 << roll(8);
    preview_job.limits.threads = 1 + roll(3);
    open_job();
    compare_counts(report, final_counts());
    compare_rows(report, false);
    compare_rows(report, true);
    ck_assert_ptr_null(preview_take_message(preview));
    report_free(report);
    close_preview();
    g_rand_free(dice);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_preview_equals_the_split, 0, SEEDS);
}
