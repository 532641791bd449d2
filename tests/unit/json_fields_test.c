/* JSON records: what is accepted, and which value a path names. yajl, which 1.0 read them with, is
 * the reference for the first. */
#include "rules/base/intern.h"
#include "rules/field/json_escapes.h"
#include "rules/field/json_fields.h"
#include "rules/field/json_shapes.h"
#include "tests/unit/support.h"

#include <yajl/yajl_parse.h>

#define REPLACED "\xef\xbf\xbd"

static const char *const lookups[][3] = {
    { "{\"a\":\"\\ud800\\u0041\"}", "a", REPLACED "A" },
    { "{\"a\":\"\\ud800\\n.\"}", "a", REPLACED "\n." },
    { "{\"a\":\"\\ud800x\"}", "a", REPLACED "x" },
    { "{\"a\":\"\\ud800\"}", "a", REPLACED },
    { "{\"a\":\"\\udc00\\ud83d\\ud83d\\ude00\"}", "a", REPLACED REPLACED "😀" },
    { "{\"\\ud800\\u0041\":1}", REPLACED "A", "1" },
    { "{\"a\":{\"b\":1},\"a\":2}", "a.b", NULL },
    { "{\"a\":{\"b\":1},\"\\u0061\":{\"c\":2}}", "a.b", NULL },
    { "{\"a\":[1,2],\"a\":[3]}", "a.1", NULL },
    { "{\"x\":[{\"a\":{\"b\":1},\"a\":null}]}", "x.0.a.b", NULL },
    { "{\"a.b\":{\"c\":1},\"a.b\":{}}", "a.b.c", NULL },
    { "{\"a.b\":1,\"a\":{\"b\":2},\"a\":3}", "a.b", "1" },
    { "{\"a.b\":1,\"a\":{\"b\":2}}", "a.b", "2" },
    { "{\"a\":{\"b\":2},\"a.b\":1}", "a.b", "1" },
    { "{\"\":{\"\":7}}", ".", "7" },
    { "{\"é\" : 123456789012345678901234567890.10 }", "é", "123456789012345678901234567890.10" },
    { "{\"a\":[]}", "a.0", NULL },
    { "{\"a\":[5]}", "a.18446744073709551616", NULL },
};

START_TEST(a_path_names_the_value_that_javascript_would_see)
{
    struct json_fields *json = json_fields_new();
    json_fields_aim(json, bytes_of(lookups[_i][0]));
    struct bytes value = json_fields_get(json, lookups[_i][1]);
    if (lookups[_i][2])
        assert_bytes(value, lookups[_i][2]);
    else
        ck_assert_ptr_null(value.data);
    json_fields_free(json);
}
END_TEST

START_TEST(masks_read_a_lone_surrogate_as_fields_do)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    json_unescape(bytes_of("x\\ud800\\u0041\\qz"), plain, origins);
    ck_assert_str_eq(plain->str, "x" REPLACED "A\\qz");
    static const uint32_t wanted[] = { 0, 1, 1, 1, 7, 13, 14, 15, 16 };
    ck_assert_mem_eq(origins->data, wanted, sizeof wanted);
}
END_TEST

START_TEST(a_replaced_member_is_not_listed)
{
    struct json_fields *json = json_fields_new();
    json_fields_aim(json, bytes_of("{\"a\":{\"b\":1},\"z\":0,\"a\":{\"c\":[2]}}"));
    static const char *const paths[] = { "a", "a.c", "a.c.0", "z" };
    ck_assert_uint_eq(json_fields_count(json), G_N_ELEMENTS(paths));
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        assert_bytes(json_fields_at(json, i).path, paths[i]);
    json_fields_free(json);
}
END_TEST

START_TEST(the_list_is_limited_and_lookups_are_not)
{
    enum { DEPTH = 100000 };
    g_autofree char *opening = g_strnfill(DEPTH, '['), *closing = g_strnfill(DEPTH, ']');
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{\"first\":1,\"deep\":%s%s", opening, closing);
    for (int i = 0; i < 3 * MAX_LISTED_FIELDS; i++)
        g_string_append_printf(text, ",\"k%d\":%d", i, i);
    g_string_append(text, ",\"first\":2}");

    struct json_fields *json = json_fields_new();
    json_fields_aim(json, bytes_in(text));
    ck_assert_uint_eq(json_fields_count(json), MAX_LISTED_FIELDS);
    assert_bytes(json_fields_at(json, 0).value, "2");
    for (size_t i = 0; i < MAX_LISTED_FIELDS; i++)
        ck_assert_uint_le(json_fields_at(json, i).path.len, MAX_LISTED_NAME);
    assert_bytes(json_fields_get(json, "k5999"), "5999");
    json_fields_free(json);
}
END_TEST

#define PICK(random, pieces) (pieces)[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]

