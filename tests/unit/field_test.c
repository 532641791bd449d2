/* Which value a name gives, in each kind of record. */
#include "rules/field/term.h"
#include "tests/unit/support.h"

#define ACCESS                                                                                     \
    "192.0.2.7 - bob [07/Mar/2024:09:15:00 +0000] \"GET /a?b=1,level=error HTTP/1.1\" 503 512"
#define HEADER "2024-03-07 09:15:00 INFO "
#define TRACEBACK "Traceback (most recent call last):\n  File \"a.py\", line 1\n    f(x)\n"
#define JOURNAL "Mar 07 09:15:00 box job[71]: "

static struct timestamp thursday(void *owner G_GNUC_UNUSED)
{
    return (struct timestamp){ 1709803062, 250000000, 0, true }; /* 2024-03-07 09:17:42.25 UTC */
}

static struct record_origin origin(void *owner G_GNUC_UNUSED)
{
    return (struct record_origin){ bytes_of("app.log"), bytes_of("web1/app.log"),
                                   bytes_of("web1") };
}

/* record, term, value */
static const char *const values[][3] = {
    /* key=value */
    { "level=warn zone= kind=disk", "zone", "" },
    { "zone=", "zone", "" },
    { "retrying job=7", "job", "7" },
    { "a=1 a=2", "a", "2" },
    { "t=\"no \\\"a\\\" \\n\" d=\"D:\\\\in\"", "t", "no \"a\" \\n" },
    { "t=\"no \\\"a\\\"\" d=\"D:\\\\in\"", "d", "D:\\in" },
    { "t=\"set n=1 first\"", "n", NULL },
    { "t=\"cut off n=1", "t", "cut off n=1" },
    { "url=/a?b=c", "url", "/a?b=c" },
    { "url=/a?b=c", "b", NULL },
    { "sent a=1, b=2; c=3", "a", "1" },
    { "sent a=1, b=2; c=3", "b", "2" },
    { "a=1,b=2", "a", "1,b=2" },
    { "a=1,b=2", "b", "2" },
    { "saved Order(id=7, tags=[a]), fine", "tags", "[a]" },
    { "[user=al] left", "user", "al" },
    { "mood=:)", "mood", ":)" },
    { "x\tk8s.io-name_@=1\ty", "k8s.io-name_@", "1" },
    { "登录 用户=张三", "用户", "张三" },
    { "first\nsecond=1", "second", NULL },
    { "{\"a\":\"x b=1\"}", "b", NULL },
    /* JSON */
    { "{\"http\":{\"status\":503}}", "http.status", "503" },
    { "{\"a\":null}", "a", NULL },
    { "{\"a\":\"null\"}", "a", "null" },
    { "{\n  \"a\": 1\n}", "a", "1" },
    { "{\"a\":1}\npanic: {x}", "a", "1" },
    { "{\"my key\":1}", "my key", "1" },
    { "{\"f(x)\":1}", "'f(x)'", "1" },
    { "{\"@version\":\"1\"}", "@version", "1" },
    { HEADER "done {x} {\"a\":{\"b\":\"}\\\"{\"}}", "a.b", "}\"{" },
    { HEADER "a=1 b=2 {\"a\":3,\"c\":\"x b=4\"}", "a", "3" },
    { HEADER "a=1 b=2 {\"a\":3,\"c\":\"x b=4\"}", "b", "2" },
    { HEADER "got {\n\"a\": 1\n}", "a", "1" },
    { HEADER "got {\"a\":1} twice", "a", NULL },
    { HEADER "got\n{\"a\":1}", "a", NULL },
    /* Common names */
    { "{\"level\":50}", "level", "error" },
    { "{\"level\":50}", "@level", "error" },
    { "{\"severity\":\"WARNING\"}", "level", "warn" },
    { "{\"severity\":\"WARNING\"}", "@level", "WARNING" },
    { "{\"log\":{\"level\":\"ERR\"}}", "level", "error" },
    { "{\"level\":400,\"level_name\":\"ERROR\"}", "level", "error" },
    { "{\"level\":\"audit\",\"severity\":\"info\"}", "level", "info" },
    { "{\"t\":{\"$date\":\"x\"},\"s\":\"W\"}", "level", "warn" },
    { "{\"s\":\"W\"}", "level", NULL },
    { "{\"ctx\":{\"level\":\"error\"}}", "level", NULL },
    { "lvl=chatty", "level", "chatty" },
    { "msg=\"left ERROR\" level=info", "level", "info" },
    { HEADER "set level=error", "level", "info" },
    { ACCESS, "level", NULL },
    { ACCESS, "status", "503" },
    { HEADER "sent n=1", "message", "sent n=1" },
    { "level=info msg=\"a b\"", "message", "a b" },
    { "{\"MESSAGE\":[27,91,49,109, 111,107,27,91,109]}", "message", "ok" },
    { "{\"MESSAGE\":[256]}", "message", NULL },
    { "{\"message\":{\"a\":1}}", "message", "{\"a\":1}" },
    { "x", "time", "2024-03-07T18:17:42.250" },
    /* About the record */
    { "a\nb", "@record", "a\nb" },
    { "x", "@layout", NULL },
    { "@file=b", "@file", "app.log" },
    { "x", "@path", "web1/app.log" },
    { "x", "@dir", "web1" },
    { HEADER "x\na.Outer: x\n\tat a.B\nCaused by: b.Mid: y\nCaused by: c.Root$In\n\t... 2 more",
      "@cause", "c.Root$In" },
    { HEADER "x\na.Outer: x\nb.Text: y\n\tat a.B\n\tSuppressed: s.S\n\t\tat c\n\tCaused by: s.T",
      "@cause", "a.Outer" },
    { HEADER "[main] App - java.io.IOException: closed\n\tat a.B", "@cause",
      "java.io.IOException" },
    { "Exception in thread \"a b\" java.lang.StackOverflowError\n\tat a.B", "@cause",
      "java.lang.StackOverflowError" },
    { HEADER "java.io.IOException: is handled here", "@cause", NULL },
    { HEADER "x\n" TRACEBACK "KeyError: 'a'\n\nDuring handling of the above exception, another "
             "exception occurred:\n\n" TRACEBACK "shop.Failed: b",
      "@cause", "KeyError" },
    { TRACEBACK "KeyboardInterrupt", "@cause", "KeyboardInterrupt" },
    { HEADER "x\n  + Exception Group Traceback (most recent call last):\n  |   File \"a\"\n"
             "  |     run\n  | ExceptionGroup: two",
      "@cause", "ExceptionGroup" },
    { JOURNAL "ERROR x\n" JOURNAL "Traceback (most recent call last):\n" JOURNAL
              "  File \"a\"\n" JOURNAL "KeyError: 'a'",
      "@cause", "KeyError" },
    { "{\"stack_trace\":\"a.B: x\\n\\tat c\\nCaused by: d.E: y\"}", "@cause", "d.E" },
    /* Terms */
    { "x", "time(5m)", "2024-03-07T18:15:00" },
    { "x", "time(1d)", "2024-03-07T00:00:00" },
    { "x", "time( 1w )", "2024-03-04T00:00:00" },
    { "p=/v1/orders/6812/0123456789abcdef/cafe/", "route(p)", "/v1/orders/:id/:id/cafe/" },
    { "p=/u/123E4567-e89b-12d3-a456-426614174000/0123456789abcde", "route(p)",
      "/u/:id/0123456789abcde" },
    { "p=/a/7?page=2", "route('p')", "/a/:id" },
    { "q=1", "route(p)", NULL },
};

