#include "tests/unit/support.h"
#include "tui/workbench/bindings.h"

static char *manual;

START_TEST(no_key_is_bound_twice_in_one_place)
{
    for (const struct key_group *group = key_groups; group->title; group++) {
        for (const struct binding *binding = group->bindings; binding->help; binding++) {
            ck_assert(!binding->act != !binding->act_with);
            for (size_t i = 0; i < MAX_KEYS && binding->keys[i]; i++)
                ck_assert_msg(binding_for(group->context, binding->keys[i]) == binding,
                              "%s is taken in '%s'", key_name(binding->keys[i]).text, group->title);
        }
    }
}

START_TEST(the_more_particular_place_wins)
{
    ck_assert_str_eq(binding_for(IN_MAIN, 'j')->help, "Down a line");
    ck_assert_str_eq(binding_for(IN_MAIN | IN_RULES, 'j')->help, "Select the next rule");
    ck_assert_ptr_null(binding_for(IN_PROMPT | ANYWHERE, 'j'));
}

START_TEST(the_manual_has_every_binding)
{
    ck_assert_msg(manual, "run the test from the top of the project");
    for (const struct key_group *group = key_groups; group->title; group++) {
        g_autofree char *heading = g_strdup_printf("| **%s** | |\n", group->title);
        assert_contains(manual, heading);
        const char *rows = strstr(manual, heading) + strlen(heading);
        for (const struct binding *binding = group->bindings; binding->help; binding++) {
            g_autofree char *names = binding_key_names(binding);
            g_autoptr(GString) row = g_string_new(names);
            g_string_replace(row, " ", "` `", 0);
            g_string_replace(row, "|", "\\|", 0);
            g_string_prepend(row, "| `");
            g_string_append_printf(row, "` | %s |\n", binding->help);
            ck_assert_msg(g_str_has_prefix(rows, row->str), "docs/keys.md lacks %s", row->str);
            rows += row->len;
        }
        ck_assert_msg(!g_str_has_prefix(rows, "| `"), "'%s' lists a key too many", group->title);
    }
}

void add_tests(TCase *tests)
{
    manual = read_file("docs/keys.md");
    tcase_add_test(tests, no_key_is_bound_twice_in_one_place);
    tcase_add_test(tests, the_more_particular_place_wins);
    tcase_add_test(tests, the_manual_has_every_binding);
}
