#include "core/live/archive_name.h"

#include "core/input/listing/rotation.h"
#include "core/live/fingerprint.h"

#include <stdlib.h>

enum { MAX_COUNTER_DIGITS = 3, YEAR_DIGITS = 4, MIN_CLOCK_DIGITS = 8 };

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *archive_name_unpacked(const char *path)
{
    char *plain = g_strdup(path);
    size_t length = strlen(plain);
    if (g_str_has_suffix(plain, ".tmp")) {
        /* logback puts a clock's count before it. */
        size_t end = length -= strlen(".tmp");
        while (end && g_ascii_isdigit(plain[end - 1]))
            end--;
        if (end && length - end >= MIN_CLOCK_DIGITS && g_ascii_isalpha(plain[end - 1]))
            length = end;
        plain[length] = '\0';
    }
    plain[length = length_without_compression(bytes_of(plain))] = '\0';
    if (g_str_has_suffix(plain,
                         ".zip")) /* a listing takes it for a folder, but a rotation makes it */
        plain[length - strlen(".zip")] = '\0';
    return plain;
}

/* Fewer words than a listing knows: app.log.orig and app.log.save are copies made by hand. */
static bool says_old(struct bytes word)
{
    g_autofree char *lower = g_ascii_strdown(word.data, (gssize)word.len);
    return g_strv_contains((const char *[]){ "old", "bak", "backup", "prev", "previous", NULL },
                           lower);
}

/* The text that a rotation added to a name. */
struct addition {
    GString *pattern;
    size_t numbers, words;
    struct bytes first_number;
    bool starts_with_word, says_old, has_year;
};

static bool starts_with_year(struct bytes number)
{
    return (number.len == YEAR_DIGITS || number.len > YEAR_DIGITS + 1) &&
           (bytes_start_with(number, "19") || bytes_start_with(number, "20"));
}

static void add_number(struct addition *addition, struct bytes number)
{
    if (!addition->numbers++)
        addition->first_number = number;
    /* The year comes first, or after a day and a month. app-2-2024-03-01.log is worker 2's. */
    addition->has_year |=
        starts_with_year(number) &&
        (addition->numbers == 1 || (addition->numbers == 3 && addition->first_number.len >= 2));
    g_string_append_printf(addition->pattern, "#%zu", MAX(number.len, MAX_COUNTER_DIGITS));
}

static void add_word(struct addition *addition, struct bytes word)
{
    if (is_calendar_word(word)) {
        add_number(addition, word);
        return;
    }
    g_string_append_len(addition->pattern, word.data, (gssize)word.len);
    if (word.len == 1 && addition->numbers) /* the T and Z of a time, the W of a week */
        return;
    addition->starts_with_word |= !addition->numbers;
    addition->says_old |= says_old(word);
    addition->words++;
}

static void read_addition(struct addition *addition, struct bytes text)
{
    for (size_t at = 0, end; at < text.len; at = end) {
        bool is_number = g_ascii_isdigit(text.data[at]);
        for (end = at; end < text.len && (is_number ? g_ascii_isdigit(text.data[end])
                                                    : g_ascii_isalpha(text.data[end]));)
            end++;
        if (end == at)
            g_string_append_c(addition->pattern, text.data[end++]);
        else
            (is_number ? add_number : add_word)(addition, bytes_slice(text, at, end));
    }
}

static struct archive_name judge(struct bytes text, const char *live, size_t position)
{
    g_autoptr(GString) pattern = g_string_new(live + position);
    struct addition addition = { .pattern = g_string_append_c(pattern, '/') };
    read_addition(&addition, text);

