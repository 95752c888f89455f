#include "core/report/markdown.h"

#define ALWAYS_MARKUP "\\`*[]<>|&#~$@"
#define MARKUP_AT_LINE_START "+-="

// Other punctuation is left as it is, so that the source reads well in a log too.
static bool would_be_markup(const char *text, size_t at) {
    char character = text[at];
    if (character == '_')
        return !at || !is_alphanumeric(text[at - 1]) || !is_alphanumeric(text[at + 1]);
    // These would make a link or an emoji.
    if (character == ':')
        return text[at + 1] && text[at + 1] != ' ';
    if (character == '.' && at >= strlen("www") &&
        text_starts_nocase(text + at - strlen("www"), "www"))
        return true;
    // These would number a list.
    if (is_one_of(character, ".)"))
        return at == strspn(text, DIGITS) && !is_alphanumeric(text[at + 1]);
    return is_one_of(character, ALWAYS_MARKUP) ||
           (!at && is_one_of(character, MARKUP_AT_LINE_START));
}

static const char *markdown_escaped(const char *text) {
    text = text_trim(text_printable(text));
    Buffer out = {0};
    for (size_t at = 0; text[at]; at++) {
        if (would_be_markup(text, at))
            buffer_add_char(&out, '\\');
        buffer_add_char(&out, text[at]);
    }
    return buffer_text(&out);
}

// A run of backticks that starts as `shortest`, and is longer than any in the text.
static const char *backticks_around(const char *text, const char *shortest) {
    Buffer fence = {0};
    buffer_add(&fence, shortest);
    while (strstr(text, buffer_text(&fence)))
        buffer_add_char(&fence, '`');
    return buffer_text(&fence);
}

static const char *markdown_code(const char *text) {
    text = text_printable(text);
    const char *fence = backticks_around(text, "`");
    const char *padding = strchr(text, '`') ? " " : "";
    return text_format("%s%s%s%s%s", fence, padding, text, padding, fence);
}

void markdown_paragraph(Buffer *out, const char *text) {
    buffer_printf(out, "%s\n", markdown_escaped(text));
}

void markdown_table(Buffer *out, Table table) {
    FOR_EACH (row, table) {
        FOR_EACH (cell, *row)
            buffer_printf(out, "| %s ", markdown_escaped(text_or(*cell, "-")));
        buffer_add(out, "|\n");
        if (row != table.items)
            continue;
        for (size_t column = 0; column < row->count; column++)
            buffer_add(out, "|---");
        buffer_add(out, "|\n");
    }
}

void markdown_finding(Buffer *out, const Diagnostic *entry) {
    buffer_printf(out, "- **%s**: ", finding_label(entry));
    if (entry->place)
        buffer_printf(out, "%s: ", markdown_code(entry->place));
    markdown_paragraph(out, entry->message);
    Strings lines = finding_details(entry);
    FOR_EACH (line, lines)
        buffer_printf(out, "  - %s\n", markdown_escaped(*line));
    if (entry->fix && !entry->accepted_for)
        buffer_printf(out, "  - fix: %s\n", markdown_code(entry->fix));
}

void markdown_block(Buffer *out, Strings lines) {
    const char *text = strings_join(lines, "\n");
    const char *fence = backticks_around(text, "```");
    buffer_printf(out, "%s\n%s\n%s\n", fence, text, fence);
}
