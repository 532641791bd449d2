/* Inputs that arrive, change or fail while they are shown, and work that gets stuck. */
#include "core/base/os.h"
#include "core/engine/engine.h"
#include "core/preview/task/task.h"
#include "tests/unit/preview_support.h"

#include <poll.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define wait_for_words(words) wait_until(g_str_equal(words_of(preview_window(preview)), words))
#define wait_for_records(count) wait_until(preview_counts(preview)->records == (count))

static void watch_tail(void)
{
    preview_ask_window(preview, &(struct window_request){ .position = LOG_END, .before = 5 });
}

static int open_on_pipe(const char *rules)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    int writer = open("pipe", O_RDWR);
    open_preview(rules, "pipe");
    watch_tail();
    return writer;
}

static void expect_run_to_write(const char *text)
{
    struct job job = preview_job;
    job.rules = rules_from("[rule all]\nto = all\n");
    job.inputs = preview_inputs(preview);
    struct report *report = engine_split(&job, NULL);
    ck_assert(report && !report_has_problems(report));
    g_autofree char *written = read_file("logsplit-out/all");
    ck_assert_pstr_eq(written, text);
    report_free(report);
    ruleset_unref(job.rules);
    g_ptr_array_unref(job.inputs);
}

START_TEST(a_pipe_is_shown_as_it_arrives_and_can_be_read_again)
{
    int writer = open_on_pipe("");
    ck_assert(os_write(writer, bytes_of("caf\xe9\nb\n")));
    wait_for_words("caf\xe9 b");
    ck_assert(preview_status(preview).pipe_open);
    change_rules("[input]\nencoding = latin1\n");
    wait_for_words("café b");
    ck_assert(os_write(writer, bytes_of("c")));
    close(writer);
    wait_until(!preview_status(preview).pipe_open);
    wait_for_words("café b c");
    wait_for_records(3);
    expect_run_to_write("caf\xe9\nb\nc\n");
    close_preview();
}

START_TEST(a_compressed_pipe_may_come_in_pieces)
{
    write_gzip("a.gz", bytes_of("a\nb\n"));
    g_autofree char *packed = NULL;
    size_t size;
    ck_assert(g_file_get_contents("a.gz", &packed, &size, NULL));
    int writer = open_on_pipe("");
    for (size_t i = 0; i < size; i += 1 + i) {
        ck_assert(os_write(writer, (struct bytes){ packed + i, MIN(1 + i, size - i) }));
        pump();
    }
    wait_for_words("a b");
    close(writer);
    wait_until(!preview_status(preview).pipe_open);
    ck_assert_uint_eq(final_counts()->records, 2);
    ck_assert_ptr_null(preview_take_message(preview));
    close_preview();
}

static const char *const interrupted[][3] = {
    { "", "A1\nA2\n", "late\n" },
    { "unwrap = cri\n", "2024-01-01T00:00:00Z stdout F A1\n2024-01-01T00:00:00Z stdout F A2\n",
      "2024-01-01T00:00:00Z stdout F late\n" },
};

START_TEST(a_record_that_a_pause_cut_is_whole_when_the_pipe_ends)
{
    g_autofree char *rules = g_strdup_printf(
        "[input]\nrecord-start = ^A\n%s[rule r]\nmatch = A2\\nlate\nto = r\n", interrupted[_i][0]);
    int writer = open_on_pipe(rules);
    ck_assert(os_write(writer, bytes_of(interrupted[_i][1])));
    wait_for_records(2);
    ck_assert(os_write(writer, bytes_of(interrupted[_i][2])));
    close(writer);
    wait_until(!preview_status(preview).pipe_open);
    ck_assert(final_counts()->records == 2 && final_counts()->by_rule[0].taken == 1);
    close_preview();
}

START_TEST(a_silent_pipe_holds_up_nothing_else)
{
    write_file("a.log", "a\n");
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    open_preview("", "pipe a.log");
    ck_assert_str_eq(words_at(LOG_START, 0, 5, EVERYTHING), ">a");
    ck_assert(preview_status(preview).pipe_open);
    close_preview();
}

/* A reader that meets the file while it is empty may report that before the loader does. */
static bool has_told_of_truncation(void)
{
    g_autofree char *message = preview_take_message(preview);
    if (!message || strstr(message, "shrank while it was read"))
        return false;
    assert_contains(message, "a.log was truncated");
    return true;
}

