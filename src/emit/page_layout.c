#include "emit/page_layout.h"

enum { UTF8_KIND_MASK = 0xc0, UTF8_CONTINUATION = 0x80 };

typedef struct {
    const char *words;
    const char *escape_code;
} Colour;

static const Colour COLOURS[] = {
    {"error fails", "1;31"},
    {"warning jit partial", "1;33"},
    {"native compatible", "32"},
    {"note", "36"},
};

// Finds where the first line of a text ends.
typedef const char *(*LineBreaker)(const char *text, size_t width);

static bool continues_character(char byte) {
    return (byte & UTF8_KIND_MASK) == UTF8_CONTINUATION;
}

size_t layout_width(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        if (!continues_character(*text))
            width++;
    return width;
}

static const char *skip_characters(const char *text, size_t count) {
    for (size_t skipped = 0; *text && skipped < count; skipped++) {
        text++;
        while (continues_character(*text))
            text++;
    }
    return text;
}

static const char *break_within_width(const char *text, size_t width) {
    const char *limit = skip_characters(text, width);
    if (!*limit)
        return limit;
    for (const char *end = limit; end > text; end--)
        if (*end == ' ')
            return end;
    return limit;
}

static const char *break_between_words(const char *text, size_t width) {
    const char *end = break_within_width(text, width);
    return end + strcspn(end, " ");
}

static Strings wrap(const char *text, size_t width, LineBreaker find_end) {
    Strings lines = {0};
    do {
        const char *end = find_end(text, width);
        VEC_PUSH(lines, text_slice(text, (size_t)(end - text)));
        text = end + strspn(end, " ");
    } while (*text);
    return lines;
}

Strings layout_wrap(const char *text, size_t width) {
    return wrap(text, width, break_between_words);
}

Strings layout_wrap_tightly(const char *text, size_t width) {
    return wrap(text, width, break_within_width);
}

const char *layout_coloured(const Page *page, const char *word) {
    if (!page->colour)
        return word;
    for (size_t i = 0; i < COUNT_OF(COLOURS); i++)
        if (text_is_among(word, COLOURS[i].words))
            return text_format("\033[%sm%s\033[0m", COLOURS[i].escape_code, word);
    return word;
}
