#include "tui/workbench/actions/actions.h"

static const struct prompt_kind search_prompt;

/* Letter case counts once the pattern holds a capital that is not part of an escape. */
static unsigned search_flags(const char *pattern, bool is_literal)
{
    unsigned flags = is_literal ? PATTERN_LITERAL : 0;
    for (const char *c = pattern; *c; c = g_utf8_find_next_char(c, NULL)) {
        if (g_unichar_isupper(g_utf8_get_char_validated(c, -1)))
            return flags;
        if (*c == '\\' && c[1] && !is_literal)
            c++;
    }
    return flags | PATTERN_CASELESS;
}

struct search wanted_search(const struct workbench *workbench)
{
    const struct prompt *prompt = &workbench->prompt;
    const char *typed = prompt->editor.text->str;
    if (prompt->kind == &search_prompt && *typed)
        return (struct search){ typed, search_flags(typed, prompt->is_literal) };
    return (struct search){ workbench->finder.pattern, workbench->finder.flags };
}

static void forget_request(struct seek *seek)
{
    filter_clear(&seek->request.filter);
    g_free((char *)seek->request.search.pattern);
    *seek = (struct seek){ 0 };
}

void seek_cancel(struct workbench *workbench)
{
    if (workbench->seek.is_pending)
        preview_cancel(workbench->preview, CHANGED_SEEK);
    forget_request(&workbench->seek);
}

void seek_start(struct workbench *workbench, struct seek_request request, bool is_quiet)
{
    request.filter = filter_copy(request.filter);
    request.search.pattern = g_strdup(request.search.pattern);
    forget_request(&workbench->seek);
    workbench->seek = (struct seek){ .request = request, .is_pending = true, .is_quiet = is_quiet };
    preview_ask_seek(workbench->preview, &request);
}

static void say_not_found(struct workbench *workbench)
{
    const struct seek_request *request = &workbench->seek.request;
    const char *where = filter_passes_all(request->filter) ? "" : " in this view";
    if (request->kind == SEEK_TIME)
        workbench_say(workbench, COLOUR_WARNING, "No record is from that time or later");
    else if (request->search.pattern)
        workbench_say(workbench, COLOUR_WARNING, "Not found%s: %s", where, request->search.pattern);
    else
        workbench_say(workbench, COLOUR_WARNING, "There is no such record");
}

static void wrap_around(struct workbench *workbench)
{
    struct seek *seek = &workbench->seek;
    seek->has_wrapped = true;
    seek->request.from = seek->request.kind == SEEK_NEXT ? LOG_START : LOG_END;
    seek->request.inclusive = true;
    preview_ask_seek(workbench->preview, &seek->request);
}

static void go_to_found(struct workbench *workbench, log_position position)
{
    struct seek *seek = &workbench->seek;
    bool steps = seek->request.kind == SEEK_NEXT || seek->request.kind == SEEK_PREVIOUS;
    viewport_jump(
        &workbench->viewport,
        (struct jump){ .position = position, .line = seek->request.line, .to_match = steps });
    if (steps)
        workbench->viewport.look.shift = 0;
    if (seek->has_wrapped && !seek->is_quiet)
        workbench_say(workbench, COLOUR_PLAIN, "Went on from the %s of the log",
                      seek->request.kind == SEEK_NEXT ? "start" : "end");
    seek->has_wrapped = false;
    seek->is_pending = seek->repeats > 0;
    if (seek->is_pending) {
        seek->repeats--;
        seek->request.from = position;
        seek->request.inclusive = false;
        preview_ask_seek(workbench->preview, &seek->request);
    }
}

