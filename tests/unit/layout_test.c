#include "rules/field/access_line.h"
#include "rules/field/header_memo.h"
#include "rules/field/layout_index.h"
#include "rules/field/layout_start.h"
#include "support.h"

static const char *const layout_lines[] = {
#include "layout_lines.inc"
};

static void add_field(GString *text, const char *name, struct bytes value)
{
    if (value.data)
        g_string_append_printf(text, "%s%s=%.*s", text->len ? " | " : "", name, (int)value.len,
                               value.data);
}

/* As the `#>` line after an example has them. */
static char *fields_of(const struct layout_match *match)
{
    GString *text = g_string_new(NULL);
    add_field(text, "level", match->level_text);
    for (size_t i = 0; i < match->part_count; i++)
        add_field(text, match->parts[i].name, match->parts[i].value);
    add_field(text, "message", match->message);
    return g_string_free(text, FALSE);
}

static bool finds(struct layout_matcher *matcher, const char *record, const char *layout,
                  const char *fields)
{
    g_autofree char *exact = g_memdup2(record, strlen(record)); /* so that ASan sees any overrun */
    const struct layout_match *match =
        layout_find(matcher, (struct bytes){ exact, strlen(record) });
    g_autofree char *got = fields_of(match);
    if (g_strcmp0(match->layout, layout) == 0 && strcmp(got, fields) == 0)
        return true;
    g_printerr("%s\n  got    %s: %s\n  wanted %s: %s\n", record, match->layout, got, layout,
               fields);
    return false;
}

/* Each example must match its layout alone, as in a rule file, and among all the built-in ones. */
START_TEST(the_examples_of_the_built_in_layouts_hold)
{
    struct layout_matcher *built_in = layout_matcher_new(NULL);
    struct layout *layout = NULL;
    g_autofree char *name = NULL;
    size_t examples = 1, failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(layout_lines); i++) {
        const char *line = layout_lines[i], *value = strstr(line, " = ");
        if (g_str_has_prefix(line, "[layout ")) {
            ck_assert_msg(examples, "%s has no example", name);
            examples = 0;
            g_free(name);
            name = g_strndup(line + strlen("[layout "), strlen(line) - strlen("[layout ]"));
        } else if (g_str_has_prefix(line, "match = ")) {
            g_autoptr(GError) error = NULL;
            size_t offset = 0;
            layout_free(layout);
            layout = layout_new(name, value + 3, NULL, &offset, &error);
            ck_assert_msg(layout, "%s: %s at %zu", name, error ? error->message : "", offset);
        } else if (g_str_has_prefix(line, "example = ") ||
                   g_str_has_prefix(line, "escaped-example = ")) {
            g_autofree char *record =
                line[1] == 's' ? g_strcompress(value + 3) : g_strdup(value + 3);
            ck_assert_msg(g_str_has_prefix(layout_lines[i + 1], "#> "), "%s lacks its fields",
                          line);
            failures += !finds(built_in, record, name, layout_lines[i + 1] + strlen("#> "));
            struct layout_matcher *alone =
                layout_matcher_new(&(struct layout_list){ &layout, 1, NULL });
            ck_assert_str_eq(layout_find(alone, bytes_of(record))->layout, name);
            layout_matcher_free(alone);
            examples++;
        }
    }
    ck_assert_uint_eq(failures, 0);
    layout_free(layout);
    layout_matcher_free(built_in);
}
END_TEST

