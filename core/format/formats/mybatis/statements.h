/* The prepared statements that a Parameters line may still refer to: by caller, and bounded. */
#pragma once

#include "core/format/formats/mybatis/event.h"
#include "core/format/formats/mybatis/masking.h"
#include "core/format/formats/mybatis/sql.h"

struct statement {
    struct event event; /* its Preparing; points into storage */
    struct sql_shape shape;
    uint8_t *types;   /* by placeholder, in storage: what pairing.c knows of its values' class */
    bool executed;    /* so more Parameters are a batch, or use it again */
    uint32_t doubts;  /* Parameters lines that could have been its own or another statement's */
    uint32_t records; /* 1 until its record has been counted as written */

    GList by_age, by_caller;
    size_t size;
    char storage[];
};

struct statements;
/* Borrows masker, which may be NULL. */
struct statements *statements_new(enum sql_dialect dialect, struct sql_masker *masker);
void statements_free(struct statements *statements);

/* Copies the text of a Preparing, with its secrets masked. */
struct statement *statements_add(struct statements *statements, const struct event *preparing);
void statements_remove(struct statements *statements, struct statement *statement);
/* Makes it the newest. */
void statements_touch(struct statements *statements, struct statement *statement);

/* Lists of struct statement *, oldest first. */
const GList *statements_all(const struct statements *statements);
const GList *statements_of(const struct statements *statements, const char *caller);
/* A statement that has to go, now that one of this caller was added; NULL if there is room. */
struct statement *statements_surplus(const struct statements *statements, const char *caller);

/* As in struct record_writer. */
GVariant *statements_save(const struct statements *statements);
void statements_restore(struct statements *statements, GVariant *saved);
