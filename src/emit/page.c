#include "emit/page.h"

#include "base/arena.h"

enum { PAGE_WIDTH = 100, GAP = 2, NARROWEST_COLUMN = 10 };

static bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += starts_character(*text);
    return width;
}

// Breaks at spaces. A longer word, such as a path, is split only when `split_words` says so.
static Strings wrap(const char *text, size_t width, bool split_words) {
    Strings lines = {0};
    do {
        const char *end = text, *space = NULL;
        for (size_t used = 0; *end && (used < width || !starts_character(*end)); end++) {
            used += starts_character(*end);
            space = *end == ' ' && end > text ? end : space;
        }
        if (*end && *end != ' ' && space)
            end = space;
        else if (!split_words)
            end += strcspn(end, " ");
        VEC_PUSH(lines, text_slice(text, (size_t)(end - text)));
        text = end + strspn(end, " ");
    } while (*text);
    return lines;
}

static const char *coloured(const Page *page, const char *word) {
    static const struct {
        const char *words, *code;
    } colours[] = {{"error fails", "1;31"},
                   {"warning jit partial", "1;33"},
                   {"native compatible", "32"},
                   {"note", "36"}};
    for (size_t i = 0; page->colour && i < COUNT_OF(colours); i++)
        if (text_is_among(word, colours[i].words))
            return text_format("\033[%sm%s\033[0m", colours[i].code, word);
    return word;
}

static void add_wrapped(Page *page, const char *label, size_t label_width, size_t indent,
                        const char *text) {
    text = text_printable(text);
    const char *first = wrap(text, PAGE_WIDTH - label_width, false).items[0];
    buffer_printf(&page->text, "%s%s\n", label, first);
    text += strlen(first);
    if (!*(text += strspn(text, " ")))
        return;
    Strings lines = wrap(text, PAGE_WIDTH - indent, false);
    FOR_EACH (line, lines)
        buffer_printf(&page->text, "%*s%s\n", (int)indent, "", *line);
}

void page_paragraph(Page *page, const char *label, const char *text) {
    add_wrapped(page, label, width_of(label), width_of(label), text);
}

void page_blank_line(Page *page) {
    if (page->text.size && !text_ends(page->text.data, "\n\n"))
        buffer_add_char(&page->text, '\n');
}

void table_add_row(Table *table, const char *const *cells, size_t count) {
    Strings row = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(row, cells[i]);
    VEC_PUSH(*table, row);
}

static const char *cell_text(const char *cell) {
    return cell ? text_printable(cell) : "-";
}

static size_t *column_widths(Table table, size_t columns) {
    size_t *widths = arena_array(columns, sizeof *widths), total = GAP * (columns - 1);
    for (size_t c = 0; c < columns; c++) {
        FOR_EACH (row, table) {
            size_t width = width_of(cell_text(row->items[c]));
            widths[c] = width > widths[c] ? width : widths[c];
        }
        widths[c] = widths[c] < PAGE_WIDTH ? widths[c] : PAGE_WIDTH;
        total += widths[c];
    }
    for (; total > PAGE_WIDTH; total--) {
        size_t widest = 0;
        for (size_t c = 0; c < columns; c++)
            widest = widths[c] >= widths[widest] ? c : widest;
        if (widths[widest] <= NARROWEST_COLUMN)
            break;
        widths[widest]--;
    }
    return widths;
}

static void add_row(Page *page, Strings row, const size_t *widths) {
    Strings *cells = arena_array(row.count, sizeof *cells);
    size_t height = 0;
    for (size_t c = 0; c < row.count; c++) {
        cells[c] = wrap(cell_text(row.items[c]), widths[c], true);
        height = cells[c].count > height ? cells[c].count : height;
    }
    for (size_t line = 0; line < height; line++) {
        size_t padding = 0;
        for (size_t c = 0; c < row.count; c++) {
            const char *piece = line < cells[c].count ? cells[c].items[line] : "";
            if (*piece) {
                buffer_printf(&page->text, "%*s%s", (int)padding, "", coloured(page, piece));
                padding = 0;
            }
            padding += widths[c] - width_of(piece) + GAP;
        }
        buffer_add_char(&page->text, '\n');
    }
}

void page_table(Page *page, Table table) {
    const size_t *widths = column_widths(table, table.items[0].count);
    page_blank_line(page);
    FOR_EACH (row, table)
        add_row(page, *row, widths);
    page_blank_line(page);
}

static void add_diagnostic(Page *page, const Diagnostic *entry, const char *prefix) {
    const char *severity = severity_name(entry->severity);
    const char *label = text_format("%s%s: ", prefix, coloured(page, severity));
    const char *text =
        entry->place ? text_format("%s: %s", entry->place, entry->message) : entry->message;
    // On standard error a message stays on one line, for grep and for editors.
    if (*prefix)
        buffer_printf(&page->text, "%s%s\n", label, text_printable(text));
    else
        add_wrapped(page, label, strlen(severity) + 2, 2, text);
    Strings details = text_words(entry->detail ? entry->detail : "", "\n");
    FOR_EACH (line, details)
        add_wrapped(page, "  ", 2, 4, *line);
    if (entry->fix && *prefix)
        buffer_printf(&page->text, "  fix: %s\n", text_printable(entry->fix));
    else if (entry->fix)
        page_paragraph(page, "  fix: ", entry->fix);
}

void page_diagnostics(Page *page, const Diagnostics *diags, const char *prefix, Severity least) {
    for (int severity = SEVERITY_ERROR; severity >= (int)least; severity--)
        FOR_EACH (entry, *diags)
            if ((int)entry->severity == severity)
                add_diagnostic(page, entry, prefix);
}

const char *size_text(uint64_t bytes) {
    if (bytes < 1000)
        return text_format("%u B", (unsigned)bytes);
    if (bytes < 1000000)
        return text_format("%.1f kB", (double)bytes / 1e3);
    return text_format("%.1f MB", (double)bytes / 1e6);
}
