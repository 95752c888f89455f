#include "import/slurm_statement.h"

#define INCLUDE "include"

// Adds one line without its comment. Returns whether a backslash at its end continues it.
static bool add_line(Buffer *text, const char *line) {
    for (const char *c = line; *c && *c != '#'; c++) {
        if (*c == '\\') {
            const char *rest = c + 1 + strspn(c + 1, BLANKS);
            if (!*rest || (*rest == '#' && rest != c + 1))
                return true;
            c++;
        }
        buffer_add_char(text, *c);
    }
    return false;
}

static size_t key_size(const char *text) {
    size_t size = 0;
    while (is_alphanumeric(text[size]) || is_one_of(text[size], "_."))
        size++;
    return size;
}

// Where the value of the pair at the start of the text begins, or NULL. Blanks may surround "=".
static const char *value_start(const char *text) {
    size_t size = key_size(text);
    const char *sign = text + size + strspn(text + size, BLANKS);
    if (is_one_of(*sign, "-*+/"))
        sign++;
    if (!size || *sign != '=')
        return NULL;
    return sign + 1 + strspn(sign + 1, BLANKS);
}

static bool is_include(const char *text) {
    return text_starts_nocase(text, INCLUDE) && is_one_of(text[strlen(INCLUDE)], BLANKS);
}

bool statement_may_start(const char *text) {
    return value_start(text) || is_include(text);
}

// Returns the text after the pair.
static const char *read_pair(const char *text, Statement *statement) {
    const char *value = value_start(text);
    Pair pair = {.key = text_slice(text, key_size(text))};
    const char *end = value + strcspn(value, BLANKS);
    if (*value == '"' && strchr(value + 1, '"')) {
        pair.value = text_until(value + 1, "\"");
        end = strchr(value + 1, '"') + 1;
    } else if (value[-1] != '=' && value_start(value)) {
        // In "Features= Gres=gpu:2", the GPUs must not be taken for a feature.
        pair.value = "";
        end = value;
    } else {
        pair.value = text_until(value, BLANKS);
    }
    VEC_PUSH(statement->pairs, pair);
    return end + strspn(end, BLANKS);
}

Statement statement_read(const Input *input, size_t first) {
    Statement statement = {.end = first + 1};
    Buffer joined = {0};
    while (add_line(&joined, input->lines[statement.end - 1].text) && statement.end < input->count)
        statement.end++;
    const char *text = buffer_text(&joined);
    text += strspn(text, BLANKS);
    if (is_include(text)) {
        text += strlen(INCLUDE);
        text += strspn(text, BLANKS);
        statement.include = text_until(text, BLANKS);
        text = text_trim(text + strlen(statement.include));
    }
    while (!statement.include && value_start(text))
        text = read_pair(text, &statement);
    statement.leftover = text;
    return statement;
}

const char *statement_value(const Statement *statement, const char *key) {
    const char *value = NULL;
    FOR_EACH (pair, statement->pairs)
        if (text_equal_nocase(pair->key, key))
            value = pair->value;
    return value;
}
