/* Cutting SQL into tokens, as far as it takes to tell code from literals and comments. */
#pragma once

#include "rules/route/ruleset.h"

enum token_kind {
    TOKEN_CODE,   /* a word, a number, a quoted name or one sign */
    TOKEN_STRING, /* with its quotes */
    TOKEN_SPACE,
    TOKEN_PLACEHOLDER,
    TOKEN_QUESTION_MARK, /* `??`, which is how JDBC writes PostgreSQL's operator */
    TOKEN_LINE_COMMENT,
    TOKEN_BLOCK_COMMENT,
    TOKEN_UNCLOSED,
};

struct token {
    enum token_kind kind;
    size_t len;
};

/* sql is not empty. DIALECT_UNSET reads as DIALECT_STANDARD. */
struct token sql_first_token(struct bytes sql, enum sql_dialect dialect);
bool sql_is_name_byte(char c);
/* In any case. words are capitals, with a space before and after each. */
bool sql_is_one_of(struct bytes word, const char *words);
