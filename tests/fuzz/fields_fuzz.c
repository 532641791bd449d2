/* The data is a record: key=value, JSON, a trace or anything else. Each field that it lists must
 * have that value when asked for by name, also once the record's shape is known. */
#include "rules/field/term.h"

void fuzz(struct bytes data);

void fuzz(struct bytes data)
{
    struct fields *listing = fields_new(NULL), *asked = fields_new(NULL);
    fields_load(listing, data);
    size_t count;
    const struct listed_field *list = fields_list(listing, &count);
    for (size_t i = 0; i < count && count < MAX_LISTED_FIELDS; i++) {
        g_autofree char *name = g_strndup(list[i].name.data, list[i].name.len);
        if (strlen(name) < list[i].name.len)
            continue;
        struct term *term = term_of_field(field_resolve(NULL, name));
        struct bytes text = { 0 };
        for (int turn = 0; turn < 3; turn++) {
            fields_load(asked, data);
            text = field_text(term->field, asked);
            g_assert_true(text.data && bytes_equal(text, list[i].value.text));
        }
        struct decimal quantity;
        term_quantity(term, text, &quantity);
        term_free(term);
    }
    fields_free(listing);
    fields_free(asked);
}
