#include "core/model/hostlist.h"

#include <stdio.h>

enum { LONGEST_HOST_NAME = 253, MOST_BRACKETS = 8, MOST_HOST_DIGITS = 9, DECIMAL = 10 };

#define SEPARATORS ", \t\n"

typedef struct {
    int first;
    int last;
    int width; // of the first number, zeros included
} HostNumberRange;

typedef VEC(HostNumberRange) Ranges;

// One host pattern: text, then ranges, then text, and so on.
typedef struct {
    const char *texts[MOST_BRACKETS + 1];
    Ranges ranges[MOST_BRACKETS];
    size_t brackets;
    size_t count;   // of the names that it stands for
    size_t longest; // of those names
} HostPattern;

// Goes through the patterns of a list.
typedef struct {
    const char *cursor;
    HostPattern pattern;
    const char *error;
} PatternReader;

static const char *too_many(void) {
    return text_format("it stands for more than %d hosts, which is the limit", HOSTLIST_MOST_HOSTS);
}

static int padded_size(int number, int width) {
    return snprintf(NULL, 0, "%0*d", width, number);
}

// Each of the read_ functions returns NULL, or else what is wrong with the text.
static const char *read_range(const char **cursor, HostNumberRange *range) {
    const char *start = *cursor;
    if (!text_scan_number(cursor, &range->first))
        return "brackets must hold numbers and ranges, as in [01-08,12]";
    range->last = range->first;
    range->width = (int)(*cursor - start);
    if (**cursor != '-')
        return NULL;
    ++*cursor;
    if (!text_scan_number(cursor, &range->last))
        return "a range has no end";
    if (range->last < range->first)
        return "a range runs backwards";
    return NULL;
}

static const char *read_bracket(const char **cursor, HostPattern *pattern) {
    Ranges *ranges = &pattern->ranges[pattern->brackets++];
    size_t numbers = 0;
    int widest = 0;
    do {
        ++*cursor; // past the bracket or the comma
        HostNumberRange range;
        const char *error = read_range(cursor, &range);
        if (error)
            return error;
        VEC_PUSH(*ranges, range);
        if (padded_size(range.last, range.width) > widest)
            widest = padded_size(range.last, range.width);
        numbers += (size_t)(range.last - range.first) + 1;
        if (numbers > HOSTLIST_MOST_HOSTS / pattern->count)
            return too_many();
    } while (**cursor == ',');
    if (**cursor != ']')
        return "a bracket is not closed";
    ++*cursor;
    pattern->count *= numbers;
    pattern->longest += (size_t)widest;
    return NULL;
}

