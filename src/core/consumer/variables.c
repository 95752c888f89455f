#include "core/consumer/variables.h"

#include "base/embedded.h"

enum {
    LIST_VARIABLE_COLUMN_NAME,
    LIST_VARIABLE_COLUMN_CONSUMER,
    LIST_VARIABLE_COLUMN_FORM,
    LIST_VARIABLE_COLUMN_USES,
    LIST_VARIABLE_COLUMNS
};

static VariableForm form_named(const char *name) {
    static const char *const names[] = {
        [FORM_ENVIRONMENT] = "environment", [FORM_CACHE] = "cache", [FORM_SWITCH] = "switch",
        [FORM_ARGUMENT] = "argument",       [FORM_NIX] = "nix",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(names[i], name))
            return (VariableForm)i;
    return FORM_ARGUMENT;
}

static ListVariable read_variable(const Strings *row) {
    return (ListVariable){
        .name = row->items[LIST_VARIABLE_COLUMN_NAME],
        .consumer = consumer_find(row->items[LIST_VARIABLE_COLUMN_CONSUMER]),
        .form = form_named(row->items[LIST_VARIABLE_COLUMN_FORM]),
        .holds_ptx = text_is_among("ptx", row->items[LIST_VARIABLE_COLUMN_USES]),
        .is_additive = text_is_among("additive", row->items[LIST_VARIABLE_COLUMN_USES]),
    };
}

ListVariables list_variables_for(const char *use) {
    ListVariables variables = {0};
    Rows rows = embedded_table("data/variables.tsv", LIST_VARIABLE_COLUMNS);
    FOR_EACH (row, rows)
        if (!use || text_is_among(use, row->items[LIST_VARIABLE_COLUMN_USES]))
            VEC_PUSH(variables, read_variable(row));
    return variables;
}

ListVariables list_variables_all(void) {
    return list_variables_for(NULL);
}

Assignment assignment_make(const ListVariable *variable, const char *value) {
    return (Assignment){variable->name, value, variable->consumer->id, variable->form};
}

const char *assignment_text(const Assignment *assignment) {
    if (assignment->form == FORM_CACHE)
        return text_format("-D%s=%s", assignment->name, assignment->value);
    if (assignment->form == FORM_SWITCH)
        return text_format("-D%s%s=ON", assignment->name, assignment->value);
    if (assignment->form == FORM_NIX)
        return text_format("%s = [ %s ];", assignment->name, assignment->value);
    return text_format("%s=%s", assignment->name, assignment->value);
}
