#include "model/hostlist.h"

#include <stdio.h>

enum { LONGEST_HOST = 253, MOST_BRACKETS = 8 };
#define SEPARATORS ", \t\n"

typedef struct {
    int first, last;
    int width; // of the first number, zeros included
} Range;

// One host pattern: text, then ranges, then text, and so on.
typedef struct {
    const char *texts[MOST_BRACKETS + 1];
    VEC(Range) ranges[MOST_BRACKETS];
    size_t sizes[MOST_BRACKETS];
    size_t brackets;
    size_t count;
    size_t longest; // of the names that it stands for
} Pattern;

static const char *too_many(void) {
    return text_format("it stands for more than %d hosts, which is the limit", HOSTLIST_MOST_HOSTS);
}

static const char *read_bracket(const char **cursor, Pattern *pattern) {
    size_t index = pattern->brackets++, before = pattern->longest;
    do {
        const char *start = ++*cursor;
        Range range;
        if (!text_scan_number(cursor, &range.first))
            return "brackets must hold numbers and ranges, as in [01-08,12]";
        range.last = range.first;
        range.width = (int)(*cursor - start);
        if (**cursor == '-' && (++*cursor, !text_scan_number(cursor, &range.last)))
            return "a range has no end";
        if (range.last < range.first)
            return "a range runs backwards";
        size_t size = before + (size_t)snprintf(NULL, 0, "%0*d", range.width, range.last);
        pattern->longest = size > pattern->longest ? size : pattern->longest;
        VEC_PUSH(pattern->ranges[index], range);
        pattern->sizes[index] += (size_t)(range.last - range.first) + 1;
        if (pattern->sizes[index] > HOSTLIST_MOST_HOSTS / pattern->count)
            return too_many();
    } while (**cursor == ',');
    if (**cursor != ']')
        return "a bracket is not closed";
    ++*cursor;
    pattern->count *= pattern->sizes[index];
    return NULL;
}

static const char *read_pattern(const char **cursor, Pattern *pattern) {
    *pattern = (Pattern){.count = 1};
    for (;;) {
        const char *text = pattern->texts[pattern->brackets] = text_until(*cursor, "[]" SEPARATORS);
        *cursor += strlen(text);
        if ((pattern->longest += strlen(text)) > LONGEST_HOST)
            return "a host name is longer than 253 characters";
        if (!text_is_utf8(text))
            return "a host name is not UTF-8 text";
        if (**cursor == ']')
            return "a bracket is closed that was not opened";
        if (**cursor != '[')
            return NULL;
        if (pattern->brackets == MOST_BRACKETS)
            return "a host name has more than 8 brackets";
        const char *error = read_bracket(cursor, pattern);
        if (error)
            return error;
    }
}

static bool next_pattern(const char **cursor, Pattern *pattern, const char **error) {
    *cursor += strspn(*cursor, SEPARATORS);
    return **cursor && !(*error = read_pattern(cursor, pattern));
}

