#include "emit/compile_report.h"

#include "emit/plan_json.h"
#include "emit/plan_page.h"

enum { MOST_NAMED = 3 };

void compile_report_page(const CompileCheck *check, const Diagnostics *diags, Page *page) {
    Table table = {0};
    TABLE_ROW(&table, "COMPILES", "TOOLKIT", "TARGETS", "SOURCES");
    FOR_EACH (set, check->sets)
        TABLE_ROW(&table, text_format("%zu", set->sources.count),
                  version_text(set->first->toolkit->version), targets_text(set->targets),
                  strings_sentence(set->names, "and", MOST_NAMED));
    if (check->sets.count && *check->folder) {
        page_paragraph(page, "Sources in ", check->folder);
        page_blank_line(page);
    }
    if (check->sets.count) {
        page_table(page, table);
        plan_page_groups(page, check->outcomes);
    }
    page_diagnostics(page, diags);
}

void compile_report_json(const CompileCheck *check, const Diagnostics *diags, Buffer *out) {
    Json json = json_begin(out);
    json_open(&json, "compiles", '[');
    FOR_EACH (set, check->sets) {
        json_open(&json, NULL, '{');
        json_strings(&json, "sources", set->sources);
        plan_json_toolkit(&json, set->first->toolkit);
        json_strings(&json, "targets", targets_names(set->targets));
        plan_json_groups(&json, set->outcomes);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "unread", '[');
    FOR_EACH (compile, check->unread) {
        json_open(&json, NULL, '{');
        json_string(&json, "path", compile->source);
        json_string(&json, "reason", compile->unread);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    plan_json_groups(&json, check->outcomes);
    json_end(&json, diags);
}
