#include "tests/unit/support.h"

#include "core/input/listing/listing.h"
#include "core/input/listing/rotation.h"
#undef fail /* Check has a macro of this name */
#include "rules/base/error.h"

#include <sys/stat.h>
#include <unistd.h>

#define LIST(output, ...) inputs_list((const char *const[]){ __VA_ARGS__, NULL }, output, NULL)

static const struct input *input_at(const GPtrArray *inputs, guint index)
{
    ck_assert_uint_lt(index, inputs->len);
    return inputs->pdata[index];
}

/* wanted has each {path}, after a `+` if it continues a family and a `!` if it is unreadable. */
static void assert_listed(GPtrArray *inputs, const char *wanted)
{
    g_autoptr(GString) got = g_string_new(NULL);
    for (guint i = 0; i < inputs->len; i++) {
        const struct input *input = input_at(inputs, i);
        g_string_append_printf(got, "%s%s%s%s", i ? " " : "", input->continues_family ? "+" : "",
                               input->unreadable ? "!" : "", input->names.path);
    }
    ck_assert_str_eq(got->str, wanted);
    g_ptr_array_unref(inputs);
}

static const char *const orders[] = {
    "B a2 a09 a10 a100000000000000000000 b",
    "app.log.10.gz +app.log.2 +app.log.1.gz +app.log.1 +app.log.0 +app.log app2.log",
    "app.log-20231231.gz +app.log-20240301.gz +app.log-20240302 +app.log",
    "app.log.2024-02-29 +app.log.2024-03-01 +app.log.2024-03-01-13 +app.log",
    "app.2024-03-01.0.log +app.2024-03-01.2.log.gz +app.2024-03-01.10.log +app.log",
    "app-2024-03-01-2.log.gz +app-2024-03-01-10.log.gz +app.log",
    "0.log.20240301-091500.gz +0.log.20240301-101500 +0.log 1.log",
    "app.10.log.gz +app.2.log +app.1.log +app.log",
    "syslog.2.gz +syslog.1 +syslog",
    "worker.1.log worker.2.log.gz worker.10.log",
    "worker.1.log.2 +worker.1.log.1 +worker.1.log worker.2.log.1 +worker.2.log",
    "10.0.0.1.log 10.0.0.2.log 10.0.0.10.log",
    "a/x.log.1 +a/x.log b/x.log b2/c/x.log b10/x.log",
};

START_TEST(a_folder_is_read_in_natural_order_and_families_oldest_first)
{
    g_auto(GStrv) names = g_strsplit(orders[_i], " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename("in", *name + (**name == '+'), NULL);
        write_file(path, "");
    }
    assert_listed(LIST(NULL, "in"), orders[_i]);
}

