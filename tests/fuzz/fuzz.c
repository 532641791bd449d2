#include "tests/fuzz/fuzz.h"

#include "core/base/os.h"
#include "core/engine/engine.h"
#include "core/store/rule_store.h"

#include <ftw.h>
#include <locale.h>
#include <stdio.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz((struct bytes){ (const char *)data, size });
    return 0;
}

__attribute__((constructor)) static void choose_locale(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

const struct ruleset *fuzz_rules(const char *text)
{
    GError *error = NULL;
    struct document *document = document_new("fuzz.rules", bytes_of(text));
    const struct ruleset *rules =
        rule_store_compile(&(const struct document *){ document }, 1, NULL, &error);
    g_assert_no_error(error);
    document_free(document);
    return rules;
}

struct input *fuzz_input(struct bytes data)
{
    struct input input = { .name = "fuzz.log",
                           .fd = memfd_create("fuzz", 0),
                           .names = { "fuzz.log", "fuzz", "fuzz.log" },
                           .is_regular = true,
                           .size = data.len };
    g_assert_true(os_write(input.fd, data));
    return input_copy(&input);
}

struct job fuzz_job(const struct ruleset *rules)
{
    struct job job = job_defaults(rules, NULL);
    job.output.dry_run = job.no_prefilter = true;
    job.limits.threads = 1;
    job.limits.max_record = 1 << 20;
    job.limits.block_size = 64;
    return job;
}

static void assert_same_file(const char *folder_a, const char *folder_b, const char *path)
{
    g_autofree char *path_a = g_build_filename(folder_a, path, NULL), *a = NULL;
    g_autofree char *path_b = g_build_filename(folder_b, path, NULL), *b = NULL;
    size_t length_a, length_b;
    g_assert_true(g_file_get_contents(path_a, &a, &length_a, NULL));
    g_assert_true(g_file_get_contents(path_b, &b, &length_b, NULL));
    g_assert_cmpmem(a, length_a, b, length_b);
}

static void assert_same_result(const struct report *a, const char *folder_a, const struct report *b,
                               const char *folder_b)
{
    g_assert_cmpint(a != NULL, ==, b != NULL);
    if (!a || !b)
        return;
    g_assert_cmpint(report_has_problems(a), ==, report_has_problems(b));
    /* How much a decoder gives before it finds damage depends on how much it is asked for. */
    if (report_has_problems(a))
        return;
    g_assert_cmpmem(a->outcomes, sizeof a->outcomes, b->outcomes, sizeof b->outcomes);
    g_assert_cmpuint(a->outputs->len, ==, b->outputs->len);
    for (size_t i = 0; i < a->outputs->len; i++) {
        const struct output_report *file_a = &g_array_index(a->outputs, struct output_report, i);
        const struct output_report *file_b = &g_array_index(b->outputs, struct output_report, i);
        g_assert_cmpstr(file_a->path, ==, file_b->path);
        g_assert_cmpuint(file_a->records, ==, file_b->records);
        assert_same_file(folder_a, folder_b, file_a->path);
    }
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void fuzz_split(const struct ruleset *rules, struct bytes data)
{
    enum { MAX_OPEN_FOLDERS = 8 };
    g_autofree char *scratch = g_dir_make_tmp("logsplit-fuzz-XXXXXX", NULL);
    g_assert_nonnull(scratch);
    g_autofree char *small = g_build_filename(scratch, "small-blocks", NULL);
    g_autofree char *large = g_build_filename(scratch, "large-blocks", NULL);
    struct input *input = fuzz_input(data);
    struct job job = fuzz_job(rules);
    job.output.dry_run = false;
    job.inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    g_ptr_array_add(job.inputs, input);

    job.output.folder = small;
    struct report *in_pieces = engine_split(&job, NULL);
    job.output.folder = large;
    job.limits.block_size = 16 << 10;
    struct report *at_once = engine_split(&job, NULL);
    assert_same_result(in_pieces, small, at_once, large);

    report_free(in_pieces);
    report_free(at_once);
    os_close(input->fd);
    g_ptr_array_unref(job.inputs);
    g_assert_cmpint(nftw(scratch, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), ==, 0);
}
