#include "tui/workbench/state.h"

static const struct {
    uint32_t key;
    const char *name;
} key_names[] = {
    { PRESS_TAB, "Tab" },
    { PRESS_ENTER, "Enter" },
    { PRESS_ESCAPE, "Esc" },
    { PRESS_BACKSPACE, "Backspace" },
    { ' ', "Space" },
    { ANY_DIGIT, "0-9" },
    { PRESS_UP, "Up" },
    { PRESS_DOWN, "Down" },
    { PRESS_LEFT, "Left" },
    { PRESS_RIGHT, "Right" },
    { PRESS_CONTROL_LEFT, "Ctrl-Left" },
    { PRESS_CONTROL_RIGHT, "Ctrl-Right" },
    { PRESS_HOME, "Home" },
    { PRESS_END, "End" },
    { PRESS_PAGE_UP, "PgUp" },
    { PRESS_PAGE_DOWN, "PgDn" },
    { PRESS_DELETE, "Del" },
    { PRESS_BACK_TAB, "Shift-Tab" },
    { PRESS_F1, "F1" },
    { PRESS_WHEEL_UP, "Wheel-up" },
    { PRESS_WHEEL_DOWN, "Wheel-down" },
    { PRESS_CLICK, "Click" },
    { PRESS_RELEASE, "Drag" },
};

struct key_name key_name(uint32_t key)
{
    struct key_name name;
    const char *alt = key & PRESS_WITH_ALT ? "Alt-" : "";
    key &= ~(uint32_t)PRESS_WITH_ALT;
    if (key < ' ')
        g_snprintf(name.text, sizeof name.text, "%sCtrl-%c", alt, (char)(key | 0x40));
    else
        g_snprintf(name.text, sizeof name.text, "%s%c", alt, (char)key);
    for (size_t i = 0; i < G_N_ELEMENTS(key_names); i++)
        if (key_names[i].key == key)
            g_snprintf(name.text, sizeof name.text, "%s%s", alt, key_names[i].name);
    return name;
}

char *binding_key_names(const struct binding *binding)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < MAX_KEYS && binding->keys[i]; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "", key_name(binding->keys[i]).text);
    return g_string_free(names, FALSE);
}

unsigned contexts_of(const struct workbench *workbench)
{
    if (workbench->question)
        return ANYWHERE;
    if (workbench->prompt.kind)
        return ANYWHERE | IN_PROMPT | workbench->prompt.contexts;
    if (workbench->panel.kind)
        return ANYWHERE | IN_PANEL |
               (workbench->panel.finds_nothing ? 0 : workbench->panel.kind->contexts);
    return ANYWHERE | IN_MAIN | (workbench->rules_have_focus ? IN_RULES : 0);
}

static const struct binding *binding_in(const struct key_group *group, uint32_t key)
{
    for (const struct binding *binding = group->bindings; binding->help; binding++)
        for (size_t i = 0; i < MAX_KEYS; i++)
            if (binding->keys[i] == key)
                return binding;
    return NULL;
}

const struct binding *binding_for(unsigned contexts, uint32_t key)
{
    if (key >= '0' && key <= '9')
        key = ANY_DIGIT;
    const struct binding *best = NULL;
    unsigned best_context = UINT_MAX;
    for (const struct key_group *group = key_groups; group->title; group++) {
        bool may_win = group->context & contexts && group->context < best_context;
        const struct binding *binding = may_win ? binding_in(group, key) : NULL;
        if (binding) {
            best = binding;
            best_context = group->context;
        }
    }
    return best;
}

static void type(struct workbench *workbench, struct event event)
{
    char character[8] = { 0 };
    if (event.key == PRESS_PASTE) {
        prompt_insert(workbench, event.text);
    } else if (key_is_text(event.key)) {
        g_unichar_to_utf8(event.key, character);
        prompt_insert(workbench, character);
    }
}

static void press_unbound(struct workbench *workbench, struct event event)
{
    if (event.key & PRESS_WITH_ALT) {
        /* An unbound Alt key is Esc and another key, typed so fast that they arrived together. */
        workbench_press(workbench, (struct event){ .key = PRESS_ESCAPE });
        workbench_press(workbench, (struct event){ .key = event.key & ~(uint32_t)PRESS_WITH_ALT });
    } else if (workbench->question) {
        question_answer(workbench, event.key);
    } else if (workbench->prompt.kind) {
        type(workbench, event);
    } else if (workbench->panel.kind && workbench->panel.kind->is_notice) {
        panel_close(workbench);
        workbench_press(workbench, event);
    } else if (event.key == PRESS_PASTE) {
        workbench_say(workbench, COLOUR_WARNING, "Pasted text needs a prompt: press a or / first");
    } else if (workbench->panel.kind) {
        workbench_say(workbench, COLOUR_PLAIN,
                      "That key does nothing here; Esc goes back to the log");
    } else {
        workbench_say(workbench, COLOUR_PLAIN, "That key does nothing; ? lists the keys");
    }
}

void workbench_press(struct workbench *workbench, struct event event)
{
    if (event.key != PRESS_RELEASE)
        g_clear_pointer(&workbench->message.text, g_free);
    workbench->event = event;
    if (event.key == PRESS_ESCAPE)
        workbench->put_off = (struct put_off){ 0 };
    const struct binding *binding = binding_for(contexts_of(workbench), event.key);
    if (!binding)
        press_unbound(workbench, event);
    else if (binding->act)
        binding->act(workbench);
    else
        binding->act_with(workbench, binding->argument);
    workbench_update_view(workbench);
}
