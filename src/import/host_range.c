#include "import/host_range.h"

#include "import/input.h"

enum { LONGEST_CELL = 200 };

static const char *const RANGE_SIGNS[] = {"-", " - ", "..", "...", " .. ", " ... ", " to "};

static const char *bracketed(const char *stem, const char *first, const char *last,
                             const char *tail) {
    int low;
    int high;
    if (!text_to_number(first, &low) || !text_to_number(last, &high) || low >= high)
        return NULL;
    return text_format("%s[%s-%s]%s", stem, first, last, tail);
}

static const char *from_braces(const char *item) {
    const char *inside = text_past(item, "{");
    if (!inside || !strstr(inside, "..") || !strchr(inside, '}'))
        return NULL;
    return bracketed(text_until(item, "{"), text_until(inside, "."),
                     text_until(text_past(inside, ".."), "}"), text_past(inside, "}"));
}

static const char *from_two_names(const char *left, const char *right) {
    size_t size = strlen(left);
    while (size && is_digit(left[size - 1]))
        size--;
    const char *stem = text_slice(left, size);
    if (!size || !text_starts(right, stem))
        return NULL;
    return bracketed(stem, left + size, right + size, "");
}

static const char *from_first_and_last(const char *item) {
    for (const char *cursor = item + 1; *cursor; cursor++) {
        if (!is_digit(cursor[-1]) || is_digit(*cursor))
            continue;
        for (size_t i = 0; i < COUNT_OF(RANGE_SIGNS); i++) {
            const char *right = text_after(cursor, RANGE_SIGNS[i]);
            if (!right)
                continue;
            const char *range = from_two_names(text_slice(item, (size_t)(cursor - item)), right);
            if (range)
                return range;
        }
    }
    return NULL;
}

static const char *without_remark(const char *cell) {
    const char *hosts = text_trim(text_until(cell, "("));
    if (text_ends(cell, ")") && strchr(hosts, '[') && text_looks_like_hosts(hosts))
        return hosts;
    return cell;
}

const char *host_ranges_as_hostlist(const char *cell) {
    if (strlen(cell) > LONGEST_CELL || !strpbrk(cell, "-. ("))
        return cell;
    if (strchr(cell, '['))
        return without_remark(cell);
    Strings items = text_fields(cell, ',');
    FOR_EACH (item, items) {
        if (**item)
            *item = text_or(text_or(from_braces(*item), from_first_and_last(*item)), *item);
    }
    return strings_join(items, ",");
}

const char *host_name_as_range(const char *name) {
    const char *dash = strrchr(name, '-');
    if (!dash || strlen(name) > LONGEST_CELL || !text_is_made_of(dash + 1, DIGITS))
        return NULL;
    const char *first = dash;
    while (first > name && is_digit(first[-1]))
        first--;
    // The 100 of "a100-01" and the 1 of "rack1-12" start no range.
    size_t digits = (size_t)(dash - first);
    if (first == name || digits != strlen(dash + 1))
        return NULL;
    return bracketed(text_slice(name, (size_t)(first - name)), text_slice(first, digits), dash + 1,
                     "");
}
