/* The numbers of a field, and the round ones at which a range of them may begin or end. */
#pragma once

#include "core/explain/profile.h"

/* Sets each value's number, if most are numbers or most are durations. Returns whether they are. */
bool field_read_numbers(struct profile_field *field);
/* After that: sets the cuts, and each value's bin. */
void field_choose_cuts(struct profile_field *field);

/* How many digits of a cut a reader has to take in: 1 for 400, 3 for 0.875. */
int cut_digits(double cut);
/* Appends NAME SIGN CUT. */
void append_comparison(GString *out, const struct profile_field *field, const char *sign,
                       size_t cut);
