#include "commands/check/files/report.h"

#include "core/report/plan_report.h"
#include "os/path.h"

#define COMPILES_AT_RUN_TIME " (compiles at run time)"

// A row of the table: the stored code of an item, or the compiler of a package.
typedef struct {
    const Package *package; // optional
    Location location;
    const CheckedItem *item;     // in the table, one of these two ...
    const CompilerRow *compiler; // ... is NULL
    const ImageFleets *images;
    size_t order;
    const char *label;
} ReportRow;

typedef VEC(ReportRow) ReportRows;

// What is left out before the paths that one folder or image holds: all but its own name. A path
// that the user typed in a relative form stays as it is.
static const char *start_before_operand(Strings operands) {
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

static const char *path_below_operand(const char *path, Strings operands) {
    if (operands.count != 1 || text_equal(path, operands.items[0]) ||
        !text_starts(path, operands.items[0]))
        return path;
    return text_or(text_after(path, start_before_operand(operands)), path);
}

static ReportRows report_rows(const Inspection *inspection) {
    ReportRows rows = {0};
    FOR_EACH (item, inspection->items)
        VEC_PUSH(rows, (ReportRow){item->package, item->files.items[0]->found->location, item, NULL,
                                   &inspection->images, rows.count});
    FOR_EACH (row, inspection->compiler_rows)
        VEC_PUSH(rows, (ReportRow){row->package, row->location, NULL, row, &inspection->images,
                                   rows.count});
    return rows;
}

// The names that stand for several packages, as they do in two environments or two wheels.
static Map repeated_package_names(ReportRows rows) {
    Map seen = {0};
    Map repeated = {0};
    FOR_EACH (row, rows) {
        if (!row->package)
            continue;
        const ReportRow *earlier = map_get(&seen, row->package->name);
        if (earlier && earlier->package != row->package)
            map_set(&repeated, row->package->name, row);
        map_set(&seen, row->package->name, row);
    }
    return repeated;
}

// Packages come first, by name. Files keep the order in which they were found.
static int compare_report_rows(const void *first, const void *second) {
    const ReportRow *a = first;
    const ReportRow *b = second;
    if (a->package && b->package)
        return text_compare_nocase(a->label, b->label);
    if (a->package || b->package)
        return a->package ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void label_report_rows(ReportRows rows, const Map *repeated, Strings operands) {
    FOR_EACH (row, rows) {
        const Package *package = row->package;
        if (!package)
            row->label = path_below_operand(row->location.text, operands);
        else if (map_get(repeated, package->name))
            row->label = text_format("%s in %s", package_title(package),
                                     path_below_operand(package->root.text, operands));
        else
            row->label = package_title(package);
        if (row->compiler)
            row->label = text_format("%s%s", row->label, COMPILES_AT_RUN_TIME);
    }
    VEC_SORT(rows, compare_report_rows);
}

static const char *heading_for_rows(ReportRows rows) {
    if (!rows.items[0].package)
        return "FILE";
    return VEC_LAST(rows)->package ? "PACKAGE" : "PACKAGE OR FILE";
}

// The outcome of the row's stored code, unless its compiler fails or it has no such code. False
// where the row has no code that the group would load.
static bool report_row_outcome(const ReportRow *row, size_t group, Outcome *outcome) {
    bool is_used = row->item && item_outcome(row->item, group, outcome);
    if (row->compiler) {
        const Outcome *compiled = &row->compiler->outcomes.items[group];
        if (!is_used || (!outcome_runs(compiled) && outcome_runs(outcome)))
            *outcome = *compiled;
        is_used = true;
    }
    if (is_used)
        image_stop_outcome(row->images, row->location, outcome);
    return is_used;
}

static bool report_row_verdict(const ReportRow *row, size_t group, Verdict *verdict) {
    Outcome outcome = {0};
    Arena *scratch = arena_mark();
    bool is_used = report_row_outcome(row, group, &outcome);
    arena_release(scratch);
    *verdict = outcome.judgement.verdict;
    return is_used;
}

// The members of a range share a column where they agree in every row. A cubin of a member's family
// is as good as its own.
static GroupFolds report_columns(ReportRows rows, Fleet fleet) {
    Strings keys = {0};
    for (size_t group = 0; group < fleet.count; group++) {
        Buffer key = {0};
        for (size_t row = 0; fleet.items[group].range && row < rows.count; row++) {
            Verdict verdict;
            if (!report_row_verdict(&rows.items[row], group, &verdict))
                buffer_add(&key, "unused");
            buffer_add(&key,
                       verdict_name(verdict == VERDICT_NATIVE ? VERDICT_COMPATIBLE : verdict));
        }
        VEC_PUSH(keys, buffer_text(&key));
    }
    return fleet_fold(fleet, keys);
}

static const char *report_cell(const ReportRow *row, const GroupFold *column) {
    Verdict worst = VERDICT_NATIVE;
    FOR_EACH (group, column->members) {
        Verdict verdict;
        if (!report_row_verdict(row, *group, &verdict))
            return "unused";
        worst = verdict > worst ? verdict : worst;
    }
    return verdict_name(worst);
}

static Table verdict_table(ReportRows rows, Fleet fleet) {
    GroupFolds columns = report_columns(rows, fleet);
    Table table = {0};
    TABLE_ROW(&table, heading_for_rows(rows));
    FOR_EACH (column, columns)
        VEC_PUSH(table.items[0], column->label);
    FOR_EACH (row, rows) {
        Strings cells = {arena_array(columns.count + 1, sizeof(char *)), 0, columns.count + 1};
        VEC_PUSH(cells, row->label);
        FOR_EACH (column, columns)
            VEC_PUSH(cells, report_cell(row, column));
        VEC_PUSH(table, cells);
    }
    return table;
}

// A file goes by its path in its package, where that leaves no doubt which file it is.
static const char *short_place(const char *place, const InspectedFile *file, const Map *repeated,
                               Strings operands) {
    bool is_clear = file && file->package && file->found->how != FOUND_NAMED &&
                    !map_get(repeated, file->package->name);
    if (is_clear && operands.count == 1 && text_starts(place, file->package->root.text))
        return text_after(place, file->package->root.text);
    return path_below_operand(place, operands);
}

// An entry of `accept:` for such a file must hold whether the image is piped in or saved.
static bool lies_in_only_image(const Inspection *inspection, const InspectedFile *file) {
    return file->found->how == FOUND_IN_IMAGE && file->found->location.archive &&
           inspection->images.images.count == 1;
}

static Diagnostics with_short_places(const FilesReport *report, const Map *repeated) {
    Map files = {0};
    FOR_EACH (file, report->inspection->files)
        map_set(&files, file->found->code.path, file);
    Diagnostics shortened = diag_like(report->diags);
    FOR_EACH (original, *report->diags) {
        // Of a single path, the error or the table says whether it holds code.
        if (report->operands.count == 1 && text_equal(original->about, "one-path"))
            continue;
        Diagnostic entry = *original;
        if (entry.place)
            entry.place =
                short_place(entry.place, map_get(&files, entry.place), repeated, report->operands);
        entry.subjects = (FindingSubjects){0};
        FOR_EACH (subject, original->subjects) {
            FindingSubject shown = *subject;
            const InspectedFile *file = shown.file ? map_get(&files, shown.file) : NULL;
            if (file && !file->package && lies_in_only_image(report->inspection, file))
                shown.file = file->found->location.path;
            else if (shown.file)
                shown.file = short_place(shown.file, file, repeated, report->operands);
            VEC_PUSH(entry.subjects, shown);
        }
        VEC_PUSH(shortened, entry);
    }
    return shortened;
}

static const char *summary_of_inspection(const Inspection *inspection) {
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
    ReportRows rows = report_rows(report->inspection);
    Map repeated = repeated_package_names(rows);
    label_report_rows(rows, &repeated, report->operands);
    if (rows.count)
        page_matrix(page, verdict_table(rows, report->inspection->fleet));
    Diagnostics diags = with_short_places(report, &repeated);
    page_diagnostics(page, &diags);
    page_entries_to_accept(page, &diags);
    page_blank_line(page);
    page_paragraph(page, "", summary_of_inspection(report->inspection));
}

static void write_flawed_kernel(Json *json, const FlawedKernel *kernel) {
    json_open(json, NULL, '{');
    json_string(json, "name", kernel->name);
    json_string(json, "source", kernel->source);
    json_string(json, "flaw", kernel_flaw_name(kernel->flaw));
    json_close(json, '}');
}

static void write_flawed_kernels(Json *json, const CodeFile *code, const Group *group) {
    if (!code->kernels_examined) {
        json_string(json, "empty_kernels", NULL);
        json_string(json, "absent_kernels", NULL);
        json_string(json, "kernels", NULL);
        json_string(json, "bodiless_kernels", NULL);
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
        write_flawed_kernel(json, kernel);
    json_close(json, ']');
    FlawedKernels bodiless = code_file_bodiless_kernels(code, group);
    json_open(json, "bodiless_kernels", '[');
    FOR_EACH (kernel, bodiless)
        write_flawed_kernel(json, kernel);
    json_close(json, ']');
}

static void write_groups_of_file(Json *json, const InspectedFile *file, const ImageFleets *images) {
    json_open(json, "groups", '[');
    for (size_t group = 0; group < file->check.outcomes.count; group++) {
        Outcome outcome = file_outcome(file, group);
        image_stop_outcome(images, file->found->location, &outcome);
        json_open(json, NULL, '{');
        plan_json_outcome(json, &outcome);
        json_bool(json, "used", file_is_used(file, group));
        write_flawed_kernels(json, &file->found->code, outcome.group);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_inspected_file(Json *json, const InspectedFile *file, const ImageFleets *images) {
    const FileCheck *check = &file->check;
    Package package = {0};
    if (file->package)
        package = *file->package;
    json_open(json, NULL, '{');
    json_string(json, "path", check->file->path);
    json_string(json, "package", package.name);
    json_string(json, "package_version", package.version);
    json_bool(json, "own", file->is_own);
    json_string(json, "needed_by", file->found->needed_by.text);
    json_string(json, "toolkit", version_text(check->file->toolkit));
    json_strings(json, "targets", targets_names(check->targets));
    json_number(json, "containers", (int64_t)check->containers);
    json_number(json, "bytes", (int64_t)check->bytes);
    json_number(json, "unneeded_bytes", (int64_t)check->unneeded_bytes);
    write_groups_of_file(json, file, images);
    json_close(json, '}');
}

static void write_unread_files(Json *json, UnreadFiles unread) {
    json_open(json, "unread", '[');
    FOR_EACH (each, unread) {
        json_open(json, NULL, '{');
        json_string(json, "path", each->path);
        json_string(json, "reason", each->reason);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_package_group(Json *json, const ReportRow *row, const Group *group,
                                size_t index) {
    Outcome outcome = {.group = group, .why = "none of its code is loaded there"};
    bool is_used = report_row_outcome(row, index, &outcome);
    json_open(json, NULL, '{');
    json_string(json, "name", group->name);
    json_string(json, "verdict", is_used ? verdict_name(outcome.judgement.verdict) : "unused");
    json_string(json, "why", outcome.why);
    json_string(json, "fix", outcome.fix);
    json_close(json, '}');
}

// Here a package has one row, which may have both its stored code and its compiler.
static ReportRows package_rows(const Inspection *inspection) {
    ReportRows all = report_rows(inspection);
    ReportRows packages = {0};
    FOR_EACH (row, all) {
        ReportRow *same = NULL;
        FOR_EACH (earlier, packages)
            if (earlier->package == row->package && !earlier->compiler)
                same = earlier;
        if (same)
            same->compiler = row->compiler;
        else if (row->package)
            VEC_PUSH(packages, *row);
    }
    return packages;
}

static void write_packages(Json *json, const Inspection *inspection) {
    ReportRows rows = package_rows(inspection);
    json_open(json, "packages", '[');
    FOR_EACH (row, rows) {
        json_open(json, NULL, '{');
        json_string(json, "name", row->package->name);
        json_string(json, "version", row->package->version);
        json_string(json, "root", row->package->root.text);
        json_string(json, "compiler", row->compiler ? row->compiler->label : NULL);
        json_open(json, "groups", '[');
        for (size_t group = 0; group < inspection->fleet.count; group++)
            write_package_group(json, row, &inspection->fleet.items[group], group);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

bool files_report_json(const FilesReport *report, PieceWriter write, void *context) {
    const Inspection *inspection = report->inspection;
    Buffer text = {0};
    Json json = json_begin(&text);
    json_number(&json, "files_read", (int64_t)inspection->files_read);
    json_open(&json, "files", '[');
    if (!write(context, &text))
        return false;
    FOR_EACH (file, inspection->files) {
        Buffer piece = {0};
        Arena *outer = arena_current();
        Arena *scratch = arena_mark();
        json.out = &piece;
        write_inspected_file(&json, file, &inspection->images);
        json.out = &text;
        arena_use(outer);
        bool is_written = write(context, &piece);
        arena_release(scratch);
        if (!is_written)
            return false;
    }
    buffer_clear(&text);
    json_close(&json, ']');
    write_packages(&json, inspection);
    write_unread_files(&json, inspection->unread);
    json_end(&json, report->diags);
    return write(context, &text);
}
