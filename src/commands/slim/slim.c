#include "commands/slim/slim.h"

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "commands/slim/in_place.h"
#include "commands/slim/wheel.h"
#include "os/folder.h"
#include "os/path.h"
#include "os/replacement.h"
#include "read/archive/file_type.h"
#include "read/archive/members.h"
#include "read/scan/loader/root.h"

typedef struct {
    Map by_identity;
} Names;

static void slim_findings_report(const Slimming *slimming, SlimResults results);

// Says which files were left as they are, and why.

enum { MOST_NAMED = 3 };

static const char *named(Strings paths) {
    return strings_sentence(paths, "and", MOST_NAMED);
}

static Strings paths_that_ended(SlimResults results, SlimEnd end) {
    Strings paths = {0};
    FOR_EACH (result, results)
        if (result->end == end)
            VEC_PUSH(paths, result->path);
    return paths;
}

static void report_file(const SlimResult *result, Diagnostics *diags) {
    Diagnostic *entry = NULL;
    if (result->end == SLIM_DIFFERS) {
        entry = diag_add(diags, "slim-differs", "left as it is, since %s", result->cause);
        entry->fix =
            "the file works as before; please report this with the file's name and version";
    } else if (result->end == SLIM_FAILED) {
        entry = diag_add(diags, "slim-failed", "left as it is: %s", result->cause);
        entry->fix =
            "slimming needs room for a second copy of the file, and the right to replace it";
    }
    if (entry)
        entry->place = result->path;
    if (result->record_lacks_hash)
        diag_add(diags, "record-incomplete", "its package's RECORD was left without its hash")
            ->place = result->path;
}

// The results are in the order of the inspected files.
static const InspectedFile *file_of(const Slimming *slimming, SlimResults results,
                                    const SlimResult *result) {
    return &slimming->inspection->files.items[result - results.items];
}

// An image may be a folder. In a wheel, only what is packed once more is out of reach.
static bool is_in_named_archive(const ScannedFile *file) {
    if (path_is_file(file->operand))
        return !slim_is_wheel(file->operand);
    return file->location.archive && text_equal(location_disk_path(file->location), file->operand);
}

// What lies in an image or a package that the user named is a mistake; in a folder it is not.
static void report_out_of_reach(const Slimming *slimming, SlimResults results) {
    Strings in_named_archives = {0};
    Strings others = {0};
    FOR_EACH (result, results) {
        if (result->end != SLIM_OUT_OF_REACH)
            continue;
        const ScannedFile *file = file_of(slimming, results, result)->found;
        if (is_in_named_archive(file))
            strings_add_unique(&in_named_archives, file->operand);
        else if (file->location.archive)
            strings_add_unique(&others, file->container);
        else
            strings_add_unique(&others, file->code.path);
    }
    FOR_EACH (path, in_named_archives)
        diag_bad_input(slimming->diags, *path, "slim does not write into images and packages",
                       "run it on the files, in the step that installs them");
    if (others.count)
        diag_add(slimming->diags, "slim-out-of-reach",
                 "not slimmed, being packed or outside the named paths: %s", named(others))
            ->fix = "name the target of a link or an editable install; slim a wheel with -o";
}

// A link to a neighbour, as from libk.so to libk.so.1, surprises nobody.
static void report_named_links(const Slimming *slimming, SlimResults results) {
    FOR_EACH (result, results) {
        const char *operand = file_of(slimming, results, result)->found->operand;
        if (result->end != SLIM_DONE || !link_read(operand) || !path_is_file(operand))
            continue;
        const char *target = text_or(path_real(result->path), result->path);
        if (!path_same_file(path_parent(target), path_parent(operand)))
            diag_add(slimming->diags, "slim-links",
                     "it is a link, so the change is to %s, for all that use that file", target)
                ->place = operand;
    }
}

static void report_stale_records(const Slimming *slimming, SlimResults results) {
    Strings packages = {0};
    FOR_EACH (result, results) {
        const Package *package = file_of(slimming, results, result)->package;
        if (result->end == SLIM_DONE && package && package->manager != MANAGER_PIP)
            strings_add_unique(&packages, package->name);
    }
    if (packages.count)
        diag_add(slimming->diags, "slim-records",
                 "only pip's records are updated, so `conda doctor` or `dpkg --verify` will "
                 "report changed files in %s",
                 named(packages));
}

static void report_links_elsewhere(SlimResults results, Diagnostics *diags) {
    Strings paths = {0};
    FOR_EACH (result, results)
        if (result->end == SLIM_DONE && result->has_links_elsewhere)
            VEC_PUSH(paths, result->path);
    if (paths.count)
        diag_add(diags, "slim-links",
                 "hard links outside the named paths keep the old content of %s", named(paths))
            ->fix = "to free that space too, clean the installer's cache";
}

// Also says what else a change in place touches.
static void slim_findings_in_place(const Slimming *slimming, SlimResults results) {
    slim_findings_report(slimming, results);
    report_named_links(slimming, results);
    report_links_elsewhere(results, slimming->diags);
    report_stale_records(slimming, results);
}

static void slim_findings_report(const Slimming *slimming, SlimResults results) {
    Diagnostics *diags = slimming->diags;
    FOR_EACH (result, results)
        report_file(result, diags);
    report_out_of_reach(slimming, results);

    Strings unserved = paths_that_ended(results, SLIM_NOT_SERVED);
    if (unserved.count)
        diag_add(diags, "slim-not-served", "left whole, for not serving the whole fleet: %s",
                 named(unserved));
    Strings with_signature = paths_that_ended(results, SLIM_SIGNED);
    if (with_signature.count)
        diag_add(diags, "slim-signed", "left whole, since a change would break the signature: %s",
                 named(with_signature));
}

// The names by which the named paths hold each file. Only those may be replaced.

static Strings *list_for(const Names *names, const char *path) {
    FileInfo info;
    if (!path_info(path, &info))
        return NULL;
    Arena *scratch = arena_mark();
    Strings *list = map_get(&names->by_identity, file_identity_key(info.identity));
    arena_release(scratch);
    return list;
}

// Asks for the names of the file that this path leads to.
static void names_want(Names *names, const char *path) {
    FileInfo info;
    if (path_info(path, &info))
        map_set(&names->by_identity, file_identity_key(info.identity),
                arena_alloc(sizeof(Strings)));
}

static void add_name(Names *names, const char *path) {
    Strings *list = list_for(names, path);
    if (!list)
        return;
    const char *real = path_real(path);
    if (real)
        strings_add_unique(list, real);
}

// Looks through a file or a folder. A symbolic link is followed only when it is the path itself.
static void names_search(Names *names, const char *path) {
    if (!path_is_folder(path)) {
        add_name(names, path);
        return;
    }
    Members *members = members_of_folder(path);
    Member member;
    while (members_next(members, &member))
        if (member.kind == MEMBER_FILE)
            add_name(names, member.name);
    members_close(members);
}

// Those found, each once and without symbolic links.
static Strings names_of(const Names *names, const char *path) {
    const Strings *list = list_for(names, path);
    if (!list)
        return (Strings){0};
    return *list;
}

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
    const Slimming *slimming;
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
        Location member = file_of(original->slimming, original->results, result)->found->location;
        if (!member.archive || member.archive->archive || result->end == SLIM_NOT_SERVED)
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
        .slimming = slimming,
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
        diag_add(slimming->diags, "write-failed", "cannot write %s: %s", output, cause);
        return (SlimResults){0};
    }
    slim_findings_report(slimming, original.results);
    return original.results;
}
