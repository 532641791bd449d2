#include "tests/unit/support.h"

#include "rules/template/safe_name.h"
#include "rules/template/template.h"

static const char *const group_names[] = { NULL, "a", "b", "b", "file" };

static struct template *compile(const char *source, bool is_path, size_t *offset, GError **error)
{
    struct template_scope scope = { is_path, ~0u, group_names, G_N_ELEMENTS(group_names), 3 };
    return template_compile(source, &scope, offset, error);
}

/* Group 2 is unset. The result is valid until the next call. */
static const char *render(const char *source, bool is_path, struct bytes group)
{
    static char result[2048];
    struct template *template = compile(source, is_path, NULL, NULL);
    struct renderer *renderer = renderer_new();
    struct input_names input = { "app.log.1", "app", "web 1/.old/app.log.1" };
    const struct bytes groups[] = { group, group, { 0 }, bytes_of("third"), bytes_of("mine") };
    struct template_values values = { .record = bytes_of("a/record"),
                                      .groups = groups,
                                      .input = &input,
                                      .rule = "r/1",
                                      .key = group,
                                      .part = 12,
                                      .now = { 1709798580, 0, 3600, true } };
    g_autoptr(GString) out = g_string_new("kept");
    template_render(template, &values, renderer, out);
    g_strlcpy(result, out->str + strlen("kept"), sizeof result);
    renderer_free(renderer);
    template_free(template);
    return result;
}

static const char *const paths[][3] = {
    { "{1}.log", "web-01.example_x 订单", "web-01.example_x 订单.log" },
    { "{1}", "../a\\b%", "%2E.%2Fa%5Cb%25" },
    { "{1}", "  a\t\n\x7f\xff\xc2\x85 ", "%20%20a%09%0A%7F%FF%C2%85%20" },
    { "{1}", "-", "%2D" },
    { "{1}", "_SUCCESS", "%5FSUCCESS" },
    { "x/{1}", ".git", "x/%2Egit" },
    { "x{1}", ".git", "x.git" },
    { "{1}{1}", "-a", "%2Da-a" },
    { "x{1}", "@empty", "x%40empty" },
    { "{1}/{2}.log", "", "@empty/@empty.log" },
    { "_{1}", "SUCCESS", "%5FSUCCESS" },
    { "_{1}/x", "temporary-1", "%5Ftemporary-1/x" },
    { ".{1}/x", ".", "%2E./x" },
    { "{b}-{file}", "", "third-mine" },
    { "{stem}/{path}", "", "app/web 1/%2Eold/app.log.1" },
    { "{rule}-{record}-{key}", "k", "r%2F1-a%2Frecord-k" },
    { "{part}-{index}", "", "r-00012-\001" },
    { "{now:%Y/%m/%H}/{time:%Y/%m}.log", "", "2024/03/09/@undated.log" },
    { "{now:/../%Y/}", "", "@empty/%2E./2024/@empty" },
    { "{now}", "", "2024-03-07T09:03:00" },
    { "./a//./{{b}}", "", "a/{b}" },
    { "x/_SUCCESS", "", "x/_SUCCESS" },
    { "-", "", "-" },
};

START_TEST(a_path_is_rendered_harmlessly)
{
    ck_assert_str_eq(render(paths[_i][0], true, bytes_of(paths[_i][1])), paths[_i][2]);
}
END_TEST

START_TEST(a_value_is_rendered_as_it_is)
{
    ck_assert_str_eq(render("/{1}\\{2}{{{rule}}} {time:%F}", false, bytes_of(" ../%")),
                     "/ ../%\\{r/1} @undated");
}
END_TEST

