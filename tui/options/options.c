#include "tui/options/options.h"

#include "rules/base/error.h"
#include "rules/base/nearest.h"
#include "rules/base/size.h"
#include "tui/options/option_rules.h"

#include <getopt.h>
#include <inttypes.h>

enum { FIRST_LONG_CODE = 256 }; /* getopt_long returns this plus the id */

static const struct {
    enum option_id id;
    enum mode mode;
} mode_options[] = {
    { OPTION_STEP, MODE_STEP },
    { OPTION_FIELDS, MODE_FIELDS },
    { OPTION_EXPLAIN, MODE_EXPLAIN },
    { OPTION_BATCH, MODE_BATCH },
    { OPTION_CHECK, MODE_CHECK },
    { OPTION_SUGGEST, MODE_SUGGEST },
    { OPTION_LIST_RULES, MODE_LIST_RULES },
};

static const struct {
    enum option_id one, other;
    const char *why;
} conflicts[] = {
    { OPTION_FORCE, OPTION_APPEND, "a file is either replaced or added to" },
    { OPTION_ONLY, OPTION_UNMATCHED, "--only writes nothing but what one rule takes" },
};

static enum option_id option_with_code(int code)
{
    if (code >= FIRST_LONG_CODE)
        return code - FIRST_LONG_CODE;
    enum option_id id = 0;
    while (id < OPTION_COUNT && (!code || option_table[id].letter != code))
        id++;
    return id;
}

static bool refuse_long_option(const char *typed, GError **error)
{
    g_autofree char *name = g_strndup(typed + 2, strcspn(typed + 2, "="));
    const char *names[OPTION_COUNT];
    g_autoptr(GString) longer = g_string_new(NULL);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        names[id] = option_table[id].name;
        if (g_str_has_prefix(names[id], name))
            g_string_append_printf(longer, "%s--%s", longer->len ? " or " : "", names[id]);
    }
    if (*name && longer->len)
        return fail(error, ERROR_USAGE, "--%s could be %s", name, longer->str);
    const char *nearest = nearest_word(bytes_of(name), names, OPTION_COUNT);
    if (nearest)
        return fail(error, ERROR_USAGE, "unknown option --%s; did you mean --%s?", name, nearest);
    return fail(error, ERROR_USAGE, "unknown option --%s; --help lists the options", name);
}

/* Explains the option that getopt_long has just refused. */
static bool refuse_option(const char *last_word, GError **error)
{
    if (!optopt)
        return refuse_long_option(last_word, error);
    enum option_id id = option_with_code(optopt);
    if (id == OPTION_COUNT)
        return fail(error, ERROR_USAGE, "unknown option -%c; --help lists the options", optopt);
    const struct option_info *option = &option_table[id];
    if (option->kind == ARGUMENT_NONE)
        return fail(error, ERROR_USAGE, "--%s takes no value", option->name);
    return fail(error, ERROR_USAGE, "%s must be followed by %s", last_word, option->argument);
}

static bool read_number(const struct option_info *option, const char *text, uint64_t *number,
                        GError **error)
{
    return g_ascii_string_to_unsigned(text, 10, option->least, option->most, number, NULL) ||
           fail(error, ERROR_USAGE, "--%s '%s': give a whole number from %" PRIu64 " to %" PRIu64,
                option->name, text, option->least, option->most);
}

static bool read_size(const struct option_info *option, const char *text, uint64_t *size,
                      GError **error)
{
    if (!size_parse(text, size) || *size < option->least)
        return fail(error, ERROR_USAGE, "--%s '%s': give a size such as 512K, 64M or 1G",
                    option->name, text);
    return *size <= option->most || fail(error, ERROR_USAGE, "--%s '%s': the most is %" PRIu64 "G",
                                         option->name, text, option->most >> 30);
}

static bool take_option(struct options *options, enum option_id id, const char *argument,
                        GError **error)
{
    const struct option_info *option = &option_table[id];
    if (argument && !*argument && option->kind != ARGUMENT_PATTERN)
        return fail(error, ERROR_USAGE, "the %s of --%s is empty", option->argument, option->name);
    if (id == OPTION_RULES)
        g_ptr_array_add(options->rule_arguments, (char *)argument);

    options->given[id] = argument ? argument : "";
    if (option->kind == ARGUMENT_NUMBER)
        return read_number(option, argument, &options->numbers[id], error);
    if (option->kind == ARGUMENT_SIZE)
        return read_size(option, argument, &options->numbers[id], error);
    return true;
}

static bool only_asks(const struct options *options)
{
    return options->given[OPTION_HELP] || options->given[OPTION_VERSION];
}

static bool take_options(struct options *options, int argc, char **argv, GArray *sequence,
                         GError **error)
{
    struct option names[OPTION_COUNT + 1] = { 0 };
    g_autoptr(GString) letters = g_string_new(":");
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_info *option = &option_table[id];
        bool has_argument = option->kind != ARGUMENT_NONE;
        names[id] = (struct option){ option->name, has_argument, NULL, FIRST_LONG_CODE + id };
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, has_argument ? ":" : "");
    }

    int code;
    while (!only_asks(options) &&
           (code = getopt_long(argc, argv, letters->str, names, NULL)) >= 0) {
        if (code == '?' || code == ':')
            return refuse_option(argv[optind - 1], error);
        enum option_id id = option_with_code(code);
        if (!take_option(options, id, optarg, error))
            return false;
        g_array_append_vals(sequence, &(struct given_option){ id, options->given[id] }, 1);
    }
    options->inputs = (const char *const *)argv + optind;
    return true;
}