static const struct {
    const char *line, *level;
} levels[] = {
    { "2024-03-07 09:15:00,123 root INFO Started the run", "INFO" },
    { "2024-03-07 09:15:00,123 shop.db WARNING slow", "WARNING" },
    { "2024-03-07 09:15:00 +08:00 [WRN] slow", "WRN" },
    { "2024-03-07 09:15:00,200 MainThread shop.orders ERROR failed", "ERROR" },
    { "2024-03-07 09:15:00.200 订单服务 ERROR [main] failed", "ERROR" },
    { "Mar  7 09:15:00 web1 java[7]: [main] ERROR Orders - failed", "ERROR" },
    { "Mar  7 09:15:00 web1 app[7]: 3 jobs are in state ERROR", NULL },
    { "2024-03-07 09:15:00,123 12 [main] Info shop - up", "Info" },
    { "I240307 09:15:00.123456 1 cli/start.go:1  up", "I" },
    { "[09:15:00 INF] up", "INF" },
    { "[1] 2024/03/07 09:15:00.123456 [ERR] gone", "ERR" },
    { "2024/03/07 09:15:00 ...s/web.go:12:run() [W] slow", "W" },
    { "2024-03-07T09:15:00.123Z  WARN shop::db: slow", "WARN" },
    { "2024-03-07T09:15:00Z [info     ] paid  order=7", "info" },
    { "2024-03-07T09:15:00.123Z error: gone", "error" },
    { "2024-03-07 09:15:00 <Warning> slow", "Warning" },
    { "2024-03-07 09:15:00 (debug) x", "debug" },
    { "2024-03-07 09:15:00,web,Error,gone", "Error" },
    { "2024-03-07 09:15:00\t12\tshop\twarn\tslow", "warn" },
    { "2024-03-07 09:15:00.123 7 ERROR nova.api [req-1 - -] gone", "ERROR" },
    { "2024-03-07 09:15:00.123456 98.5% [WARNING] a.c:12 slow", "WARNING" },
    { "[2024-03-07T09:15:00.123+0000] {task.py:12} INFO - up", "INFO" },
    { "[2024-03-07T09:15:00.123+0000][0.012s][info][gc] up", "info" },
    { "[2024-03-07T09:15:00.123] [INFO] default - up", "INFO" },
    { "[1709802900] nsd[77]: warning: slow", "warning" },
    { "2024-03-07T09:15:00.123Z cpu1:2097)WARNING: path is down", "WARNING" },
    { "2024-03-07 09:15:00.123456 I | etcdserver: up", "I" },
    { "[PDT Mar  7 09:15:00] error    : gone", "error" },
    { "Mar 07 09:15:00.000 [notice] up", "notice" },
    { "Mar 07 09:15:00.123 INFO shop: up", "INFO" },
    { "Mar-07 09:15:00.310 [main] DEBUG flow.Session - ready", "DEBUG" },
    { "03/07/2024 09:15:00 ERROR gone", "ERROR" },
    { "[DEBUG 2024-03-07 09:15:00 #12] x", "DEBUG" },
    { "[ WARN] [1709802900.123]: slow", "WARN" },
    { "[I 09:15:00.123 App] up", "I" },
    { "INFO[2024-03-07T09:15:00Z] up", "INFO" },
    { "INFO   |server| 2024-03-07 09:15:00.123 [main] up", "INFO" },
    { "Thread-1::DEBUG::2024-03-07 09:15:00,123::task::12::x", "DEBUG" },
    { "api.log.1 2024-03-07 09:15:00.123 25 INFO nova.api up", "INFO" },
    { "Mar  7 09:15:00 box worker[71]: ERROR job 4 failed", "ERROR" },
    { "Mar  7 09:15:00 box NetworkManager[71]: <warn>  [1709802900.1] slow", "warn" },
    { "Mar  7 09:15:00 box app[7]: no error was found", NULL },
    { "Mar  7 09:15:00 box app[7]: error.log was rotated", NULL },
    { "Mar  7 09:15:00 box app[7]: debug=1", NULL },
    { "2024-03-07 09:15:00 connection error on port 4", NULL },
    { "2024-03-07 09:15:00 user saw an ERROR page", NULL },
    { "2024-03-07 09:15:00 got ERROR from the peer", NULL },
    { "2024-03-07 09:15:00 [main] the alarm is [ERROR]", NULL },
    { "2024-03-07 09:15:00 3 error reports were sent", NULL },
    { "2024-03-07 09:15:00 ERROR_CODE is 4", NULL },
    { "2024-03-07 09:15:00 error.log was rotated", NULL },
    { "192.0.2.7 - - [07/Mar/2024:09:15:00 +0000] \"GET /ERROR HTTP/1.1\" 200 1", NULL },
    { "Errors: 0", NULL },
    { "an ERROR at 2024-03-07 09:15:00", NULL },
};

