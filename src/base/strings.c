// Lists of strings.
#include "base/text.h"

bool strings_contain(Strings list, const char *text) {
    FOR_EACH (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

void strings_add_unique(Strings *list, const char *text) {
    if (!strings_contain(*list, text))
        VEC_PUSH(*list, text);
}

void strings_add_all(Strings *list, Strings more) {
    FOR_EACH (item, more)
        VEC_PUSH(*list, *item);
}

static int compare_strings(const void *a, const void *b) {
    return text_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(Strings *list) {
    VEC_SORT(*list, compare_strings);
    size_t kept = 0;
    FOR_EACH (item, *list)
        if (kept == 0 || !text_equal(list->items[kept - 1], *item))
            list->items[kept++] = *item;
    list->count = kept;
}

const char *strings_join(Strings list, const char *separator) {
    Buffer out = {0};
    for (size_t i = 0; i < list.count; i++) {
        if (i > 0)
            buffer_add(&out, separator);
        buffer_add(&out, list.items[i]);
    }
    return buffer_text(&out);
}

const char *strings_sentence(Strings list, const char *conjunction, size_t limit) {
    if (list.count < 2)
        return strings_join(list, "");
    const char *last = *VEC_LAST(list);
    size_t shown = list.count - 1;
    // Naming one more item is no longer than saying "1 more".
    if (shown > limit) {
        last = text_format("%zu more", list.count - limit);
        shown = limit;
    }
    list.count = shown;
    return text_format("%s %s %s", strings_join(list, ", "), conjunction, last);
}
