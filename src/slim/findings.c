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

// What lies in an image or a package that the user named is a mistake; in a folder it is not.
static void report_out_of_reach(const Slimming *slimming, SlimResults results) {
    Strings in_named_archives = {0};
    Strings others = {0};
    for (size_t i = 0; i < results.count; i++) {
        const ScannedFile *file = slimming->inspection->files.items[i].found;
        if (results.items[i].end != SLIM_OUT_OF_REACH)
            continue;
        if (path_is_file(file->operand) && !slim_is_wheel(file->operand))
            strings_add_unique(&in_named_archives, file->operand);
        else
            strings_add_unique(&others, text_or(file->container, file->code.path));
    }
    FOR_EACH (path, in_named_archives)
        diag_bad_input(slimming->diags, *path, "slim does not write into images and packages",
                       "run it on the files, in the step that installs them");
    if (others.count)
        diag_warning(slimming->diags, "slim-out-of-reach",
                     "not slimmed, being in an archive or behind a link that leads out of the "
                     "named paths: %s",
                     named(others))
            ->fix = "name a link's target, or a wheel with -o";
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

void slim_findings_report(const Slimming *slimming, SlimResults results) {
    Diagnostics *diags = slimming->diags;
    FOR_EACH (result, results)
        report_file(result, diags);
    report_out_of_reach(slimming, results);
    report_links_elsewhere(results, diags);

    Strings unserved = paths_that_ended(results, SLIM_NOT_SERVED);
    if (unserved.count)
        diag_note(diags, "slim-not-served", "left whole, for not serving the whole fleet: %s",
                  named(unserved));
    Strings with_signature = paths_that_ended(results, SLIM_SIGNED);
    if (with_signature.count)
        diag_note(diags, "slim-signed", "left whole, since a change would break the signature: %s",
                  named(with_signature));
}
