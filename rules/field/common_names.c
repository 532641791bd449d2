#include "rules/field/common_names.h"

#include "rules/field/cause.h"
#include "rules/field/journal_bytes.h"

// clang-format off
#define KEY(text) { text, sizeof(text) - 1 }

/* The first that a record has counts. Monolog and Python write a number of their own beside the
 * name, so the names come first. */
static const struct bytes level_keys[] = {
    KEY("level_name"), KEY("levelname"), KEY("level"), KEY("severity"), KEY("lvl"),
    KEY("log.level"), KEY("loglevel"), KEY("log_level"), KEY("logLevel"), KEY("LogLevel"),
    KEY("Level"), KEY("LEVEL"), KEY("@level"), KEY("@l"), KEY("severity_text"), KEY("severityText"),
    KEY("SeverityText"), KEY("Severity"), KEY("error_severity"), KEY("record.level.name"),
    KEY("PRIORITY"),
};
static const struct bytes message_keys[] = {
    KEY("msg"), KEY("message"), KEY("MESSAGE"), KEY("Message"), KEY("@message"), KEY("@m"),
    KEY("RenderedMessage"), KEY("@mt"), KEY("MessageTemplate"), KEY("short_message"),
    KEY("textPayload"), KEY("jsonPayload.message"), KEY("fields.message"), KEY("record.message"),
    KEY("body"), KEY("Body"), KEY("event"), KEY("log"),
};
static const struct bytes trace_keys[] = {
    KEY("stack_trace"), KEY("stackTrace"), KEY("stacktrace"), KEY("error.stack_trace"),
    KEY("exception.stacktrace"), KEY("exception"), KEY("exc_info"), KEY("traceback"),
    KEY("err.stack"), KEY("error.stack"), KEY("stack"),
};
/* MongoDB's `s` and zap's `L` and `M` mean that only beside the time that those write. */
static const struct bytes short_level_keys[][2] = { { KEY("s"), KEY("t.$date") },
                                                    { KEY("L"), KEY("T") } };
static const struct bytes short_message_key[2] = { KEY("M"), KEY("T") };
// clang-format on

static bool is_among(const char *key, const struct bytes *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, keys[i].data) == 0)
            return true;
    return false;
}

const char *common_name_of_key(const char *key)
{
    if (is_among(key, level_keys, G_N_ELEMENTS(level_keys)))
        return "level";
    return is_among(key, message_keys, G_N_ELEMENTS(message_keys)) ? "message" : NULL;
}

static struct bytes scalar_at(struct fields *fields, struct bytes key)
{
    struct field_value value = record_find_key(fields, key);
    return value.json_type == JSON_CONTAINER ? (struct bytes){ 0 } : value.text;
}

static struct keyed_text beside(struct fields *fields, const struct bytes keys[2])
{
    struct bytes text = scalar_at(fields, keys[0]);
    return text.data && scalar_at(fields, keys[1]).data ? (struct keyed_text){ text, keys[0] }
                                                        : (struct keyed_text){ 0 };
}

/* An access log has neither a level nor a message, whatever its URLs hold. */
static bool is_all_header(const struct layout_match *layout)
{
    return layout->layout && !layout->message.data;
}

/* A word that is no level gives way to a later key's that is one. */
static void find_level_key(struct fields *fields)
{
    for (size_t i = 0; i < G_N_ELEMENTS(level_keys) && !fields->level; i++) {
        struct bytes text = scalar_at(fields, level_keys[i]);
        fields->level = log_level_parse(text);
        if (fields->level || (text.len && !fields->level_text.text.data))
            fields->level_text = (struct keyed_text){ text, level_keys[i] };
    }
    for (size_t i = 0; i < G_N_ELEMENTS(short_level_keys) && !fields->level_text.text.data; i++) {
        fields->level_text = beside(fields, short_level_keys[i]);
        fields->level = log_level_parse(fields->level_text.text);
    }
    fields->level_text.text = log_level_spelling(fields->level_text.text);
}

enum log_level fields_level(struct fields *fields)
{
    if (record_learns(fields, KNOWS_LEVEL)) {
        const struct layout_match *layout = record_layout(fields);
        fields->level = layout->level;
        fields->level_text = (struct keyed_text){ .text = layout->level_text };
        if (!layout->level_text.data && !is_all_header(layout))
            find_level_key(fields);
    }
    return fields->level;
}

struct bytes common_level(struct fields *fields)
{
    enum log_level level = fields_level(fields);
    return level ? bytes_of(log_level_name(level)) : fields->level_text.text;
}

struct bytes common_level_as_spelled(struct fields *fields)
{
    fields_level(fields);
    return fields->level_text.text;
}