static bool refuse_outside_mode(enum option_id id, const char *mode_name, GError **error)
{
    const struct option_info *option = &option_table[id];
    if (mode_name)
        return fail(error, ERROR_USAGE, "--%s does not go with --%s", option->name, mode_name);
    const char *needed = option->modes & MODE_BATCH  ? "batch"
                         : option->modes & MODE_STEP ? "step"
                                                     : "suggest";
    return fail(error, ERROR_USAGE, "--%s needs --%s", option->name, needed);
}

static bool choose_mode(struct options *options, GError **error)
{
    const char *mode_name = NULL;
    options->mode = MODE_WORKBENCH;
    for (size_t i = 0; i < G_N_ELEMENTS(mode_options) && !mode_name; i++) {
        if (options->given[mode_options[i].id]) {
            options->mode = mode_options[i].mode;
            mode_name = option_table[mode_options[i].id].name;
        }
    }
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        unsigned modes = option_table[id].modes;
        bool lacks_step = modes == MODE_STEP && options->mode == MODE_BATCH;
        if (options->given[id] && !(modes & options->mode))
            return refuse_outside_mode(id, lacks_step ? NULL : mode_name, error);
    }
    return true;
}

/* -o takes a plain folder. These would make folders that nobody means. */
static bool check_output_folder(const char *folder, GError **error)
{
    if (strcmp(folder, "-") == 0)
        return fail(error, ERROR_USAGE,
                    "-o names a folder, so it cannot be -; for standard output give -t -, or an -e "
                    "without -t");
    return !g_regex_match_simple("\\{[^{}/]+\\}", folder, G_REGEX_RAW, 0) ||
           g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           fail(error, ERROR_USAGE,
                "-o '%s': a folder cannot hold fields; put them into the destination, as in -t "
                "'{time:%%F}/app.log'. For a folder that really has this name, make it first",
                folder);
}

static bool check_combination(const struct options *options, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++) {
        if (options->given[conflicts[i].one] && options->given[conflicts[i].other])
            return fail(error, ERROR_USAGE, "--%s does not go with --%s: %s",
                        option_table[conflicts[i].one].name, option_table[conflicts[i].other].name,
                        conflicts[i].why);
    }
    if (options->given[OPTION_OUTPUT] && !check_output_folder(options->given[OPTION_OUTPUT], error))
        return false;
    const char *format = options->given[OPTION_FORMAT];
    if (format && options->mode & MODE_QUESTIONS && !g_str_equal(format, "text") &&
        !g_str_equal(format, "jsonl"))
        return fail(error, ERROR_USAGE, "--format '%s': here it can be text or jsonl", format);
    if (options->mode == MODE_STEP && !options->given[OPTION_WORK])
        return fail(error, ERROR_USAGE, "--step needs --work DIR, a folder that all steps share");
    if (options->mode == MODE_CHECK && options->inputs[0])
        return fail(error, ERROR_USAGE,
                    "--check reads no log. If %s holds the rules, put -r before it; to try rules "
                    "on a log, use --batch --dry-run",
                    options->inputs[0]);
    if (options->mode == MODE_LIST_RULES && options->inputs[0])
        return fail(error, ERROR_USAGE, "--list-rules reads no log, but %s was given",
                    options->inputs[0]);
    return true;
}

bool options_parse(struct options *options, int argc, char **argv, GError **error)
{
    *options =
        (struct options){ .rule_arguments = g_ptr_array_new(), .rules = document_for_options() };
    g_autoptr(GArray) sequence = g_array_new(FALSE, FALSE, sizeof(struct given_option));
    if (!take_options(options, argc, argv, sequence, error))
        return false;
    g_ptr_array_add(options->rule_arguments, NULL);
    return only_asks(options) ||
           (choose_mode(options, error) && check_combination(options, error) &&
            option_rules_build(options, sequence, error));
}

void options_clear(struct options *options)
{
    g_ptr_array_unref(options->rule_arguments);
    document_free(options->rules);
}

struct job options_job(const struct options *options, const struct ruleset *rules)
{
    const char *const *given = options->given;
    struct job job = job_defaults(rules, NULL);
    if (given[OPTION_OUTPUT])
        job.output.folder = given[OPTION_OUTPUT];
    if (given[OPTION_FORCE])
        job.output.existing = EXISTING_REPLACE;
    if (given[OPTION_APPEND])
        job.output.existing = EXISTING_APPEND;
    if (options->numbers[OPTION_THREADS])
        job.limits.threads = options->numbers[OPTION_THREADS];
    job.merge = given[OPTION_MERGE];
    job.output.dry_run = given[OPTION_DRY_RUN];
    job.output.sync = given[OPTION_SYNC];
    job.no_prefilter = given[OPTION_NO_PREFILTER];
    job.limits.memory = options_number(options, OPTION_MEMORY, job.limits.memory);
    job.limits.max_record = options_number(options, OPTION_MAX_RECORD, job.limits.max_record);
    job.limits.max_files = options_number(options, OPTION_MAX_FILES, job.limits.max_files);
    job.limits.block_size = options_number(options, OPTION_BLOCK_SIZE, job.limits.block_size);
    return job;
}
