/* Any bytes are a document that saves unchanged, and a mistake in it has a place. */
#include "tests/fuzz/fuzz.h"

#include "core/store/rule_store.h"
#include "rules/route/examples.h"

static bool compiles(const struct document *document)
{
    g_autoptr(GError) error = NULL;
    struct rule_fault fault;
    const struct ruleset *rules = rule_store_compile(&document, 1, &fault, &error);
    if (!rules) {
        g_assert_true(g_str_has_prefix(error->message, "fuzz.rules:"));
        return false;
    }
    struct example_results results = examples_run(rules);
    example_results_clear(&results);
    ruleset_unref(rules);
    return true;
}

void fuzz(struct bytes data)
{
    struct document *document = document_new("fuzz.rules", data);
    g_autoptr(GString) text = document_text(document);
    g_assert_true(bytes_equal(bytes_in(text), data));

    size_t count = document_rule_count(document);
    if (compiles(document) && count) {
        document_move_rule(document, 0, count - 1);
        g_assert_cmpuint(document_rule_count(document), ==, count);
        g_assert_true(compiles(document));
        document_delete_rule(document, 0);
        g_assert_cmpuint(document_rule_count(document), ==, count - 1);
    }
    document_free(document);
}
