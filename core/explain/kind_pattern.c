#include "core/explain/kind_pattern.h"

/* In bytes of fixed text: a pattern goes on to the first, and past the second only to tell kinds
 * apart. Each further phrase costs a `.*`, and so backtracking. */
enum { READABLE_LENGTH = 24, LONG_LENGTH = 60, MAX_PHRASES = 4 };

/* A pattern in the making: phrases of the kind's first line, with anything between them. */
struct wording {
    const GPtrArray *own, *others;
    struct bytes phrases[MAX_PHRASES];
    size_t count;
    bool at_start, at_end;
};

static bool wording_takes(const struct wording *wording, struct bytes text)
{
    for (size_t i = 0; i < wording->count; i++) {
        struct bytes phrase = wording->phrases[i];
        const char *found = memmem(text.data, text.len, phrase.data, phrase.len);
        if (!found || (i == 0 && wording->at_start && found != text.data))
            return false;
        text = bytes_slice(text, found + phrase.len - text.data, text.len);
    }
    return !wording->at_end || !text.len;
}

static bool answers_for_any(const struct wording *wording, const GPtrArray *lines, bool answer)
{
    for (guint i = 0; i < lines->len; i++)
        if (wording_takes(wording, ((const struct sample_line *)lines->pdata[i])->text) == answer)
            return true;
    return false;
}

static bool takes_others(const struct wording *wording)
{
    return answers_for_any(wording, wording->others, true);
}

static bool adopt(struct wording *wording, struct wording changed)
{
    bool fits = !answers_for_any(&changed, changed.own, false);
    if (fits)
        *wording = changed;
    return fits;
}

static bool extend_phrase(struct wording *wording, const char *end)
{
    struct wording longer = *wording;
    struct bytes *last = &longer.phrases[longer.count - 1];
    last->len = end - last->data;
    return adopt(wording, longer);
}

static bool add_phrase(struct wording *wording, struct bytes phrase, bool at_start)
{
    struct wording longer = *wording;
    longer.phrases[longer.count++] = phrase;
    longer.at_start |= at_start;
    return adopt(wording, longer);
}

static void choose_phrases(struct wording *wording, const struct sample_line *line)
{
    size_t length = 0;
    bool is_open = false; /* the last phrase reaches the token before this one */
    for (guint i = 0; i < line->tokens->len; i++) {
        const struct token *token = token_at(line, i);
        struct bytes word = token_text(line, token);
        if (!token_is_fixed(token)) {
            if (is_open && word.data[-1] == '=')
                extend_phrase(wording, word.data);
            is_open = false;
            continue;
        }
        if (length >= (is_open ? LONG_LENGTH : READABLE_LENGTH) && !takes_others(wording))
            return;
        length += word.len + 1;
        if (is_open && extend_phrase(wording, word.data + word.len))
            continue;
        if (wording->count == MAX_PHRASES)
            return;
        is_open = (i == 0 && line->start == 0 &&
                   add_phrase(wording, bytes_slice(line->text, 0, token->end), true)) ||
                  add_phrase(wording, word, false);
    }
    struct wording closed = *wording;
    closed.at_end = true;
    if (is_open && takes_others(wording))
        adopt(wording, closed);
}

char *kind_pattern(const GPtrArray *own, const GPtrArray *others)
{
    struct wording wording = { .own = own, .others = others };
    choose_phrases(&wording, own->pdata[0]);
    /* Words that could not keep a line out are only in the reader's way, so choose again. */
    g_autoptr(GPtrArray) kept_out = g_ptr_array_new();
    for (guint i = 0; i < others->len; i++)
        if (!wording_takes(&wording, ((const struct sample_line *)others->pdata[i])->text))
            g_ptr_array_add(kept_out, others->pdata[i]);
    wording = (struct wording){ .own = own, .others = kept_out };
    choose_phrases(&wording, own->pdata[0]);
    GString *pattern = g_string_new(wording.at_start ? "^" : "");
    for (size_t i = 0; i < wording.count; i++) {
        g_autofree char *escaped = pattern_escape(wording.phrases[i]);
        g_string_append_printf(pattern, "%s%s", i ? ".*" : "", escaped);
    }
    return g_string_free(g_string_append(pattern, wording.at_end ? "$" : ""), FALSE);
}
