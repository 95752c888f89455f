#include "core/report/cmake_variables.h"

#include "core/report/page.h"
#include "core/request/inventory_places.h"

// Beside those whose code ends in "-assumed", the module shows these notes on its status line.
#define NOTES_FOR_THE_STATUS_LINE "inventory-hidden thor-renamed toolkit-differs"

// Whatever the value holds, CMake reads it as text.
static void write_cmake_variable(Buffer *out, const char *name, const char *value) {
    buffer_printf(out, "set(answer_%s \"", name);
    for (const char *next = text_or(value, ""); *next; next++) {
        if (is_one_of(*next, "\\\"$@"))
            buffer_add(out, "\\");
        buffer_printf(out, "%c", *next);
    }
    buffer_add(out, "\")\n");
}

static bool is_for_the_status_line(const Diagnostic *entry) {
    if (entry->severity != SEVERITY_NOTE)
        return false;
    return text_ends(entry->code, "-assumed") ||
           text_is_among(entry->code, NOTES_FOR_THE_STATUS_LINE);
}

static void write_cmake_findings(Buffer *out, const Diagnostics *diags) {
    Strings errors = {0};
    Strings warnings = {0};
    Buffer assumptions = {0};
    FOR_EACH (entry, *diags) {
        if (entry->severity == SEVERITY_ERROR)
            strings_add_unique(&errors, entry->code);
        if (entry->severity == SEVERITY_WARNING)
            strings_add_unique(&warnings, entry->code);
        if (entry->accepted_for)
            buffer_printf(&assumptions, " (accepted: %s)", text_printable(placed_message(entry)));
        else if (is_for_the_status_line(entry))
            buffer_printf(&assumptions, " (%s)", text_printable(entry->message));
    }
    Page messages = {0};
    page_log(&messages, diags, SEVERITY_NOTE);
    write_cmake_variable(out, "errors", strings_join(errors, ";"));
    write_cmake_variable(out, "warnings", strings_join(warnings, ";"));
    write_cmake_variable(out, "assumptions", buffer_text(&assumptions));
    write_cmake_variable(out, "messages", buffer_text(&messages.text));
}

static const char *fleet_kind_for_cmake(FleetSource source) {
    switch (source) {
    case FLEET_FROM_NOWHERE:
        return "unknown";
    case FLEET_FROM_VISIBLE:
        return "visible";
    case FLEET_FROM_FALLBACK:
        return "fallback";
    default:
        return "listed";
    }
}

void cmake_variables_write_check(CmakeSpellings spellings, const Request *request,
                                 const Diagnostics *diags, Buffer *out) {
    write_cmake_variable(out, "fleet", fleet_kind_for_cmake(request->origin.source));
    Strings capabilities = {0};
    FOR_EACH (group, request->fleet)
        strings_add_unique(&capabilities, capability_text(group->cc));
    write_cmake_variable(out, "capabilities", strings_join(capabilities, ","));
    write_cmake_variable(out, "default_inventories", strings_join(inventory_default_paths(), ";"));
    Strings flags = text_words(text_or(spellings.gencode, ""), " ");
    write_cmake_variable(out, "gencode", strings_join(flags, ";"));
    write_cmake_variable(out, "torch", spellings.torch);
    write_cmake_findings(out, diags);
}

const char *cmake_list_without_suffixes(Targets targets) {
    Targets plain = {0};
    FOR_EACH (target, targets)
        targets_add(&plain, (Target){target->kind, target->cc, VARIANT_PLAIN});
    return consumer_write(&CONSUMER_CMAKE, plain);
}

const char *cmake_list_for_torch(const Report *report) {
    FOR_EACH (assignment, report->assignments)
        if (text_equal(assignment->consumer_id, CONSUMER_TORCH_CMAKE.id))
            return assignment->value;
    return NULL;
}

void cmake_variables_write_plan(const Report *report, Buffer *out) {
    Targets targets = report->plan.targets;
    write_cmake_variable(out, "architectures", consumer_write(&CONSUMER_CMAKE, targets));
    write_cmake_variable(out, "plain_architectures", cmake_list_without_suffixes(targets));
    CmakeSpellings spellings = {consumer_write(&CONSUMER_NVCC, targets),
                                cmake_list_for_torch(report)};
    cmake_variables_write_check(spellings, &report->request, report->diags, out);
}
