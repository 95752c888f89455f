#include "emit/page_layout.h"

enum { MESSAGE_INDENT = 2, DETAIL_INDENT = 4, KILOBYTE = 1000, MEGABYTE = 1000 * KILOBYTE };

// The label's width is given apart, since a coloured label holds bytes that take no room.
static void add_wrapped(Page *page, const char *label, size_t label_width, size_t indent,
                        const char *text) {
    text = text_printable(text);
    const char *first = layout_wrap(text, PAGE_WIDTH - label_width).items[0];
    buffer_printf(&page->text, "%s%s\n", label, first);

    const char *rest = text + strlen(first);
    rest += strspn(rest, " ");
    if (!*rest)
        return;
    Strings lines = layout_wrap(rest, PAGE_WIDTH - indent);
    FOR_EACH (line, lines)
        buffer_printf(&page->text, "%*s%s\n", (int)indent, "", *line);
}

void page_paragraph(Page *page, const char *label, const char *text) {
    size_t width = layout_width(label);
    add_wrapped(page, label, width, width, text);
}

void page_blank_line(Page *page) {
    if (page->text.size && !text_ends(page->text.data, "\n\n"))
        buffer_add_char(&page->text, '\n');
}

static void add_details(Page *page, const Diagnostic *entry) {
    if (!entry->detail)
        return;
    Strings lines = text_words(entry->detail, "\n");
    FOR_EACH (line, lines)
        add_wrapped(page, "  ", MESSAGE_INDENT, DETAIL_INDENT, *line);
}

// The place is a path, and so stays whole even where it has spaces.
static void add_headline(Page *page, const Diagnostic *entry) {
    const char *severity = severity_name(entry->severity);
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

static void add_to_report(Page *page, const Diagnostic *entry) {
    add_headline(page, entry);
    add_details(page, entry);
    if (entry->fix)
        page_paragraph(page, "  fix: ", entry->fix);
}

static const char *placed_message(const Diagnostic *entry) {
    if (!entry->place)
        return entry->message;
    return text_format("%s: %s", entry->place, entry->message);
}

static void add_to_log(Page *page, const Diagnostic *entry) {
    const char *severity = layout_coloured(page, severity_name(entry->severity));
    buffer_printf(&page->text, "gpuarch: %s: %s\n", severity,
                  text_printable(placed_message(entry)));
    add_details(page, entry);
    if (entry->fix)
        buffer_printf(&page->text, "  fix: %s\n", text_printable(entry->fix));
}

static void add_by_severity(Page *page, const Diagnostics *diags, Severity least,
                            void (*add)(Page *page, const Diagnostic *entry)) {
    for (int severity = SEVERITY_ERROR; severity >= (int)least; severity--)
        FOR_EACH (entry, *diags)
            if ((int)entry->severity == severity)
                add(page, entry);
}

void page_diagnostics(Page *page, const Diagnostics *diags) {
    Severity least = SEVERITY_NOTE;
    if (page->hides_notes)
        least = SEVERITY_WARNING;
    add_by_severity(page, diags, least, add_to_report);
}

void page_log(Page *page, const Diagnostics *diags, Severity least) {
    add_by_severity(page, diags, least, add_to_log);
}

const char *size_text(uint64_t bytes) {
    if (bytes < KILOBYTE)
        return text_format("%u B", (unsigned)bytes);
    if (bytes < MEGABYTE)
        return text_format("%.1f kB", (double)bytes / KILOBYTE);
    return text_format("%.1f MB", (double)bytes / MEGABYTE);
}
