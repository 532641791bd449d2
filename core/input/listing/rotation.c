#include "core/input/listing/rotation.h"

#include <pthread.h>
#include <stdlib.h>

#define MONTH "(?:0[1-9]|1[0-2])"
/* 2024-03-01, 20240301 with or without a time, 2024-03, or seconds since 1970. */
#define DATE                                                                                       \
    "(?:(?:19|20)\\d\\d(?:[-_.]?" MONTH "[-_.]?[0-3]\\d{1,7}|-" MONTH ")|1\\d{9})(?:[-_.T:]\\d+)*"
/* Not the last part of an address or a version. */
#define NUMBER "(?<!\\.\\d|\\.\\d\\d|\\.\\d\\d\\d)\\.(\\d{1,4})"
#define SEPARATORS "-_.~ "
#define SEPARATOR "[" SEPARATORS "]"
#define YEAR "(?:19|20)\\d\\d"
#define AGE_WORD "(?:old|bak|backup|prev|previous|orig|saved?|rotated|archived?)\\d*"
#define CALENDAR_WORD                                                                              \
    "(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan|feb|mar|apr|may|jun|"  \
    "jul|aug|sep|oct|nov|dec)"
/* What may follow the part of a tag that tells its kind. */
#define TAG_REST                                                                                   \
    "(?:[" SEPARATORS "\\d:+]|" AGE_WORD "|" CALENDAR_WORD "|[ap]m|utc|log|[htwz])*+\\z"

enum { HEAD = 1, DATED, INNER_NUMBER, EXTENSION, OUTER_NUMBER };
enum { DAY_FIRST = 1, ITS_YEAR, ITS_REST };
enum tag_kind { TAG_YEAR_FIRST, TAG_YEAR_LAST, TAG_AGE, TAG_CALENDAR, TAG_NUMBER, TAG_OTHER };

static GRegex *name_parts, *calendar_word, *tag_kinds[TAG_OTHER];

static GRegex *compile(const char *source)
{
    return g_regex_new(source, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_CASELESS | G_REGEX_OPTIMIZE,
                       0, NULL);
}

static void compile_name_parts(void)
{
    name_parts = compile("^(.+?)(?:[-_.](" DATE ")|" NUMBER ")?(\\.[a-z]+)?(?:" NUMBER ")?\\z");
}

static void compile_tag_kinds(void)
{
    tag_kinds[TAG_YEAR_FIRST] =
        compile("^(?:" YEAR "(?:\\d\\d|" SEPARATOR "w?\\d|w\\d)|1\\d{9})" TAG_REST);
    tag_kinds[TAG_YEAR_LAST] = compile("^((?:\\d\\d" SEPARATOR "?){1,2})(" YEAR ")(" TAG_REST ")");
    tag_kinds[TAG_AGE] = compile("^(?:(?:\\d+" SEPARATOR ")?" AGE_WORD TAG_REST "|\\z)");
    tag_kinds[TAG_CALENDAR] = compile("^[" SEPARATORS "\\d]*" CALENDAR_WORD TAG_REST);
    tag_kinds[TAG_NUMBER] = compile("^\\d" TAG_REST);
}

static void compile_calendar_word(void)
{
    calendar_word = compile("^(?:" CALENDAR_WORD "|[ap]m)\\z");
}

bool is_calendar_word(struct bytes word)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_calendar_word);
    return g_regex_match_full(calendar_word, word.data, (gssize)word.len, 0, 0, NULL, NULL);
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

/* In either case. */
static bool has_ending(const char *name, size_t len, const char *ending)
{
    size_t size = strlen(ending);
    return len >= size && g_ascii_strncasecmp(name + len - size, ending, size) == 0;
}

size_t length_without_compression(struct bytes name)
{
    static const char *const endings[] = { ".gz", ".zst", ".xz", ".bz2", ".lz4", ".lzma" };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (name.len > strlen(endings[i]) && has_ending(name.data, name.len, endings[i]))
            return name.len - strlen(endings[i]);
    return name.len;
}

char *name_without_compression(const char *file_name)
{
    size_t whole = strlen(file_name);
    size_t len = whole - (has_ending(file_name, whole, ".tmp") ? strlen(".tmp") : 0);
    size_t bare = length_without_compression((struct bytes){ file_name, len });
    if (bare < len)
        return g_strndup(file_name, bare);
    bool is_log =
        len && (g_ascii_isdigit(file_name[len - 1]) || has_ending(file_name, len, ".log"));
    return g_strndup(file_name, is_log ? len : whole);
}

/* Every date and number begins so. Most names have none, and spare a run the compiling. */
static bool has_digit_after_separator(const char *name)
{
    for (const char *at = name; (at = strpbrk(at, "-_.")); at++)
        if (g_ascii_isdigit(at[1]))
            return true;
    return false;
}

static struct rotation read_usual_name(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!has_digit_after_separator(name))
        return rotation_none(name);
    pthread_once(&once, compile_name_parts);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(name_parts, name, 0, &match))
        return rotation_none(name);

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
    };
}

/* Without its separator. The caller frees it. */
static char *text_of(const char *name, struct name_tag tag)
{
    return g_strndup(name + tag.from + (tag.from > 0), tag.until - tag.from - 1);
}

static enum tag_kind kind_of(const char *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_tag_kinds);
    enum tag_kind kind = 0;
    while (kind < TAG_OTHER && !g_regex_match(tag_kinds[kind], text, 0, NULL))
        kind++;
    return kind;
}

