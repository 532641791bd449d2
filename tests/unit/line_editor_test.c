#include "tests/unit/support.h"
#include "tui/workbench/line_editor.h"

static struct line_editor editor;
static GPtrArray *history;

static void begin(const char *text)
{
    if (!history) {
        history = g_ptr_array_new_with_free_func(g_free);
        line_editor_init(&editor);
    }
    line_editor_begin(&editor, text, history);
}

/* In expected, | is the cursor. */
static void assert_line(const char *expected)
{
    g_autoptr(GString) shown = g_string_new(editor.text->str);
    g_string_insert_c(shown, (gssize)editor.cursor, '|');
    ck_assert_str_eq(shown->str, expected);
}

static void assert_edit(enum edit edit, const char *expected)
{
    line_editor_apply(&editor, edit);
    assert_line(expected);
}

START_TEST(moves_take_whole_characters_and_words)
{
    begin("ab 超e\u0301");
    assert_edit(EDIT_LEFT, "ab 超|e\u0301");
    assert_edit(EDIT_BACKSPACE, "ab |e\u0301");
    assert_edit(EDIT_WORD_LEFT, "|ab e\u0301");
    assert_edit(EDIT_LEFT, "|ab e\u0301");
    assert_edit(EDIT_WORD_RIGHT, "ab| e\u0301");
    assert_edit(EDIT_RIGHT, "ab |e\u0301");
    assert_edit(EDIT_DELETE, "ab |");
    assert_edit(EDIT_DELETE, "ab |");
}

START_TEST(what_is_cut_can_be_put_back)
{
    begin("get a.b/c ");
    assert_edit(EDIT_CUT_WORD_LEFT, "get a.b/|");
    assert_edit(EDIT_CUT_TO_SPACE, "get |");
    assert_edit(EDIT_HOME, "|get ");
    assert_edit(EDIT_YANK, "a.b/|get ");
    assert_edit(EDIT_CUT_WORD_RIGHT, "a.b/| ");
    assert_edit(EDIT_CUT_TO_END, "a.b/|");
    assert_edit(EDIT_TRANSPOSE, "a./b|");
    assert_edit(EDIT_CUT_TO_HOME, "|");
    begin("");
    assert_edit(EDIT_YANK, "a./b|");
}

START_TEST(typing_replaces_a_proposal_and_moving_keeps_it)
{
    begin("rest.log");
    editor.is_proposal = true;
    line_editor_insert(&editor, "x");
    assert_line("x|");
    begin("rest.log");
    editor.is_proposal = true;
    line_editor_apply(&editor, EDIT_END);
    line_editor_insert(&editor, ".gz");
    assert_line("rest.log.gz|");
}

START_TEST(a_paste_stays_on_one_line)
{
    begin("");
    line_editor_insert(&editor, "\none\r\ntwo\n");
    assert_line("one two|");
}

START_TEST(history_holds_each_line_once_and_keeps_the_unsent_one)
{
    for (const char *const *line = (const char *[]){ "a", "b", "a", NULL }; *line; line++) {
        begin(*line);
        line_editor_remember(&editor);
    }
    begin("new");
    assert_edit(EDIT_OLDER, "a|");
    assert_edit(EDIT_OLDER, "b|");
    assert_edit(EDIT_OLDER, "b|");
    assert_edit(EDIT_NEWER, "a|");
    assert_edit(EDIT_NEWER, "new|");
    assert_edit(EDIT_NEWER, "new|");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, moves_take_whole_characters_and_words);
    tcase_add_test(tests, what_is_cut_can_be_put_back);
    tcase_add_test(tests, typing_replaces_a_proposal_and_moving_keeps_it);
    tcase_add_test(tests, a_paste_stays_on_one_line);
    tcase_add_test(tests, history_holds_each_line_once_and_keeps_the_unsent_one);
}