    struct bytes first = addition.first_number;
    bool is_at_end = !live[position];
    bool is_time =
        first.len >= MIN_CLOCK_DIGITS ||
        (addition.has_year && (is_at_end || addition.numbers > 1 || first.len > YEAR_DIGITS));
    bool is_counter = addition.numbers == 1 && !is_time && g_ascii_isdigit(*first.data);
    /* worker-2 and worker.2.log are seldom generations of `worker`. */
    bool ends_name = is_at_end && (strchr(live, '.') || (*text.data == '.' && !addition.words));
    enum name_hint hint = HINT_WEAK;
    if (addition.starts_with_word || !addition.numbers || (addition.words && !is_at_end))
        hint = addition.says_old && addition.words == 1 ? HINT_WEAK
               : is_at_end                              ? HINT_FAINT
                                                        : HINT_NONE;
    else if (is_time || (ends_name && first.len <= MAX_COUNTER_DIGITS))
        hint = HINT_STRONG;
    return (struct archive_name){
        .hint = hint,
        .pattern = checksum_add(0, bytes_in(pattern)),
        .number = is_counter ? (int)strtol(first.data, NULL, 10) : -1,
        .is_dated = is_time && (starts_with_year(first) || first.len > MIN_CLOCK_DIGITS),
    };
}

static struct archive_name judge_whole(const char *name)
{
    struct archive_name whole = judge(bytes_of(name), "", 0);
    whole.hint = HINT_NONE;
    whole.pattern = ~whole.pattern;
    return whole;
}

uint64_t archive_name_pattern(const char *path)
{
    g_autofree char *name = archive_name_unpacked(last_part(path));
    return judge_whole(name).pattern;
}

/* Could a part of the name begin or end here? */
static bool is_boundary(const char *name, size_t at)
{
    return !at || !g_ascii_isalnum(name[at]) || !g_ascii_isalnum(name[at - 1]) ||
           (g_ascii_isdigit(name[at]) && !g_ascii_isdigit(name[at - 1]));
}

struct archive_name archive_name_of(const char *path, const char *live_path)
{
    const char *live = last_part(live_path);
    g_autofree char *name = archive_name_unpacked(last_part(path));
    size_t length = strlen(name), live_length = strlen(live);
    struct archive_name best = { .hint = g_str_equal(name, live) ? HINT_WEAK : HINT_NONE,
                                 .number = -1 };
    for (size_t at = live_length + 1; length > live_length && at-- > 0;) {
        size_t end = at + length - live_length;
        if ((at && g_ascii_isalnum(live[at])) || strncmp(name, live, at) != 0 ||
            !g_str_equal(name + end, live + at) || !is_boundary(name, at) ||
            !is_boundary(name, end))
            continue;
        struct archive_name found = judge((struct bytes){ name + at, end - at }, live, at);
        if (found.hint > best.hint)
            best = found;
    }
    if (!best.hint)
        best = judge_whole(name);
    best.is_temporary = g_str_has_suffix(path, ".tmp");
    return best;
}

void *archive_name_find(const char *path, GHashTable *live_names)
{
    g_autofree char *name = archive_name_unpacked(last_part(path));
    size_t length = strlen(name), best_length = 0;
    g_autoptr(GString) live = g_string_new(NULL);
    enum name_hint best_hint = HINT_NONE;
    void *best = NULL;
    /* Taking out each run of parts in turn costs the same however many logs there are. */
    for (size_t from = 0; from <= length; from++) {
        for (size_t until = from + (from < length); is_boundary(name, from) && until <= length;
             until++) {
            if (!is_boundary(name, until))
                continue;
            g_string_append_len(g_string_truncate(live, 0), name, (gssize)from);
            void *value = g_hash_table_lookup(live_names, g_string_append(live, name + until)->str);
            if (!value || g_str_equal(live->str, last_part(path)))
                continue;
            enum name_hint hint = archive_name_of(path, live->str).hint;
            /* app.1.log.gz is sooner an archive of app.log than app.1.log itself. */
            size_t fit = from == until ? 0 : live->len;
            if (hint > best_hint || (hint && hint == best_hint && fit > best_length)) {
                best = value;
                best_hint = hint;
                best_length = fit;
            }
        }
    }
    return best;
}