static void add_blank(GRand *random, GString *text)
{
    static const char *const blanks[] = { " ", "\t", "\r", "\f", "\v", "  " };
    if (g_rand_int_range(random, 0, 8) == 0)
        g_string_append(text, PICK(random, blanks));
}

static void add_string(GRand *random, GString *text, const char *ending)
{
    static const char *const pieces[] = {
        "a",        "b c",
        "é",        "\xff",
        "\xe4\xb8", "\x7f",
        "{",        "]",
        ",:",       "\\\"",
        "\\\\",     "\\u0041",
        "\\u0000",  "\\ud83d\\ude00",
        "?",        "\\/",
        "\\n",      "a rather long run of plain text, so that strings cross blocks",
    };
    g_string_append_c(text, '"');
    for (int i = g_rand_int_range(random, 0, 4); i > 0; i--)
        g_string_append(text, PICK(random, pieces));
    g_string_append_printf(text, "%s\"", ending);
}

static void add_value(GRand *random, GString *text, int depth)
{
    static const char *const words[] = { "true", "false", "null", "0",    "-0",
                                         "1.10", "-12",   "2E+5", "1e-9", "99999999999999999999" };
    int kind = depth ? g_rand_int_range(random, depth > 3 ? 2 : 0, 7) : 0;
    if (kind >= 4) {
        add_string(random, text, "");
    } else if (kind >= 2) {
        g_string_append(text, PICK(random, words));
    } else {
        g_string_append_c(text, "{["[kind]);
        for (int i = g_rand_int_range(random, 0, 5); i > 0; i--) {
            add_blank(random, text);
            if (kind == 0) {
                char own_ending[] = { '_', (char)('0' + i), '\0' };
                add_string(random, text, own_ending);
                add_blank(random, text);
                g_string_append_c(text, ':');
                add_blank(random, text);
            }
            add_value(random, text, depth + 1);
            add_blank(random, text);
            g_string_append(text, i > 1 ? "," : "");
        }
        g_string_append_c(text, "}]"[kind]);
    }
}

/* The first and the last bracket stay, since without them no parser is asked. */
static void damage(GRand *random, GString *text)
{
    static const char bytes[] = "{}[]\"\"\\,,::01-+.eEtnu/ \t\f\v\x01\x1a\x7f\xff";
    gssize at = g_rand_int_range(random, 1, (int)text->len);
    int kind = g_rand_int_range(random, 0, 4);
    if (kind < 3)
        g_string_erase(text, at, MIN(kind, (gssize)text->len - 1 - at));
    if (kind == 3 || g_rand_boolean(random))
        g_string_insert_c(text, at, PICK(random, bytes));
}

static int on_number(void *scalars, const char *text, size_t len)
{
    g_string_append_c(g_string_append_len(scalars, text, (gssize)len), '|');
    return true;
}

static int on_string(void *scalars, const unsigned char *text, size_t len)
{
    return on_number(scalars, (const char *)text, len);
}

static int on_boolean(void *scalars, int value)
{
    return on_number(scalars, value ? "true" : "false", value ? 4 : 5);
}

static int on_null(void *scalars)
{
    return on_number(scalars, "null", 4);
}

static bool yajl_reads(const GString *text, GString *scalars)
{
    static const yajl_callbacks callbacks = { .yajl_null = on_null,
                                              .yajl_boolean = on_boolean,
                                              .yajl_number = on_number,
                                              .yajl_string = on_string };
    yajl_handle parser = yajl_alloc(&callbacks, NULL, scalars);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    /* Otherwise yajl overlooks an open string behind the object. */
    yajl_config(parser, yajl_allow_trailing_garbage, 1);
    bool ok = yajl_parse(parser, (const unsigned char *)text->str, text->len) == yajl_status_ok &&
              yajl_get_bytes_consumed(parser) == text->len &&
              yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return ok;
}

static void assert_same_scalars(struct json_fields *json, const GString *wanted)
{
    g_autoptr(GString) scalars = g_string_new(NULL);
    for (size_t i = 0; i < json_fields_count(json); i++) {
        struct json_field field = json_fields_at(json, i);
        if (!field.is_container)
            on_number(scalars, field.value.data, field.value.len);
        g_autofree char *path = g_strndup(field.path.data, field.path.len);
        if (strlen(path) == field.path.len &&
            !bytes_equal(json_fields_get(json, intern(path)), field.value))
            ck_abort_msg("%s is listed with another value than it has", path);
    }
    if (!g_string_equal(scalars, wanted))
        ck_abort_msg("got %s, wanted %s", scalars->str, wanted->str);
}

