/* The words of terms and conditions. Each reader moves *at past what it has read. */
#pragma once

#include "rules/base/bytes.h"

/* Blanks include those that word processors and East Asian keyboards give. */
const char *skip_blanks(const char *at);
/* How much of the text can be a field's name without quotes. */
size_t bare_name_length(const char *at);

static inline bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

/* At a quote. A doubled quote stands for itself. The caller frees the result. NULL, with the bare
 * reason in error (ERROR_USAGE), if it is not closed. */
char *read_quoted(const char **at, GError **error);
/* Fails in the same way at a typographic quote. */
bool check_plain_quote(const char *at, GError **error);
/* Appends text in quotes, as read_quoted reads it. */
void append_quoted(GString *out, struct bytes text);
