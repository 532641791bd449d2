#include "core/job/policy.h"
#include "rules/base/error.h"
#include "rules/time/calendar.h"
#include "tui/workbench/actions/actions.h"

bool narrowing_init(struct narrowing *narrowing, struct job *job, const char *since,
                    const char *until, GError **error)
{
    *narrowing = (struct narrowing){ .since = g_strdup(since), .until = g_strdup(until) };
    return job_set_bounds(job, since, until, error);
}

void narrowing_clear(struct narrowing *narrowing)
{
    g_free(narrowing->since);
    g_free(narrowing->until);
    shared_unref(narrowing->stack);
    shared_unref(narrowing->typed);
}

struct day_choice workbench_day_choice(const struct workbench *workbench)
{
    const struct row *row = viewport_line(&workbench->viewport).row;
    GTimeZone *zone = workbench->book.rules->time.zone;
    struct day_choice choice = { preview_span(workbench->preview), .zone = zone,
                                 .now = timestamp_now(zone) };
    bool has_end = choice.log.last.known && !preview_status(workbench->preview).loading;
    choice.near = row && row->time.known ? row->time : choice.log.first;
    if (!choice.near.known)
        choice.near = choice.now;
    time_span_add(&choice.log, choice.near);
    if (!has_end) /* what is still to be read comes later */
        choice.log.last.seconds += DAY;
    return choice;
}

void go_to_window(struct workbench *workbench)
{
    workbench_update_view(workbench);
    if (workbench->job.since.known)
        seek_start(workbench, (struct seek_request){ SEEK_TIME, .time = workbench->job.since },
                   true);
}

/* Either bound may be NULL, and may be the present one. */
static bool set_window(struct workbench *workbench, const char *since, const char *until)
{
    struct narrowing *narrowing = &workbench->narrowing;
    struct job job = workbench_job(workbench);
    job.now = timestamp_now(job.rules->time.zone);
    if (refuse_during_run(workbench))
        return false;
    if (!job_set_bounds(&job, since, until, NULL)) {
        workbench_say(workbench, COLOUR_WARNING, "The window would end before it begins");
        return false;
    }
    char *new_since = g_strdup(since), *new_until = g_strdup(until);
    g_free(narrowing->since);
    g_free(narrowing->until);
    narrowing->since = new_since;
    narrowing->until = new_until;
    workbench->job.now = job.now;
    seek_cancel(workbench);
    viewport_adopt_record(&workbench->viewport);
    workbench_adopt_rules(workbench);
    return true;
}

void zoom_to(struct workbench *workbench, struct timestamp since, struct timestamp until)
{
    GTimeZone *zone = workbench->book.rules->time.zone;
    g_autofree char *from = bound_text(since, zone);
    g_autofree char *to = bound_text(until, zone);
    if (set_window(workbench, from, to))
        go_to_window(workbench);
}

void bound_at_cursor(struct workbench *workbench, int direction)
{
    const struct row *row = viewport_line(&workbench->viewport).row;
    if (workbench->seek.is_pending || workbench->viewport.is_jumping || (row && row->pending)) {
        workbench_say(workbench, COLOUR_WARNING,
                      "The cursor is still on its way; try again when it is there");
        return;
    }
    if (!row || !row->time.known) {
        workbench_say(workbench, COLOUR_WARNING, "There is no record with a time under the cursor");
        return;
    }
    /* `until` is the first time outside, so it lies one tick of the log's clock later. */
    struct timestamp time = row->time;
    if (direction > 0) {
        int32_t tick = NANOSECONDS;
        while (time.nanoseconds % tick)
            tick /= 1000;
        time.seconds += (time.nanoseconds + tick) / NANOSECONDS;
        time.nanoseconds = (time.nanoseconds + tick) % NANOSECONDS;
    }
    g_autofree char *bound = bound_text(time, workbench->book.rules->time.zone);
    set_window(workbench, direction < 0 ? bound : workbench->narrowing.since,
               direction > 0 ? bound : workbench->narrowing.until);
}

/* Sets *bound to text without its edge spaces, or to NULL if that is empty. */
static bool read_bound(const char *text, size_t len, char **bound)
{
    struct timestamp time;
    g_free(*bound);
    *bound = g_strstrip(g_strndup(text, len));
    if (!**bound)
        g_clear_pointer(bound, g_free);
    return !*bound || is_time_of_day(*bound) ||
           timestamp_parse_bound(*bound, NULL, timestamp_now(NULL), &time, NULL);
}

