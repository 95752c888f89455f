#include "slim/slim.h"

#include "archive/file_type.h"
#include "archive/root_folder.h"
#include "base/arena.h"
#include "os/folder.h"
#include "os/replacement.h"
#include "slim/findings.h"
#include "slim/in_place.h"
#include "slim/names.h"
#include "slim/rewrite.h"
#include "slim/wheel.h"

bool slim_is_wheel(const char *path) {
    if (!path_is_file(path))
        return false;
    Contents contents;
    bool is_zip =
        contents_open_file(&contents, path) && type_of_named_file(&contents, path) == TYPE_ZIP;
    contents_close(&contents);
    return is_zip;
}

static bool serves_the_fleet(const InspectedFile *file) {
    FOR_EACH (outcome, file->check.outcomes)
        if (outcome->judgement.verdict >= VERDICT_PARTIAL)
            return false;
    return true;
}

// A file that serves the fleet counts as out of reach until a way to it is found.
static SlimResults first_results(const Inspection *inspection) {
    SlimResults results = {0};
    FOR_EACH (file, inspection->files) {
        SlimResult result = {
            .path = file->found->code.path,
            .end = SLIM_OUT_OF_REACH,
            .bytes_before = file->check.bytes,
            .bytes_after = file->check.bytes,
        };
        if (file->package)
            result.package = package_title(file->package);
        if (!serves_the_fleet(file))
            result.end = SLIM_NOT_SERVED;
        VEC_PUSH(results, result);
    }
    return results;
}

static SlimOrders orders_for(SlimResults results, Strings paths) {
    Names names = {0};
    FOR_EACH (result, results)
        names_want(&names, result->path);
    FOR_EACH (path, paths) {
        const char *located = root_folder_locate(*path);
        if (located)
            names_search(&names, located);
    }

    SlimOrders orders = {0};
    FOR_EACH (result, results) {
        SlimOrder order = {names_of(&names, result->path), result};
        if (result->end != SLIM_NOT_SERVED && order.names.count > 0)
            VEC_PUSH(orders, order);
    }
    return orders;
}

SlimResults slim_in_place(const Slimming *slimming) {
    SlimResults results = first_results(slimming->inspection);
    Needs needs = {slimming->inspection->fleet, slimming->policy};
    SlimOrders orders = orders_for(results, slimming->paths);
    if (!slimming->is_dry_run)
        slimming->side_by_side(orders, &needs);

    FOR_EACH (order, orders) {
        SlimResult *result = order->result;
        // A disk that had no room for several new files at once may have room for one.
        if (result->end != SLIM_OUT_OF_REACH && result->end != SLIM_FAILED)
            continue;
        Arena *scratch = arena_mark();
        slimming->progress((size_t)(order - orders.items) + 1, result->path);
        if (slimming->is_dry_run)
            in_place_foresee(order->names, &needs, result);
        else
            in_place_slim(order->names, &needs, result);
        arena_release(scratch);
    }
    slim_findings_in_place(slimming, results);
    return results;
}

// One named file, on its way to a copy.
typedef struct {
    const char *path;
    File *file;
    Blob bytes;
    Needs needs;
    SlimResults results;
} Original;

static Wheel wheel_of(const Original *original) {
    Wheel wheel = {.archive = original->bytes, .needs = &original->needs};
    bool is_signed = wheel_is_signed(original->bytes);
    FOR_EACH (result, original->results) {
        const char *name = text_after(result->path, text_format("%s!", original->path));
        if (!name || result->end == SLIM_NOT_SERVED)
            continue;
        if (is_signed)
            result->end = SLIM_SIGNED;
        else
            map_set(&wheel.wanted, name, result);
    }
    return wheel;
}

// False for an image or a package, and where there is nothing to drop.
static bool prepare_lone_file(const Original *original, Task *task) {
    FOR_EACH (result, original->results)
        if (text_equal(result->path, original->path) && result->end != SLIM_NOT_SERVED)
            return task_prepare(task, &original->needs, original->bytes, result);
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
static bool write_copy(const Original *original, File *output) {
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
    Strings names = {0};
    VEC_PUSH(names, text_or(path_real(output), output));
    if (!folder_create(path_parent(output)))
        return false;
    Replacement *replacement = replacement_start(names.items[0]);
    bool ok = replacement && write_copy(original, replacement_file(replacement)) &&
              replacement_inherit_mode(replacement, original->file) &&
              replacement_finish(replacement, names);
    replacement_close(replacement);
    return ok;
}

// No copy is made of an image or a package, which could not be slimmed.
static bool is_wheel_or_binary(const Original *original) {
    return slim_is_wheel(original->path) ||
           objects_of(original->bytes, original->path, &(Fault){0}).count > 0;
}

SlimResults slim_to_copy(const Slimming *slimming, const char *output) {
    const char *named = slimming->paths.items[0];
    const char *path = text_or(root_folder_locate(named), named);
    Original original = {
        .path = path,
        .file = file_open(path),
        .needs = {slimming->inspection->fleet, slimming->policy},
        .results = first_results(slimming->inspection),
    };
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
    if (!ok) {
        const char *cause = os_error_text();
        diag_error(slimming->diags, STATUS_MACHINE, "write-failed", "cannot write %s: %s", output,
                   cause);
        return (SlimResults){0};
    }
    slim_findings_report(slimming, original.results);
    return original.results;
}