START_TEST(a_level_is_a_level_word_in_the_header)
{
    struct layout_matcher *matcher = layout_matcher_new(NULL);
    const struct layout_match *match = layout_find(matcher, bytes_of(levels[_i].line));
    g_autofree char *got =
        match->level_text.data ? g_strndup(match->level_text.data, match->level_text.len) : NULL;
    ck_assert_msg(g_strcmp0(got, levels[_i].level) == 0, "%s: got %s", levels[_i].line, got);
    ck_assert_int_eq(match->level != LEVEL_UNKNOWN, got != NULL);
    layout_matcher_free(matcher);
}
END_TEST

START_TEST(json_and_pairs_have_no_layout)
{
    struct layout_matcher *matcher = layout_matcher_new(NULL);
    ck_assert(finds(matcher, "{\"ts\":\"2024-03-07T09:15:00Z\",\"a\":\"INFO\"}", NULL, ""));
    ck_assert(finds(matcher, "ts=2024-03-07T09:15:00Z ERROR", NULL, ""));
    ck_assert(finds(matcher, "2024-03-07T09:15:00Z level=info msg=\"ERROR x\"", NULL, ""));
    layout_matcher_free(matcher);
}
END_TEST

START_TEST(levels_have_one_order_whatever_the_spelling)
{
    static const char *const spellings[][8] = {
        [LEVEL_UNKNOWN] = { "chatty", "", "8", "35", "70", "error2" },
        [LEVEL_TRACE] = { "trace", "FINEST", "V", "10", "trace5" },
        [LEVEL_DEBUG] = { "Debug", "dbug", "7", "20", "DEBUG2" },
        [LEVEL_INFO] = { "Information", "notice", "LOG", "5", "6", "30" },
        [LEVEL_WARN] = { "WARNING", "W", "4", "40" },
        [LEVEL_ERROR] = { "ERR", "SEVERE", "fail", "E", "3", "50" },
        [LEVEL_FATAL] = { "crit", "PANIC", "emerg", "F", "0", "2", "60" },
    };
    for (enum log_level level = LEVEL_UNKNOWN; level <= LEVEL_FATAL; level++)
        for (const char *const *word = spellings[level]; *word; word++)
            ck_assert_msg(log_level_parse(bytes_of(*word)) == level, "%s", *word);
}
END_TEST

START_TEST(a_rule_sets_own_layouts_come_first_and_give_the_time)
{
    struct layout *own[] = {
        layout_new("billing",
                   "^(?<time>\\S+ \\S+)\\|(?<level>\\w)\\|(?<account>\\d+)\\|(?<message>.*)",
                   "%d.%m.%Y %T", NULL, NULL),
        layout_new("job", "(?&TIME) (?<level>(?&LEVEL)) job (?<id>\\d+): ", NULL, NULL, NULL),
    };
    struct layout_matcher *matcher = layout_matcher_new(&(struct layout_list){ own, 2, NULL });
    ck_assert(finds(matcher, "03.04.2024 09:15:00|E|47|refused\nmore", "billing",
                    "level=E | account=47 | message=refused"));
    ck_assert(finds(matcher, "Mar  7 09:15:00 Warn job 4: slow", "job",
                    "level=Warn | id=4 | message=slow"));
    ck_assert(finds(matcher, "x\n03.04.2024 09:15:00|E|47|refused", NULL, ""));

    struct time_settings settings = { 0 };
    struct time_reader *reader = time_reader_new(&settings);
    struct stamp stamp;
    ck_assert(layout_find_stamp(
        matcher, reader, bytes_of("03.04.2024 09:15:00|E|47|due 2031-01-01 00:00:00"), &stamp));
    ck_assert(stamp.date == DATE_WHOLE && stamp.month == 4 && stamp.day == 3);
    ck_assert(layout_find_stamp(matcher, reader, bytes_of("03/07 09:15:00 [LOGON] a"), &stamp));
    ck_assert(stamp.date == DATE_WITHOUT_YEAR && stamp.month == 3 && stamp.day == 7);
    time_reader_free(reader);
    layout_matcher_free(matcher);
    layout_free(own[0]);
    layout_free(own[1]);
}
END_TEST

