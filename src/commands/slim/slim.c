#include "commands/slim/slim.h"

#include "os/path.h"
#include "read/archive/file_type.h"

enum { MOST_FILES_NAMED_BY_SLIM = 3 };

bool slim_is_wheel(const char *path) {
    if (!path_is_file(path))
        return false;
    Contents contents;
    bool is_zip =
        contents_open_file(&contents, path) && type_of_named_file(&contents, path) == TYPE_ZIP;
    contents_close(&contents);
    return is_zip;
}

// Every group keeps what it would load, even from a file that it is not thought to use, so a wrong
// guess about use loses nothing. A file that serves nobody may mean that the fleet is wrong.
static bool serves_its_users(const InspectedFile *file, int *failing_groups) {
    bool serves_some = false;
    for (size_t group = 0; group < file->check.outcomes.count; group++) {
        Verdict verdict = file->check.outcomes.items[group].judgement.verdict;
        if (verdict >= VERDICT_PARTIAL && file_is_used(file, group))
            return false;
        serves_some |= verdict < VERDICT_PARTIAL;
        *failing_groups += verdict == VERDICT_FAILS;
    }
    return serves_some;
}

SlimResults slim_first_results(const Inspection *inspection) {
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
        if (!serves_its_users(file, &result.failing_groups))
            result.end = SLIM_NOT_SERVED;
        VEC_PUSH(results, result);
    }
    return results;
}

static const char *some_of_the_files(Strings paths) {
    return strings_sentence(paths, "and", MOST_FILES_NAMED_BY_SLIM);
}

static Strings paths_that_ended(SlimResults results, SlimEnd end) {
    Strings paths = {0};
    FOR_EACH (result, results)
        if (result->end == end)
            VEC_PUSH(paths, result->path);
    return paths;
}

static void report_slim_result(const SlimResult *result, Diagnostics *diags) {
    Diagnostic *entry = NULL;
    if (result->end == SLIM_DIFFERS) {
        entry = diag_add(diags, "slim-differs", "left as it is, since %s", result->cause);
        entry->fix =
            "the file works as before; please report this with the file's name and version";
    } else if (result->end == SLIM_FAILED) {
        entry = diag_add(diags, "slim-failed", "left as it is: %s", result->cause);
        if (strstr(result->cause, "cannot "))
            entry->fix =
                "slimming needs room for a second copy of the file, and the right to replace it";
    } else if (result->end == SLIM_DONE && *result->cause) {
        entry = diag_add(diags, "slim-failed", "slimmed, but %s", result->cause);
    }
    if (entry)
        entry->place = result->path;
    if (result->record_lacks_hash) {
        entry = diag_add(diags, "record-incomplete", "its package's RECORD lacks its hash");
        entry->place = result->path;
        entry->fix = "run slim again, with the right to replace the RECORD";
    }
}

const InspectedFile *slim_file_of(const Slimming *slimming, SlimResults results,
                                  const SlimResult *result) {
    return &slimming->inspection->files.items[result - results.items];
}

// An image may be a folder. In a wheel, only what is packed once more is out of reach.
static bool is_in_named_archive(const ScannedFile *file) {
    if (path_is_file(file->operand))
        return !slim_is_wheel(file->operand) && !link_read(file->operand);
    return file->location.archive && text_equal(location_disk_path(file->location), file->operand);
}

// What lies in an image or a package that the user named is a mistake; in a folder it is not.
static void report_out_of_reach(const Slimming *slimming, SlimResults results) {
    Strings in_named_archives = {0};
    Strings others = {0};
    FOR_EACH (result, results) {
        if (result->end != SLIM_OUT_OF_REACH)
            continue;
        const ScannedFile *file = slim_file_of(slimming, results, result)->found;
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
                 "not slimmed, being packed or behind a link that leads elsewhere: %s",
                 some_of_the_files(others))
            ->fix = "name the target of a link or an editable install; slim a wheel with -o";
}

void slim_report_side_effects(const Slimming *slimming, SlimResults results) {
    Strings linked = {0};
    Strings packages = {0};
    FOR_EACH (result, results) {
        if (result->end != SLIM_DONE)
            continue;
        const Package *package = slim_file_of(slimming, results, result)->package;
        if (package && package->manager != MANAGER_PIP)
            strings_add_unique(&packages, package->name);
        if (result->has_links_elsewhere)
            VEC_PUSH(linked, result->path);
    }
    if (linked.count)
        diag_add(slimming->diags, "slim-links",
                 "hard links outside the named paths keep the old content of %s",
                 some_of_the_files(linked))
            ->fix = "to free that space too, clean the installer's cache";
    if (packages.count)
        diag_add(slimming->diags, "slim-records",
                 "only pip's records are updated, so `conda doctor` or `dpkg --verify` will "
                 "report changed files in %s",
                 some_of_the_files(packages));
}

void slim_report_results(const Slimming *slimming, SlimResults results) {
    Diagnostics *diags = slimming->diags;
    FOR_EACH (result, results)
        report_slim_result(result, diags);
    report_out_of_reach(slimming, results);

    Strings unserved = paths_that_ended(results, SLIM_NOT_SERVED);
    if (unserved.count)
        diag_add(diags, "slim-not-served", "left whole, for not serving the whole fleet: %s",
                 some_of_the_files(unserved));
    Strings with_signature = paths_that_ended(results, SLIM_SIGNED);
    if (with_signature.count)
        diag_add(diags, "slim-signed", "left whole, since a change would break the signature: %s",
                 some_of_the_files(with_signature));
}