START_TEST(following_goes_through_growth_rotation_and_truncation)
{
    write_file("a.log", "a\n");
    open_preview(_i ? "[input]\nencoding = latin1\n" : "", "a.log");
    watch_tail();
    wait_for_records(1);
    preview_follow(preview, true);
    append_file("a.log", "b\n");
    wait_for_words("a b");

    ck_assert_int_eq(rename("a.log", "a.log.1"), 0);
    append_file("a.log.1", "late\n");
    write_file("a.log", "new1\nnew2\n");
    expect_message("a.log was rotated");
    wait_for_words("a b late new1 new2");
    wait_for_records(5);

    ck_assert_int_eq(truncate("a.log", 0), 0);
    append_file("a.log", "longer-than-it-was\n");
    wait_until(has_told_of_truncation());
    wait_for_words("a b late longer-than-it-was");
    wait_for_records(4);
    expect_run_to_write("a\nb\nlate\nlonger-than-it-was\n");
    close_preview();
}

START_TEST(the_last_record_of_a_followed_container_log_is_released)
{
    write_file("a.log", "2024-01-01T00:00:00Z stdout F A1\n");
    open_preview("[input]\nunwrap = cri\nrecord-start = ^A\n", "a.log");
    watch_tail();
    wait_for_words("A1");
    preview_follow(preview, true);
    append_file("a.log", "2024-01-01T00:00:01Z stdout F A2\n");
    wait_for_words("A1 A2");
    wait_for_records(2);
    close_preview();
}

START_TEST(following_a_folder_finds_new_files_but_not_compressed_copies)
{
    write_file("logs/a.log", "a\n");
    open_preview("", "logs");
    preview_follow(preview, true);
    watch_tail();
    wait_for_words("a");
    write_gzip("logs/a.log.1.gz", bytes_of("a\n"));
    write_file("logs/b.log", "b\n");
    wait_for_words("a b");
    wait_for_records(2);
    close_preview();
}

START_TEST(counts_that_go_on_include_copies_across_the_seam)
{
    write_file("a.log", "");
    open_preview("[rule r]\nmatch = hit\nto = r\nbefore = 2\nafter = 2\n", "a.log");
    preview_follow(preview, true);
    final_counts();
    const char *const pieces[] = { "1\n2\n3\n4\n", "hit\n", "6\n7\n8\n" };
    for (size_t i = 0, size = 0; i < G_N_ELEMENTS(pieces); i++) {
        append_file("a.log", pieces[i]);
        size += strlen(pieces[i]);
        wait_until(preview_status(preview).size == size);
        final_counts();
    }
    wait_for_records(8);
    ck_assert_uint_eq(preview_counts(preview)->by_rule[0].copies, 4);
    close_preview();
}

START_TEST(a_file_that_shrinks_or_vanishes_is_a_message)
{
    write_numbered("a.log", 200000, "some padding");
    open_preview("[rule r]\nmatch = 7\nto = r\n", "a.log");
    ck_assert_str_eq(words_at(LOG_END, 1, 0, EVERYTHING), "n200000");
    change_rules("[rule r]\nmatch = 8\nto = r\n");
    ck_assert_int_eq(truncate("a.log", 16), 0);
    expect_message("a.log was truncated");
    wait_for_words("n1");
    wait_for_records(1);
    ck_assert_int_eq(unlink("a.log"), 0);
    expect_message("a.log was moved or removed");
    ck_assert_str_eq(words_at(LOG_START, 0, 5, EVERYTHING), ">n1");
    close_preview();
}

START_TEST(a_damaged_input_shows_what_it_has_and_the_next_goes_on)
{
    write_gzip("a.gz", bytes_of("a\n"));
    struct stat status;
    ck_assert(stat("a.gz", &status) == 0 && truncate("a.gz", status.st_size - 3) == 0);
    write_file("b.log", "b\n");
    open_preview("", "a.gz b.log");
    expect_message("a.gz");
    ck_assert_str_eq(words_at(LOG_START, 0, 5, EVERYTHING), ">a b");
    close_preview();
}

