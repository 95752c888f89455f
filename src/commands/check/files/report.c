#include "commands/check/files/report.h"

#include "core/report/plan_report.h"
#include "os/path.h"

enum {
    GAP = 2,
    WIDEST_LABEL = 60, // a wider one has a line to itself, so that no path is cut
};

typedef struct {
    const char *label;
    const Subject *subject;
} Row;

typedef struct {
    const char *heading;
    size_t label_width;
    VEC(Row) rows;
    Fleet fleet;
} Matrix;

// A group's column.
typedef struct {
    size_t group;
    const char *heading;
    size_t width;
} Column;

typedef VEC(Column) Columns;

// What is left out before the paths that one folder or image holds: all but its own name. A path
// that the user typed in a relative form stays as it is.
static const char *common_start(Strings operands) {
    if (operands.count != 1)
        return "";
    char *operand = text_copy(operands.items[0]);
    bool is_absolute = is_one_of(*operand, "/\\") || (*operand && operand[1] == ':');
    if (!is_absolute)
        return "";
    while (text_ends(operand, "/") && operand[1])
        operand[strlen(operand) - 1] = '\0';
    return text_slice(operand, (size_t)(path_name(operand) - operand));
}

static const char *relative_path(const char *path, Strings operands) {
    if (operands.count != 1 || text_equal(path, operands.items[0]) ||
        !text_starts(path, operands.items[0]))
        return path;
    return text_or(text_after(path, common_start(operands)), path);
}

// A file of a package goes by the path that its record gives it.
static const char *short_path(const InspectedFile *file, Strings operands) {
    const char *path = file->found->code.path;
    if (file->package && file->found->how != FOUND_NAMED &&
        text_starts(path, file->package->root.text))
        return text_after(path, file->package->root.text);
    return relative_path(path, operands);
}

static const char *heading_for(Subjects subjects) {
    size_t packages = 0;
    FOR_EACH (subject, subjects)
        if (subject->package)
            packages++;
    if (!packages)
        return "FILE";
    if (packages == subjects.count)
        return "PACKAGE";
    return "PACKAGE OR FILE";
}

// The titles that stand for several packages, as they do in two environments.
static Map repeated_titles(Subjects subjects) {
    Map seen = {0};
    Map repeated = {0};
    FOR_EACH (subject, subjects) {
        if (!subject->package)
            continue;
        const char *title = package_title(subject->package);
        if (map_get(&seen, title))
            map_set(&repeated, title, subject);
        map_set(&seen, title, subject);
    }
    return repeated;
}

static const char *label_of(const Subject *subject, const Map *repeated, Strings operands) {
    if (!subject->package)
        return short_path(subject->files.items[0], operands);
    const char *title = package_title(subject->package);
    if (map_get(repeated, title))
        return text_format("%s in %s", title, relative_path(subject->package->root.text, operands));
    return title;
}

// Packages come first, by name. Files keep the order in which they were found.
static int compare_rows(const void *first, const void *second) {
    const Row *a = first;
    const Row *b = second;
    if (a->subject->package && b->subject->package)
        return text_compare_nocase(a->label, b->label);
    if (a->subject->package)
        return -1;
    if (b->subject->package)
        return 1;
    return (a->subject > b->subject) - (a->subject < b->subject);
}

static Matrix matrix_of(const FilesReport *report) {
    Subjects subjects = report->inspection->subjects;
    Map repeated = repeated_titles(subjects);
    Matrix matrix = {.heading = heading_for(subjects), .fleet = report->inspection->fleet};
    matrix.label_width = layout_width(matrix.heading);
    FOR_EACH (subject, subjects) {
        const char *label = text_printable(label_of(subject, &repeated, report->operands));
        if (layout_width(label) <= WIDEST_LABEL)
            matrix.label_width = size_max(matrix.label_width, layout_width(label));
        VEC_PUSH(matrix.rows, (Row){label, subject});
    }
    VEC_SORT(matrix.rows, compare_rows);
    return matrix;
}

static const char *cell_of(const Row *row, size_t group) {
    const InspectedFile *worst = subject_worst(row->subject, group);
    if (!worst)
        return "unused";
    return verdict_name(worst->check.outcomes.items[group].judgement.verdict);
}

static Column column_of(const Matrix *matrix, size_t group) {
    Column column = {group, text_printable(matrix->fleet.items[group].name)};
    column.width = layout_width(column.heading);
    FOR_EACH (row, matrix->rows)
        column.width = size_max(column.width, strlen(cell_of(row, group)));
    return column;
}

// Writes the text after the spaces that are owed, and returns those that its column then owes.
static size_t add_cell(Page *page, size_t owed, const char *text, size_t width) {
    buffer_printf(&page->text, "%*s%s", (int)owed, "", layout_coloured(page, text));
    return width - layout_width(text) + GAP;
}

static size_t add_label(Page *page, const char *label, size_t width) {
    buffer_add(&page->text, label);
    if (layout_width(label) <= width)
        return width - layout_width(label) + GAP;
    buffer_add_char(&page->text, '\n');
    return width + GAP;
}

static void write_table(const Matrix *matrix, Columns columns, Page *page) {
    page_blank_line(page);
    size_t owed = add_label(page, matrix->heading, matrix->label_width);
    FOR_EACH (column, columns)
        owed = add_cell(page, owed, column->heading, column->width);
    buffer_add_char(&page->text, '\n');
    FOR_EACH (row, matrix->rows) {
        owed = add_label(page, row->label, matrix->label_width);
        FOR_EACH (column, columns)
            owed = add_cell(page, owed, cell_of(row, column->group), column->width);
        buffer_add_char(&page->text, '\n');
    }
    page_blank_line(page);
}