START_TEST(a_term_has_its_value_whatever_was_read_before)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("+09:00");
    struct fields *fields =
        fields_new(&(struct record_context){ .zone = zone, .time = thursday, .origin = origin });
    struct term *term = term_compile(values[_i][1], NULL, NULL, NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t other = 0, count; other < G_N_ELEMENTS(values); other++) {
        fields_load(fields, bytes_of(values[other][0]));
        fields_list(fields, &count);
        fields_load(fields, bytes_of(values[_i][0]));
        struct bytes text = term_value(term, fields, scratch).text;
        ck_assert_msg(!text.data == !values[_i][2], "%s of %s", values[_i][1], values[_i][0]);
        if (text.data)
            assert_bytes(text, values[_i][2]);
    }
    term_free(term);
    fields_free(fields);
}
END_TEST

START_TEST(each_listed_field_has_the_value_that_its_name_gives)
{
    struct fields *fields = fields_new(NULL);
    fields_load(fields, bytes_of(values[_i][0]));
    size_t count;
    const struct listed_field *list = fields_list(fields, &count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = g_strndup(list[i].name.data, list[i].name.len);
        struct field *field = field_resolve(NULL, name);
        ck_assert_msg(bytes_equal(field_text(field, fields), list[i].value.text), "%s", name);
        field_free(field);
    }
    fields_free(fields);
}
END_TEST

START_TEST(the_list_begins_with_the_common_names_and_marks_their_keys)
{
    struct fields *fields = fields_new(&(struct record_context){ .time = thursday });
    fields_load(fields,
                bytes_of("{\"n\":1,\"level\":30,\"msg\":\"a\",\"o\":{\"p\":null,\"q\":2}}"));
    g_autoptr(GString) names = g_string_new(NULL);
    size_t count;
    const struct listed_field *list = fields_list(fields, &count);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(names, "%.*s%s ", (int)list[i].name.len, list[i].name.data,
                               list[i].is_alias ? "*" : "");
    ck_assert_str_eq(names->str, "time level message n msg* o o.q ");
    ck_assert_int_eq(list[3].value.json_type, JSON_NUMBER);
    fields_free(fields);
}
END_TEST

START_TEST(a_group_that_took_part_comes_first)
{
    struct field_scope scope = { (const char *[]){ NULL, "user", "user" }, 3 };
    struct field *user = field_resolve(&scope, "user");
    struct fields *fields = fields_new(NULL);
    fields_load(fields, bytes_of("user=pair"));
    fields_set_groups(fields, (struct bytes[]){ bytes_of("all"), { 0 }, bytes_of("group") });
    assert_bytes(field_text(user, fields), "group");
    fields_set_groups(fields, (struct bytes[]){ bytes_of("all"), { 0 }, { 0 } });
    assert_bytes(field_text(user, fields), "pair");
    fields_free(fields);
    field_free(user);
}
END_TEST

