/* A key is the mark and then a text's first words, with 0 for each digit. */
#include "rules/field/header_memo.h"

#include "rules/base/chunk.h"
#include "rules/field/layout_index.h"
#include "rules/field/name_index.h"

enum {
    MAX_KEY_LENGTH = 192,
    MAX_HEADERS = 4096,
    MAX_WORDS = 32,
    MAX_WORDS_PAST_MATCH = 3,
    /* A lesson costs as much as the patterns take for a few dozen records. A hit earns what it has
     * saved, and a miss so little that a log without repeats is hardly slowed. */
    LESSON_COST = 512,
    FAILED_LESSON_COST = 8 * LESSON_COST,
    HIT_CREDIT = 16,
    MAX_CREDIT = 256 * LESSON_COST,
};

struct header_memo {
    struct name_index *keys; /* NULL before the first lesson */
    GStringChunk *key_texts;
    GPtrArray *headers;   /* by the key's number */
    uint32_t word_counts; /* a bit for each that a key has */
    int credit;
    struct matcher *matcher;
    char key[1 + MAX_KEY_LENGTH + CHUNK_SIZE];
};

/* Takes a text's words one by one. A word ends behind the first space that follows it. */
struct key_maker {
    struct bytes text;
    char *zeroed;
    size_t done;
    unsigned ends, after_word; /* of the chunk before `done` */
};

struct header_memo *header_memo_new(void)
{
    return g_new0(struct header_memo, 1);
}

void header_memo_free(struct header_memo *memo)
{
    if (memo->keys) {
        name_index_free(memo->keys);
        g_string_chunk_free(memo->key_texts);
        g_ptr_array_unref(memo->headers);
        matcher_free(memo->matcher);
    }
    g_free(memo);
}

static inline struct key_maker start_key(struct header_memo *memo, struct bytes text,
                                         enum time_mark mark)
{
    memo->key[0] = (char)mark;
    text.len = MIN(text.len, MAX_KEY_LENGTH);
    return (struct key_maker){ .text = text, .zeroed = memo->key + 1 };
}

/* Returns the length of the text up to there, or 0 if it has no more words. */
static inline size_t take_word(struct key_maker *maker)
{
    for (; !maker->ends; maker->done += CHUNK_SIZE) {
        if (maker->done >= maker->text.len)
            return 0;
        chunk bytes = { 0 };
        if (G_LIKELY(maker->done + CHUNK_SIZE <= maker->text.len))
            bytes = chunk_at(maker->text.data + maker->done);
        else
            memcpy(&bytes, maker->text.data + maker->done, maker->text.len - maker->done);
        bytes &= ~((bytes >= '0') & (bytes <= '9') & 0x0f);
        memcpy(maker->zeroed + maker->done, &bytes, CHUNK_SIZE);
        unsigned spaces = chunk_bits(bytes == ' ');
        maker->ends = spaces & (~spaces << 1 | maker->after_word);
        maker->after_word = !(spaces >> (CHUNK_SIZE - 1));
    }
    size_t end = maker->done - CHUNK_SIZE + __builtin_ctz(maker->ends) + 1;
    maker->ends &= maker->ends - 1;
    return end;
}

const struct known_header *header_memo_find(struct header_memo *memo, struct bytes text,
                                            enum time_mark mark)
{
    struct key_maker maker = start_key(memo, text, mark);
    size_t len;
    for (uint32_t counts = memo->word_counts; counts && (len = take_word(&maker)); counts >>= 1) {
        int number = counts & 1 ? name_index_find(memo->keys, (struct bytes){ memo->key, 1 + len })
                                : NAME_UNKNOWN;
        if (number != NAME_UNKNOWN) {
            memo->credit = MIN(memo->credit + HIT_CREDIT, MAX_CREDIT);
            return memo->headers->pdata[number];
        }
    }
    return NULL;
}

/* If true, the matcher has the groups. */
static bool decides(struct matcher *matcher, struct bytes beginning, enum time_mark mark,
                    uint8_t position)
{
    const uint8_t *candidate = layout_index_find(matcher, beginning, mark);
    matcher_aim(matcher, beginning);
    for (; *candidate < position; candidate++)
        if (built_in_layout(*candidate)->tells_digits_apart ||
            matcher_may_begin(matcher, built_in_layout(*candidate)->match))
            return false;
    const struct layout *layout = built_in_layout(position);
    return !layout->tells_digits_apart && matcher_must_begin(matcher, layout->match);
}

static void add_header(struct header_memo *memo, size_t len, size_t words, uint8_t position)
{
    unsigned count;
    const size_t *offsets = matcher_offsets(memo->matcher, &count);
    struct known_header *header = g_malloc(sizeof *header + 2 * sizeof *offsets * count);
    *header = (struct known_header){ built_in_layout(position), count };
    memcpy(header->offsets, offsets, 2 * sizeof *offsets * count);
    if (memo->headers->len == MAX_HEADERS) {
        name_index_clear(memo->keys);
        g_string_chunk_clear(memo->key_texts);
        g_ptr_array_set_size(memo->headers, 0);
        memo->word_counts = 0;
    }
    const char *key = g_string_chunk_insert_len(memo->key_texts, memo->key, (gssize)(1 + len));
    name_index_add(memo->keys, (struct bytes){ key, 1 + len });
    g_ptr_array_add(memo->headers, header);
    memo->word_counts |= UINT32_C(1) << (words - 1);
}

void header_memo_learn(struct header_memo *memo, struct bytes text, enum time_mark mark,
                       uint8_t position, size_t match_end)
{
    if (++memo->credit < LESSON_COST)
        return;
    if (!memo->keys) {
        memo->keys = name_index_new(MAX_HEADERS);
        memo->key_texts = g_string_chunk_new(4096);
        memo->headers = g_ptr_array_new_with_free_func(g_free);
        memo->matcher = matcher_new();
    }
    struct key_maker maker = start_key(memo, text, mark);
    size_t len, tries = 0;
    for (size_t words = 1;
         words <= MAX_WORDS && tries < MAX_WORDS_PAST_MATCH && (len = take_word(&maker)); words++) {
        if (len < match_end)
            continue;
        if (decides(memo->matcher, (struct bytes){ maker.zeroed, len }, mark, position)) {
            add_header(memo, len, words, position);
            memo->credit -= LESSON_COST;
            return;
        }
        tries++;
    }
    memo->credit -= FAILED_LESSON_COST;
}