const char *hostlist_count(const char *list, size_t *count) {
    const char *error = NULL;
    *count = 0;
    for (Pattern pattern; next_pattern(&list, &pattern, &error);)
        if ((*count += pattern.count) > HOSTLIST_MOST_HOSTS)
            return too_many();
    return error || *count ? error : "it is empty";
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_BRACKETS deep
static void expand(const Pattern *pattern, size_t bracket, const char *start, Strings *hosts) {
    if (bracket == pattern->brackets) {
        VEC_PUSH(*hosts, start);
        return;
    }
    FOR_EACH (range, pattern->ranges[bracket])
        for (int number = range->first; number <= range->last; number++)
            expand(
                pattern, bracket + 1,
                text_format("%s%0*d%s", start, range->width, number, pattern->texts[bracket + 1]),
                hosts);
}

const char *hostlist_expand(const char *list, Strings *hosts) {
    if (*list && strlen(list) <= LONGEST_HOST && !strpbrk(list, "[]" SEPARATORS) &&
        text_is_utf8(list)) {
        VEC_PUSH(*hosts, list);
        return NULL;
    }
    size_t count;
    const char *error = hostlist_count(list, &count);
    for (Pattern pattern; !error && next_pattern(&list, &pattern, &error);)
        expand(&pattern, 0, pattern.texts[0], hosts);
    return error;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_BRACKETS deep
static bool matches(const Pattern *pattern, size_t bracket, const char *host) {
    if (!(host = text_after(host, pattern->texts[bracket])))
        return false;
    if (bracket == pattern->brackets)
        return !*host;
    int number = 0;
    for (int size = 1; size <= 9 && is_digit(host[size - 1]); size++) {
        number = number * 10 + (host[size - 1] - '0');
        bool listed = false;
        FOR_EACH (range, pattern->ranges[bracket])
            listed |= number >= range->first && number <= range->last &&
                      snprintf(NULL, 0, "%0*d", range->width, number) == size;
        if (listed && matches(pattern, bracket + 1, host + size))
            return true;
    }
    return false;
}

bool hostlist_contains(const char *list, const char *host) {
    const char *error = NULL;
    for (Pattern pattern; next_pattern(&list, &pattern, &error);)
        if (matches(&pattern, 0, host))
            return true;
    return false;
}

// A host split around its last number.
typedef struct {
    const char *name, *head, *tail;
    int number, width; // the width is 0 when there is no number to fold
} Host;

static Host split_host(const char *name) {
    Host host = {name, name, "", 0, 0};
    const char *end = name + strlen(name), *start;
    while (end > name && !is_digit(end[-1]))
        end--;
    for (start = end; start > name && is_digit(start[-1]);)
        start--;
    const char *cursor = start;
    if (text_scan_number(&cursor, &host.number))
        host = (Host){name, text_slice(name, (size_t)(start - name)), end, host.number,
                      (int)(end - start)};
    return host;
}

static int compare_stems(const Host *a, const Host *b) {
    int order = text_compare_natural(a->head, b->head);
    if (!order)
        order = text_compare_natural(a->tail, b->tail);
    return order ? order : (a->width > 0) - (b->width > 0);
}

static int compare_hosts(const void *first, const void *second) {
    const Host *a = first, *b = second;
    int order = compare_stems(a, b);
    if (order)
        return order;
    return a->width != b->width ? a->width - b->width : a->number - b->number;
}

static const char *fold_run(const Host *hosts, size_t count) {
    Buffer ranges = {0};
    for (size_t i = 0; i < count; i++) {
        const Host *first = &hosts[i];
        while (i + 1 < count && hosts[i + 1].number == hosts[i].number + 1 &&
               snprintf(NULL, 0, "%0*d", first->width, hosts[i + 1].number) == hosts[i + 1].width)
            i++;
        buffer_add_item(&ranges, ",", text_format("%0*d", first->width, first->number));
        if (first != &hosts[i])
            buffer_printf(&ranges, "-%0*d", first->width, hosts[i].number);
    }
    return text_format("%s[%s]%s", hosts->head, buffer_text(&ranges), hosts->tail);
}

Strings hostlist_fold(Strings hosts) {
    VEC(Host) split = {0};
    FOR_EACH (name, hosts)
        VEC_PUSH(split, split_host(*name));
    VEC_SORT(split, compare_hosts);
    size_t kept = 0;
    FOR_EACH (host, split)
        if (!kept || compare_hosts(&split.items[kept - 1], host) != 0)
            split.items[kept++] = *host;

    Strings lists = {0};
    for (size_t start = 0, end; start < kept; start = end) {
        const Host *first = &split.items[start];
        for (end = start + 1; end < kept && compare_stems(first, &split.items[end]) == 0;)
            end++;
        VEC_PUSH(lists, end - start == 1 ? first->name : fold_run(first, end - start));
    }
    return lists;
}
