#include "inventory/yaml_text.h"

#include "base/text.h"

#define SAFE_ANYWHERE " ._-+/()@"

static const char *quoted_unless_made_of(const char *text, const char *safe_signs) {
    bool reads_as_text = is_letter(*text) && !text_ends(text, " ") &&
                         !text_is_among(text_lower(text), "true false yes no on off y n null");
    if (!reads_as_text)
        return text_double_quoted(text);
    for (const char *c = text; *c; c++)
        if (!is_alphanumeric(*c) && !is_one_of(*c, safe_signs))
            return text_double_quoted(text);
    return text;
}

const char *yaml_block_text(const char *text) {
    return quoted_unless_made_of(text, SAFE_ANYWHERE "[],");
}

const char *yaml_flow_text(const char *text) {
    return quoted_unless_made_of(text, SAFE_ANYWHERE);
}
