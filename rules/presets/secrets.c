#include "rules/presets/secrets.h"

#include "rules/file/compile.h"
#include "rules/presets/presets.h"

static void *compile_preset(void *unused G_GNUC_UNUSED)
{
    static const struct vocabulary no_terms; /* the preset has no rules */
    struct document *document = preset_open(preset_named("redact"));
    const struct ruleset *rules =
        ruleset_compile((const struct document *[]){ document }, 1, &no_terms, NULL, NULL);
    document_free(document);
    return (void *)rules;
}

struct masker *secrets_masker_new(void)
{
    static GOnce once = G_ONCE_INIT;
    return masker_new(g_once(&once, compile_preset, NULL));
}

GString *text_without_secrets(struct bytes text)
{
    struct masker *masker = secrets_masker_new();
    struct bytes masked = masker_apply(masker, text, NULL);
    GString *copy =
        masked.data ? g_string_new_len(masked.data, (gssize)masked.len) : g_string_new(MASK_TEXT);
    masker_free(masker);
    return copy;
}
