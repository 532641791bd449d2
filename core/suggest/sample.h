/* A record of the sample, as the steps of a suggestion see it: header.c finds its message,
 * tokens.c cuts that up, kinds.c groups the lines, and wording.c writes a pattern for a group. */
#pragma once

#include "rules/field/field.h"
#include "rules/route/mask.h"

enum { MAX_SAMPLE_LINE_LENGTH = 2048 };

enum token_role {
    TOKEN_WORD,
    TOKEN_LABEL,    /* `kernel:` before the message; never a variable */
    TOKEN_SETTING,  /* a word that follows `=` */
    TOKEN_UNIT,     /* `ms` after a number; varies with it */
    TOKEN_VARIABLE, /* by its shape, or because like lines differ there */
};

struct token {
    uint16_t start, end; /* in the line */
    uint8_t role;        /* enum token_role */
};

struct sample_line {
    struct bytes text; /* the record's first line; owned */
    bool was_cut;      /* at MAX_SAMPLE_LINE_LENGTH */
    GArray *secrets;   /* struct span, in order; no pattern, name or example may show them */

    GString *values; /* NAME NUL VALUE NUL, for each field that a rule could split by */

    size_t header_end;   /* as far as the record's layout knows */
    size_t header_shape; /* bits that say what that header held; lines with the same are compared */

    bool has_label;    /* the word at header_end names the line's source, as `kernel:` does */
    bool in_field;     /* the message is the value of a field such as "msg" */
    size_t start, end; /* of the message */

    GArray *tokens; /* struct token; what lies between them is punctuation and space */
    bool has_more;  /* the tokens do not reach the end of the record's message */
};

static inline bool token_is_fixed(const struct token *token)
{
    return token->role < TOKEN_UNIT;
}

static inline struct token *token_at(const struct sample_line *line, size_t index)
{
    return &g_array_index(line->tokens, struct token, index);
}

static inline struct bytes token_text(const struct sample_line *line, const struct token *token)
{
    return bytes_slice(line->text, token->start, token->end);
}

static inline bool is_secret_at(const struct sample_line *line, size_t at)
{
    for (guint i = 0; i < line->secrets->len; i++) {
        struct span secret = g_array_index(line->secrets, struct span, i);
        if (secret.from <= at && at < secret.until)
            return true;
    }
    return false;
}

/* Sets header_end, header_shape, has_label, in_field and end. fields holds the record, of which
 * line->text is a copy, and is left holding something else. */
void read_header(struct sample_line *line, struct fields *fields, struct bytes record);
/* Finds the message of each struct sample_line *, and tokenises it. */
void find_messages(GPtrArray *lines);
/* Sets tokens and has_more. */
void tokenise_message(struct sample_line *line);