/* Dates hold dashes too, so each is tried in turn. Only a full ISO time may end in -05:00. */
static bool split_window(const char *text, char **since, char **until)
{
    static const char *const separators[] = { " to ", "..", " - ", "–", "-" };
    bool is_iso =
        g_regex_match_simple("T\\d\\d:\\d\\d:\\d\\d[.,\\d]*-\\d\\d:?\\d\\d$", text, G_REGEX_RAW, 0);
    if (is_iso && read_bound(text, strlen(text), since))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++)
        for (const char *at = text; (at = strstr(at, separators[i])); at++) {
            const char *rest = at + strlen(separators[i]);
            if (read_bound(text, (size_t)(at - text), since) &&
                read_bound(rest, strlen(rest), until))
                return true;
        }
    g_clear_pointer(until, g_free);
    return read_bound(text, strlen(text), since);
}

/* The caller frees *since and *until, also on failure. */
static bool read_window(const struct workbench *workbench, const char *text, char **since,
                        char **until)
{
    struct day_choice choice = workbench_day_choice(workbench);
    return split_window(text, since, until) && bounds_add_dates(since, until, &choice, NULL);
}

static void describe_window(const struct workbench *workbench, GPtrArray *rows)
{
    g_autofree char *since = NULL, *until = NULL;
    struct styled_line *row = styled_lines_add(rows);
    const char *text = workbench->prompt.editor.text->str;
    bool has_window = workbench->narrowing.since || workbench->narrowing.until;
    if (has_window && (!*text || workbench->prompt.editor.is_proposal))
        styled_line_add(row, FAINT, "an empty line shows all times again");
    else if (*text && read_window(workbench, text, &since, &until))
        styled_line_addf(row, FAINT, "from %s until %s", since ? since : "the start",
                         until ? until : "the end");
    else
        styled_line_add(row, FAINT, "such as 02:12-02:23, 02:12-, 2024-03-07 14:00-15:00, or 2h");
}

static void accept_window(struct workbench *workbench, const char *text)
{
    g_autofree char *since = NULL, *until = NULL;
    if (!read_window(workbench, text, &since, &until))
        workbench_say(workbench, COLOUR_BAD, "'%s' is no time window; try 02:12-02:23", text);
    else if (set_window(workbench, since, until))
        go_to_window(workbench);
}

/* The spike under the cursor, or else the present window, or NULL. The caller frees it. */
static char *propose_window(const struct workbench *workbench)
{
    const char *since = workbench->narrowing.since, *until = workbench->narrowing.until;
    struct timestamp first, end;
    if (!spike_at_cursor(workbench, &first, &end))
        return since || until ? g_strconcat(since ? since : "", " - ", until ? until : "", NULL)
                              : NULL;
    g_autofree char *from = bound_text(first, workbench->book.rules->time.zone);
    g_autofree char *to = bound_text(end, workbench->book.rules->time.zone);
    return g_strconcat(from, " - ", to, NULL);
}

void ask_window(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .accept = accept_window, .describe = describe_window };
    g_autofree char *proposal = propose_window(workbench);
    if (!refuse_during_run(workbench))
        prompt_open(workbench, (struct prompt_request){ &kind, "time window", proposal, true,
                                                        .history = HISTORY_PLACE });
}

static void add_label_time(GString *label, struct timestamp time, bool needs_date)
{
    if (!time.known)
        return;
    timestamp_format(time, needs_date ? "%b %d %H:%M" : "%H:%M", label);
    if (time.seconds % MINUTE)
        timestamp_format(time, ":%S", label);
}

char *window_label(const struct workbench *workbench)
{
    struct timestamp since = workbench->job.since, until = workbench->job.until;
    struct time_span span = preview_span(workbench->preview);
    if (!since.known && !until.known)
        return NULL;
    time_span_add(&span, since);
    time_span_add(&span, until);
    bool is_long = span.last.seconds - span.first.seconds >= DAY;
    GString *label = g_string_new(NULL);
    add_label_time(label, since, is_long);
    g_string_append(label, "-");
    add_label_time(label, until, is_long && !(since.known && until.seconds - since.seconds < DAY));
    return g_string_free(label, FALSE);
}
