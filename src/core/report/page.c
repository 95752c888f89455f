#include "core/report/page.h"

#include "base/arena.h"
#include "os/env.h"
#include "os/handle.h"

#define LOWER_CASE_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define FIX_LABEL "  fix: "
#define COMMAND_STARTS "pip uv conda export RUN ENV"

enum { PAGE_WIDTH = 100 };
enum { MESSAGE_INDENT = 2, DETAIL_INDENT = 4, COLUMN_GAP = 2, NARROWEST_COLUMN = 10 };
enum { WIDEST_LABEL = 60 }; // in a matrix, a wider label has a line to itself
enum { KILOBYTE = 1000, MEGABYTE = 1000 * KILOBYTE };
enum { UTF8_KIND_MASK = 0xc0, UTF8_CONTINUATION = 0x80 };

typedef struct {
    const char *words;
    const char *escape_code;
} WordColour;

static const WordColour WORD_COLOURS[] = {
    {"error fails", "1;31"},
    {"warning jit partial", "1;33"},
    {"native compatible", "32"},
    {"note accepted", "36"},
};

static bool continues_character(char byte) {
    return (byte & UTF8_KIND_MASK) == UTF8_CONTINUATION;
}

// The columns that UTF-8 text takes, at one for each character.
static size_t layout_width(const char *text) {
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

// What becomes of a word that is wider than a line, such as a path.
typedef enum { KEEP_WORDS_WHOLE, CUT_WIDE_WORDS } WideWords;

static Strings layout_wrap(const char *text, size_t width, WideWords wide_words) {
    Strings lines = {0};
    do {
        const char *end = break_within_width(text, width);
        if (wide_words == KEEP_WORDS_WHOLE)
            end += strcspn(end, " ");
        VEC_PUSH(lines, text_slice(text, (size_t)(end - text)));
        text = end + strspn(end, " ");
    } while (*text);
    return lines;
}

// A verdict or a severity in its colour, if the page has colours. Any other word stays as it is.
static const char *layout_coloured(const Page *page, const char *word) {
    if (!page->colour)
        return word;
    for (size_t i = 0; i < COUNT_OF(WORD_COLOURS); i++)
        if (text_is_among(word, WORD_COLOURS[i].words))
            return text_format("\033[%sm%s\033[0m", WORD_COLOURS[i].escape_code, word);
    return word;
}

// The severity, or "accepted".
static const char *finding_label(const Diagnostic *entry) {
    return entry->accepted_for ? "accepted" : severity_name(entry->severity);
}

// The lines of the detail, after the reason of an accepted finding.
static Strings finding_details(const Diagnostic *entry) {
    Strings lines = {0};
    if (entry->accepted_for)
        VEC_PUSH(lines, text_format("reason: %s",
                                    strings_join(text_words(entry->accepted_for, BLANKS), " ")));
    strings_add_all(&lines, text_words(text_or(entry->detail, ""), "\n"));
    return lines;
}

// GitHub's Markdown. No text that is passed in can become markup.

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

static void markdown_paragraph(Buffer *out, const char *text) {
    buffer_printf(out, "%s\n", markdown_escaped(text));
}

static void markdown_table(Page *page, Table table) {
    Buffer *out = &page->text;
    page_blank_line(page);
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
    page_blank_line(page);
}

static void markdown_finding(Buffer *out, const Diagnostic *entry) {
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

// The label's width is given apart, since a coloured label holds bytes that take no room.
static void add_wrapped(Page *page, const char *label, size_t label_width, size_t indent,
                        const char *text) {
    text = text_printable(text);
    const char *first = layout_wrap(text, PAGE_WIDTH - label_width, KEEP_WORDS_WHOLE).items[0];
    buffer_printf(&page->text, "%s%s\n", label, first);

    const char *rest = text + strlen(first);
    rest += strspn(rest, " ");
    if (!*rest)
        return;
    Strings lines = layout_wrap(rest, PAGE_WIDTH - indent, KEEP_WORDS_WHOLE);
    FOR_EACH (line, lines)
        buffer_printf(&page->text, "%*s%s\n", (int)indent, "", *line);
}

void page_paragraph(Page *page, const char *label, const char *text) {
    size_t width = layout_width(label);
    if (page->is_markdown) {
        page_blank_line(page);
        markdown_paragraph(&page->text, text_format("%s%s", label, text));
        page_blank_line(page);
    } else {
        add_wrapped(page, label, width, width, text);
    }
}

void page_blank_line(Page *page) {
    if (page->text.size && !text_ends(page->text.data, "\n\n"))
        buffer_add_char(&page->text, '\n');
}

void page_block(Page *page, Strings lines) {
    const char *text = strings_join(lines, "\n");
    if (page->is_markdown) {
        const char *fence = backticks_around(text, "```");
        text = text_format("%s\n%s\n%s", fence, text, fence);
    }
    buffer_printf(&page->text, "%s\n", text);
}

static void add_details(Page *page, const Diagnostic *entry) {
    Strings lines = finding_details(entry);
    FOR_EACH (line, lines)
        add_wrapped(page, "  ", MESSAGE_INDENT, DETAIL_INDENT, *line);
}

// The place is a path, and so stays whole even where it has spaces.
static void add_headline(Page *page, const Diagnostic *entry) {
    const char *severity = finding_label(entry);
    const char *place = "";
    if (entry->place)
        place = text_format(" %s:", text_printable(entry->place));
    const char *label = text_format("%s:%s", layout_coloured(page, severity), place);
    size_t width = layout_width(text_format("%s:%s ", severity, place));
    if (entry->place && width + strcspn(entry->message, " ") > PAGE_WIDTH) {
        buffer_printf(&page->text, "%s\n", label);
        add_wrapped(page, "  ", MESSAGE_INDENT, MESSAGE_INDENT, entry->message);
    } else {
        add_wrapped(page, text_format("%s ", label), width, MESSAGE_INDENT, entry->message);
    }
}

// A command that ends the fix is never wrapped, so that it can be pasted.
static void add_fix(Page *page, const char *fix) {
    const char *command = fix;
    while (command && !text_is_among(text_until(command, " "), COMMAND_STARTS))
        command = text_past(command, ": ");
    if (!command || layout_width(FIX_LABEL) + layout_width(fix) <= PAGE_WIDTH) {
        page_paragraph(page, FIX_LABEL, fix);
    } else if (command == fix) {
        buffer_printf(&page->text, "%s%s\n", FIX_LABEL, text_printable(fix));
    } else {
        page_paragraph(page, FIX_LABEL, text_slice(fix, (size_t)(command - fix) - strlen(" ")));
        buffer_printf(&page->text, "%*s%s\n", (int)strlen(FIX_LABEL), "", text_printable(command));
    }
}

static void add_to_report(Page *page, const Diagnostic *entry) {
    if (page->is_markdown) {
        markdown_finding(&page->text, entry);
        return;
    }
    add_headline(page, entry);
    add_details(page, entry);
    if (entry->fix && !entry->accepted_for)
        add_fix(page, entry->fix);
}

const char *placed_message(const Diagnostic *entry) {
    if (!entry->place)
        return entry->message;
    return text_format("%s: %s", entry->place, entry->message);
}

static void add_to_log(Page *page, const Diagnostic *entry) {
    const char *severity = layout_coloured(page, finding_label(entry));
    buffer_printf(&page->text, "gpuarch: %s: %s\n", severity,
                  text_printable(placed_message(entry)));
    add_details(page, entry);
    if (entry->fix && !entry->accepted_for)
        buffer_printf(&page->text, "  fix: %s\n", text_printable(entry->fix));
}

// The failure under --strict speaks of the warnings, and so stands after them.
static int rank_on_page(const Diagnostic *entry) {
    return text_equal(entry->code, "strict") ? SEVERITY_WARNING : (int)entry->severity;
}

static void add_by_severity(Page *page, const Diagnostics *diags, Severity least,
                            void (*add)(Page *page, const Diagnostic *entry)) {
    for (int severity = SEVERITY_ERROR; severity >= (int)least; severity--)
        FOR_EACH (entry, *diags)
            if (rank_on_page(entry) == severity)
                add(page, entry);
}

void page_diagnostics(Page *page, const Diagnostics *diags) {
    Severity least = page->hides_notes ? SEVERITY_WARNING : SEVERITY_NOTE;
    add_by_severity(page, diags, least, add_to_report);
}

void page_log(Page *page, const Diagnostics *diags, Severity least) {
    add_by_severity(page, diags, least, add_to_log);
}

void page_entries_to_accept(Page *page, const Diagnostics *diags) {
    Strings entries = diag_entries_to_accept(diags);
    if (!entries.count)
        return;
    Strings lines = {0};
    const char *where = "to the accept list of";
    if (!diags->grading.accepted.count) {
        where = "to";
        VEC_PUSH(lines, "accept:");
    }
    FOR_EACH (entry, entries)
        VEC_PUSH(lines, text_format("  %s", *entry));
    page_blank_line(page);
    page_paragraph(
        page, "",
        text_format("If a finding is known and wanted, add its entry %s the inventory:", where));
    page_block(page, lines);
}

const char *size_text(uint64_t bytes) {
    if (bytes < KILOBYTE)
        return text_format("%u B", (unsigned)bytes);
    if (bytes < MEGABYTE)
        return text_format("%.1f kB", (double)bytes / KILOBYTE);
    return text_format("%.1f MB", (double)bytes / MEGABYTE);
}

void table_add_row(Table *table, const char *const *cells, size_t count) {
    Strings row = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(row, cells[i]);
    VEC_PUSH(*table, row);
}

static const char *cell_text(const char *cell) {
    if (!cell)
        return "-";
    // A matrix may have a million cells, nearly all of them plain words.
    if (text_is_made_of(cell, LOWER_CASE_LETTERS))
        return cell;
    return text_printable(cell);
}

static size_t widest_cell(Table table, size_t column) {
    size_t widest = 0;
    FOR_EACH (row, table)
        widest = size_max(widest, layout_width(cell_text(row->items[column])));
    return widest;
}

// Of equally wide columns, it gives the last.
static size_t widest_column(const size_t *widths, size_t columns) {
    size_t widest = 0;
    for (size_t column = 0; column < columns; column++)
        if (widths[column] >= widths[widest])
            widest = column;
    return widest;
}

static size_t *column_widths(Table table) {
    size_t columns = table.items[0].count;
    size_t *widths = arena_array(columns, sizeof *widths);
    size_t total = COLUMN_GAP * (columns - 1);
    for (size_t column = 0; column < columns; column++) {
        widths[column] = size_min(widest_cell(table, column), PAGE_WIDTH);
        total += widths[column];
    }
    for (; total > PAGE_WIDTH; total--) {
        size_t widest = widest_column(widths, columns);
        if (widths[widest] <= NARROWEST_COLUMN)
            break;
        widths[widest]--;
    }
    return widths;
}

// Spaces are written only before text, so that no line ends in them.
static void add_table_line(Page *page, const Strings *cells, const size_t *widths, size_t columns,
                           size_t line) {
    size_t padding = 0;
    for (size_t column = 0; column < columns; column++) {
        const char *piece = "";
        if (line < cells[column].count)
            piece = cells[column].items[line];
        if (*piece) {
            buffer_printf(&page->text, "%*s%s", (int)padding, "", layout_coloured(page, piece));
            padding = 0;
        }
        padding += widths[column] - layout_width(piece) + COLUMN_GAP;
    }
    buffer_add_char(&page->text, '\n');
}

static void add_wrapped_row(Page *page, Strings row, const size_t *widths) {
    Strings *cells = arena_array(row.count, sizeof *cells);
    size_t height = 0;
    for (size_t column = 0; column < row.count; column++) {
        cells[column] = layout_wrap(cell_text(row.items[column]), widths[column], CUT_WIDE_WORDS);
        height = size_max(height, cells[column].count);
    }
    for (size_t line = 0; line < height; line++)
        add_table_line(page, cells, widths, row.count, line);
}

void page_table(Page *page, Table table) {
    if (page->is_markdown) {
        markdown_table(page, table);
        return;
    }
    const size_t *widths = column_widths(table);
    page_blank_line(page);
    FOR_EACH (row, table)
        add_wrapped_row(page, *row, widths);
    page_blank_line(page);
}

static size_t width_for_matrix(void) {
    int stated;
    if (text_to_number(text_or(env_get("COLUMNS"), ""), &stated) && stated)
        return (size_t)stated;
    return size_max(file_terminal_columns(file_standard_output()), PAGE_WIDTH);
}

static size_t widest_label(Table table) {
    size_t widest = 0;
    FOR_EACH (row, table) {
        size_t width = layout_width(cell_text(row->items[0]));
        if (width <= WIDEST_LABEL)
            widest = size_max(widest, width);
    }
    return widest;
}

// Writes the labels, and the columns from `first` up to `end`.
static void add_matrix_part(Page *page, Table table, const size_t *widths, size_t first,
                            size_t end) {
    page_blank_line(page);
    FOR_EACH (row, table) {
        const char *label = cell_text(row->items[0]);
        buffer_add(&page->text, label);
        size_t padding = widths[0] + COLUMN_GAP;
        if (layout_width(label) > widths[0])
            buffer_add_char(&page->text, '\n');
        else
            padding -= layout_width(label);
        for (size_t column = first; column < end; column++) {
            const char *cell = cell_text(row->items[column]);
            buffer_printf(&page->text, "%*s%s", (int)padding, "", layout_coloured(page, cell));
            padding = widths[column] - layout_width(cell) + COLUMN_GAP;
        }
        buffer_add_char(&page->text, '\n');
    }
    page_blank_line(page);
}

void page_matrix(Page *page, Table table) {
    if (page->is_markdown) {
        markdown_table(page, table);
        return;
    }
    size_t columns = table.items[0].count;
    size_t *widths = arena_array(columns, sizeof *widths);
    widths[0] = widest_label(table);
    size_t room = width_for_matrix();
    size_t first = 1;
    size_t taken = widths[0];
    for (size_t column = 1; column < columns; column++) {
        widths[column] = widest_cell(table, column);
        if (column > first && taken + COLUMN_GAP + widths[column] > room) {
            add_matrix_part(page, table, widths, first, column);
            first = column;
            taken = widths[0];
        }
        taken += COLUMN_GAP + widths[column];
    }
    add_matrix_part(page, table, widths, first, columns);
}
