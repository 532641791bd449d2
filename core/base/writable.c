#include "core/base/writable.h"

/* A vint's first byte is the value, or below these it counts the bytes that follow. */
enum { POSITIVE_BASE = -112, NEGATIVE_BASE = -120 };

static void put_big_endian(GString *out, uint64_t value, size_t size)
{
    uint64_t swapped = GUINT64_TO_BE(value);
    bytes_append(out, (struct bytes){ (char *)&swapped + sizeof swapped - size, size });
}

void writable_put_int(GString *out, int32_t value)
{
    put_big_endian(out, (uint32_t)value, sizeof value);
}

void writable_put_vint(GString *out, uint64_t value)
{
    int size = 1;
    if (value > INT8_MAX) {
        size = (int)(g_bit_storage(value) + 7) / 8;
        g_string_append_c(out, (char)(POSITIVE_BASE - size));
    }
    put_big_endian(out, value, size);
}

void writable_put_text(GString *out, struct bytes text)
{
    writable_put_vint(out, text.len);
    bytes_append(out, text);
}

bool writable_take_bytes(struct bytes *in, uint64_t len, struct bytes *taken)
{
    if (len > in->len)
        return false;
    *taken = bytes_slice(*in, 0, len);
    *in = bytes_slice(*in, len, in->len);
    return true;
}

static uint64_t shift_in(uint64_t value, struct bytes digits)
{
    for (size_t i = 0; i < digits.len; i++)
        value = value << 8 | (uint8_t)digits.data[i];
    return value;
}

bool writable_take_number(struct bytes *in, size_t size, int64_t *value)
{
    struct bytes digits;
    if (!writable_take_bytes(in, size, &digits))
        return false;
    *value = (int64_t)shift_in(digits.data[0] & 0x80 ? UINT64_MAX : 0, digits);
    return true;
}

bool writable_take_vint(struct bytes *in, int64_t *value)
{
    if (!writable_take_number(in, 1, value))
        return false;
    if (*value >= POSITIVE_BASE)
        return true;
    bool negative = *value < NEGATIVE_BASE;
    struct bytes digits;
    if (!writable_take_bytes(in, (negative ? NEGATIVE_BASE : POSITIVE_BASE) - *value, &digits))
        return false;
    *value = (int64_t)(negative ? ~shift_in(0, digits) : shift_in(0, digits));
    return true;
}

bool writable_take_text(struct bytes *in, struct bytes *text)
{
    int64_t len;
    return writable_take_vint(in, &len) && writable_take_bytes(in, len, text);
}
