#include "core/store/rule_store.h"
#include "rules/base/error.h"
#include "tests/unit/support.h"

#include <stdlib.h>
#include <sys/stat.h>

static void use_scratch_configuration(void)
{
    setenv("XDG_CONFIG_HOME", "config", 1);
}

static void assert_opens(const char *name, enum rule_origin origin, const char *first_rule)
{
    struct rule_source *source;
    struct document *document = rule_store_open(name, false, &source, NULL);
    ck_assert_ptr_nonnull(document);
    ck_assert_int_eq(source->origin, origin);
    ck_assert_str_eq(document_rule_name(document, 0), first_rule);
    document_free(document);
    rule_source_free(source);
}

START_TEST(a_file_hides_a_saved_set_which_hides_a_preset)
{
    use_scratch_configuration();
    write_file("syslog", "[Thu Mar  7 08:03:00 2024] a log, not rules\n");
    assert_opens("syslog", ORIGIN_PRESET, "program");
    write_file("config/logsplit/syslog.rules", "[rule saved]\n");
    assert_opens("syslog", ORIGIN_SAVED, "saved");
    assert_opens("syslog.rules", ORIGIN_SAVED, "saved");
    write_file("syslog", "[rule local]\n");
    assert_opens("syslog", ORIGIN_FILE, "local");
    ck_assert_int_eq(mkdir("mybatis", 0777), 0);
    assert_opens("mybatis", ORIGIN_PRESET, "sql");
}
END_TEST

START_TEST(a_new_set_is_saved_where_its_name_finds_it)
{
    use_scratch_configuration();
    static const char *const places[][2] = { { "mine", "config/logsplit/mine.rules" },
                                             { "mine.rules", "mine.rules" },
                                             { "by-day", "config/logsplit/by-day.rules" } };
    struct rule_source *source;
    struct document *document = rule_store_open(places[_i][0], true, &source, NULL);
    document_insert_rule(document, 0, "new");
    ck_assert(rule_store_save(source, document, false, NULL));
    ck_assert(rule_store_save(source, document, false, NULL));
    g_autofree char *text = read_file(places[_i][1]);
    assert_contains(text, "[rule new]\n");
    assert_opens(places[_i][0], source->origin, "new");
    document_free(document);
    rule_source_free(source);
}
END_TEST

START_TEST(saving_under_the_name_of_a_log_leaves_the_log_alone)
{
    use_scratch_configuration();
    write_file("messages", "a log\n");
    struct document *document = document_new("messages", bytes_of("[rule saved]\n"));
    struct rule_source *source = rule_source_new("messages");
    ck_assert(rule_store_save(source, document, true, NULL));
    g_autofree char *log = read_file("messages");
    ck_assert_str_eq(log, "a log\n");
    assert_opens("messages", ORIGIN_SAVED, "saved");
    document_free(document);
    rule_source_free(source);
}
END_TEST

START_TEST(saving_never_overwrites_unseen_text)
{
    write_file("a.rules", "# mine\n");
    struct rule_source *opened, *other = rule_source_new("a.rules");
    struct document *document = rule_store_open("a.rules", false, &opened, NULL);
    write_file("a.rules", "# hers\n");
    for (int i = 0; i < 2; i++) {
        g_autoptr(GError) error = NULL;
        ck_assert(!rule_store_save(i ? other : opened, document, false, &error));
        ck_assert_int_eq(error->code, ERROR_EXISTS);
        assert_contains(error->message, i ? "already exists" : "changed on disk");
    }
    g_autofree char *kept = read_file("a.rules");
    ck_assert_str_eq(kept, "# hers\n");
    ck_assert(rule_store_save(opened, document, true, NULL));
    g_autofree char *replaced = read_file("a.rules");
    ck_assert_str_eq(replaced, "# mine\n");
    document_free(document);
    rule_source_free(opened);
    rule_source_free(other);
}
END_TEST

START_TEST(saved_sets_are_listed_first_and_hide_presets)
{
    use_scratch_configuration();
    write_file("config/logsplit/web.rules", "## The web servers \n");
    write_file("config/logsplit/access-log.rules", "[input]\n");
    write_file("config/logsplit/notes.txt", "");
    g_autoptr(GPtrArray) list = rule_store_list((struct bytes){ 0 });
    struct rule_listing **sets = (struct rule_listing **)list->pdata;
    ck_assert_str_eq(sets[0]->name, "access-log");
    ck_assert_str_eq(sets[1]->description, "The web servers");
    ck_assert_str_eq(sets[2]->name, "by-day");
    ck_assert(sets[1]->origin == ORIGIN_SAVED && sets[2]->origin == ORIGIN_PRESET);
}
END_TEST

static const char *const fitting[][2] = {
    { "plain\ntext\n", "" },
    { "Mar  7 08:03:00 web1 sshd[8]: mail for al@example.com\r\n", "by-day redact syslog " },
    { "192.0.2.1 - - [07/Mar/2024:08:03:00 +0000] \"GET /\" 200 5\n", "access-log by-day " },
    { "2024-03-07 08:01:11 \033[32mDEBUG\033[m [t] M - ==>  Preparing: SELECT 1\n",
      "by-day by-level by-thread mybatis " },
    { "2024-03-07 08:01:11 ERROR x\na.Bad: y\n\tat a.B.c(B.java:1)\n2024-03-07 08:01:12 INFO x\n",
      "by-day by-level java-errors " },
    { "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 1\n",
      "python-errors " },
};

START_TEST(the_presets_that_fit_a_log_are_pointed_out)
{
    use_scratch_configuration();
    g_autoptr(GPtrArray) list = rule_store_list(bytes_of(fitting[_i][0]));
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < list->len; i++) {
        const struct rule_listing *set = list->pdata[i];
        if (set->fits)
            g_string_append_printf(names, "%s ", set->name);
    }
    ck_assert_str_eq(names->str, fitting[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_file_hides_a_saved_set_which_hides_a_preset);
    tcase_add_loop_test(tests, a_new_set_is_saved_where_its_name_finds_it, 0, 3);
    tcase_add_test(tests, saving_under_the_name_of_a_log_leaves_the_log_alone);
    tcase_add_test(tests, saving_never_overwrites_unseen_text);
    tcase_add_test(tests, saved_sets_are_listed_first_and_hide_presets);
    tcase_add_loop_test(tests, the_presets_that_fit_a_log_are_pointed_out, 0,
                        G_N_ELEMENTS(fitting));
}
