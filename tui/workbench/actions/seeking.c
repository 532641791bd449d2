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

struct search wanted_search(const struct bench *bench)
{
    const struct prompt *prompt = &bench->prompt;
    const char *typed = prompt->editor.text->str;
    if (prompt->kind == &search_prompt && *typed)
        return (struct search){ typed, search_flags(typed, prompt->is_literal) };
    return (struct search){ bench->finder.pattern, bench->finder.flags };
}

static void forget_request(struct seek *seek)
{
    g_free((char *)seek->request.filter.text);
    g_free((char *)seek->request.search.pattern);
    *seek = (struct seek){ 0 };
}

void seek_cancel(struct bench *bench)
{
    if (bench->seek.is_pending)
        preview_cancel(bench->preview, NEWS_SEEK);
    forget_request(&bench->seek);
}

void seek_start(struct bench *bench, struct seek_request request, bool is_quiet)
{
    request.filter.text = g_strdup(request.filter.text);
    request.search.pattern = g_strdup(request.search.pattern);
    forget_request(&bench->seek);
    bench->seek = (struct seek){ .request = request, .is_pending = true, .is_quiet = is_quiet };
    preview_ask_seek(bench->preview, &request);
}

static void say_not_found(struct bench *bench)
{
    const struct seek_request *request = &bench->seek.request;
    const char *where = request->filter.kind == FILTER_ALL ? "" : " in this view";
    if (request->kind == SEEK_TIME)
        bench_say(bench, INK_WARNING, "No record is from that time or later");
    else if (request->search.pattern)
        bench_say(bench, INK_WARNING, "Not found%s: %s", where, request->search.pattern);
    else
        bench_say(bench, INK_WARNING, "There is no such record");
}

static void wrap_around(struct bench *bench)
{
    struct seek *seek = &bench->seek;
    seek->has_wrapped = true;
    seek->request.from = seek->request.kind == SEEK_NEXT ? LOG_START : LOG_END;
    seek->request.inclusive = true;
    preview_ask_seek(bench->preview, &seek->request);
}

static void go_to_found(struct bench *bench, log_position position)
{
    struct seek *seek = &bench->seek;
    bool steps = seek->request.kind == SEEK_NEXT || seek->request.kind == SEEK_PREVIOUS;
    viewport_jump(
        &bench->viewport,
        (struct jump){ .position = position, .line = seek->request.line, .to_match = steps });
    if (steps)
        bench->viewport.look.shift = 0;
    if (seek->has_wrapped && !seek->is_quiet)
        bench_say(bench, INK_PLAIN, "Went on from the %s of the log",
                  seek->request.kind == SEEK_NEXT ? "start" : "end");
    seek->has_wrapped = false;
    seek->is_pending = seek->repeats > 0;
    if (seek->is_pending) {
        seek->repeats--;
        seek->request.from = position;
        seek->request.inclusive = false;
        preview_ask_seek(bench->preview, &seek->request);
    }
}

void seek_arrived(struct bench *bench)
{
    struct seek *seek = &bench->seek;
    struct seek_result result = preview_seek_result(bench->preview);
    bool may_wrap = seek->request.kind == SEEK_NEXT || seek->request.kind == SEEK_PREVIOUS;
    if (!seek->is_pending)
        return;
    if (result.found) {
        go_to_found(bench, result.position);
    } else if (may_wrap && !seek->has_wrapped) {
        wrap_around(bench);
    } else {
        seek->is_pending = false;
        seek->found_none = true;
        if (!seek->is_quiet)
            say_not_found(bench);
        else if (bench->prompt.kind)
            viewport_return_to(&bench->viewport, bench->prompt.origin);
    }
}

/* Starts a seek. If the same seek is still pending, queues one more step instead, so that no key
 * press is lost. */
static void step(struct bench *bench, struct seek_request request)
{
    const struct seek_request *pending = &bench->seek.request;
    request.from = viewport_position(&bench->viewport);
    if (bench->seek.is_pending && pending->kind == request.kind &&
        pending->filter.kind == request.filter.kind &&
        pending->filter.rule == request.filter.rule &&
        !g_strcmp0(pending->search.pattern, request.search.pattern))
        bench->seek.repeats++;
    else
        seek_start(bench, request, false);
}

void search_again(struct bench *bench, int kind)
{
    if (bench->finder.pattern)
        step(bench, (struct seek_request){ .kind = kind,
                                           .filter = bench->viewport.request.filter,
                                           .search = wanted_search(bench) });
    else
        bench_say(bench, INK_PLAIN, "Nothing has been searched for; / searches");
}

void step_to_hit(struct bench *bench, int kind)
{
    struct filter hits = { .kind = FILTER_RULE, .rule = bench->selected };
    if (!bench_selected_rule(bench))
        hits = (struct filter){ .kind = FILTER_UNMATCHED };
    if (bench->view.kind != FILTER_RULE && bench->view.kind != hits.kind)
        bench_set_view(bench, FILTER_ALL, NULL);
    step(bench, (struct seek_request){ .kind = kind, .filter = hits });
}

static void return_to_origin(struct bench *bench)
{
    seek_cancel(bench);
    viewport_return_to(&bench->viewport, bench->prompt.origin);
}

static void search_as_typed(struct bench *bench, const char *text)
{
    if (!*text)
        return_to_origin(bench);
    else if (bench->prompt.is_literal || prompt_check_pattern(bench, 0))
        seek_start(bench,
                   (struct seek_request){ .kind = SEEK_NEXT,
                                          .from = bench->prompt.origin.position,
                                          .inclusive = true,
                                          .filter = bench->viewport.request.filter,
                                          .search = wanted_search(bench) },
                   true);
}

static void accept_search(struct bench *bench, const char *text)
{
    if (!*text) {
        search_again(bench, SEEK_NEXT);
        return;
    }
    g_free(bench->finder.pattern);
    bench->finder = (struct finder){ g_strdup(text), search_flags(text, bench->prompt.is_literal) };
    bench->rules_have_focus = false;
    bench->seek.is_quiet = false;
    if (bench->seek.found_none)
        say_not_found(bench);
}

static void describe_search(const struct bench *bench, GPtrArray *rows)
{
    struct ribbon *row = ribbons_add(rows);
    if (bench->seek.found_none)
        ribbon_add(row, inked(INK_WARNING), "not found");
    else
        ribbon_addf(row, FAINT, "%s; letter case counts only if you type a capital",
                    bench->prompt.is_literal ? "plain text" : "a regex");
}

static const struct prompt_kind search_prompt = { .change = search_as_typed,
                                                  .accept = accept_search,
                                                  .cancel = return_to_origin,
                                                  .describe = describe_search };

void ask_search(struct bench *bench)
{
    prompt_open(bench,
                (struct prompt_request){ &search_prompt, "search", .history = HISTORY_PATTERN,
                                         .contexts = IN_PATTERN_PROMPT });
}
