#include "consumer/variables.h"

#include "base/embedded.h"
#include "consumer/registry.h"

enum { COLUMN_NAME, COLUMN_CONSUMER, COLUMN_USES, COLUMN_COUNT };

ListVariables list_variables_for(const char *use) {
    ListVariables variables = {0};
    Rows rows = embedded_table("data/variables.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        const char *uses = row->items[COLUMN_USES];
        if (!text_is_among(use, uses))
            continue;
        ListVariable variable = {
            .name = row->items[COLUMN_NAME],
            .consumer = consumer_find(row->items[COLUMN_CONSUMER]),
            .is_additive = text_is_among("additive", uses),
        };
        VEC_PUSH(variables, variable);
    }
    return variables;
}