START_TEST(a_record_past_the_limit_is_a_message_and_is_passed_over)
{
    g_autofree char *line = g_strnfill(100000, 'x');
    g_autofree char *text = g_strdup_printf("a\nb\n%s\nc\nd\n", line);
    write_file("a.log", text);
    prepare_job("", "a.log");
    preview_job.limits.max_record = 3000;
    open_job();
    expect_message("--max-record");
    ck_assert_str_eq(words_at(LOG_START, 0, 9, EVERYTHING), ">a b c d");
    ck_assert_str_eq(words_at(LOG_END, 9, 0, EVERYTHING), "a b c d");
    ck_assert_uint_eq(final_counts()->records, 4);
    close_preview();
}

START_TEST(lines_are_shown_and_scrolled_while_a_regex_is_stuck)
{
    write_numbered("a.log", 3000, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa! pw=secret");
    open_preview(_i ? "[input]\nmask = pw=(\\w+)\nrecord-start = (a+)+$\n"
                    : "[input]\nmask = pw=(\\w+)\n[rule r]\nmatch = (a+)+$\nto = r\n",
                 "a.log");
    for (log_position position = 0; position < 6000; position += 1000) {
        struct window_request request = { .position = position, .after = 2000 };
        uint64_t serial = preview_ask_window(preview, &request);
        wait_until(preview_window(preview) && preview_window(preview)->serial == serial);
        const struct row *row = preview_window(preview)->rows;
        ck_assert(row->pending && row->position <= position && position < row->end);
        assert_contains(row->text.data, "pw=***");
    }
    change_rules("");
    wait_until(preview_window(preview)->complete);
    ck_assert_uint_eq(final_counts()->records, 3000);
    close_preview();
}

static sem_t started, released;

static void stuck_work(struct task_run *task_run, void *request)
{
    sem_post(&started);
    sem_wait(&released);
    task_run_publish(task_run, shared_ref(request));
}

START_TEST(stuck_task_runs_are_bounded_and_only_the_latest_is_heard)
{
    sem_init(&started, 0, 0);
    sem_init(&released, 0, 0);
    struct inbox *inbox = inbox_new(NULL);
    struct task *task = task_new(stuck_work, TASK_FOREGROUND, inbox);
    for (int i = 0; i < 20; i++) {
        int *request = shared_new(sizeof *request, NULL);
        *request = i;
        task_request(task, request);
        if (i < TASK_MAX_THREADS)
            sem_wait(&started);
    }
    ck_assert(!task_collect(task) && task_is_busy(task));
    for (int i = 0; i <= TASK_MAX_THREADS; i++)
        sem_post(&released);
    int *result;
    do {
        poll(&(struct pollfd){ .fd = inbox_descriptor(inbox), .events = POLLIN }, 1, -1);
        inbox_clear_wake(inbox);
    } while (!(result = task_collect(task)));
    ck_assert_int_eq(*result, 19);
    int starts_since;
    sem_getvalue(&started, &starts_since);
    ck_assert_int_eq(starts_since, 1);
    shared_unref(result);
    task_free(task);
    shared_unref(inbox);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_pipe_is_shown_as_it_arrives_and_can_be_read_again);
    tcase_add_test(tests, a_compressed_pipe_may_come_in_pieces);
    tcase_add_loop_test(tests, a_record_that_a_pause_cut_is_whole_when_the_pipe_ends, 0, 2);
    tcase_add_test(tests, a_silent_pipe_holds_up_nothing_else);
    tcase_add_loop_test(tests, following_goes_through_growth_rotation_and_truncation, 0, 2);
    tcase_add_test(tests, the_last_record_of_a_followed_container_log_is_released);
    tcase_add_test(tests, following_a_folder_finds_new_files_but_not_compressed_copies);
    tcase_add_test(tests, counts_that_go_on_include_copies_across_the_seam);
    tcase_add_test(tests, a_file_that_shrinks_or_vanishes_is_a_message);
    tcase_add_test(tests, a_damaged_input_shows_what_it_has_and_the_next_goes_on);
    tcase_add_test(tests, a_record_past_the_limit_is_a_message_and_is_passed_over);
    tcase_add_loop_test(tests, lines_are_shown_and_scrolled_while_a_regex_is_stuck, 0, 2);
    tcase_add_test(tests, stuck_task_runs_are_bounded_and_only_the_latest_is_heard);
}
