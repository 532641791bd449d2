/* PCRE2 patterns. A pattern is immutable and shared between threads; each thread matches through a
 * matcher of its own. An ASCII pattern works on bytes. Any other works on characters, and sees
 * each invalid byte as one character. `^` and `$` hold at every line. */
#pragma once

#include "rules/base/bytes.h"

#include <stdatomic.h>

enum pattern_flags { PATTERN_CASELESS = 1, PATTERN_LITERAL = 2 };
enum match_result { MATCH_NO, MATCH_YES, MATCH_GAVE_UP };

struct pattern;
struct matcher;

/* On failure returns NULL, with PCRE2's bare reason in error (ERROR_USAGE) and the byte of source
 * that it concerns in *error_offset, which may be NULL. */
struct pattern *pattern_compile(const char *source, unsigned flags, size_t *error_offset,
                                GError **error);
void pattern_free(struct pattern *pattern); /* accepts NULL */

const char *pattern_source(const struct pattern *pattern);
unsigned pattern_flags(const struct pattern *pattern);
bool pattern_works_on_characters(const struct pattern *pattern);
/* Does it name characters beyond ASCII, which it can find only in UTF-8? */
bool pattern_needs_utf8(const struct pattern *pattern);
/* Group 0, the whole match, is not counted. */
unsigned pattern_group_count(const struct pattern *pattern);
/* NULL for a group without a name. */
const char *pattern_group_name(const struct pattern *pattern, unsigned number);

/* A pattern that matches exactly this text, stays readable, and survives being a line of a rule
 * file: edge spaces, control bytes and invalid bytes are escaped. The caller frees it. */
char *pattern_escape(struct bytes text);

/* For --version: "10.42 2022-12-11, JIT". The caller frees it. */
char *pattern_library_version(void);

/* On this thread, every search gives up at once while *cancel is set. That ends a cancelled job
 * within one slow match, not one block of them. Returns the flag heeded before; NULL is none. */
const atomic_bool *matchers_heed(const atomic_bool *cancel);

struct matcher *matcher_new(void);
void matcher_free(struct matcher *matcher); /* accepts NULL */
/* Sets the text that the next searches read. It is borrowed until the next call. */
void matcher_aim(struct matcher *matcher, struct bytes text);
/* The same for text known to hold no LF, on which a pattern that starts with ^ fails sooner. */
void matcher_aim_at_line(struct matcher *matcher, struct bytes text);
/* The first occurrence. A match that runs out of stack is retried with more. */
enum match_result matcher_find(struct matcher *matcher, const struct pattern *pattern);
/* The occurrence after the one that the last call found. */
enum match_result matcher_find_next(struct matcher *matcher, const struct pattern *pattern);
/* Could the pattern match at the start of some text that begins with this one? It runs without
 * JIT, so it is slow. */
bool matcher_may_begin(struct matcher *matcher, const struct pattern *pattern);
/* Is the pattern sure to match at the start of every text that begins with this one? As slow. If
 * so, matcher_offsets has the groups. */
bool matcher_must_begin(struct matcher *matcher, const struct pattern *pattern);
/* A part of the text, after MATCH_YES; absent if the group took no part in the match. */
struct bytes matcher_group(const struct matcher *matcher, unsigned number);
/* The start and end of each of the first *count groups, from group 0; later ones took no part. A
 * start is SIZE_MAX if the group took none, and \K can put it behind the end. */
const size_t *matcher_offsets(const struct matcher *matcher, unsigned *count);
/* Stores all the groups of the pattern just found, group 0 first. */
void matcher_groups(const struct matcher *matcher, const struct pattern *pattern,
                    struct bytes *groups);
