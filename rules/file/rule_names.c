/* Names for rules: finding, proposing, and keeping them distinct. */
#include "rules/file/rule_names.h"

enum { MAX_WORDS = 3, MAX_PROPOSAL_LENGTH = 24 };

/* Maps a name to the last number given to it. */
GHashTable *rule_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void rule_names_reserve(GHashTable *names, const struct document *document)
{
    for (size_t rule = 0; rule < document_rule_count(document); rule++)
        g_hash_table_insert(names, g_strdup(document_rule_name(document, rule)),
                            GUINT_TO_POINTER(1));
}

char *rule_names_claim(GHashTable *names, const char *name)
{
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
    char *claimed = g_strdup(name);
    while (g_hash_table_contains(names, claimed)) {
        g_free(claimed);
        claimed = g_strdup_printf("%s-%u", name, ++number);
    }
    g_hash_table_insert(names, g_strdup(name), GUINT_TO_POINTER(number));
    g_hash_table_insert(names, g_strdup(claimed), GUINT_TO_POINTER(1));
    return claimed;
}

size_t document_find_rule(const struct document *document, const char *name)
{
    for (size_t rule = 0; rule < document_rule_count(document); rule++)
        if (strcmp(document_rule_name(document, rule), name) == 0)
            return rule;
    return NO_RULE;
}

/* Past an escape, a class, a field or repeat count, or the head of a special group. */
static const char *after_syntax(const char *at)
{
    if (at[0] == '\\' && at[1] == 'x' && g_ascii_isxdigit(at[2]) && g_ascii_isxdigit(at[3]))
        return at + 4;
    if (at[0] == '\\' && at[1])
        return g_utf8_next_char(at + 1);
    if (g_str_has_prefix(at, "(?"))
        return at + 2 + strspn(at + 2, "imnsxJUP^-");
    const char *end = *at == '[' ? strchr(at, ']') : *at == '{' ? strchr(at, '}') : NULL;
    return end ? end + 1 : g_utf8_next_char(at);
}

static void append_words(GString *name, const char *source)
{
    g_autofree char *valid = g_utf8_make_valid(source, -1);
    const char *at = valid;
    for (unsigned words = 0; *at && words < MAX_WORDS && name->len < MAX_PROPOSAL_LENGTH;) {
        if (!g_unichar_isalnum(g_utf8_get_char(at))) {
            at = after_syntax(at);
            continue;
        }
        if (words++)
            g_string_append_c(name, '-');
        do {
            g_string_append_unichar(name, g_unichar_tolower(g_utf8_get_char(at)));
            at = g_utf8_next_char(at);
        } while (g_unichar_isalnum(g_utf8_get_char(at)) && name->len < MAX_PROPOSAL_LENGTH);
    }
}

char *rule_names_propose(GHashTable *names, const char *pattern, const char *destination)
{
    g_autoptr(GString) name = g_string_new(NULL);
    if (destination) {
        const char *slash = strrchr(destination, '/'), *file = slash ? slash + 1 : destination;
        g_autofree char *stem = g_strndup(destination, file - destination + strcspn(file, "."));
        append_words(name, stem);
    }
    if (pattern && !name->len)
        append_words(name, pattern);
    return rule_names_claim(names, name->len ? name->str : "rule");
}

char *document_propose_name(const struct document *document, const char *pattern,
                            const char *destination)
{
    g_autoptr(GHashTable) names = rule_names_new();
    rule_names_reserve(names, document);
    return rule_names_propose(names, pattern, destination);
}
