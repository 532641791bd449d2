/* Ranges of IP addresses, such as 10.0.0.0/8 and 2001:db8::/32. */
#pragma once

#include "rules/base/bytes.h"

/* IPv4 addresses are kept as IPv6 maps them. */
struct address_range {
    uint8_t address[16];
    unsigned bits;
};

/* An address alone is a range of one. */
bool address_range_parse(struct bytes text, struct address_range *range);
/* False if text is no address. It may have a port or a zone: 10.0.0.1:443, [fe80::1%eth0]:80. */
bool address_range_holds(const struct address_range *range, struct bytes text);
