#include "rules/expr/address.h"

#include <arpa/inet.h>

enum { IPV4_BITS = 32, IPV6_BITS = 128 };

/* Returns the number of bits in that kind of address, or 0. */
static unsigned parse_address(struct bytes text, uint8_t address[16])
{
    static const uint8_t mapped[12] = { [10] = 0xff, [11] = 0xff };
    char copy[INET6_ADDRSTRLEN];
    if (text.len >= sizeof copy || memchr(text.data, '\0', text.len))
        return 0;
    memcpy(copy, text.data, text.len);
    copy[text.len] = '\0';
    memcpy(address, mapped, sizeof mapped);
    if (inet_pton(AF_INET, copy, address + sizeof mapped) == 1)
        return IPV4_BITS;
    return inet_pton(AF_INET6, copy, address) == 1 ? IPV6_BITS : 0;
}

static struct bytes before(struct bytes text, char mark)
{
    const char *at = memchr(text.data, mark, text.len);
    return at ? bytes_slice(text, 0, at - text.data) : text;
}

bool address_range_parse(struct bytes text, struct address_range *range)
{
    struct bytes address = before(text, '/');
    guint64 width = parse_address(address, range->address), bits = width;
    if (width && address.len < text.len) {
        g_autofree char *digits =
            g_strndup(text.data + address.len + 1, text.len - address.len - 1);
        if (!g_ascii_string_to_unsigned(digits, 10, 0, width, &bits, NULL))
            return false;
    }
    range->bits = IPV6_BITS - width + bits;
    return width;
}

static struct bytes without_port(struct bytes text)
{
    if (bytes_start_with(text, "["))
        return before(bytes_slice(text, 1, text.len), ']');
    struct bytes first = before(text, ':');
    return memchr(first.data, '.', first.len) ? first : text;
}

bool address_range_holds(const struct address_range *range, struct bytes text)
{
    uint8_t address[16];
    unsigned whole = range->bits / 8, rest = range->bits % 8;
    return parse_address(before(without_port(text), '%'), address) &&
           memcmp(address, range->address, whole) == 0 &&
           (!rest || (address[whole] ^ range->address[whole]) >> (8 - rest) == 0);
}
