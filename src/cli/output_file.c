#include "cli/output_file.h"

#include "os/file.h"

enum { MOST_LINKS = 40 };

static bool is_file_behind(File *stream, const char *path) {
    FileInfo named;
    FileInfo opened;
    if (!path_info(path, &named) || named.kind != PATH_FILE || !file_info(stream, &opened))
        return false;
    return text_equal(file_identity_key(named.identity), file_identity_key(opened.identity));
}

// /dev/fd/3 and its like are links that lead through /proc/PID/fd.
static bool leads_through_a_descriptor(const char *path) {
    for (int links = 0; links < MOST_LINKS; links++) {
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

bool output_file_write(const char *path, const Buffer *contents) {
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
    const char *fix = "give -o another file";
    if (options->command == COMMAND_IMPORT)
        fix = "keep what you type in one file, such as site.yaml, and import into another";
    options_reject(diags, text_format("-o would overwrite %s, which is also read", output), fix);
}