// A fleet that is too wide for one table gets several.
static void write_matrix(const Matrix *matrix, Page *page) {
    Columns columns = {0};
    size_t width = matrix->label_width;
    for (size_t group = 0; group < matrix->fleet.count; group++) {
        Column column = column_of(matrix, group);
        if (columns.count && width + GAP + column.width > PAGE_WIDTH) {
            write_table(matrix, columns, page);
            columns.count = 0;
            width = matrix->label_width;
        }
        VEC_PUSH(columns, column);
        width += GAP + column.width;
    }
    write_table(matrix, columns, page);
}

static Diagnostics with_short_places(const FilesReport *report) {
    Map files = {0};
    FOR_EACH (file, report->inspection->files)
        map_set(&files, file->found->code.path, file);
    Diagnostics shortened = diag_like(report->diags);
    FOR_EACH (entry, *report->diags)
        VEC_PUSH(shortened, *entry);
    FOR_EACH (entry, shortened) {
        if (!entry->place)
            continue;
        const InspectedFile *file = map_get(&files, entry->place);
        if (file)
            entry->place = short_path(file, report->operands);
        else
            entry->place = relative_path(entry->place, report->operands);
    }
    return shortened;
}

static const char *summary_of(const Inspection *inspection) {
    uint64_t bytes = 0;
    uint64_t unneeded = 0;
    FOR_EACH (file, inspection->files) {
        bytes += file->check.bytes;
        unneeded += file->check.unneeded_bytes;
    }
    const char *summary =
        text_format("Read %s, %zu with GPU code: %s, of which no group needs %s.",
                    text_counted(inspection->files_read, "file"), inspection->files.count,
                    size_text(bytes), size_text(unneeded));
    if (!inspection->unread.count)
        return summary;
    return text_format("%s Left %s unread.", summary,
                       text_counted(inspection->unread.count, "file"));
}

void files_report_page(const FilesReport *report, Page *page) {
    Matrix matrix = matrix_of(report);
    if (matrix.rows.count)
        write_matrix(&matrix, page);
    Diagnostics diags = with_short_places(report);
    page_diagnostics(page, &diags);
    page_entries_to_accept(page, &diags);
    page_blank_line(page);
    page_paragraph(page, "", summary_of(report->inspection));
}

static void write_kernel(Json *json, const FlawedKernel *kernel) {
    json_open(json, NULL, '{');
    json_string(json, "name", kernel->name);
    json_string(json, "source", kernel->source);
    json_string(json, "flaw", kernel_flaw_name(kernel->flaw));
    json_close(json, '}');
}

static void write_kernels(Json *json, const CodeFile *code, const Group *group) {
    if (!code->kernels_examined) {
        json_string(json, "empty_kernels", NULL);
        json_string(json, "absent_kernels", NULL);
        json_string(json, "kernels", NULL);
        return;
    }
    FlawedKernels kernels = code_file_flawed_kernels(code, group);
    size_t absent = 0;
    FOR_EACH (kernel, kernels)
        if (kernel->flaw == KERNEL_ABSENT)
            absent++;
    json_number(json, "empty_kernels", (int64_t)(kernels.count - absent));
    json_number(json, "absent_kernels", (int64_t)absent);
    json_open(json, "kernels", '[');
    FOR_EACH (kernel, kernels)
        write_kernel(json, kernel);
    json_close(json, ']');
}

static void write_groups(Json *json, const InspectedFile *file) {
    json_open(json, "groups", '[');
    for (size_t group = 0; group < file->check.outcomes.count; group++) {
        Outcome outcome = file_outcome(file, group);
        json_open(json, NULL, '{');
        plan_json_outcome(json, &outcome);
        json_bool(json, "used", file_is_used(file, group));
        write_kernels(json, &file->found->code, outcome.group);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_file(Json *json, const InspectedFile *file) {
    const FileCheck *check = &file->check;
    Package package = {0};
    if (file->package)
        package = *file->package;
    json_open(json, NULL, '{');
    json_string(json, "path", check->file->path);
    json_string(json, "package", package.name);
    json_string(json, "package_version", package.version);
    json_string(json, "needed_by", file->found->needed_by.text);
    json_string(json, "toolkit", version_text(check->file->toolkit));
    json_strings(json, "targets", targets_names(check->targets));
    json_number(json, "containers", (int64_t)check->containers);
    json_number(json, "bytes", (int64_t)check->bytes);
    json_number(json, "unneeded_bytes", (int64_t)check->unneeded_bytes);
    write_groups(json, file);
    json_close(json, '}');
}

static void write_unread(Json *json, UnreadFiles unread) {
    json_open(json, "unread", '[');
    FOR_EACH (each, unread) {
        json_open(json, NULL, '{');
        json_string(json, "path", each->path);
        json_string(json, "reason", each->reason);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static bool send_file(Json *json, const InspectedFile *file, PieceWriter write, void *context) {
    Buffer *outer_text = json->out;
    Buffer piece = {0};
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    json->out = &piece;
    write_file(json, file);
    json->out = outer_text;
    arena_use(outer);
    bool is_written = write(context, &piece);
    arena_release(scratch);
    return is_written;
}

bool files_report_json(const FilesReport *report, PieceWriter write, void *context) {
    const Inspection *inspection = report->inspection;
    Buffer text = {0};
    Json json = json_begin(&text);
    json_number(&json, "files_read", (int64_t)inspection->files_read);
    json_open(&json, "files", '[');
    if (!write(context, &text))
        return false;
    FOR_EACH (file, inspection->files)
        if (!send_file(&json, file, write, context))
            return false;

    buffer_clear(&text);
    json_close(&json, ']');
    write_unread(&json, inspection->unread);
    json_end(&json, report->diags);
    return write(context, &text);
}
