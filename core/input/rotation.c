#include "core/input/rotation.h"

#include <pthread.h>
#include <stdlib.h>

#define MONTH "(?:0[1-9]|1[0-2])"
/* 2024-03-01, 20240301 with or without a time, 2024-03, or seconds since 1970. */
#define DATE                                                                                       \
    "(?:(?:19|20)\\d\\d(?:[-_.]?" MONTH "[-_.]?[0-3]\\d{1,7}|-" MONTH ")|1\\d{9})(?:[-_.T:]\\d+)*"
/* Not the last part of an address or a version. */
#define NUMBER "(?<!\\.\\d|\\.\\d\\d|\\.\\d\\d\\d)\\.(\\d{1,4})"
#define COMPRESSION "\\.(?:gz|zst|xz|bz2|lz4)\\z"

enum { HEAD = 1, DATED, INNER_NUMBER, EXTENSION, OUTER_NUMBER, COMPRESSED };

static GRegex *name_parts;

static void compile_name_parts(void)
{
    name_parts =
        g_regex_new("^(.+?)(?:[-_.](" DATE ")|" NUMBER ")?"
                    "((?!" COMPRESSION ")\\.[a-z]+)?(?:" NUMBER ")?(" COMPRESSION ")?\\z",
                    G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
}

static struct bytes part_of(const GMatchInfo *match, int part)
{
    int from = -1, until = -1;
    g_match_info_fetch_pos(match, part, &from, &until);
    if (from < 0)
        return bytes_of("");
    return (struct bytes){ g_match_info_get_string(match) + from, until - from };
}

static int number_in(struct bytes part)
{
    return part.len ? (int)strtol(part.data, NULL, 10) : -1;
}

struct rotation rotation_none(const char *file_name)
{
    return (struct rotation){ .family = g_strdup(file_name), .number = -1, .instance = -1 };
}

struct rotation rotation_of(const char *file_name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_name_parts);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(name_parts, file_name, 0, &match))
        return rotation_none(file_name);

    struct bytes head = part_of(match, HEAD), extension = part_of(match, EXTENSION);
    struct bytes date = part_of(match, DATED), inner = part_of(match, INNER_NUMBER);
    struct bytes outer = part_of(match, OUTER_NUMBER);
    return (struct rotation){
        .family = g_strdup_printf("%.*s%.*s", (int)head.len, head.data, (int)extension.len,
                                  extension.data),
        .date = date.len ? g_strndup(date.data, date.len) : NULL,
        .number = number_in(outer.len ? outer : inner),
        .instance = outer.len ? number_in(inner) : -1,
        .number_inside = inner.len && extension.len && !outer.len,
        .compressed = part_of(match, COMPRESSED).len > 0,
    };
}

void rotation_assume_instance(struct rotation *rotation)
{
    if (!rotation->number_inside)
        return;
    rotation->instance = rotation->number;
    rotation->number = -1;
    rotation->number_inside = false;
}

void rotation_clear(struct rotation *rotation)
{
    g_clear_pointer(&rotation->family, g_free);
    g_clear_pointer(&rotation->date, g_free);
}

char *rotation_stem(const struct rotation *rotation)
{
    const char *dot = strrchr(rotation->family, '.');
    if (dot && dot != rotation->family && g_ascii_strcasecmp(dot, ".log") == 0)
        return g_strndup(rotation->family, dot - rotation->family);
    return g_strdup(rotation->family);
}

int rotation_compare(const struct rotation *a, const struct rotation *b)
{
    int order = natural_compare(a->family, b->family);
    if (!order)
        order = a->instance - b->instance;
    if (!order)
        order = a->date && b->date ? natural_compare(a->date, b->date) : !a->date - !b->date;
    if (!order)
        order = b->number - a->number;
    return order ? order : b->compressed - a->compressed;
}

/* Moves both past their runs of digits. */
static int compare_numbers(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    size_t a_len = strspn(*a, "0123456789"), b_len = strspn(*b, "0123456789");
    int order = a_len == b_len ? memcmp(*a, *b, a_len) : a_len < b_len ? -1 : 1;
    *a += a_len;
    *b += b_len;
    return order;
}

int natural_compare(const char *a, const char *b)
{
    for (const char *x = a, *y = b; *x || *y;) {
        int order = g_ascii_isdigit(*x) && g_ascii_isdigit(*y) ? compare_numbers(&x, &y)
                                                               : (guchar)*x++ - (guchar)*y++;
        if (order)
            return order;
    }
    return strcmp(a, b);
}