/* Only the array that masks find is read, so none is decoded unmasked. */
static struct bytes message_of_bytes(struct fields *fields, struct bytes array)
{
    bool is_read = journal_find_bytes(fields->text).data == array.data &&
                   journal_read_bytes(array, fields->message_bytes, NULL) == array.len;
    return is_read ? bytes_in(fields->message_bytes) : (struct bytes){ 0 };
}

static struct keyed_text find_message_key(struct fields *fields)
{
    for (size_t i = 0; i < G_N_ELEMENTS(message_keys); i++) {
        struct bytes key = message_keys[i];
        struct field_value value = record_find_key(fields, key);
        if (value.json_type == JSON_CONTAINER)
            value.text = message_of_bytes(fields, value.text);
        if (value.text.data)
            return (struct keyed_text){ value.text, key };
    }
    return beside(fields, short_message_key);
}

struct bytes common_message(struct fields *fields)
{
    if (record_learns(fields, KNOWS_MESSAGE)) {
        const struct layout_match *layout = record_layout(fields);
        fields->message = layout->layout ? (struct keyed_text){ .text = layout->message }
                                         : find_message_key(fields);
    }
    return fields->message.text;
}

/* syslog repeats its header, which ends in `program[pid]: `, before each line of a trace. */
static struct bytes syslog_margin(const struct fields *fields, const struct layout_match *layout)
{
    struct bytes header = bytes_slice(fields->text, 0, layout->header_len);
    struct bytes program = layout_part(layout, "program");
    if (!program.data || !bytes_include(header, program.data))
        return (struct bytes){ 0 };
    const char *colon = memmem(program.data, header.data + header.len - program.data, ": ", 2);
    return (struct bytes){ program.data, colon ? colon + 2 - program.data : 0 };
}

static struct bytes find_cause(struct fields *fields)
{
    static const struct bytes no_margin = { 0 };
    const struct layout_match *layout = record_layout(fields);
    struct bytes cause = root_cause(bytes_slice(fields->text, layout->header_len, fields->text.len),
                                    syslog_margin(fields, layout));
    /* A trace within JSON has escapes, for its line ends. */
    if (cause.data || !memchr(fields->text.data, '\\', fields->text.len) || !record_object(fields))
        return cause;
    for (size_t i = 0; i < G_N_ELEMENTS(trace_keys) && !cause.data; i++)
        cause = root_cause(scalar_at(fields, trace_keys[i]), no_margin);
    return cause.data ? cause : root_cause(common_message(fields), no_margin);
}

struct bytes common_cause(struct fields *fields)
{
    if (record_learns(fields, KNOWS_CAUSE))
        fields->cause = find_cause(fields);
    return fields->cause;
}

struct timestamp fields_time(struct fields *fields)
{
    if (record_learns(fields, KNOWS_TIME))
        fields->time = fields->context.time ? fields->context.time(fields->context.owner)
                                            : (struct timestamp){ 0 };
    return fields->time;
}

int64_t fields_wall_clock(struct fields *fields, struct timestamp time)
{
    if (!fields->clock.zone)
        fields->clock = zone_clock_for(fields->context.zone);
    return time.seconds + zone_offset_at_instant(&fields->clock, time.seconds);
}

static void write_digits(char *digits, size_t count, int64_t number)
{
    for (; count--; number /= 10)
        digits[count] = (char)('0' + number % 10);
}

/* strftime is slow, so it prints only the date, and only when that changes. */
void fields_print_wall_clock(struct fields *fields, int64_t wall, GString *out)
{
    int64_t second = (wall % DAY + DAY) % DAY;
    if (!fields->printed_date->len || fields->printed_day != wall - second) {
        fields->printed_day = wall - second;
        buffer_clear(fields->printed_date);
        timestamp_format((struct timestamp){ .seconds = wall }, "%F", fields->printed_date);
    }
    char clock[] = "T00:00:00";
    write_digits(clock + 1, 2, second / HOUR);
    write_digits(clock + 4, 2, second % HOUR / MINUTE);
    write_digits(clock + 7, 2, second % MINUTE);
    bytes_append(out, bytes_in(fields->printed_date));
    bytes_append(out, bytes_of(clock));
}

struct bytes common_time(struct fields *fields)
{
    struct timestamp time = fields_time(fields);
    if (!time.known)
        return (struct bytes){ 0 };
    if (record_learns(fields, KNOWS_TIME_TEXT)) {
        buffer_clear(fields->time_text);
        fields_print_wall_clock(fields, fields_wall_clock(fields, time), fields->time_text);
        char fraction[] = ".000000000";
        write_digits(fraction + 1, 9, time.nanoseconds);
        size_t len = time.nanoseconds % 1000 ? 10 : time.nanoseconds % 1000000 ? 7 : 4;
        bytes_append(fields->time_text, (struct bytes){ fraction, time.nanoseconds ? len : 0 });
    }
    return bytes_in(fields->time_text);
}
