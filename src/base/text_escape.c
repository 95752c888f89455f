// Makes someone else's text safe to show or to quote.
#include "base/text.h"

enum { LONGEST_EXCERPT = 200, LONGEST_CHARACTER = 4, REPLACEMENT_CHARACTER = 0xfffd };
enum { CONTINUATION_MASK = 0xc0, CONTINUATION_TAG = 0x80, BITS_PER_CONTINUATION = 6 };

typedef struct {
    uint32_t first;
    uint32_t last;
} CodePointRange;

// How UTF-8 writes the characters of each length: the range of the first byte, and of the values.
static const struct {
    CodePointRange lead;
    CodePointRange values;
} ENCODINGS[LONGEST_CHARACTER] = {
    {{0x00, 0x7f}, {0x0000, 0x007f}},
    {{0xc0, 0xdf}, {0x0080, 0x07ff}},
    {{0xe0, 0xef}, {0x0800, 0xffff}},
    {{0xf0, 0xf7}, {0x10000, 0x10ffff}},
};

static const CodePointRange SURROGATES = {0xd800, 0xdfff};
static const CodePointRange CONTROLS[] = {{0x00, 0x1f}, {0x7f, 0x9f}};
// These reorder or break a line without being seen, so that one name could pass for another.
static const CodePointRange UNSEEN[] = {{0x061c, 0x061c}, {0x200b, 0x200b}, {0x200e, 0x200f},
                                        {0x2028, 0x202e}, {0x2060, 0x206f}, {0xfeff, 0xfeff}};
// YAML takes these for blanks, line breaks or marks, or refuses them.
static const CodePointRange SPECIAL_IN_YAML[] = {
    {0xa0, 0xa0}, {0x2028, 0x2029}, {0xfeff, 0xfeff}, {0xfffe, 0xffff}};

typedef struct {
    uint32_t value; // or the byte, when it is not valid
    size_t size;
    bool is_valid;
} Character;

static bool is_within(uint32_t value, CodePointRange range) {
    return value >= range.first && value <= range.last;
}

static bool is_within_any(uint32_t value, const CodePointRange *ranges, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_within(value, ranges[i]))
            return true;
    return false;
}

static bool is_continuation(char byte) {
    return (byte & CONTINUATION_MASK) == CONTINUATION_TAG;
}

static Character read_character(const char *text) {
    const Character invalid = {.value = (unsigned char)*text, .size = 1};
    for (size_t extra = 0; extra < LONGEST_CHARACTER; extra++) {
        if (!is_within(invalid.value, ENCODINGS[extra].lead))
            continue;
        uint32_t value = invalid.value - ENCODINGS[extra].lead.first;
        for (size_t i = 1; i <= extra; i++) {
            if (!is_continuation(text[i]))
                return invalid;
            value = value << BITS_PER_CONTINUATION |
                    (uint32_t)((unsigned char)text[i] - CONTINUATION_TAG);
        }
        if (!is_within(value, ENCODINGS[extra].values) || is_within(value, SURROGATES))
            return invalid;
        return (Character){value, extra + 1, true};
    }
    return invalid;
}

bool text_is_utf8(const char *text) {
    while (*text) {
        Character character = read_character(text);
        if (!character.is_valid)
            return false;
        text += character.size;
    }
    return true;
}

const char *text_as_utf8(const char *text) {
    if (text_is_utf8(text))
        return text;
    Buffer out = {0};
    while (*text) {
        Character character = read_character(text);
        if (character.is_valid)
            buffer_add_bytes(&out, text, character.size);
        else
            buffer_add(&out, "\xef\xbf\xbd");
        text += character.size;
    }
    return buffer_text(&out);
}

static bool is_control(Character character) {
    return is_within_any(character.value, CONTROLS, COUNT_OF(CONTROLS));
}

static bool is_unseen(Character character) {
    return is_within_any(character.value, UNSEEN, COUNT_OF(UNSEEN));
}

const char *text_printable(const char *text) {
    Buffer out = {0};
    while (*text) {
        Character character = read_character(text);
        if (!character.is_valid || is_control(character))
            buffer_printf(&out, "\\x%02x", (unsigned)character.value);
        else if (is_unseen(character))
            buffer_printf(&out, "\\u%04x", (unsigned)character.value);
        else
            buffer_add_bytes(&out, text, character.size);
        text += character.size;
    }
    return buffer_text(&out);
}

const char *text_excerpt(const char *text) {
    const char *line = text_trim(text_until(text + strspn(text, BLANKS), "\n"));
    if (strlen(line) <= LONGEST_EXCERPT)
        return line;
    // The cut must not fall in the middle of a character.
    int size = LONGEST_EXCERPT;
    while (size > LONGEST_EXCERPT - (LONGEST_CHARACTER - 1) && is_continuation(line[size]))
        size--;
    return text_format("%.*s...", size, line);
}

const char *text_shell_quoted(const char *text) {
    Buffer out = {0};
    buffer_add_char(&out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add(&out, "'\\''");
        else
            buffer_add_char(&out, *text);
    }
    buffer_add_char(&out, '\'');
    return out.data;
}

// The length of the printable ASCII at the start that needs no escape.
static size_t plain_length(const char *text) {
    size_t size = 0;
    while (text[size] >= ' ' && text[size] <= '~' && text[size] != '"' && text[size] != '\\')
        size++;
    return size;
}

// Returns how many bytes of the text it took.
static size_t add_escaped_character(Buffer *out, const char *text) {
    Character character = read_character(text);
    if (!character.is_valid)
        buffer_printf(out, "\\u%04x", (unsigned)REPLACEMENT_CHARACTER);
    else if (is_control(character) || is_unseen(character) ||
             is_within_any(character.value, SPECIAL_IN_YAML, COUNT_OF(SPECIAL_IN_YAML)))
        buffer_printf(out, "\\u%04x", (unsigned)character.value);
    else if (is_one_of(*text, "\"\\"))
        buffer_printf(out, "\\%c", *text);
    else
        buffer_add_bytes(out, text, character.size);
    return character.size;
}

void text_add_double_quoted(Buffer *out, const char *text) {
    buffer_add_char(out, '"');
    while (*text) {
        size_t plain = plain_length(text);
        buffer_add_bytes(out, text, plain);
        text += plain;
        if (*text)
            text += add_escaped_character(out, text);
    }
    buffer_add_char(out, '"');
}

const char *text_double_quoted(const char *text) {
    Buffer out = {0};
    text_add_double_quoted(&out, text);
    return out.data;
}
