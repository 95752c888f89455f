#include "emit/list_report.h"

#include "emit/plan_json.h"
#include "emit/plan_page.h"

const char *list_report_corrected(const ListCheck *check) {
    return check->corrected.count ? format_find(check->list.format)->list(check->corrected) : NULL;
}

void list_report_page(const ListCheck *check, const Toolkit *toolkit, const Diagnostics *diags,
                      Page *page) {
    plan_page_toolkit(page, toolkit);
    page_paragraph(page, "Targets  ",
                   text_format("%s (as %s reads the list)", targets_text(check->list.targets),
                               check->list.reader));
    plan_page_groups(page, check->outcomes);
    page_diagnostics(page, diags, "", SEVERITY_NOTE);
    if (list_report_corrected(check)) {
        page_blank_line(page);
        buffer_printf(&page->text, "The list for this fleet: %s\n", list_report_corrected(check));
    }
}

void list_report_json(const ListCheck *check, const Toolkit *toolkit, const Diagnostics *diags,
                      Buffer *out) {
    Json json = json_begin(out);
    plan_json_toolkit(&json, toolkit);
    json_string(&json, "format", check->list.format);
    json_strings(&json, "listed", targets_names(check->list.targets));
    json_strings(&json, "rejected", targets_names(check->rejected));
    json_strings(&json, "unneeded", targets_names(check->unneeded));
    json_string(&json, "corrected", list_report_corrected(check));
    plan_json_groups(&json, check->outcomes);
    json_end(&json, diags);
}
