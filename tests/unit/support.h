/* What every unit test program shares. A program defines add_tests; support.c has main, which runs
 * each test in a process and an empty working directory of its own. */
#pragma once

#include "rules/base/bytes.h"

#include <check.h>

void add_tests(TCase *tests);

/* Fails the test if the file cannot be written. Makes the folders on the way. */
void write_file(const char *path, const char *text);
/* The caller frees the text. NULL if there is no such file. */
char *read_file(const char *path);

#define assert_bytes(actual, expected)                                                             \
    do {                                                                                           \
        struct bytes got_ = (actual);                                                              \
        ck_assert_msg(bytes_equal(got_, bytes_of(expected)), "got \"%.*s\", wanted \"%s\"",        \
                      (int)got_.len, got_.data, (expected));                                       \
    } while (0)

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr((text), (part)), "\"%s\" lacks \"%s\"", (text), (part))