bool name_tag_next(const char *name, struct name_tag *tag, GString *base)
{
    enum { BEFORE_NAME, BEFORE_EXTENSION, BEHIND_NAME, PLACES };
    const char *dot = strrchr(name, '.');
    size_t len = strlen(name),
           extension = dot && g_ascii_isalpha(dot[1]) ? (size_t)(dot - name) : 0;
    while (tag->step < len * PLACES) {
        size_t at = tag->step / PLACES, place = tag->step++ % PLACES;
        if (!at || !strchr(SEPARATORS, name[at]) || (place != BEHIND_NAME && at >= extension) ||
            (place == BEFORE_NAME && !g_ascii_isdigit(*name)))
            continue;
        tag->from = place == BEFORE_NAME ? 0 : at;
        tag->until = place == BEFORE_NAME ? at + 1 : place == BEFORE_EXTENSION ? extension : len;
        g_string_erase(g_string_assign(base, name), (gssize)tag->from,
                       (gssize)(tag->until - tag->from));
        return true;
    }
    return false;
}

enum kinship name_tag_kinship(const char *name, struct name_tag tag, bool is_compressed)
{
    g_autofree char *text = text_of(name, tag);
    enum tag_kind kind = kind_of(text);
    bool is_behind = !name[tag.until];
    if (!tag.from)
        return kind <= TAG_YEAR_LAST ? KIN_POSSIBLE : KIN_NONE;
    if (kind == TAG_OTHER)
        return is_behind && memchr(name, '.', tag.from) ? KIN_UNLIKELY : KIN_NONE;
    bool follows_whole_name = is_behind && (name[tag.from] == '.' || memchr(name, '.', tag.from));
    return kind <= TAG_AGE || is_compressed || follows_whole_name ? KIN_LIKELY : KIN_POSSIBLE;
}

/* Programs that put a number before the extension mostly count up, and the others down. */
static void read_tag(struct rotation *rotation, const char *name, struct name_tag tag)
{
    g_autofree char *text = text_of(name, tag);
    enum tag_kind kind = kind_of(text);
    char *after_number;
    guint64 number = g_ascii_strtoull(text, &after_number, 10);
    bool is_count = after_number > text && number < 100000 && (*text != '0' || !number) &&
                    (!*after_number || g_ascii_isalpha(after_number[1]));
    g_clear_pointer(&rotation->date, g_free);
    rotation->number = -1;
    rotation->number_inside = false;
    rotation->is_order_guessed = kind != TAG_YEAR_FIRST;
    if (kind == TAG_YEAR_LAST)
        rotation->date = g_regex_replace(tag_kinds[kind], text, -1, 0, "\\2-\\1\\3", 0, NULL);
    else if (is_count && (kind == TAG_AGE || kind == TAG_NUMBER) && !name[tag.until])
        rotation->number = (int)number;
    else if (kind == TAG_AGE || kind == TAG_OTHER)
        rotation->number = ROTATION_BACKUP;
    else
        rotation->date = g_steal_pointer(&text);
    rotation->is_order_guessed &= rotation->number < 0 || rotation->number == ROTATION_BACKUP;
}

void rotation_take_tag(struct rotation *rotation, const char *name, struct name_tag tag,
                       const char *base)
{
    struct rotation of_base = rotation_of(base);
    if (!g_str_equal(rotation->family, of_base.family))
        read_tag(rotation, name, tag);
    rotation_clear(&of_base);
}

/* A date or a word for age behind `.log` makes an archive, even if its log is gone. */
static struct rotation read_name(const char *name)
{
    struct rotation usual = read_usual_name(name);
    const char *log = strcasestr(usual.family + (*usual.family != '\0'), ".log");
    if (!log || !log[strlen(".log")])
        return usual;
    struct name_tag tag = { strcasestr(name + 1, ".log") + strlen(".log") - name, strlen(name), 0 };
    g_autofree char *text = strchr(SEPARATORS, name[tag.from]) ? text_of(name, tag) : NULL;
    if (!text || kind_of(text) > TAG_AGE)
        return usual;
    g_autofree char *base = g_strndup(name, tag.from);
    rotation_clear(&usual);
    struct rotation rotation = read_usual_name(base);
    rotation_assume_instance(&rotation);
    read_tag(&rotation, name, tag);
    return rotation;
}

struct rotation rotation_of(const char *file_name)
{
    g_autofree char *name = name_without_compression(file_name);
    struct rotation rotation = read_name(name);
    rotation.compressed = file_name[strlen(name)] != '\0';
    rotation.is_temporary = rotation.compressed && g_str_has_suffix(file_name, ".tmp");
    return rotation;
}

void rotation_assume_instance(struct rotation *rotation)
{
    if (!rotation->number_inside)
        return;
    rotation->instance = rotation->number;
    rotation->number = -1;
    rotation->number_inside = false;
}

void rotation_assume_date(struct rotation *rotation)
{
    if (rotation->number < 0 || rotation->date)
        return;
    rotation->date = g_strdup_printf("%d", rotation->number);
    rotation->number = -1;
}

bool rotation_is_archive(const struct rotation *rotation)
{
    return rotation->date || rotation->number >= 0;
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
    return order ? order : rotation_compare_age(a, b);
}

int rotation_compare_age(const struct rotation *a, const struct rotation *b)
{
    int order = a->date && b->date ? natural_compare(a->date, b->date) : !a->date - !b->date;
    if (!order)
        order = (a->number < b->number) - (a->number > b->number);
    if (!order)
        order = b->is_temporary - a->is_temporary;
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
