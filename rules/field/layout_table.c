#include "rules/field/layout_table.h"

#include "rules/base/intern.h"

#include <pthread.h>

static const struct built_in {
    const char *name, *match, *time_format;
} built_ins[] = {
#include "layouts.inc"
};

static const struct {
    const char *call, *definition, *marks;
    unsigned mark_bits;
} time_calls[] = {
    { "(?&TIME)", "(?<TIME>", "[\\x01\\x03]", 1 << MARK_OPENING_TIME | 1 << MARK_SYSLOG_TIME },
    { "(?&SYSLOG_TIME)", "(?<SYSLOG_TIME>", "\\x03", 1 << MARK_SYSLOG_TIME },
    { "(?&ANY_TIME)", "(?<ANY_TIME>", "[\\x01-\\x03]", ~(1U << MARK_NONE) },
};

static void define_level(GString *source)
{
    g_string_append(source, "(?(DEFINE)(?<LEVEL>");
    log_level_append_pattern(source);
    g_string_append(source, "))");
}

static enum group_role role_named(const char *name)
{
    static const char *const names[] = {
        [ROLE_TIME] = "time",
        [ROLE_MESSAGE] = "message",
        [ROLE_NO_MESSAGE] = "no_message",
        [ROLE_INNER_HEADER] = "inner_header",
        [ROLE_LEVEL] = "level",
        [ROLE_FIXED_LEVEL] = "level_",
        [ROLE_PRIORITY] = "priority",
        [ROLE_MAY_CONTINUE] = "may_continue",
        [ROLE_CONTINUES] = "continues",
    };
    if (!name)
        return ROLE_NONE;
    if (g_str_has_prefix(name, names[ROLE_FIXED_LEVEL]))
        return is_log_level(bytes_of(name + strlen(names[ROLE_FIXED_LEVEL]))) ? ROLE_FIXED_LEVEL
                                                                              : ROLE_PART;
    for (enum group_role role = ROLE_TIME; role < G_N_ELEMENTS(names); role++)
        if (strcmp(name, names[role]) == 0)
            return role;
    return ROLE_PART;
}

/* name may be NULL. */
static void add_group(struct layout *layout, const char *name)
{
    struct layout_group group = { role_named(name), intern(name), false };
    for (unsigned i = 0; i < layout->group_count; i++)
        group.repeats_name |= name && g_strcmp0(layout->groups[i].name, name) == 0;
    layout->groups = g_renew(struct layout_group, layout->groups, layout->group_count + 1);
    layout->groups[layout->group_count++] = group;
    layout->lacks_message |= group.role == ROLE_NO_MESSAGE;
    layout->has_inner_header |= group.role == ROLE_INNER_HEADER;
}

/* The definitions come last, so that the offset of a mistake holds for match too. */
static struct pattern *compile_match(struct layout *layout, struct bytes match, const char *end,
                                     size_t *error_offset, GError **error)
{
    g_autoptr(GString) source =
        g_string_append(g_string_new_len(match.data, (gssize)match.len), end);
    if (strstr(source->str, "(?&LEVEL)"))
        define_level(source);
    for (size_t i = 0; i < G_N_ELEMENTS(time_calls); i++) {
        if (!strstr(source->str, time_calls[i].call))
            continue;
        g_string_append_printf(source, "(?(DEFINE)%s%s))", time_calls[i].definition,
                               time_calls[i].marks);
        layout->sees_marks = true;
    }
    struct pattern *pattern = pattern_compile(source->str, 0, error_offset, error);
    if (!pattern && error_offset)
        *error_offset = MIN(*error_offset, match.len);
    return pattern;
}

/* Cut inside a class or a group, a pattern does not compile. */
static struct pattern *compile_first_line(struct layout *layout, const char *match)
{
    struct pattern *pattern = NULL;
    for (const char *at = match; !pattern && (at = strchr(at, '\\')) && at[1]; at += 2)
        if (at[1] == 'n' || at[1] == 'R')
            pattern = compile_match(layout, (struct bytes){ match, at - match }, "$", NULL, NULL);
    return pattern;
}

static struct layout *compile_layout(const char *name, const char *match, const char *time_format,
                                     size_t *error_offset, GError **error)
{
    struct layout *layout = g_new(struct layout, 1);
    *layout = (struct layout){ .name = g_strdup(name), .time_format = g_strdup(time_format) };
    if (!(layout->match = compile_match(layout, bytes_of(match), "", error_offset, error))) {
        layout_free(layout);
        return NULL;
    }
    for (unsigned number = 1; number <= pattern_group_count(layout->match); number++)
        add_group(layout, pattern_group_name(layout->match, number));
    return layout;
}