START_TEST(a_json_path_sees_only_json_records_and_their_nulls)
{
    struct field *level = field_resolve_json("level");
    struct fields *fields = fields_new(NULL);
    fields_load(fields, bytes_of("{\"level\":null}"));
    assert_bytes(field_text(level, fields), "null");
    fields_load(fields, bytes_of("level=info {\"level\":30}"));
    ck_assert_ptr_null(field_text(level, fields).data);
    fields_free(fields);
    field_free(level);
}
END_TEST

START_TEST(a_pair_past_the_end_of_the_list_still_counts)
{
    g_autoptr(GString) line = g_string_new("a=first");
    for (int i = 0; i < 2 * MAX_LISTED_FIELDS; i++)
        g_string_append_printf(line, " k%d=%d", i, i);
    g_string_append(line, " a=\"\\\"last\"");
    struct field *field = field_resolve(NULL, "a");
    struct fields *fields = fields_new(NULL);
    fields_load(fields, bytes_in(line));
    assert_bytes(field_text(field, fields), "\"last");
    size_t count;
    fields_list(fields, &count);
    ck_assert_uint_eq(count, MAX_LISTED_FIELDS);
    fields_free(fields);
    field_free(field);
}
END_TEST

START_TEST(a_long_word_of_pairs_is_not_listed_again_and_again)
{
    g_autoptr(GString) line = g_string_new("k=0");
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(line, ",k%d=%01000d", i, i);
    struct fields *fields = fields_new(NULL);
    fields_load(fields, bytes_in(line));
    size_t count, total = 0;
    const struct listed_field *list = fields_list(fields, &count);
    for (size_t i = 0; i < count; i++)
        total += list[i].value.text.len;
    ck_assert_uint_lt(total, 2 * line->len);
    assert_bytes(list[count - 1].name, "k999");
    fields_free(fields);
}
END_TEST

/* name, value, and the number, or the duration with ms after it */
static const char *const quantities[][3] = {
    { "n", "1e3", "1000" },
    { "n", "-012.50E-3", "-0.0125" },
    { "n", "+.5", "0.5" },
    { "n", "0e999", "0" },
    { "n", "1e54", NULL },
    { "n", "1e-37", NULL },
    { "n", "0x10", NULL },
    { "n", "nan", NULL },
    { "n", ".", NULL },
    { "n", "", NULL },
    { "n", "900µs", "0.9ms" },
    { "n", "900μs", "0.9ms" },
    { "n", "1m3.5s", "63500ms" },
    { "n", "-1h 30min", "-5400000ms" },
    { "n", "36h", "129600000ms" },
    { "n", "31.0 ms", "31ms" },
    { "n", "7ns", "0.000007ms" },
    { "n", "PT1M0.25S", "60250ms" },
    { "n", "5M", NULL },
    { "n", "1m3", NULL },
    { "n", "1m-3s", NULL },
    { "duration_ms", "1.5", "1.5ms" },
    { "duration_ms", "2s", "2000ms" },
    { "elapsedSeconds", "0.30000000000000004", "300.00000000000004ms" },
    { "http.latencyMS", "2", "2ms" },
    { "WAIT_US", "2", "0.002ms" },
    { "status", "2", "2" },
    { "items", "2", "2" },
    { "QPS", "2", "2" },
    { "price_min", "2", "2" },
    { "bytes_per_sec", "2", "2" },
};

START_TEST(numbers_and_durations_are_read_exactly)
{
    struct term *term = term_compile(quantities[_i][0], NULL, NULL, NULL);
    struct decimal value;
    enum quantity_kind kind = term_quantity(term, bytes_of(quantities[_i][1]), &value);
    ck_assert_msg(!kind == !quantities[_i][2], "%s", quantities[_i][1]);
    if (kind) {
        g_autoptr(GString) text = g_string_new(NULL);
        decimal_print(&value, text);
        g_string_append(text, kind == QUANTITY_DURATION ? "ms" : "");
        ck_assert_str_eq(text->str, quantities[_i][2]);
    }
    term_free(term);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_term_has_its_value_whatever_was_read_before, 0,
                        G_N_ELEMENTS(values));
    tcase_add_loop_test(tests, each_listed_field_has_the_value_that_its_name_gives, 0,
                        G_N_ELEMENTS(values));
    tcase_add_test(tests, the_list_begins_with_the_common_names_and_marks_their_keys);
    tcase_add_test(tests, a_group_that_took_part_comes_first);
    tcase_add_test(tests, a_json_path_sees_only_json_records_and_their_nulls);
    tcase_add_test(tests, a_pair_past_the_end_of_the_list_still_counts);
    tcase_add_test(tests, a_long_word_of_pairs_is_not_listed_again_and_again);
    tcase_add_loop_test(tests, numbers_and_durations_are_read_exactly, 0, G_N_ELEMENTS(quantities));
}
