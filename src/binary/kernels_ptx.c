// The kernels of a piece of PTX: ".entry NAME (PARAMETERS) { STATEMENTS }".
#include "base/arena.h"
#include "base/embedded.h"
#include "binary/kernel_table.h"

#define ENTRY_DIRECTIVE ".entry"

enum { COLUMN_EFFECT, COLUMN_OPERATIONS, COLUMN_COUNT };
enum { LONGEST_OPERATION = 31 };

static bool is_name_character(char c) {
    return is_alphanumeric(c) || is_one_of(c, "_$%");
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length;
}

static const char *end_of_line(const char *text) {
    return text_find_or_end(text, '\n');
}

static const char *end_of_comment(const char *text) {
    if (text_starts(text, "//"))
        return end_of_line(text);
    const char *end = strstr(text, "*/");
    if (!end)
        return text + strlen(text);
    return end + strlen("*/");
}

static bool starts_comment(const char *text) {
    return text[0] == '/' && is_one_of(text[1], "/*");
}

// Passes over blanks, comments, labels, the braces of inner blocks, and line information.
static const char *next_statement(const char *text) {
    while (true) {
        text += strspn(text, BLANKS "{");
        size_t name = name_length(text);
        if (starts_comment(text))
            text = end_of_comment(text);
        else if (text_starts(text, ".loc") && is_one_of(text[strlen(".loc")], BLANKS))
            text = end_of_line(text);
        else if (name && text[name] == ':')
            text += name + 1;
        else
            return text;
    }
}

static Map effects_by_operation;

static void load_operations(void) {
    Rows rows = embedded_table("data/ptx-operations.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        Effect *effect = arena_alloc(sizeof *effect);
        *effect = effect_named(row->items[COLUMN_EFFECT]);
        Strings operations = text_words(row->items[COLUMN_OPERATIONS], " ");
        FOR_EACH (operation, operations)
            map_set(&effects_by_operation, *operation, effect);
    }
}

// NULL when the table lacks it.
static const Effect *find_operation(const char *start, size_t length) {
    static bool loaded;
    arena_load_once(&loaded, load_operations);
    char operation[LONGEST_OPERATION + 1];
    if (length > LONGEST_OPERATION)
        return NULL;
    memcpy(operation, start, length);
    operation[length] = '\0';
    return map_get(&effects_by_operation, operation);
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, BLANKS);
}

// "call.uni (RESULT), NAME, (ARGUMENTS);", where the result is optional.
static Effect effect_of_call(const char *statement) {
    const char *callee = skip_blanks(statement + strcspn(statement, BLANKS "(;"));
    if (*callee == '(') {
        callee += strcspn(callee, ");");
        callee += strspn(callee, BLANKS "),");
    }
    return effect_of_calling(text_slice(callee, name_length(callee)));
}

static Effect effect_of_operation(const char *statement) {
    size_t length = name_length(statement);
    const Effect *effect = NULL;
    if (statement[length] == '.')
        effect = find_operation(statement, length + 1 + name_length(statement + length + 1));
    if (!effect)
        effect = find_operation(statement, length);
    if (!effect)
        return EFFECT_WORK;
    if (*effect == EFFECT_CALL)
        return effect_of_call(statement);
    return *effect;
}

static void add_statement(Run *run, Traces *traces, const char *statement) {
    if (*statement == '.')
        return; // a declaration
    if (*statement == '@') {
        run_step(run, EFFECT_BRANCH); // whatever it does, it may not happen
        statement = skip_blanks(statement + strcspn(statement, BLANKS ";"));
    }
    Effect effect = effect_of_operation(statement);
    run_step(run, effect);
    traces_add(traces, effect);
}

static size_t count_openings(const char *from, const char *to) {
    size_t count = 0;
    while (from < to) {
        if (starts_comment(from)) {
            from = end_of_comment(from);
            continue;
        }
        if (*from == '{')
            count++;
        from++;
    }
    return count;
}

// The cursor is at the body's opening brace, and is left where the walk stopped.
static Body walk_body(const char **cursor) {
    Run run = {0};
    Traces traces = {0};
    size_t depth = 0;
    while (run.end == RUN_GOES_ON || !traces.stores) {
        const char *statement = next_statement(*cursor);
        depth += count_openings(*cursor, statement);
        *cursor = statement;
        if (*statement == '\0')
            return BODY_UNKNOWN;
        if (*statement == '}') {
            *cursor = statement + 1;
            if (--depth == 0)
                break;
            continue;
        }
        add_statement(&run, &traces, statement);
        *cursor = text_find_or_end(statement, ';');
        if (**cursor)
            (*cursor)++;
    }
    run_step(&run, EFFECT_EXIT);
    return body_of(run.end, traces);
}

// The cursor is just past the directive. A kernel that is only declared has no body.
static void add_kernel(KernelTable *table, size_t column, const char **cursor) {
    const char *name = skip_blanks(*cursor);
    size_t length = name_length(name);
    *cursor = name + strcspn(name, "{;");
    if (length && **cursor == '{')
        kernel_table_set(table, text_slice(name, length), column, walk_body(cursor));
}

// Whether only blanks and other directives, such as .visible, stand before it on its line.
static bool is_in_declaration(const char *directive, const char *earliest) {
    const char *start = directive;
    while (start > earliest && (is_letter(start[-1]) || is_one_of(start[-1], ". \t")))
        start--;
    return start == earliest || is_one_of(start[-1], "\n\r;}");
}

bool kernel_table_add_ptx(KernelTable *table, size_t column, Blob ptx) {
    char *text = (char *)blob_load(ptx);
    if (!text)
        return false;
    const char *cursor = text;
    const char *directive;
    while ((directive = strstr(cursor, ENTRY_DIRECTIVE))) {
        bool declares = is_in_declaration(directive, cursor);
        cursor = directive + strlen(ENTRY_DIRECTIVE);
        if (declares && is_one_of(*cursor, BLANKS))
            add_kernel(table, column, &cursor);
    }
    free(text);
    return true;
}