START_TEST(a_stem_has_no_log_rotation_or_compression_ending)
{
    const char *const stems[][2] = {
        { "app.log", "app" },
        { "app.log.2.gz", "app" },
        { "APP.LOG.GZ", "APP" },
        { "app.log-20240301.zst", "app" },
        { "app.2024-03-01.0.log", "app" },
        { "app.1.log", "app" },
        { "my.app.log", "my.app" },
        { "catalina.out.1", "catalina.out" },
        { "web-12.log", "web-12" },
        { "10.0.0.1.log", "10.0.0.1" },
        { "1901.gz", "1901" },
        { "2024-03-01.log", "2024-03-01" },
        { ".log", ".log" },
        { "caf\xe9\n.log.1", "caf\xe9\n" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        struct rotation rotation = rotation_of(stems[i][0]);
        g_autofree char *stem = rotation_stem(&rotation);
        ck_assert_str_eq(stem, stems[i][1]);
        rotation_clear(&rotation);
    }
}

START_TEST(arguments_keep_their_order)
{
    write_file("a.log", "");
    write_file("a.log.1", "");
    write_file("_b", "");
    assert_listed(LIST(NULL, "a.log", "_b", "a.log.1", "a.log"), "a.log _b a.log.1 +a.log");
}

START_TEST(an_input_knows_its_names_and_size)
{
    write_file("in/web/app.log.1", "abc");
    g_autoptr(GPtrArray) inputs = LIST(NULL, "in//", "-");
    const struct input *file = input_at(inputs, 0), *standard = input_at(inputs, 1);
    ck_assert_str_eq(file->name, "in/web/app.log.1");
    ck_assert_str_eq(file->names.file, "app.log.1");
    ck_assert_str_eq(file->names.stem, "app");
    ck_assert_str_eq(file->names.path, "web/app.log.1");
    ck_assert_uint_eq(file->size, 3);
    ck_assert_str_eq(standard->names.file, "stdin");
    ck_assert_int_eq(standard->fd, STDIN_FILENO);
}

START_TEST(hidden_names_fifos_and_the_output_folder_are_left_out)
{
    write_file("in/a.log", "");
    write_file("in/.b.log", "");
    write_file("in/_temporary/c.log", "");
    write_file("in/out/d.log", "");
    ck_assert_int_eq(mkfifo("in/fifo", 0600), 0);
    ck_assert_int_eq(symlink("in/out", "alias"), 0);
    assert_listed(LIST("alias", "in"), "a.log");
}

START_TEST(links_are_followed_but_nothing_is_read_twice)
{
    write_file("in/real.log", "");
    write_file("elsewhere/far.log", "");
    ck_assert_int_eq(symlink("real.log", "in/current.log"), 0);
    ck_assert_int_eq(symlink(".", "in/again"), 0);
    ck_assert_int_eq(symlink("../elsewhere", "in/linked"), 0);
    assert_listed(LIST(NULL, "in"), "linked/far.log real.log");
}

START_TEST(broken_links_are_unreadable_inputs)
{
    write_file("in/c.log", "");
    ck_assert_int_eq(symlink("gone", "in/a.log"), 0);
    ck_assert_int_eq(symlink("b.log", "in/b.log"), 0);
    GPtrArray *inputs = LIST(NULL, "in");
    g_autoptr(GError) error = NULL;
    ck_assert_int_eq(input_open(input_at(inputs, 0), &error), -1);
    ck_assert_int_eq(error->code, ERROR_DAMAGED);
    assert_contains(error->message, "in/a.log: it is a link to a file that does not exist");
    assert_listed(inputs, "!a.log !b.log c.log");
}

START_TEST(a_closed_folder_is_an_unreadable_input)
{
    write_file("in/closed/a.log", "");
    write_file("in/open/b.log", "");
    ck_assert_int_eq(chmod("in/closed", 0), 0);
    ck_assert_int_eq(chmod(".", 0755), 0);
    uid_t user = geteuid();
    ck_assert_int_eq(seteuid(user ? user : 65534), 0); /* nothing is closed to root */
    GPtrArray *inputs = LIST(NULL, "in");
    ck_assert_int_eq(seteuid(user), 0);
    ck_assert_int_eq(chmod("in/closed", 0755), 0);
    assert_listed(inputs, "!closed open/b.log");
}

START_TEST(a_missing_input_and_the_output_folder_are_errors)
{
    write_file("out/a.log", "");
    g_autoptr(GError) missing = NULL;
    ck_assert_ptr_null(inputs_list((const char *[]){ "out/a.log", "gone", NULL }, NULL, &missing));
    ck_assert_int_eq(missing->code, ERROR_FAILED);
    assert_contains(missing->message, "gone");
    g_autoptr(GError) same = NULL;
    ck_assert_ptr_null(inputs_list((const char *[]){ "./out/", NULL }, "out", &same));
    assert_contains(same->message, "both an input and the output folder");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_folder_is_read_in_natural_order_and_families_oldest_first, 0,
                        G_N_ELEMENTS(orders));
    tcase_add_test(tests, a_stem_has_no_log_rotation_or_compression_ending);
    tcase_add_test(tests, arguments_keep_their_order);
    tcase_add_test(tests, an_input_knows_its_names_and_size);
    tcase_add_test(tests, hidden_names_fifos_and_the_output_folder_are_left_out);
    tcase_add_test(tests, links_are_followed_but_nothing_is_read_twice);
    tcase_add_test(tests, broken_links_are_unreadable_inputs);
    tcase_add_test(tests, a_closed_folder_is_an_unreadable_input);
    tcase_add_test(tests, a_missing_input_and_the_output_folder_are_errors);
}