/* Each line begins with + if it starts a record, and else with a space. */
static const char *const framings[] = {
    "+Mar 07, 2024 9:15:42 AM shop.App main\n INFO: 2024-03-07 09:15:00 is due\n"
    "+Mar 07, 2024 9:15:42 AM shop.App main\n SEVERE: gone\n+ERROR:asyncio:never awaited\n"
    "+ERROR: no such table\n Error: boom\n panic: boom\n+[INFO] Building",
    "+# Time: 240307  9:15:00\n # User@Host: a[a] @ h []\n # Query_time: 4.1\n SET "
    "timestamp=1709802938;\n"
    " SELECT 1;\n+# User@Host: a[a] @ h []",
    "+{\n   \"a\": [\n   {\n   }\n }\n+{\n }\n+2024-03-07 09:15:00 body:\n {\n }",
    "+Mar 07 09:15:00 box job[7]: ERROR failed\n Mar 07 09:15:00 box job[7]: Traceback (most "
    "recent call last):\n"
    " Mar 07 09:15:00 box job[7]:   File \"a.py\", line 8\n Mar 07 09:15:00 box job[7]:     "
    "row[key]\n"
    " Mar 07 09:15:00 box job[7]:     ~~~^^^^^\n Mar 07 09:15:01 box job[7]: KeyError: 'price'\n"
    "+Mar 07 09:15:01 box job[7]: Status: idle\n Mar 07 09:15:01 box job[7]: java.io.IOException: "
    "closed\n"
    " Mar 07 09:15:01 box job[7]: #011at a.B.c(B.java:1)\n+Mar 07 09:15:01 box job[8]: #011at "
    "a.B.c(B.java:1)\n"
    "+Mar 07 09:15:02 box sudo:    al : TTY=pts/0\n+Mar 07 09:15:02 box sudo:    al : TTY=pts/0",
    "+api-1  | 2024-03-07 09:15:01 ERROR failed\n api-1  | java.io.IOException: closed\n"
    "+db-1   | 2024-03-07 09:15:01 INFO done\n+api-1  | \tat a.B\n+api-1  | ERROR:root:gone\n"
    "+2024-03-07 09:15:01 INFO table\n id    | name\n alice | 3",
    "+info: Shop.Host[14]\n       Listening\n+fail: Shop.Orders[0]\n"
    "+Started GET \"/\" for 192.0.2.7 at 2024-03-07 09:15:42 +0000\n Completed 200 OK",
    "+BEGIN 7\n 2024-03-07 09:15:00 state\n+2024-03-07 09:15:00 state\n BEGIN again",
    "+2024-03-07 09:15:00 INFO a\n Caused by: a.Error: 2024-03-07 09:15:00\n ValueError: "
    "2024-03-07 09:15:00\n"
    " since 2024-03-07 09:15:00\n Caused by: bad [07/Mar/2024:09:15:00 +0000] \"GET /\" 200 1\n "
    "{\"id\":7}\n a=1",
};

START_TEST(a_record_starts_where_a_layout_does)
{
    struct layout *own =
        layout_new("two", "^BEGIN (?<id>\\d+)\\n(?<time>\\S+ \\S+) ", NULL, NULL, NULL);
    struct time_settings settings = { 0 };
    struct layout_list list = { &own, strstr(framings[_i], "BEGIN") != NULL, NULL };
    struct start_finder *finder = start_finder_new(&list, &settings, false);
    g_auto(GStrv) lines = g_strsplit(framings[_i], "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        struct bytes previous = i ? bytes_of(lines[i - 1] + 1) : (struct bytes){ 0 };
        bool starts = start_finder_test(finder, bytes_of(lines[i] + 1), previous) == MATCH_YES;
        ck_assert_msg(starts == (lines[i][0] == '+'), "%s", lines[i]);
    }
    start_finder_free(finder);
    layout_free(own);
}
END_TEST

