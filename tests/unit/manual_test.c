/* The manual names everything that the program's own tables hold. */
#include "rules/file/keys.h"
#include "rules/template/template.h"
#include "tests/unit/support.h"
#include "tui/options/option_table.h"

static char *command_line_page, *rule_file_page;

static void assert_page_matches(const char *page, const char *format, const char *name)
{
    ck_assert_msg(page, "run the test from the top of the project");
    g_autoptr(GString) pattern = g_string_new(format);
    g_string_replace(pattern, "NAME", name, 0);
    ck_assert_msg(g_regex_match_simple(pattern->str, page, G_REGEX_MULTILINE, 0),
                  "the manual lacks %s", name);
}

START_TEST(every_option_has_a_row)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        assert_page_matches(command_line_page, "^\\| `(-\\w, )?--NAME[ `]", option_table[i].name);
}

START_TEST(every_rule_key_is_named)
{
    for (enum rule_key key = 0; key < RULEKEY_COUNT; key++)
        assert_page_matches(rule_file_page, "`NAME(`| =)", rule_keys[key].name);
}

START_TEST(every_template_field_is_named)
{
    ck_assert_ptr_nonnull(template_builtin_name(0));
    for (size_t i = 0; template_builtin_name(i); i++)
        assert_page_matches(rule_file_page, "`\\{NAME[:}]", template_builtin_name(i));
}

void add_tests(TCase *tests)
{
    command_line_page = read_file("docs/command-line.md");
    rule_file_page = read_file("docs/rule-file.md");
    tcase_add_test(tests, every_option_has_a_row);
    tcase_add_test(tests, every_rule_key_is_named);
    tcase_add_test(tests, every_template_field_is_named);
}
