/* The watch lists only records that are unlike the earlier ones, and must miss no name by that. */
#include "rules/field/field_watch.h"
#include "tests/unit/support.h"

#define HEADER "2024-03-07 09:15:00 INFO "
#define CLIENT "192.0.2.7 - - [07/Mar/2024:09:15:00 +0000] "

/* a record, one nearly like it, and a name that only the second has */
static const char *const cases[][3] = {
    { "{\"a\":1}", "{\"b\":1}", "b" },
    { "{\"a\":null}", "{\"a\":\"null\"}", "a" },
    { "{\"a\":[1]}", "{\"a\":[1,2]}", "a.1" },
    { "{\"a\":{},\"b\":1}", "{\"a\":{\"b\":1}}", "a.b" },
    { "{\"é\":1}", "{\"è\":1}", "è" },
    { "{\"a\":{\"b\":1},\"a\":1}", "{\"a\":{\"b\":1},\"c\":1}", "a.b" },
    { "ab=1 c=2", "a=1 bc=2", "bc" },
    { HEADER "got {\"a\":1}", HEADER "got {\"b\":1}", "b" },
    { HEADER "failed", HEADER "failed\nCaused by: java.io.IOException: no", "@cause" },
    { "{\"lvl\":\"\"}", "{\"lvl\":\"warn\"}", "level" },
    { CLIENT "\"GET /a HTTP/1.1\" 200 1", CLIENT "\"GET /a?b HTTP/1.1\" 200 1", "query" },
};

START_TEST(a_name_that_comes_late_is_kept)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func((GDestroyNotify)field_free);
    g_ptr_array_add(wanted, field_resolve(NULL, "missing"));
    atomic_bool seen = false;
    struct field_watch *watch = field_watch_new(wanted, &seen);
    struct fields *fields = fields_new(NULL);
    g_autoptr(GHashTable) names = seen_names_new();
    for (int turn = 0; turn < 4; turn++) {
        bool is_last = turn == 3;
        fields_load(fields, bytes_of(cases[_i][is_last]));
        field_watch_look(watch, fields);
        field_watch_take_names(watch, names);
        ck_assert_int_eq(g_hash_table_contains(names, cases[_i][2]), is_last);
    }
    fields_free(fields);
    field_watch_free(watch);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_name_that_comes_late_is_kept, 0, G_N_ELEMENTS(cases));
}
