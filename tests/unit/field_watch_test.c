#include "rules/field/field_watch.h"
#include "tests/unit/support.h"

START_TEST(only_samples_give_names_but_any_record_gives_a_wanted_field)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func((GDestroyNotify)field_free);
    g_ptr_array_add(wanted, field_resolve(NULL, "user"));
    atomic_bool seen = false;
    struct field_watch *watch = field_watch_new(wanted, &seen);
    struct fields *fields = fields_new(NULL);
    g_autoptr(GHashTable) names = seen_names_new();
    bool has_nearest;

    fields_load(fields, bytes_of("{\"users\":1}"));
    field_watch_look(watch, fields, true);
    fields_load(fields, bytes_of("User=1"));
    field_watch_look(watch, fields, false);
    field_watch_take_names(watch, names);
    g_autofree char *warning = seen_names_warning(names, wanted->pdata[0], &has_nearest);
    ck_assert_str_eq(warning, "no record has the field `user`; did you mean `users`?");

    fields_load(fields, bytes_of("user=1"));
    field_watch_look(watch, fields, false);
    field_watch_take_names(watch, names);
    ck_assert(field_watch_is_done(watch));
    ck_assert_ptr_null(seen_names_warning(names, wanted->pdata[0], &has_nearest));
    fields_free(fields);
    field_watch_free(watch);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_samples_give_names_but_any_record_gives_a_wanted_field);
}
