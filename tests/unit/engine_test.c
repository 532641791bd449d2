/* What the command line cannot arrange: the engine's fast paths, and faults at an exact moment. */
#include "core/engine/engine.h"
#include "core/input/listing/listing.h"
#include "core/input/records/lines.h"
#include "core/input/sequence.h"
#include "rules/route/prefilter/prefilter_scan.h"
#include "tests/unit/preview_support.h"

#include <unistd.h>

START_TEST(line_ends_are_found_at_every_density_and_alignment)
{
    GRand *random = g_rand_new_with_seed(_i);
    struct lines lines = { 0 };
    for (int round = 0; round < 50; round++) {
        size_t len = g_rand_int_range(random, 1, 40000), count = 0;
        g_autofree char *text = g_strnfill(len, 'x');
        for (size_t i = 0; i < len; i++)
            text[i] = g_rand_int_range(random, 0, 1 << _i) ? 'x' : '\n';
        text[g_rand_int_range(random, 0, (int)len)] = "\033\0y"[round % 3];

        lines_find(&lines, (struct bytes){ text, len });
        for (size_t i = 0; i < len; i++)
            if (text[i] == '\n' && lines.starts[++count] != i + 1)
                ck_abort_msg("line %zu", count);
        ck_assert_uint_eq(lines.count, count);
        ck_assert_int_eq(lines.may_hide, round % 3 == 0);
        ck_assert_int_eq(lines.has_nul, round % 3 == 1);
    }
    lines_destroy(&lines);
    g_rand_free(random);
}
END_TEST

START_TEST(the_prefilter_nominates_only_where_a_fragment_stands)
{
    g_autofree char *file = g_strdup_printf("[rule a]\nmatch = %s\\d\nto = a\n"
                                            "[rule b]\ncontains = BETA\nignore-case = yes\nto = b\n"
                                            "[rule c]\nmatch = ^\\d+$\nto = c\n",
                                            _i ? "(alpha|gamma|delta|omega|sigma)" : "alpha");
    const struct ruleset *rules = rules_from(file);
    struct bytes text = bytes_of("none\nalpha\nbeta alpha\n");
    struct prefilter *prefilter = prefilter_for_rules(rules, text);
    ck_assert(prefilter || !HAVE_LIBHS);
    if (_i) /* too many fragments for the pair search */
        ck_assert(HAVE_LIBHS ? prefilter && prefilter->many : !prefilter);
    struct prefilter_scan *prefilter_scan = prefilter_scan_new();
    const uint32_t starts[] = { 0, 5, 11, 22 };
    const uint64_t wanted[] = { 4, 5, 7 };
    prefilter_scan_run(prefilter_scan, prefilter, text, starts, 3);
    for (size_t record = 0; prefilter && record < 3; record++)
        ck_assert_uint_eq(*prefilter_scan_candidates(prefilter_scan, record), wanted[record]);
    prefilter_scan_free(prefilter_scan);
    prefilter_free(prefilter);
    ruleset_unref(rules);
}
END_TEST

/* Cuts the file short just after its tenth block has been handed out. */
struct saboteur {
    struct block_source base, *source;
    off_t cut_into_block;
    int blocks;
};

static enum read_status next_then_truncate(struct block_source *base, struct block *block,
                                           GError **error)
{
    struct saboteur *saboteur = (struct saboteur *)base;
    enum read_status status = saboteur->source->next(saboteur->source, block, error);
    if (++saboteur->blocks == 10 &&
        truncate("a.log", MAX((off_t)block->offset + saboteur->cut_into_block, 0)))
        abort();
    return status;
}

START_TEST(a_file_truncated_under_the_mapping_is_a_problem_and_gives_no_garbage)
{
    static const off_t cuts[] = { -1000000, 0, 100, 16380, 500000 };
    static const char *const rule_files[] = { "[rule all]\nto = all.log\n",
                                              "[rule all]\nafter = 1\nto = all.log\n" };
    write_numbered("a.log", 100000, "of the log");
    g_autofree char *log = read_file("a.log");
    const struct ruleset *rules = rules_from(rule_files[_i % 2]);
    g_autoptr(GPtrArray) inputs = inputs_list((const char *[]){ "a.log", NULL }, NULL, NULL);
    struct job job = job_defaults(rules, inputs);
    job.limits.block_size = 16384;
    job.limits.threads = 3;

    struct report *report = report_new();
    struct folder *folder = folder_open(&job, NULL);
    struct engine *engine = engine_new(&job, folder, report, NULL);
    struct saboteur source = {
        { .next = next_then_truncate }, sequence_new(&job, true, report), cuts[_i / 2], 0
    };
    ck_assert(engine_pump(engine, &source.base, NULL) && engine_finish(engine, NULL));
    ck_assert(folder_publish(folder, report, NULL));

    ck_assert(report_has_problems(report));
    assert_contains(g_array_index(report->notes, struct note, 0).text, "a.log: truncated");
    ck_assert_ptr_null(read_file("logsplit-out/_SUCCESS"));
    g_autofree char *written = read_file("logsplit-out/all.log");
    ck_assert_uint_gt(strlen(written), 0);
    ck_assert_uint_eq(strlen(written),
                      g_array_index(report->outputs, struct output_report, 0).bytes);
    ck_assert(g_str_has_prefix(log, written));

    block_source_free(source.source);
    engine_free(engine);
    folder_free(folder);
    report_free(report);
    ruleset_unref(rules);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, line_ends_are_found_at_every_density_and_alignment, 0, 9);
    tcase_add_loop_test(tests, the_prefilter_nominates_only_where_a_fragment_stands, 0, 2);
    tcase_add_loop_test(tests, a_file_truncated_under_the_mapping_is_a_problem_and_gives_no_garbage,
                        0, 10);
}
