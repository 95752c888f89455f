#include "cli/output.h"

#include "cli/output_file.h"
#include "os/file.h"

bool output_is_terminal(File *stream) {
    return !text_equal(env_get("TERM"), "dumb") && file_is_terminal(stream);
}

static bool wants_colour(File *stream) {
    return !env_get("NO_COLOR") && output_is_terminal(stream);
}

static bool goes_to_file(const Options *options) {
    return options->output && !text_equal(options->output, "-");
}

static void print_error(const char *text) {
    file_write(file_standard_error(), text, strlen(text));
}

Page output_page(const Options *options) {
    if (goes_to_file(options))
        return (Page){0};
    return (Page){.colour = wants_colour(file_standard_output()), .hides_notes = options->quiet};
}

Status output_diagnostics(const Options *options, const Diagnostics *diags) {
    if (!diags->count)
        return STATUS_OK;
    Severity least = SEVERITY_NOTE;
    if (options->quiet)
        least = SEVERITY_WARNING;
    Page page = {.colour = wants_colour(file_standard_error())};
    page_log(&page, diags, least);
    print_error(buffer_text(&page.text));
    return diag_status(diags);
}

static Status report_failed_write(const Options *options, const char *destination) {
    OsError error = os_error();
    Diagnostics diags = {0};
    Diagnostic *entry = diag_error(&diags, STATUS_MACHINE, "write-failed", "cannot write %s: %s",
                                   destination, error.text);
    if (error.kind == OS_ERROR_NOT_FOUND || error.kind == OS_ERROR_IS_A_FOLDER ||
        error.kind == OS_ERROR_NOT_A_FOLDER) {
        entry->status = STATUS_INPUT;
        entry->fix = "give -o a file in a folder that exists";
    }
    return output_diagnostics(options, &diags);
}

Status output_result(const Options *options, const Buffer *result) {
    if (goes_to_file(options)) {
        if (!output_file_write(options->output, result))
            return report_failed_write(options, options->output);
    } else if (!file_write(file_standard_output(), result->data, result->size)) {
        return report_failed_write(options, "to standard output");
    }
    return STATUS_OK;
}

Status output_report(const Options *options, const Buffer *report, const Diagnostics *diags) {
    Status written = output_result(options, report);
    if (goes_to_file(options))
        output_diagnostics(options, diags);
    if (written != STATUS_OK)
        return written;
    return diag_status(diags);
}

void output_message(const char *text) {
    print_error(text_format("gpuarch: %s\n", text_printable(text)));
}

bool output_wants_json(const Options *options, Diagnostics *diags) {
    if (options->format && !text_is_among(options->format, "text json"))
        options_reject(diags,
                       text_format("`gpuarch %s` has no format '%s'",
                                   command_name(options->command), text_excerpt(options->format)),
                       "use text or json");
    return text_equal(options->format, "json");
}