/* Other digits, another ending, or a stray byte. */
static GString *variant_of(GRand *random, const char *record)
{
    static const char *const endings[] = { "", " ", "x", " - y z", "]: a", " (a.B)", "\nERROR: x" };
    static const char strays[] = " []:-(|=.E";
    GString *line = g_string_new(record);
    for (int tries = 0; tries < 8; tries++) {
        char *byte = line->str + g_rand_int_range(random, 0, (int)line->len);
        if (g_ascii_isdigit(*byte))
            *byte = (char)g_rand_int_range(random, '0', '9' + 1);
    }
    gssize at = g_rand_int_range(random, 0, (int)line->len);
    int kind = g_rand_int_range(random, 0, 6);
    if (kind == 0)
        g_string_insert_c(line, at, strays[g_rand_int_range(random, 0, sizeof strays - 1)]);
    if (kind == 1)
        g_string_truncate(line, at + 1);
    return g_string_append(line, endings[g_rand_int_range(random, 0, G_N_ELEMENTS(endings))]);
}

/* A new matcher has no memo of headers, and the other has had records enough to fill one. */
static void compare_variants(GRand *random, const char *record)
{
    struct layout_matcher *seasoned = layout_matcher_new(NULL);
    g_autofree char *usual = g_strconcat(record, " and some more words", NULL);
    for (int i = 0; i < 1000; i++)
        layout_find(seasoned, bytes_of(usual));
    for (int i = 0; i < 60; i++) {
        g_autoptr(GString) line = variant_of(random, i % 2 ? record : usual);
        struct layout_matcher *fresh = layout_matcher_new(NULL);
        const struct layout_match *wanted = layout_find(fresh, bytes_in(line));
        g_autofree char *fields = fields_of(wanted);
        ck_assert(finds(seasoned, line->str, wanted->layout, fields));
        layout_matcher_free(fresh);
    }
    layout_matcher_free(seasoned);
}

START_TEST(a_record_has_the_same_layout_whatever_headers_came_before)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(layout_lines); i++)
        if (g_str_has_prefix(layout_lines[i], "example = "))
            compare_variants(random, layout_lines[i] + strlen("example = "));
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        compare_variants(random, levels[i].line);
}
END_TEST

START_TEST(a_repeated_header_is_remembered_without_its_digits)
{
    struct bytes line = bytes_of("\x01 INFO  [exec-17] shop.Orders - saved 4 items");
    struct matcher *matcher = matcher_new();
    const uint8_t *position = layout_index_find(matcher, line, MARK_OPENING_TIME);
    matcher_aim(matcher, line);
    while (matcher_find(matcher, built_in_layout(*position)->match) != MATCH_YES)
        position++;
    struct header_memo *memo = header_memo_new();
    for (int i = 0; i < 1000 && !header_memo_find(memo, line, MARK_OPENING_TIME); i++)
        header_memo_learn(memo, line, MARK_OPENING_TIME, *position, matcher_group(matcher, 0).len);

    struct bytes alike = bytes_of("\x01 INFO  [exec-42] shop.Orders - other");
    ck_assert_str_eq(header_memo_find(memo, alike, MARK_OPENING_TIME)->layout->name, "log4j");
    ck_assert_ptr_null(header_memo_find(memo, alike, MARK_NONE));
    ck_assert_ptr_null(header_memo_find(memo, bytes_slice(alike, 0, 30), MARK_OPENING_TIME));
    header_memo_free(memo);
    matcher_free(matcher);
}
END_TEST

