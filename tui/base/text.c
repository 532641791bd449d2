#include "tui/base/text.h"

#include <inttypes.h>

static struct figure G_GNUC_PRINTF(1, 2) figure_of(const char *format, ...)
{
    struct figure figure;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

struct figure text_count(uint64_t count)
{
    if (count < 1000)
        return figure_of("%" PRIu64, count);
    return figure_of("%s,%03" PRIu64, text_count(count / 1000).text, count % 1000);
}

/* Tenths are printed as two integers, because %f would follow the locale. */
static struct figure tenths(double value, const char *unit)
{
    uint64_t rounded = (uint64_t)(value * 10 + 0.5);
    return figure_of("%" PRIu64 ".%" PRIu64 "%s", rounded / 10, rounded % 10, unit);
}

struct figure text_size(uint64_t bytes)
{
    static const char *const units[] = { " kB", " MB", " GB", " TB", " PB", " EB" };
    if (bytes < 1000)
        return figure_of("%" PRIu64 " B", bytes);
    size_t unit = 0;
    double value = (double)bytes / 1000;
    for (; value >= 999.95; unit++)
        value /= 1000;
    return tenths(value, units[unit]);
}

struct figure text_duration(double seconds)
{
    if (seconds < 0.9995)
        return figure_of("%.0f ms", MAX(seconds, 0) * 1000);
    if (seconds < 59.95)
        return tenths(seconds, " s");
    uint64_t whole = (uint64_t)(MIN(seconds, 1e15) + 0.5);
    if (whole < 3600)
        return figure_of("%" PRIu64 " min %02" PRIu64 " s", whole / 60, whole % 60);
    return figure_of("%" PRIu64 " h %02" PRIu64 " min", whole / 3600, whole / 60 % 60);
}

struct figure text_share(uint64_t part, uint64_t whole)
{
    if (part == 0 || whole == 0)
        return figure_of("0%%");
    if (part == whole)
        return figure_of("100%%");
    double percent = 100 * (double)part / (double)whole;
    if (percent < 0.05)
        return figure_of("<0.1%%");
    return tenths(part < whole ? MIN(percent, 99.9) : percent, "%");
}