START_TEST(random_and_damaged_records_are_read_as_yajl_reads_them)
{
    GRand *random = g_rand_new_with_seed(_i);
    struct json_fields *json = json_fields_new();
    int damaged[2] = { 0 };
    for (int i = 0; i < 10000; i++) {
        g_autoptr(GString) text = g_string_new("{\"is\":1,\"v\":");
        g_autoptr(GString) scalars = g_string_new(NULL);
        add_value(random, text, 0);
        g_string_append_c(text, '}');
        for (int k = i % 4; k > 0; k--)
            damage(random, text);
        bool accepted = yajl_reads(text, scalars);
        json_fields_aim(json, bytes_in(text));
        if (accepted != (json_fields_count(json) > 0))
            ck_abort_msg("yajl %s %s", accepted ? "accepts" : "refuses", text->str);
        if (i % 4)
            damaged[accepted]++;
        else
            assert_same_scalars(json, scalars);
    }
    ck_assert_int_gt(damaged[false], 2000);
    ck_assert_int_gt(damaged[true], 500);
    json_fields_free(json);
    g_rand_free(random);
}
END_TEST

/* S stands for a string, and V for any value. */
static const char *const shapes[] = {
    "{\"a\":S,\"b\":{\"c\":V,\"d\":S},\"e\":V}",
    "{\"a\":S,\"b\":{\"c\":V},\"a\":V}",
    "{ \"a\" : V , \"b.c\": S,\"e\":[V,S,{\"f\":V}] }",
    "{\"a\":S,\"a key of well over sixteen bytes\":V,\"\\u0065\":S,\"b\":{}}",
};

static GString *fill_shape(GRand *random, const char *shape)
{
    GString *text = g_string_new(NULL);
    for (; *shape; shape++) {
        if (*shape == 'S')
            add_string(random, text, "");
        else if (*shape == 'V')
            add_value(random, text, g_rand_int_range(random, 0, 100) ? 4 : 3);
        else
            g_string_append_c(text, *shape);
    }
    return text;
}

START_TEST(a_record_reads_the_same_whatever_shapes_came_before)
{
    static const char *const paths[] = { "a", "b", "b.c", "b.d", "e", "e.1", "e.2.f", "none" };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    struct json_fields *seasoned = json_fields_new();
    for (int i = 0; i < 6000; i++) {
        g_autoptr(GString) text = fill_shape(random, PICK(random, shapes));
        if (i % 3 == 0)
            damage(random, text);
        struct json_fields *fresh = json_fields_new();
        json_fields_aim(fresh, bytes_in(text));
        json_fields_aim(seasoned, bytes_in(text));
        bool is_same = json_fields_is_object(fresh) == json_fields_is_object(seasoned);
        for (size_t k = 0; k < 3; k++) {
            const char *path = PICK(random, paths);
            struct json_value got = json_fields_find(seasoned, bytes_of(path));
            struct json_value wanted = json_fields_find(fresh, bytes_of(path));
            is_same &= got.type == wanted.type && bytes_equal(got.text, wanted.text);
        }
        if (!is_same || (i % 16 == 0 && json_fields_count(fresh) != json_fields_count(seasoned)))
            ck_abort_msg("record %d reads differently: %s", i, text->str);
        json_fields_free(fresh);
    }
    json_fields_free(seasoned);
}
END_TEST

static bool matches_or_teaches(struct json_shapes *known, const char *text)
{
    struct json_shaped shaped;
    if (json_shapes_match(known, bytes_of(text), &shaped))
        return true;
    struct json_tokenizer *tokenizer = json_tokenizer_new();
    struct json_tokens tokens;
    ck_assert(json_tokenize(tokenizer, text, strlen(text), &tokens));
    json_shapes_note_parse(known);
    json_shapes_learn(known, &tokens);
    json_tokenizer_free(tokenizer);
    return false;
}

START_TEST(shapes_are_learnt_again_after_records_that_have_none)
{
    struct json_shapes *known = json_shapes_new();
    ck_assert(!matches_or_teaches(known, "{\"a\":1,\"b\":\"x\"}"));
    ck_assert(matches_or_teaches(known, "{\"a\":null,\"b\":\"\\\"y\"}"));
    ck_assert(!matches_or_teaches(known, "{\"a\":\"1\",\"b\":\"x\"}"));
    for (int i = 0; i < 3000; i++) {
        g_autofree char *text = g_strdup_printf("{\"id-%d\":1}", i);
        ck_assert(!matches_or_teaches(known, text));
    }
    int matched = 0;
    for (int i = 0; i < 40000; i++)
        matched += matches_or_teaches(known, "{\"new\":1}");
    ck_assert_int_gt(matched, 1000);
    json_shapes_free(known);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_path_names_the_value_that_javascript_would_see, 0,
                        G_N_ELEMENTS(lookups));
    tcase_add_test(tests, masks_read_a_lone_surrogate_as_fields_do);
    tcase_add_test(tests, a_replaced_member_is_not_listed);
    tcase_add_test(tests, the_list_is_limited_and_lookups_are_not);
    tcase_add_loop_test(tests, random_and_damaged_records_are_read_as_yajl_reads_them, 0, 4);
    tcase_add_loop_test(tests, a_record_reads_the_same_whatever_shapes_came_before, 0, 4);
    tcase_add_test(tests, shapes_are_learnt_again_after_records_that_have_none);
}