void seek_arrived(struct workbench *workbench)
{
    struct seek *seek = &workbench->seek;
    struct seek_result result = preview_seek_result(workbench->preview);
    bool may_wrap = seek->request.kind == SEEK_NEXT || seek->request.kind == SEEK_PREVIOUS;
    if (!seek->is_pending)
        return;
    if (result.found) {
        go_to_found(workbench, result.position);
    } else if (may_wrap && !seek->has_wrapped) {
        wrap_around(workbench);
    } else {
        seek->is_pending = false;
        seek->found_none = true;
        if (!seek->is_quiet)
            say_not_found(workbench);
        else if (workbench->prompt.kind)
            viewport_return_to(&workbench->viewport, workbench->prompt.origin);
    }
}

/* Starts a seek. If the same seek is still pending, queues one more step instead, so that no key
 * press is lost. */
static void step(struct workbench *workbench, struct seek_request request)
{
    const struct seek_request *pending = &workbench->seek.request;
    request.from = viewport_position(&workbench->viewport);
    if (workbench->seek.is_pending && pending->kind == request.kind &&
        filter_equal(pending->filter, request.filter) &&
        !g_strcmp0(pending->search.pattern, request.search.pattern))
        workbench->seek.repeats++;
    else
        seek_start(workbench, request, false);
}

void search_again(struct workbench *workbench, int kind)
{
    if (workbench->finder.pattern)
        step(workbench, (struct seek_request){ .kind = kind,
                                               .filter = workbench->viewport.request.filter,
                                               .search = wanted_search(workbench) });
    else
        workbench_say(workbench, COLOUR_PLAIN, "Nothing has been searched for; / searches");
}

void step_to_hit(struct workbench *workbench, int kind)
{
    struct filter hits = { .kind = FILTER_RULE, .rule = workbench->selected };
    if (!workbench_selected_rule(workbench))
        hits = (struct filter){ .kind = FILTER_UNMATCHED };
    if (workbench->view.kind != FILTER_RULE && workbench->view.kind != hits.kind)
        workbench_set_view(workbench, FILTER_ALL, NULL);
    step(workbench, (struct seek_request){ .kind = kind, .filter = narrowed(workbench, hits) });
}

static void return_to_origin(struct workbench *workbench)
{
    seek_cancel(workbench);
    viewport_return_to(&workbench->viewport, workbench->prompt.origin);
}

static void search_as_typed(struct workbench *workbench, const char *text)
{
    if (!*text)
        return_to_origin(workbench);
    else if (workbench->prompt.is_literal || prompt_check_pattern(workbench, 0))
        seek_start(workbench,
                   (struct seek_request){ .kind = SEEK_NEXT,
                                          .from = workbench->prompt.origin.position,
                                          .inclusive = true,
                                          .filter = workbench->viewport.request.filter,
                                          .search = wanted_search(workbench) },
                   true);
}

static void accept_search(struct workbench *workbench, const char *text)
{
    if (!*text) {
        search_again(workbench, SEEK_NEXT);
        return;
    }
    g_free(workbench->finder.pattern);
    workbench->finder =
        (struct finder){ g_strdup(text), search_flags(text, workbench->prompt.is_literal) };
    workbench->rules_have_focus = false;
    workbench->seek.is_quiet = false;
    if (workbench->seek.found_none)
        say_not_found(workbench);
}

static void describe_search(const struct workbench *workbench, GPtrArray *rows)
{
    struct styled_line *row = styled_lines_add(rows);
    if (workbench->seek.found_none)
        styled_line_add(row, in_colour(COLOUR_WARNING), "not found");
    else
        styled_line_addf(row, FAINT, "%s; letter case counts only if you type a capital",
                         workbench->prompt.is_literal ? "plain text" : "a regex");
}

static const struct prompt_kind search_prompt = { .change = search_as_typed,
                                                  .accept = accept_search,
                                                  .cancel = return_to_origin,
                                                  .describe = describe_search };

void ask_search(struct workbench *workbench)
{
    prompt_open(workbench,
                (struct prompt_request){ &search_prompt, "search", .history = HISTORY_PATTERN,
                                         .contexts = IN_PATTERN_PROMPT });
}
