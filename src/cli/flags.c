// `gpuarch flags` and `gpuarch explain`: one plan, for a program or for a person.
#include "cli/commands.h"
#include "cli/output.h"
#include "consumer/registry.h"
#include "emit/plan_json.h"
#include "emit/plan_page.h"

// A report has no reader of its own. Naming a package's release, or a Python in which to find it,
// says that the report is about the list which that package reads.
static Format format_for_report(const Options *options) {
    Format format = *format_find("json");
    Consumers consumers = consumers_all();
    FOR_EACH (consumer, consumers) {
        const char *package = (*consumer)->package;
        if (package && (options->python || options_set_policy(options, package))) {
            format.reader = *consumer;
            break;
        }
    }
    return format;
}

int command_flags(Session *session) {
    const Options *options = session->options;
    const Format *named = format_find(text_or(options->format, "gencode"));
    if (!named) {
        options_reject(&session->diags,
                       text_format("unknown format '%s'", text_excerpt(options->format)),
                       diag_suggest(options->format, format_names()));
        return (int)output_diagnostics(options, &session->diags);
    }
    Format format = *named;
    if (text_equal(format.name, "json"))
        format = format_for_report(options);
    Report report = session_plan(session, &format);
    session_apply_strict(session);
    Status status = output_diagnostics(options, &session->diags);
    if (status)
        return (int)status;
    Buffer result = {0};
    format.write(&report, &result);
    return (int)output_result(options, &result);
}

int command_explain(Session *session) {
    const Options *options = session->options;
    bool as_json = output_wants_json(options, &session->diags);
    Format format = format_for_report(options);
    Report report = session_plan(session, &format);
    session_apply_strict(session);
    if (!session_is_sound(session))
        return (int)output_diagnostics(options, &session->diags);
    Page page = output_page(options);
    if (as_json)
        plan_json_write(&report, &page.text);
    else
        plan_page_write(&report, &page);
    return (int)output_report(options, &page.text, &session->diags);
}