static GString *random_access_line(GRand *random)
{
    static const char *const pieces[][6] = {
        { "", "", "", "", "shop.example:443 ", "10.0.0.1, " },
        { "192.0.2.7", "2001:db8::1", "::1", "host-7.example", "fe80::", "1.2.3.4" },
        { " - -", " - bob", " - -", " - u30457", " - \"\"", " - Ann Lee" },
        { " [07/Mar/2024:09:15:00 +0000] \"", " [29/Feb/2024:23:59:60 -0530] \"" },
        { "GET ", "POST ", "OPTIONS ", "GET ", "M-SEARCH ", "AVERYLONGMETHODNAME " },
        { "/", "/a/b.c?d=1&e=2?f", "/caf\xc3\xa9/a-long-path-of-many-words", "/?", "http://h/x" },
        { " HTTP/1.1\" ", " HTTP/2.0\" ", " HTTP/1.0\" ", " HTTP/3\" " },
        { "200 0", "404 1234567", "304 -", "503 123456789012345" },
        { "", " \"-\" \"-\"", " \"https://a.example/\" \"curl/8.5 (x; y)\"", " \"\" \"a\\\"b\"" },
        { "", "", " rt=0.1", " \"10.0.0.9\"", "\n\tat a.B", " {\"a\":1}" },
    };
    static const char strays[] = " \"\\?-[]:,=/0aA\n\t\x01\xff";
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        const char *piece = pieces[i][g_rand_int_range(random, 0, G_N_ELEMENTS(pieces[i]))];
        g_string_append(line, piece ? piece : pieces[i][0]);
    }
    for (int changes = g_rand_int_range(random, 0, 3); changes > 0; changes--) {
        gssize at = g_rand_int_range(random, 0, (int)line->len);
        g_string_erase(line, at, g_rand_int_range(random, 0, 2));
        if (g_rand_boolean(random))
            g_string_insert_c(line, at, strays[g_rand_int_range(random, 0, sizeof strays - 1)]);
    }
    return g_rand_int_range(random, 0, 8)
               ? line
               : g_string_truncate(line, g_rand_int_range(random, 0, (int)line->len));
}

/* Given a layout of the rule set's own, a matcher goes by the patterns alone. */
START_TEST(the_reader_of_access_lines_gives_what_their_pattern_gives)
{
    struct layout *never = layout_new("never", "^(*FAIL)", NULL, NULL, NULL);
    struct layout_matcher *patterns = layout_matcher_new(&(struct layout_list){ &never, 1, NULL });
    struct access_reader reader;
    access_reader_init(&reader);
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    int read = 0;
    for (int i = 0; i < 50000; i++) {
        g_autoptr(GString) line = random_access_line(random);
        g_autofree char *exact = g_memdup2(line->str, line->len);
        struct layout_match got;
        if (!access_line_read(&reader, (struct bytes){ exact, line->len }, &got))
            continue;
        read++;
        g_autofree char *fields = fields_of(&got);
        if (!finds(patterns, line->str, got.layout, fields) ||
            layout_find(patterns, bytes_in(line))->header_len != got.header_len)
            ck_abort_msg("%s reads differently", line->str);
    }
    ck_assert_int_gt(read, 2500);
    layout_matcher_free(patterns);
    layout_free(never);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_examples_of_the_built_in_layouts_hold);
    tcase_add_loop_test(tests, a_level_is_a_level_word_in_the_header, 0, G_N_ELEMENTS(levels));
    tcase_add_test(tests, json_and_pairs_have_no_layout);
    tcase_add_test(tests, levels_have_one_order_whatever_the_spelling);
    tcase_add_test(tests, a_rule_sets_own_layouts_come_first_and_give_the_time);
    tcase_add_loop_test(tests, a_record_starts_where_a_layout_does, 0, G_N_ELEMENTS(framings));
    tcase_add_test(tests, a_record_has_the_same_layout_whatever_headers_came_before);
    tcase_add_test(tests, a_repeated_header_is_remembered_without_its_digits);
    tcase_add_loop_test(tests, the_reader_of_access_lines_gives_what_their_pattern_gives, 0, 4);
}
