// The kernels of a piece of PTX: ".entry NAME (PARAMETERS) { STATEMENTS }".
#include "binary/kernel_table.h"

#define ENTRY_DIRECTIVE ".entry"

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

// "call.uni (RESULT), NAME, (ARGUMENTS);", where the result is optional.
static Effect effect_of_call(const char *statement) {
    const char *callee = statement + strcspn(statement, BLANKS "(;");
    callee += strspn(callee, BLANKS);
    if (function_traps(text_slice(callee, name_length(callee))))
        return EFFECT_TRAP;
    return EFFECT_WORK;
}

static bool has_operation(const char *statement, const char *operation) {
    const char *rest = text_after(statement, operation);
    return rest && !is_name_character(*rest);
}

static Effect effect_of(const char *statement) {
    static const struct {
        const char *operation;
        Effect effect;
    } known[] = {
        {"ret", EFFECT_EXIT},
        {"exit", EFFECT_EXIT},
        {"trap", EFFECT_TRAP},
        {"brkpt", EFFECT_TRAP},
        {"bra", EFFECT_BRANCH},
        {"brx", EFFECT_BRANCH},
        // A debug build keeps these even where nothing uses their results.
        {"ld.param", EFFECT_NONE},
        {"mov", EFFECT_NONE},
        {"cvta", EFFECT_NONE},
        {"cvt", EFFECT_NONE},
        {"add", EFFECT_NONE},
        {"mul", EFFECT_NONE},
        {"mad", EFFECT_NONE},
    };
    if (*statement == '.')
        return EFFECT_NONE; // a declaration
    if (*statement == '@')
        return EFFECT_BRANCH; // whatever it does, it may not happen
    if (has_operation(statement, "call"))
        return effect_of_call(statement);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (has_operation(statement, known[i].operation))
            return known[i].effect;
    return EFFECT_WORK;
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
    BodyWalk walk = {0};
    size_t depth = 0;
    while (true) {
        const char *statement = next_statement(*cursor);
        depth += count_openings(*cursor, statement);
        *cursor = statement;
        if (*statement == '\0')
            return BODY_UNKNOWN;
        Effect effect = EFFECT_NONE;
        if (*statement == '}') {
            *cursor = statement + 1;
            if (--depth == 0)
                effect = EFFECT_EXIT;
        } else {
            effect = effect_of(statement);
            *cursor = text_find_or_end(statement, ';');
            if (**cursor)
                (*cursor)++;
        }
        if (!body_walk_step(&walk, effect))
            return walk.body;
    }
}

// The cursor is just past the directive. A kernel that is only declared has no body.
static void add_kernel(KernelTable *table, size_t column, const char **cursor) {
    const char *name = *cursor + strspn(*cursor, BLANKS);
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
