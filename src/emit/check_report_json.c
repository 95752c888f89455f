#include "emit/check_report.h"
#include "emit/plan_json.h"

static void write_kernel(Json *json, const FlawedKernel *kernel) {
    json_open(json, NULL, '{');
    json_string(json, "name", kernel->name);
    json_string(json, "source", kernel->source);
    json_string(json, "flaw", kernel_flaw_name(kernel->flaw));
    json_close(json, '}');
}

static void write_kernels(Json *json, const CodeFile *code, const Group *group) {
    if (!code->kernels_examined) {
        json_string(json, "empty_kernels", NULL);
        json_string(json, "absent_kernels", NULL);
        json_string(json, "kernels", NULL);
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
        write_kernel(json, kernel);
    json_close(json, ']');
}

static void write_groups(Json *json, const InspectedFile *file) {
    json_open(json, "groups", '[');
    for (size_t group = 0; group < file->check.outcomes.count; group++) {
        Outcome outcome = file_outcome(file, group);
        json_open(json, NULL, '{');
        plan_json_outcome(json, &outcome);
        json_bool(json, "used", file_is_used(file, group));
        write_kernels(json, &file->found->code, outcome.group);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_file(Json *json, const InspectedFile *file) {
    const FileCheck *check = &file->check;
    Package package = {0};
    if (file->package)
        package = *file->package;
    json_open(json, NULL, '{');
    json_string(json, "path", check->file->path);
    json_string(json, "package", package.name);
    json_string(json, "package_version", package.version);
    json_string(json, "needed_by", file->found->needed_by);
    json_string(json, "toolkit", version_text(check->file->toolkit));
    json_strings(json, "targets", targets_names(check->targets));
    json_number(json, "containers", (int64_t)check->containers);
    json_number(json, "bytes", (int64_t)check->bytes);
    json_number(json, "unneeded_bytes", (int64_t)check->unneeded_bytes);
    write_groups(json, file);
    json_close(json, '}');
}

static void write_unread(Json *json, UnreadFiles unread) {
    json_open(json, "unread", '[');
    FOR_EACH (each, unread) {
        json_open(json, NULL, '{');
        json_string(json, "path", each->path);
        json_string(json, "reason", each->reason);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static bool send_file(Json *json, const InspectedFile *file, PieceWriter write, void *context) {
    Buffer *outer_text = json->out;
    Buffer piece = {0};
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    json->out = &piece;
    write_file(json, file);
    json->out = outer_text;
    arena_use(outer);
    bool is_written = write(context, &piece);
    arena_release(scratch);
    return is_written;
}

bool files_report_json(const FilesReport *report, PieceWriter write, void *context) {
    const Inspection *inspection = report->inspection;
    Buffer text = {0};
    Json json = json_begin(&text);
    json_number(&json, "files_read", (int64_t)inspection->files_read);
    json_open(&json, "files", '[');
    if (!write(context, &text))
        return false;
    FOR_EACH (file, inspection->files)
        if (!send_file(&json, file, write, context))
            return false;

    buffer_clear(&text);
    json_close(&json, ']');
    write_unread(&json, inspection->unread);
    json_end(&json, report->diags);
    return write(context, &text);
}
