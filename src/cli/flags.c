// `gpuarch flags` and `gpuarch explain`: one plan, for a program or for a person.
#include "cli/commands.h"
#include "cli/output.h"
#include "emit/plan_json.h"
#include "emit/plan_page.h"

// A report has no reader of its own, so --torch or --python says that it is about PyTorch's list.
static const Format *format_for_report(const Options *options) {
    return format_find(options->python || options_set_policy(options, "torch") ? "torch" : "json");
}

int command_flags(Session *session) {
    const Options *options = session->options;
    const Format *format = format_find(options->format ? options->format : "gencode");
    if (!format) {
        options_reject(&session->diags,
                       text_format("unknown format '%s'", text_excerpt(options->format)),
                       diag_suggest(options->format, format_names()));
        return (int)output_diagnostics(options, &session->diags);
    }
    Report report = session_plan(
        session, format->write == plan_json_write ? format_for_report(options) : format);
    session_apply_strict(session);
    Status status = output_diagnostics(options, &session->diags);
    if (status)
        return (int)status;
    Buffer result = {0};
    format_write(format, &report, &result);
    return (int)output_result(options, &result);
}

int command_explain(Session *session) {
    const Options *options = session->options;
    bool as_json = output_wants_json(options, &session->diags);
    Report report = session_plan(session, format_for_report(options));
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
