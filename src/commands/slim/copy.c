// Slims named files and wheels to copies.
#include "commands/slim/slim.h"
#include "commands/slim/wheel.h"
#include "os/folder.h"
#include "os/replacement.h"
#include "read/scan/loader/root.h"

// One named file, on its way to a copy.
typedef struct {
    const Slimming *slimming;
    const char *path;
    File *file;
    Blob bytes;
    SlimResults results; // of all the named files
} Original;

static Wheel wheel_of(const Original *original) {
    Wheel wheel = {.archive = original->bytes, .needs = &original->slimming->needs};
    bool is_signed = wheel_is_signed(original->bytes);
    FOR_EACH (result, original->results) {
        Location member =
            slim_file_of(original->slimming, original->results, result)->found->location;
        bool is_member = member.archive && !member.archive->archive &&
                         path_same_file(member.archive->path, original->path);
        if (!is_member || result->end == SLIM_NOT_SERVED)
            continue;
        if (is_signed)
            result->end = SLIM_SIGNED;
        else
            map_set(&wheel.wanted, member.path, result);
    }
    return wheel;
}

// False for an image or a package, and where there is nothing to drop.
static bool prepare_lone_file(const Original *original, Task *task) {
    FOR_EACH (result, original->results)
        if (path_same_file(result->path, original->path) && result->end != SLIM_NOT_SERVED)
            return task_prepare(task, &original->slimming->needs, original->bytes, result);
    return false;
}

static void foresee_copy(const Original *original) {
    if (slim_is_wheel(original->path)) {
        Wheel wheel = wheel_of(original);
        wheel_foresee(&wheel);
    } else {
        prepare_lone_file(original, &(Task){0});
    }
}

// What is not to be slimmed is copied as it is, so that the output is there in any case.
static bool write_slimmed_copy(const Original *original, File *output) {
    if (slim_is_wheel(original->path)) {
        Wheel wheel = wheel_of(original);
        return wheel_slim(&wheel, output);
    }
    Task task;
    if (prepare_lone_file(original, &task) && task_write(&task, output))
        return true;
    return file_set_size(output, 0) && rewrite_with_edits(original->bytes, (Edits){0}, output);
}

static bool make_copy(const Original *original, const char *output) {
    const char *path = text_or(path_real(output), output);
    if (!folder_create(path_parent(output)))
        return false;
    Replacement *replacement = replacement_start(path);
    bool ok = replacement && write_slimmed_copy(original, replacement_file(replacement)) &&
              replacement_inherit_mode(replacement, original->file) &&
              replacement_finish(replacement, path);
    replacement_close(replacement);
    return ok;
}

// No copy is made of an image or a package, which could not be slimmed.
static bool is_wheel_or_binary(const Original *original) {
    return slim_is_wheel(original->path) ||
           objects_of(original->bytes, original->path, &(Fault){0}).count > 0;
}

static bool slim_one_to_copy(const Slimming *slimming, SlimResults results, const char *named,
                             const char *output) {
    const char *path = text_or(root_folder_locate(named), named);
    Original original = {slimming, path, file_open(path), .results = results};
    FileInfo info;
    bool ok = original.file && file_info(original.file, &info);
    if (ok) {
        original.bytes = blob_in_file(original.file, info.size);
        if (slimming->is_dry_run)
            foresee_copy(&original);
        else if (is_wheel_or_binary(&original))
            ok = make_copy(&original, output);
    }
    file_close(original.file);
    return ok;
}

SlimResults slim_to_copies(const Slimming *slimming, Strings outputs) {
    SlimResults results = slim_first_results(slimming->inspection);
    for (size_t i = 0; i < slimming->paths.count; i++) {
        const char *named = slimming->paths.items[i];
        const char *output = outputs.count ? outputs.items[i] : named;
        if (!slim_one_to_copy(slimming, results, named, output)) {
            const char *cause = os_error_text();
            Diagnostic *error =
                diag_add(slimming->diags, "write-failed", "cannot write %s: %s", output, cause);
            if (i > 0 && outputs.count)
                error->detail =
                    text_format("the copies up to %s were written", outputs.items[i - 1]);
            return (SlimResults){0};
        }
    }
    slim_report_results(slimming, results);
    return results;
}
