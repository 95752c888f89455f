#include "slim/findings.h"

#include "os/path.h"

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
        entry = diag_warning(diags, "slim-differs", "left as it is, since %s", result->cause);
        entry->fix =
            "the file works as before; please report this with the file's name and version";
    } else if (result->end == SLIM_FAILED) {
        entry =
            diag_error(diags, STATUS_MACHINE, "slim-failed", "left as it is: %s", result->cause);
        entry->fix =
            "slimming needs room for a second copy of the file, and the right to replace it";
    }
    if (entry)
        entry->place = result->path;
    if (result->record_lacks_hash)
        diag_warning(diags, "record-incomplete", "its package's RECORD was left without its hash")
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
    return text_starts(file->code.path, text_format("%s!", file->operand));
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
        else if (file->container && !path_is_file(file->code.path))
            strings_add_unique(&others, file->container);
        else
            strings_add_unique(&others, file->code.path);
    }
    FOR_EACH (path, in_named_archives)
        diag_bad_input(slimming->diags, *path, "slim does not write into images and packages",
                       "run it on the files, in the step that installs them");
    if (others.count)
        diag_warning(slimming->diags, "slim-out-of-reach",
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
            diag_note(slimming->diags, "slim-links",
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
        diag_note(slimming->diags, "slim-records",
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
        diag_note(diags, "slim-links",
                  "hard links outside the named paths keep the old content of %s", named(paths))
            ->fix = "to free that space too, clean the installer's cache";
}

void slim_findings_in_place(const Slimming *slimming, SlimResults results) {
    slim_findings_report(slimming, results);
    report_named_links(slimming, results);
    report_links_elsewhere(results, slimming->diags);
    report_stale_records(slimming, results);
}

void slim_findings_report(const Slimming *slimming, SlimResults results) {
    Diagnostics *diags = slimming->diags;
    FOR_EACH (result, results)
        report_file(result, diags);
    report_out_of_reach(slimming, results);

    Strings unserved = paths_that_ended(results, SLIM_NOT_SERVED);
    if (unserved.count)
        diag_note(diags, "slim-not-served", "left whole, for not serving the whole fleet: %s",
                  named(unserved));
    Strings with_signature = paths_that_ended(results, SLIM_SIGNED);
    if (with_signature.count)
        diag_note(diags, "slim-signed", "left whole, since a change would break the signature: %s",
                  named(with_signature));
}
