/* Writing JSON. Text from a log may be anything: each invalid byte comes out as U+FFFD. */
#pragma once

#include "rules/base/bytes.h"

/* One per thread. */
struct json_writer;
struct json_writer *json_writer_new(bool indents);
void json_writer_free(struct json_writer *writer); /* accepts NULL */
/* One that does not indent, and is freed when this thread ends. */
struct json_writer *json_writer_of_thread(void);

/* One object and a line end are appended to out between these two. */
void json_begin(struct json_writer *writer, GString *out);
void json_end(struct json_writer *writer);

/* In an object each value has a key. In an array key is NULL. */

void json_open_object(struct json_writer *writer, const char *key);
void json_close_object(struct json_writer *writer);
void json_open_array(struct json_writer *writer, const char *key);
void json_close_array(struct json_writer *writer);
/* Absent text is null. */
void json_put_text(struct json_writer *writer, const char *key, struct bytes text);
/* The caller vouches that JSON spells a number so. */
void json_put_number(struct json_writer *writer, const char *key, struct bytes number);
void json_put_count(struct json_writer *writer, const char *key, uint64_t count);
void json_put_bool(struct json_writer *writer, const char *key, bool value);
