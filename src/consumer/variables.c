#include "consumer/variables.h"

#include "base/embedded.h"
#include "consumer/registry.h"

enum { COLUMN_NAME, COLUMN_CONSUMER, COLUMN_FORM, COLUMN_USES, COLUMN_COUNT };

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
        .name = row->items[COLUMN_NAME],
        .consumer = consumer_find(row->items[COLUMN_CONSUMER]),
        .form = form_named(row->items[COLUMN_FORM]),
        .is_additive = text_is_among("additive", row->items[COLUMN_USES]),
    };
}

ListVariables list_variables_all(void) {
    ListVariables variables = {0};
    Rows rows = embedded_table("data/variables.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows)
        VEC_PUSH(variables, read_variable(row));
    return variables;
}

ListVariables list_variables_for(const char *use) {
    ListVariables variables = {0};
    Rows rows = embedded_table("data/variables.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows)
        if (text_is_among(use, row->items[COLUMN_USES]))
            VEC_PUSH(variables, read_variable(row));
    return variables;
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

static const char *without_prefix(const char *text, const char *prefix) {
    return text_or(text_after(text, prefix), text);
}

static const char *without_quotes(const char *text) {
    size_t size = strlen(text);
    if (size > 1 && is_one_of(text[0], "\"'") && text[size - 1] == text[0])
        return text_slice(text + 1, size - 2);
    return text;
}

// The switches that are on, as a list. A build's other options may stand between them.
static const char *read_switches(const ListVariable *variable, const char *text) {
    Strings entries = {0};
    Strings words = text_words(text, BLANKS);
    FOR_EACH (word, words) {
        const char *name = without_prefix(*word, "-D");
        if (!text_starts_nocase(name, variable->name))
            continue;
        const char *entry = text_until(name + strlen(variable->name), ":=");
        const char *state = text_upper(text_or(text_past(name, "="), "ON"));
        // The same prefix also names processors, as in ZEN3.
        bool names_gpu = consumer_read(variable->consumer, entry, &(Toolkit){0}).targets.count;
        if (names_gpu && text_is_among(state, "ON 1 TRUE YES"))
            VEC_PUSH(entries, entry);
    }
    if (!entries.count)
        return NULL;
    return strings_join(entries, " ");
}

const char *assignment_read(const ListVariable *variable, const char *text) {
    if (variable->form == FORM_SWITCH)
        return read_switches(variable, text);
    text = without_quotes(text_trim(text));
    static const char *const prefixes[] = {"export ", "+cuda ", "config.", "-D"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        text = without_prefix(text, prefixes[i]);
    const char *rest = text_after(text, variable->name);
    if (!rest)
        return NULL;
    const char *value = text_after(text_trim(without_prefix(rest, ":STRING")), "=");
    if (!value)
        return NULL;
    if (variable->form == FORM_NIX)
        return text_trim(text_until(without_prefix(text_trim(value), "["), "]"));
    return without_quotes(text_trim(value));
}
