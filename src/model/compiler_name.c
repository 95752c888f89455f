#include "model/compiler_name.h"

#include "base/text.h"

bool compiler_name_is_clang(const char *name) {
    const char *rest = text_past(name, "clang");
    if (!rest)
        return false;
    Strings parts = text_words(text_lower(rest), "+-.");
    FOR_EACH (part, parts)
        if (!text_is_made_of(*part, DIGITS) && !text_is_among(*part, "cl exe"))
            return false;
    return true;
}