struct layout *layout_new(const char *name, const char *match, const char *time_format,
                          size_t *error_offset, GError **error)
{
    struct layout *layout = compile_layout(name, match, time_format, error_offset, error);
    if (layout)
        layout->first_line = compile_first_line(layout, match);
    return layout;
}

void layout_free(struct layout *layout)
{
    if (!layout)
        return;
    g_free(layout->groups);
    pattern_free(layout->match);
    pattern_free(layout->first_line);
    g_free(layout->name);
    g_free(layout->time_format);
    g_free(layout);
}

bool layout_has_time(const struct layout *layout)
{
    for (unsigned i = 0; i < layout->group_count; i++)
        if (layout->groups[i].role == ROLE_TIME)
            return true;
    return false;
}

char *layout_list_key(const struct layout_list *list)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < list->count; i++)
        g_string_append_printf(key, "%s\n%s\n", pattern_source(list->items[i]->match),
                               list->items[i]->time_format ? list->items[i]->time_format : "");
    return g_string_free(key, FALSE);
}

size_t built_in_layout_count(void)
{
    G_STATIC_ASSERT(G_N_ELEMENTS(built_ins) < UINT8_MAX); /* layout_index.h counts in bytes */
    return G_N_ELEMENTS(built_ins);
}

bool built_in_layout_has_format(size_t position)
{
    return built_ins[position].time_format;
}

/* A call outside all groups is one that every match passes. */
bool built_in_layout_accepts(size_t position, enum time_mark mark)
{
    int depth = 0;
    bool in_class = false;
    for (const char *at = built_ins[position].match; *at; at += *at == '\\' ? 2 : 1) {
        for (size_t i = 0; *at == '(' && !depth && i < G_N_ELEMENTS(time_calls); i++)
            if (g_str_has_prefix(at, time_calls[i].call))
                return time_calls[i].mark_bits >> mark & 1;
        in_class = in_class ? *at != ']' : *at == '[';
        depth += in_class ? 0 : (*at == '(') - (*at == ')');
    }
    return true;
}

/* Written out, the calls cost less for each record. \A spares the search of a second line. */
static GString *source_of(size_t position, bool spells_levels)
{
    GString *source = g_string_append(g_string_new("\\A"), built_ins[position].match + strlen("^"));
    for (size_t i = 0; i < G_N_ELEMENTS(time_calls); i++)
        g_string_replace(source, time_calls[i].call, time_calls[i].marks, 0);
    if (spells_levels) {
        g_autoptr(GString) levels = g_string_new(NULL);
        log_level_append_pattern(levels);
        g_string_replace(source, "(?&LEVEL)", levels->str, 0);
    }
    return source;
}

static bool spells_digit(const char *source)
{
    for (const char *at = source; *at; at++) {
        size_t count = *at == '{' ? strspn(at + 1, "0123456789,") : 0;
        if (g_str_has_prefix(at, "\\x"))
            at += strlen("x00");
        else if (g_str_has_prefix(at, "0-9"))
            at += strlen("-9");
        else if (count && at[1 + count] == '}')
            at += count;
        else if (g_ascii_isdigit(*at))
            return true;
    }
    return false;
}

static pthread_mutex_t compiling = PTHREAD_MUTEX_INITIALIZER;

const struct layout *built_in_layout(size_t position)
{
    static struct layout *_Atomic layouts[G_N_ELEMENTS(built_ins)];
    if (G_LIKELY(layouts[position]))
        return layouts[position];
    pthread_mutex_lock(&compiling);
    if (!layouts[position]) {
        const struct built_in *row = &built_ins[position];
        g_autoptr(GString) source = source_of(position, true);
        struct layout *layout =
            compile_layout(row->name, source->str, row->time_format, NULL, NULL);
        layout->is_built_in = true;
        layout->tells_digits_apart = spells_digit(source->str);
        layout->sees_marks = !row->time_format;
        layouts[position] = layout;
    }
    pthread_mutex_unlock(&compiling);
    return layouts[position];
}

const struct pattern *built_in_layout_outline(size_t position)
{
    static struct pattern *outlines[G_N_ELEMENTS(built_ins)];
    pthread_mutex_lock(&compiling);
    if (!outlines[position]) {
        g_autoptr(GString) source = g_string_prepend(source_of(position, false),
                                                     "(*NO_JIT)(*NO_AUTO_POSSESS)(*NO_START_OPT)");
        outlines[position] = compile_match(&(struct layout){ 0 }, bytes_in(source), "", NULL, NULL);
    }
    const struct pattern *outline = outlines[position];
    pthread_mutex_unlock(&compiling);
    return outline;
}
