#include "emit/check_report.h"

#include "emit/plan_json.h"
#include "emit/plan_page.h"

// Wide enough for a path beside the verdicts.
enum { GROUPS_PER_TABLE = MATRIX_COLUMNS - 2 };

static void write_matrix(const FilesReport *report, size_t first, Page *page) {
    size_t end = size_min(first + GROUPS_PER_TABLE, report->fleet.count);
    Table table = {0};
    TABLE_ROW(&table, "FILE");
    for (size_t g = first; g < end; g++)
        VEC_PUSH(*VEC_LAST(table), report->fleet.items[g].name);
    FOR_EACH (check, report->checks) {
        TABLE_ROW(&table, check->file->path);
        for (size_t g = first; g < end; g++)
            VEC_PUSH(*VEC_LAST(table), verdict_name(check->outcomes.items[g].judgement.verdict));
    }
    page_table(page, table);
}

void files_report_page(const FilesReport *report, Page *page) {
    uint64_t bytes = 0;
    uint64_t unneeded = 0;
    FOR_EACH (check, report->checks) {
        bytes += check->bytes;
        unneeded += check->unneeded_bytes;
    }
    for (size_t first = 0; report->checks.count && first < report->fleet.count;
         first += GROUPS_PER_TABLE)
        write_matrix(report, first, page);
    page_diagnostics(page, report->diags, "", SEVERITY_NOTE);
    page_blank_line(page);
    page_paragraph(page, "",
                   text_format("Read %s, %zu with GPU code: %s, of which no group needs %s.",
                               text_counted(report->files_read, "file"), report->checks.count,
                               size_text(bytes), size_text(unneeded)));
}

void files_report_json(const FilesReport *report, Buffer *out) {
    Json json = json_begin(out);
    json_number(&json, "files_read", (int64_t)report->files_read);
    json_open(&json, "files", '[');
    FOR_EACH (check, report->checks) {
        json_open(&json, NULL, '{');
        json_string(&json, "path", check->file->path);
        json_string(&json, "toolkit", version_text(check->file->toolkit));
        json_strings(&json, "targets", targets_names(check->targets));
        json_number(&json, "containers", (int64_t)check->containers);
        json_number(&json, "bytes", (int64_t)check->bytes);
        json_number(&json, "unneeded_bytes", (int64_t)check->unneeded_bytes);
        plan_json_groups(&json, check->outcomes);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_end(&json, report->diags);
}
