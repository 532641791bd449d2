/* save_rules FILE: renames the first rule and saves the file, as the workbench does. */
#include "core/store/rule_store.h"

#include <stdio.h>

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct rule_source *source = NULL;
    struct document *document = rule_store_open(argv[1], false, &source, &error);
    if (document) {
        document_rename_rule(document, 0, "renamed");
        rule_store_save(source, document, false, &error);
    }
    if (error)
        fprintf(stderr, "%s\n", error->message);
    document_free(document);
    rule_source_free(source);
    return error != NULL;
}
