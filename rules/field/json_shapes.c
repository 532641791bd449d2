/* The shapes are a trie. Each step is up to a chunk of fixed text, and says what follows it. */
#include "rules/field/json_shapes.h"

#include "rules/base/chunk.h"
#include "rules/field/json_escapes.h"
#include "rules/field/json_syntax.h"

enum {
    MAX_STEPS = 8192,
    MAX_SHAPES = 1024,
    MAX_PATHS = 128,
    PATH_SLOTS = 2 * MAX_PATHS,
    MAX_ALTERNATIVES = 32, /* for one step: some logs have ids as keys */
    TRIAL_RECORDS = 1024,  /* after which it is decided whether shapes pay */
    PAUSE_RECORDS = 16 * TRIAL_RECORDS,
};

enum sequel { THEN_TEXT, THEN_STRING, THEN_WORD, THEN_END };

struct step {
    chunk text;
    struct step *alternative;
    uint16_t text_bits;
    uint8_t len, sequel;
    uint32_t next; /* the first of the steps that may follow; after THEN_END, the shape */
};

struct path_slot {
    const char *path;
    size_t number;
};

struct json_shapes {
    GString *padded; /* the text last given, and a chunk of NULs */
    size_t len;
    unsigned tried, parsed, pause;
    struct path_slot paths[PATH_SLOTS]; /* by open addressing */
    size_t path_count;
    uint32_t step_count, shape_count, first_step;
    uint64_t first_serial;
    bool is_full;
    struct step steps[MAX_STEPS]; /* 0 is none */
    uint8_t places[MAX_SHAPES][MAX_PATHS];
};

static void forget(struct json_shapes *shapes)
{
    shapes->first_serial += MAX_SHAPES;
    shapes->step_count = 1;
    shapes->shape_count = shapes->first_step = 0;
    shapes->is_full = false;
    memset(shapes->paths, 0, sizeof shapes->paths);
    shapes->path_count = 0;
}

struct json_shapes *json_shapes_new(void)
{
    struct json_shapes *shapes = g_new(struct json_shapes, 1); /* its tables stay untouched */
    shapes->padded = g_string_new(NULL);
    shapes->first_serial = shapes->tried = shapes->parsed = shapes->pause = 0;
    forget(shapes);
    return shapes;
}

void json_shapes_free(struct json_shapes *shapes)
{
    if (!shapes)
        return;
    g_string_free(shapes->padded, TRUE);
    g_free(shapes);
}

/* Returns where the closing quote is, or NULL. */
static inline const char *skip_string(const char *at, bool *has_backslash)
{
    for (;;) {
        chunk bytes = chunk_at(at);
        unsigned stops = chunk_bits((bytes == '"') | (bytes == '\\') | ((bytes & -32) == 0));
        if (!stops) {
            at += CHUNK_SIZE;
            continue;
        }
        at += __builtin_ctz(stops);
        if (G_LIKELY(*at == '"'))
            return at;
        size_t escape = json_escape_length((struct bytes){ at, CHUNK_SIZE });
        if (!escape)
            return NULL;
        *has_backslash = true;
        at += escape;
    }
}

static inline struct step *step_at(struct json_shapes *shapes, uint32_t number)
{
    return number ? &shapes->steps[number] : NULL;
}

static bool follow_steps(struct json_shapes *shapes, struct json_shaped *record)
{
    const char *text = shapes->padded->str, *at = text;
    size_t count = 0;
    record->has_backslash = false;
    for (const struct step *step = step_at(shapes, shapes->first_step); step;) {
        const char *start = at + step->len, *end = NULL;
        if (G_UNLIKELY(~chunk_bits(chunk_at(at) == step->text) & step->text_bits)) {
            end = NULL;
        } else if (step->sequel == THEN_STRING) {
            end = skip_string(start, &record->has_backslash);
        } else if (step->sequel == THEN_WORD) {
            end = json_skip_word(start);
        } else if (step->sequel == THEN_TEXT) {
            at = start;
            step = &shapes->steps[step->next];
            continue;
        } else if (start == text + shapes->len) {
            record->shape = step->next;
            return true;
        }
        if (G_UNLIKELY(!end)) {
            step = step->alternative;
            continue;
        }
        record->values[count].start = start - text;
        record->values[count++].end = end - text;
        at = end;
        step = &shapes->steps[step->next];
    }
    return false;
}

static void end_trial(struct json_shapes *shapes)
{
    if (shapes->parsed > TRIAL_RECORDS * 3 / 4)
        shapes->pause = PAUSE_RECORDS;
    if (shapes->pause || (shapes->parsed > TRIAL_RECORDS / 4 && shapes->is_full))
        forget(shapes);
    shapes->tried = shapes->parsed = 0;
}

