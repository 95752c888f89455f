#include "core/report/output.h"

#include "core/report/cmake_variables.h"
#include "os/file.h"
#include "os/process.h"

enum { MOST_LINKS_TO_A_DESCRIPTOR = 40 };

static bool is_file_behind(File *stream, const char *path) {
    FileInfo named;
    FileInfo opened;
    if (!path_info(path, &named) || named.kind != PATH_FILE || !file_info(stream, &opened))
        return false;
    return text_equal(file_identity_key(named.identity), file_identity_key(opened.identity));
}

// /dev/fd/3 and its like are links that lead through /proc/PID/fd.
static bool leads_through_a_descriptor(const char *path) {
    for (int links = 0; links < MOST_LINKS_TO_A_DESCRIPTOR; links++) {
        const char *target = link_read(path);
        const char *folder = path_real(path_parent(path));
        if (!target || !folder)
            return false;
        if (text_starts(folder, "/proc/") && text_ends(folder, "/fd"))
            return true;
        path = target;
        if (!path_is_absolute(target))
            path = path_join(folder, target);
    }
    return false;
}

static bool append(const char *path, const Buffer *contents) {
    File *file = file_open_append(path);
    bool written = file && file_write(file, contents->data, contents->size);
    file_close(file);
    return written;
}

// A file behind a descriptor, as /dev/stdout may be, is added to. Any other is replaced.
static bool output_file_write(const char *path, const Buffer *contents) {
    if (is_file_behind(file_standard_output(), path))
        return file_write(file_standard_output(), contents->data, contents->size);
    if (is_file_behind(file_standard_error(), path))
        return file_write(file_standard_error(), contents->data, contents->size);
    if (leads_through_a_descriptor(path))
        return append(path, contents);
    return file_replace(path, contents, FILE_DURABLE);
}

void output_file_protect_inputs(const Options *options, Strings inventories, Diagnostics *diags) {
    const char *output = options->output;
    if (!output || text_equal(output, "-") || !path_is_file(output))
        return;
    Strings inputs = {0};
    strings_add_all(&inputs, inventories);
    strings_add_all(&inputs, options->operands);
    if (options->kernel)
        VEC_PUSH(inputs, options->kernel);

    bool is_read = is_file_behind(file_standard_input(), output);
    FOR_EACH (input, inputs)
        is_read |= path_same_file(*input, output);
    if (!is_read)
        return;
    options_reject(diags, text_format("-o would overwrite %s, which is also read", output),
                   "give -o another file");
}

// Whether the stream is a terminal that can show colours and erase a line.
static bool output_is_terminal(File *stream) {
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
    Severity least = options->quiet ? SEVERITY_WARNING : SEVERITY_NOTE;
    Page page = {.colour = wants_colour(file_standard_error())};
    page_log(&page, diags, least);
    print_error(buffer_text(&page.text));
    return diag_status(diags);
}

static Status report_failed_write(const Options *options, const char *destination) {
    OsError error = os_error();
    Diagnostics diags = {0};
    bool is_bad_path = error.kind == OS_ERROR_NOT_FOUND || error.kind == OS_ERROR_IS_A_FOLDER ||
                       error.kind == OS_ERROR_NOT_A_FOLDER;
    Diagnostic *entry = diag_add_about(&diags, "write-failed", is_bad_path ? "bad-path" : NULL,
                                       "cannot write %s: %s", destination, error.text);
    if (is_bad_path)
        entry->fix = "give -o a file in a folder that exists";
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

Strings output_format_names(Command command) {
    if (command == COMMAND_FLAGS)
        return format_names();
    if (command == COMMAND_IMPORT || command == COMMAND_EXEC)
        return (Strings){0};
    return text_words(command == COMMAND_CHECK ? "text json markdown" : "text json", " ");
}

bool output_wants_json(const Options *options, Diagnostics *diags) {
    // What `flags` prints in place of flags, as under --for list, is a report like that of
    // `explain`.
    Strings formats =
        output_format_names(options->command == COMMAND_FLAGS ? COMMAND_EXPLAIN : options->command);
    bool is_for_cmake =
        options->command == COMMAND_CHECK && text_equal(options->format, CMAKE_VARIABLES_FORMAT);
    if (options->format && !is_for_cmake && !strings_contain(formats, options->format))
        options_reject(diags,
                       text_format("`gpuarch %s` has no format '%s'",
                                   command_name(options->command), text_excerpt(options->format)),
                       diag_suggest(options->format, formats));
    return text_equal(options->format, "json");
}
