#include "tests/fuzz/fuzz.h"

#include "core/engine.h"
#include "core/os.h"
#include "core/rule_store.h"

#include <locale.h>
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
    job.dry_run = job.no_prefilter = true;
    job.threads = 1;
    job.max_record = 1 << 20;
    job.block_size = 64;
    return job;
}

static void assert_same_result(const struct report *a, const struct report *b)
{
    g_assert_cmpmem(a->outcomes, sizeof a->outcomes, b->outcomes, sizeof b->outcomes);
    g_assert_cmpuint(a->outputs->len, ==, b->outputs->len);
    for (size_t i = 0; i < a->outputs->len; i++)
        g_assert_cmpuint(g_array_index(a->outputs, struct output_report, i).bytes, ==,
                         g_array_index(b->outputs, struct output_report, i).bytes);
}

void fuzz_split(const struct ruleset *rules, struct bytes data)
{
    struct input *input = fuzz_input(data);
    struct job job = fuzz_job(rules);
    job.inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    g_ptr_array_add(job.inputs, input);
    struct report *in_pieces = engine_split(&job, NULL);
    job.block_size = 16 << 10;
    struct report *at_once = engine_split(&job, NULL);
    /* How much a decoder gives before it finds damage depends on how much it is asked for. */
    if (in_pieces && at_once && !report_has_problems(at_once))
        assert_same_result(in_pieces, at_once);
    report_free(in_pieces);
    report_free(at_once);
    os_close(input->fd);
    g_ptr_array_unref(job.inputs);
}
