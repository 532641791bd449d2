/* Completion scripts, made from the option table. Each asks --list-rules for the names of sets. */
#include "tui/options/about.h"

#include "rules/base/error.h"
#include "tui/options/option_table.h"

static void bash_option(GString *out, const struct option_info *option)
{
    if (option->kind == ARGUMENT_NONE)
        return;
    g_string_append(out, "    ");
    if (option->letter)
        g_string_append_printf(out, "-%c | ", option->letter);
    g_string_append_printf(out, "--%s) ", option->name);
    if (option->words)
        g_string_append_printf(out, "_logsplit_offer -W '%s' ", option->words);
    else if (option->kind == ARGUMENT_FILE)
        g_string_append(out, "_logsplit_paths -f ");
    else if (option->kind == ARGUMENT_FOLDER)
        g_string_append(out, "_logsplit_paths -d ");
    else if (option->kind == ARGUMENT_RULES)
        g_string_append(out, "_logsplit_sets \"$1\"; _logsplit_paths -f ");
    g_string_append(out, ";;\n");
}

static void bash_names(GString *out)
{
    g_string_append(out, "    *)\n"
                         "        if [[ $word == -* ]]; then\n"
                         "            _logsplit_offer -W '");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        g_string_append_printf(out, "%s--%s", id ? " " : "", option_table[id].name);
    g_string_append(out, "'\n");
}

static void zsh_option(GString *out, const struct option_info *option)
{
    const char *repeats = option->repeats ? "'*'" : "";
    bool has_argument = option->kind != ARGUMENT_NONE;
    g_string_append_printf(out, "    %s", repeats);
    if (option->letter)
        g_string_append_printf(out, "{-%c%s,", option->letter, has_argument ? "+" : "");
    g_string_append_printf(out, "--%s%s%s", option->name, has_argument ? "=" : "",
                           option->letter ? "}" : "");

    g_autoptr(GString) rest = g_string_new(option->help);
    g_string_replace(rest, ":", "\\:", 0);
    g_string_append_c(g_string_prepend_c(rest, '['), ']');
    if (option->words)
        g_string_append_printf(rest, ":%s:(%s)", option->argument, option->words);
    else if (has_argument)
        g_string_append_printf(rest, ":%s:%s", option->argument,
                               option->kind == ARGUMENT_FILE     ? "_files"
                               : option->kind == ARGUMENT_FOLDER ? "_files -/"
                               : option->kind == ARGUMENT_RULES  ? "_logsplit_rules"
                                                                 : " ");
    g_autofree char *quoted = g_shell_quote(rest->str);
    g_string_append_printf(out, "%s \\\n", quoted);
}

static void fish_option(GString *out, const struct option_info *option)
{
    g_autofree char *help = g_shell_quote(option->help);
    g_string_append_printf(out, "complete -c logsplit -l %s -d %s", option->name, help);
    if (option->letter)
        g_string_append_printf(out, " -s %c", option->letter);
    if (option->words)
        g_string_append_printf(out, " -x -a '%s'", option->words);
    else if (option->kind == ARGUMENT_FILE)
        g_string_append(out, " -r");
    else if (option->kind == ARGUMENT_FOLDER)
        g_string_append(out, " -x -a '(__fish_complete_directories)'");
    else if (option->kind == ARGUMENT_RULES)
        g_string_append(out, " -r -a '(__logsplit_sets)'");
    else if (option->kind != ARGUMENT_NONE)
        g_string_append(out, " -x");
    g_string_append_c(out, '\n');
}

static const struct shell {
    const char *name, *opening;
    void (*add_option)(GString *out, const struct option_info *option);
    void (*add_names)(GString *out); /* if add_option does not offer the option itself */
    const char *closing;
} shells[] = {
    { "bash",
      "# Completion for logsplit.\n"
      "_logsplit_offer() {\n"
      "    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen \"$@\" -- \"$word\")\n"
      "}\n"
      "_logsplit_paths() {\n"
      "    compopt -o filenames\n"
      "    _logsplit_offer \"$1\"\n"
      "}\n"
      "_logsplit_sets() {\n"
      "    local line\n"
      "    while IFS= read -r line; do\n"
      "        [[ $line == \"$word\"* ]] && COMPREPLY+=(\"${line%%  *}\")\n"
      "    done < <(\"$1\" --list-rules 2>/dev/null)\n"
      "}\n"
      "_logsplit() {\n"
      "    local word=$2 option=$3\n"
      "    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}\n"
      "    COMPREPLY=()\n"
      "    case $option in\n",
      bash_option, bash_names,
      "        else\n"
      "            compopt -o default\n"
      "        fi ;;\n"
      "    esac\n"
      "}\n"
      "complete -F _logsplit logsplit\n" },
    { "zsh",
      "#compdef logsplit\n"
      "_logsplit_rules() {\n"
      "    local -a sets=(${${(f)\"$(logsplit --list-rules 2>/dev/null)\"}%%  *})\n"
      "    _alternative 'sets:rule set:compadd -a sets' 'files:rule file:_files'\n"
      "}\n"
      "_arguments -s -S \\\n",
      zsh_option, NULL, "    '*:INPUT:_files'\n" },
    { "fish",
      "# Completion for logsplit.\n"
      "function __logsplit_sets\n"
      "    logsplit --list-rules 2>/dev/null | string replace -r '  +(saved|preset) *' \\t\n"
      "end\n",
      fish_option, NULL, "" },
};

GString *about_completion(const char *shell_name, GError **error)
{
    for (const struct shell *shell = shells; shell < shells + G_N_ELEMENTS(shells); shell++) {
        if (strcmp(shell->name, shell_name) != 0)
            continue;
        GString *script = g_string_new(shell->opening);
        for (enum option_id id = 0; id < OPTION_COUNT; id++)
            shell->add_option(script, &option_table[id]);
        if (shell->add_names)
            shell->add_names(script);
        return g_string_append(script, shell->closing);
    }
    fail(error, ERROR_USAGE, "--completion '%s': give bash, zsh or fish", shell_name);
    return NULL;
}
