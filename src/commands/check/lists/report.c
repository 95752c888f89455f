#include "commands/check/lists/report.h"

#include "core/consumer/nvcc.h"
#include "core/report/plan_report.h"

enum { MOST_NAMED_IN_ROW = 3 };

// A consumer that is only a spelling has a name such as "a list of numbers".
static const char *how_it_was_read(const Consumer *consumer) {
    if (text_starts(consumer->name, "a list "))
        return text_format("read as %s", consumer->name);
    return text_format("as %s reads the list", consumer->name);
}

void list_report_page(const ListCheck *check, const Toolkit *toolkit, const Diagnostics *diags,
                      Page *page) {
    plan_page_toolkit(page, toolkit);
    page_paragraph(page, "Targets  ",
                   text_format("%s (%s)", targets_text(check->list.targets),
                               how_it_was_read(&check->consumer)));
    plan_page_groups(page, check->outcomes);
    page_diagnostics(page, diags);
    if (check->corrected) {
        page_blank_line(page);
        Strings lines = {0};
        VEC_PUSH(lines, text_format("The list for this fleet: %s", check->corrected));
        page_block(page, lines);
    }
    if (check->left_to_jit.count)
        page_paragraph(
            page, "",
            text_format("It gives %s only PTX, which the driver compiles at first start.",
                        strings_sentence(check->left_to_jit, "and", MOST_NAMED_IN_ROW)));
}

const char *list_as_flags(const ArchList *list) {
    if (list->keyword && text_is_among(list->keyword, NVCC_KEYWORDS))
        return text_format("-arch=%s", list->keyword);
    return consumer_write(&CONSUMER_NVCC, list->targets);
}

void list_report_json(const ListCheck *check, const Request *request, const Diagnostics *diags,
                      Buffer *out) {
    Json json = json_begin(out);
    plan_json_toolkit(&json, &request->toolkit);
    json_string(&json, "format", check->consumer.id);
    json_strings(&json, "listed", targets_names(check->list.targets));
    json_strings(&json, "rejected", targets_names(check->rejected));
    json_strings(&json, "unneeded", targets_names(check->unneeded));
    json_string(&json, "corrected", check->corrected);
    json_string(&json, "gencode", list_as_flags(&check->list));
    json_string(&json, "torch", list_check_for_torch_cmake(check, request));
    plan_json_groups(&json, check->outcomes);
    json_end(&json, diags);
}

void compile_report_page(const CompileCheck *check, const Diagnostics *diags, Page *page) {
    Table table = {0};
    TABLE_ROW(&table, "COMPILES", "TOOLKIT", "TARGETS", "SOURCES");
    FOR_EACH (set, check->sets)
        TABLE_ROW(&table, text_format("%zu", set->sources.count),
                  version_text(set->first->toolkit->version), targets_text(set->targets),
                  strings_sentence(set->names, "and", MOST_NAMED_IN_ROW));
    if (check->sets.count && *check->folder) {
        page_paragraph(page, "Sources in ", check->folder);
        page_blank_line(page);
    }
    if (check->sets.count) {
        page_table(page, table);
        plan_page_groups(page, check->outcomes);
    }
    page_diagnostics(page, diags);
    page_entries_to_accept(page, diags);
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