static const struct {
    const char *source;
    size_t offset;
    const char *words;
} mistakes[] = {
    { "/var/x", 0, "absolute" },
    { "~/x", 0, "absolute" },
    { "a/../x", 2, "\"..\"" },
    { "a/", 2, "names no file" },
    { "", 0, "names no file" },
    { "./-", 2, "standard output" },
    { "./_SUCCESS/x", 2, "itself" },
    { "_temporary2", 0, "itself" },
    { "_undecided.log", 0, "itself" },
    { "a\\b", 1, "backslash" },
    { "a{1", 1, "not closed" },
    { "a}", 1, "}}" },
    { "{3}", 0, "has 2" },
    { "x{Stme}", 1, "did you mean {stem}" },
    { "{level}", 0, "(?<level>" },
    { "{json}", 0, "needs a field" },
    { "{time:yyyy}", 0, "strftime" },
    { "{stem:x}", 0, "write {stem}" },
    { "{index}{index}", 7, "only once" },
};

START_TEST(a_mistake_is_located)
{
    g_autoptr(GError) error = NULL;
    size_t offset;
    ck_assert_ptr_null(compile(mistakes[_i].source, true, &offset, &error));
    assert_contains(error->message, mistakes[_i].words);
    ck_assert_uint_eq(offset, mistakes[_i].offset);
}
END_TEST

START_TEST(long_names_stay_distinct_and_keep_their_ending)
{
    static const char *const fillers[] = { "x", "订", "/" };
    static const char *const sources[] = { "{1}-{index}.log.gz", "{1}{index}{1}.log.gz" };
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    for (int i = 0; i < 300; i++) {
        g_string_append(value, fillers[_i / 2]);
        const char *name = render(sources[_i % 2], true, bytes_in(value));
        const char *mark = strchr(name, TEMPLATE_INDEX_MARK);
        ck_assert(mark && mark == strrchr(name, TEMPLATE_INDEX_MARK));
        ck_assert_uint_le(strlen(name) - 1 + strlen("4294967295"), MAX_NAME_LENGTH);
        ck_assert(g_str_has_suffix(name, ".log.gz") && g_utf8_validate(name, -1, NULL));
        ck_assert(g_hash_table_add(seen, g_strdup(name)));
    }
}
END_TEST

START_TEST(a_name_is_shortened_only_past_the_limit)
{
    g_autofree char *value = g_strnfill(MAX_NAME_LENGTH, 'x');
    ck_assert_str_eq(render("{1}", true, bytes_of(value)), value);
    /* The hash is the first half of what sha256sum gives for the whole name. */
    ck_assert_str_eq(render("{1}.a/b", true, bytes_of(value)) + 217,
                     "%~C68CC01A7863D9842CC2593273C1A83E.a/b");
}
END_TEST

START_TEST(remembered_times_equal_fresh_ones)
{
    static const char *const formats[] = { "%F", "%F/%-H", "%R%z", "%s", "%c" };
    g_autofree char *source = g_strdup_printf("{time:%s}", formats[_i]);
    struct template *template = compile(source, false, NULL, NULL);
    struct renderer *renderer = renderer_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    struct template_values values = { .time = { -100000, 0, 0, true } };
    for (int i = 0; i < 3000; i++) {
        values.time.seconds += g_rand_int_range(random, -1, 3) * (i % 7 ? 1 : 1000);
        values.time.utc_offset = i / 100 % 2 * 19800;
        g_autoptr(GString) got = g_string_new(NULL);
        g_autoptr(GString) fresh = g_string_new(NULL);
        template_render(template, &values, renderer, got);
        timestamp_format(values.time, formats[_i], fresh);
        ck_assert_str_eq(got->str, fresh->str);
    }
    renderer_free(renderer);
    template_free(template);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_path_is_rendered_harmlessly, 0, G_N_ELEMENTS(paths));
    tcase_add_test(tests, a_value_is_rendered_as_it_is);
    tcase_add_loop_test(tests, a_mistake_is_located, 0, G_N_ELEMENTS(mistakes));
    tcase_add_loop_test(tests, long_names_stay_distinct_and_keep_their_ending, 0, 6);
    tcase_add_test(tests, a_name_is_shortened_only_past_the_limit);
    tcase_add_loop_test(tests, remembered_times_equal_fresh_ones, 0, 5);
}
