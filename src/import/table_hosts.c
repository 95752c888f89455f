#include "import/table_hosts.h"

#include "import/host_range.h"
#include "import/table_columns.h"
#include "model/hostlist.h"

static void warn_of_cut(HostCells *cells, const char *cell, const char *place) {
    if (cells->has_warned_of_cut)
        return;
    cells->has_warned_of_cut = true;
    Diagnostic *warning = diag_warning(
        cells->table->input->survey->diags, "hosts-cut",
        "the host list '%s' was cut, so its GPUs are kept without hosts", text_excerpt(cell));
    warning->place = place;
    warning->fix = "give the column no width";
}

static void note_unread(HostCells *cells, const char *cell, const char *place) {
    if (cells->has_noted_unread || !strpbrk(cell, DIGITS))
        return;
    cells->has_noted_unread = true;
    Diagnostic *note =
        diag_note(cells->table->input->survey->diags, "hosts-unread",
                  "'%s' is no host list, so such rows give GPUs without hosts", text_excerpt(cell));
    note->place = place;
    note->fix = "write hosts like gpu[01-04],viz1";
}

static void note_possible_range(HostCells *cells, const char *cell, const char *place) {
    if (cells->has_noted_dash)
        return;
    const char *range = host_name_as_range(cell);
    if (!range)
        return;
    cells->has_noted_dash = true;
    Diagnostic *note = diag_note(cells->table->input->survey->diags, "hosts-unread",
                                 "took '%s', and any name like it, for one host", cell);
    note->place = place;
    note->fix = text_format("for a range, write %s", range);
}

// "Login nodes" describes the hosts, but does not name them.
static bool names_hosts(const Table *table, const char *cell) {
    if (table->style != TABLE_DOCUMENT && !strchr(cell, ' '))
        return *cell != '\0';
    if (!text_looks_like_hosts(cell) && strpbrk(cell, " ,()*/{"))
        return false;
    size_t count;
    return is_letter(*cell) && !hostlist_count(cell, &count);
}

const char *host_cell_read(HostCells *cells, const char *cell, const char *place) {
    bool is_typed = cells->table->style != TABLE_LISTING;
    cell = without_slot(cell);
    const char *bracket = strrchr(cell, '[');
    if (bracket && !strchr(bracket, ']') && !is_typed) {
        warn_of_cut(cells, cell, place);
        return NULL;
    }
    if (is_typed)
        cell = host_ranges_as_hostlist(cell);
    if (!names_hosts(cells->table, cell)) {
        note_unread(cells, cell, place);
        return NULL;
    }
    if (is_typed)
        note_possible_range(cells, cell, place);
    return cell;
}