bool json_shapes_match(struct json_shapes *shapes, struct bytes text, struct json_shaped *record)
{
    if (G_UNLIKELY(shapes->tried == TRIAL_RECORDS))
        end_trial(shapes);
    if (G_UNLIKELY(shapes->pause)) {
        shapes->pause--;
        shapes->len = shapes->parsed = 0;
        return false;
    }
    shapes->tried++;
    if (G_UNLIKELY(shapes->padded->len < text.len + CHUNK_SIZE))
        g_string_set_size(shapes->padded, text.len + CHUNK_SIZE);
    memset(mempcpy(shapes->padded->str, text.data, text.len), 0, CHUNK_SIZE);
    shapes->len = text.len;
    return text.len <= UINT32_MAX && follow_steps(shapes, record);
}

void json_shapes_note_parse(struct json_shapes *shapes)
{
    shapes->parsed++;
}

static struct step step_of(struct bytes text, enum sequel sequel)
{
    struct step step = { .text_bits = (1U << text.len) - 1, .len = text.len, .sequel = sequel };
    memcpy(&step.text, text.data, text.len);
    return step;
}

static bool steps_equal(const struct step *a, const struct step *b)
{
    return a->len == b->len && a->sequel == b->sequel &&
           chunk_bits(a->text == b->text) == UINT16_MAX;
}

/* Lays a shape's steps out behind those in use, each leading to the next. */
struct draft {
    struct step *steps;
    uint32_t end;
};

static bool draft_text(struct draft *draft, struct bytes text, enum sequel sequel)
{
    for (size_t at = 0; at < text.len; at += CHUNK_SIZE) {
        if (draft->end == MAX_STEPS)
            return false;
        size_t until = MIN(at + CHUNK_SIZE, text.len);
        struct step *step = &draft->steps[draft->end++];
        *step = step_of(bytes_slice(text, at, until), until < text.len ? THEN_TEXT : sequel);
        step->next = draft->end;
    }
    return true;
}

static bool draft_shape(struct draft *draft, struct bytes text, const struct json_tokens *tokens)
{
    size_t done = 0, values = 0;
    for (const uint32_t *token = tokens->offsets; token < tokens->offsets + tokens->count;
         token++) {
        char first = text.data[*token];
        if (strchr("{}[]:,", first) || text.data[token[1]] == ':')
            continue;
        const char *start = text.data + *token + (first == '"');
        if (values++ == MAX_SHAPE_VALUES ||
            !draft_text(draft, bytes_slice(text, done, start - text.data),
                        first == '"' ? THEN_STRING : THEN_WORD))
            return false;
        done = (first == '"' ? skip_string(start, &(bool){ false }) : json_skip_word(start)) -
               text.data;
    }
    return draft_text(draft, bytes_slice(text, done, text.len), THEN_END);
}

/* Hangs the draft into the trie at its first step that the trie lacks. False if there is none, or
 * no room for it. */
static bool attach(struct json_shapes *shapes, const struct step *end)
{
    struct step *known = step_at(shapes, shapes->first_step);
    if (!known)
        return (shapes->first_step = shapes->step_count);
    size_t alternatives = 1;
    for (struct step *drafted = &shapes->steps[shapes->step_count]; drafted < end;) {
        if (steps_equal(known, drafted)) {
            known = &shapes->steps[known->next];
            drafted++;
            alternatives = 1;
        } else if (known->alternative) {
            known = known->alternative;
            alternatives++;
        } else {
            return alternatives < MAX_ALTERNATIVES && (known->alternative = drafted);
        }
    }
    return false;
}

void json_shapes_learn(struct json_shapes *shapes, const struct json_tokens *tokens)
{
    if (!shapes->len || shapes->is_full)
        return;
    struct draft draft = { shapes->steps, shapes->step_count };
    if (draft_shape(&draft, (struct bytes){ shapes->padded->str, shapes->len }, tokens) &&
        attach(shapes, draft.steps + draft.end)) {
        memset(shapes->places[shapes->shape_count], PLACE_UNKNOWN, MAX_PATHS);
        draft.steps[draft.end - 1].next = shapes->shape_count++;
        shapes->step_count = draft.end;
    }
    shapes->is_full = shapes->shape_count == MAX_SHAPES || shapes->step_count > MAX_STEPS * 7 / 8;
}

uint64_t json_shapes_serial(const struct json_shapes *shapes, size_t shape)
{
    return shapes->first_serial + shape;
}

uint8_t *json_shapes_place(struct json_shapes *shapes, size_t shape, const char *path)
{
    for (size_t i = (uintptr_t)path * UINT64_C(0x9e3779b97f4a7c15) >> 48;; i++) {
        struct path_slot *slot = &shapes->paths[i % PATH_SLOTS];
        if (G_UNLIKELY(!slot->path)) {
            if (shapes->path_count == MAX_PATHS)
                return NULL;
            *slot = (struct path_slot){ path, shapes->path_count++ };
        }
        if (slot->path == path)
            return &shapes->places[shape][slot->number];
    }
}
