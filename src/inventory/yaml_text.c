#include "inventory/yaml_text.h"

#include "base/text.h"

const char *yaml_text(const char *text, bool in_flow) {
    bool plain = is_letter(*text) && !text_ends(text, " ") &&
                 !text_is_among(text_lower(text), "true false yes no on off y n null");
    for (const char *c = text; *c; c++)
        plain &=
            is_alphanumeric(*c) || is_one_of(*c, " ._-+/()@") || (!in_flow && is_one_of(*c, "[],"));
    return plain ? text : text_double_quoted(text);
}