static const char *read_pattern(const char **cursor, HostPattern *pattern) {
    *pattern = (HostPattern){.count = 1};
    for (;;) {
        const char *text = text_until(*cursor, "[]" SEPARATORS);
        pattern->texts[pattern->brackets] = text;
        pattern->longest += strlen(text);
        *cursor += strlen(text);
        if (pattern->longest > LONGEST_HOST_NAME)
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

// Returns false at the end of the list, and at an error.
static bool next_pattern(PatternReader *reader) {
    reader->cursor += strspn(reader->cursor, SEPARATORS);
    if (!*reader->cursor)
        return false;
    reader->error = read_pattern(&reader->cursor, &reader->pattern);
    return !reader->error;
}

const char *hostlist_count(const char *list, size_t *count) {
    PatternReader reader = {.cursor = list};
    *count = 0;
    while (next_pattern(&reader)) {
        *count += reader.pattern.count;
        if (*count > HOSTLIST_MOST_HOSTS)
            return too_many();
    }
    if (!reader.error && !*count)
        return "it is empty";
    return reader.error;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_BRACKETS deep
static void expand_host_pattern(const HostPattern *pattern, size_t bracket, const char *start,
                                Strings *hosts) {
    if (bracket == pattern->brackets) {
        VEC_PUSH(*hosts, start);
        return;
    }
    const char *text = pattern->texts[bracket + 1];
    FOR_EACH (range, pattern->ranges[bracket]) {
        for (int number = range->first; number <= range->last; number++) {
            const char *longer = text_format("%s%0*d%s", start, range->width, number, text);
            expand_host_pattern(pattern, bracket + 1, longer, hosts);
        }
    }
}

static bool is_one_name(const char *list) {
    if (!*list || strlen(list) > LONGEST_HOST_NAME)
        return false;
    return !strpbrk(list, "[]" SEPARATORS) && text_is_utf8(list);
}

const char *hostlist_expand(const char *list, Strings *hosts) {
    if (is_one_name(list)) {
        VEC_PUSH(*hosts, list);
        return NULL;
    }
    size_t count;
    const char *error = hostlist_count(list, &count);
    if (error)
        return error;
    PatternReader reader = {.cursor = list};
    while (next_pattern(&reader))
        expand_host_pattern(&reader.pattern, 0, reader.pattern.texts[0], hosts);
    return NULL;
}

static bool ranges_hold(Ranges ranges, int number, int digits) {
    FOR_EACH (range, ranges)
        if (number >= range->first && number <= range->last &&
            padded_size(number, range->width) == digits)
            return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_BRACKETS deep
static bool host_pattern_matches(const HostPattern *pattern, size_t bracket, const char *host) {
    const char *rest = text_after(host, pattern->texts[bracket]);
    if (!rest)
        return false;
    if (bracket == pattern->brackets)
        return !*rest;
    // A digit may follow the bracket, so each length of the number is tried.
    int number = 0;
    for (int digits = 1; digits <= MOST_HOST_DIGITS && is_digit(rest[digits - 1]); digits++) {
        number = number * DECIMAL + (rest[digits - 1] - '0');
        if (ranges_hold(pattern->ranges[bracket], number, digits) &&
            host_pattern_matches(pattern, bracket + 1, rest + digits))
            return true;
    }
    return false;
}

bool hostlist_contains(const char *list, const char *host) {
    PatternReader reader = {.cursor = list};
    while (next_pattern(&reader))
        if (host_pattern_matches(&reader.pattern, 0, host))
            return true;
    return false;
}

// A host split around its last number.
typedef struct {
    const char *name;
    const char *head;
    const char *tail;
    int number;
    int width; // 0 when there is no number to fold
} Host;

typedef VEC(Host) Hosts;

static Host split_host(const char *name) {
    const char *end = name + strlen(name);
    while (end > name && !is_digit(end[-1]))
        end--;
    const char *start = end;
    while (start > name && is_digit(start[-1]))
        start--;
    const char *cursor = start;
    int number;
    if (!text_scan_number(&cursor, &number))
        return (Host){.name = name, .head = name, .tail = ""};
    return (Host){name, text_slice(name, (size_t)(start - name)), end, number, (int)(end - start)};
}

// Hosts with equal stems fold into one list.
static int compare_stems(const Host *a, const Host *b) {
    int order = text_compare_natural(a->head, b->head);
    if (!order)
        order = text_compare_natural(a->tail, b->tail);
    if (!order)
        order = (a->width > 0) - (b->width > 0);
    return order;
}

static int compare_hosts(const void *first, const void *second) {
    const Host *a = first;
    const Host *b = second;
    int order = compare_stems(a, b);
    if (!order)
        order = a->width - b->width;
    if (!order)
        order = a->number - b->number;
    return order;
}

static Hosts sorted_unique_hosts(Strings names) {
    Hosts hosts = {0};
    FOR_EACH (name, names)
        VEC_PUSH(hosts, split_host(*name));
    VEC_SORT(hosts, compare_hosts);
    size_t kept = 0;
    FOR_EACH (host, hosts)
        if (!kept || compare_hosts(&hosts.items[kept - 1], host) != 0)
            hosts.items[kept++] = *host;
    hosts.count = kept;
    return hosts;
}

static bool extends_range(const Host *first, const Host *last, const Host *next) {
    return next->number == last->number + 1 &&
           padded_size(next->number, first->width) == next->width;
}

static const char *fold_one_stem(const Host *hosts, size_t count) {
    if (count == 1)
        return hosts->name;
    Buffer ranges = {0};
    const Host *end = hosts + count;
    for (const Host *first = hosts; first < end;) {
        const Host *last = first;
        while (last + 1 < end && extends_range(first, last, last + 1))
            last++;
        if (first != hosts)
            buffer_add_char(&ranges, ',');
        buffer_printf(&ranges, "%0*d", first->width, first->number);
        if (last != first)
            buffer_printf(&ranges, "-%0*d", first->width, last->number);
        first = last + 1;
    }
    return text_format("%s[%s]%s", hosts->head, buffer_text(&ranges), hosts->tail);
}

Strings hostlist_fold(Strings hosts) {
    Hosts sorted = sorted_unique_hosts(hosts);
    Strings lists = {0};
    for (size_t start = 0; start < sorted.count;) {
        size_t end = start + 1;
        while (end < sorted.count && compare_stems(&sorted.items[start], &sorted.items[end]) == 0)
            end++;
        VEC_PUSH(lists, fold_one_stem(&sorted.items[start], end - start));
        start = end;
    }
    return lists;
}
