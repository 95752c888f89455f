// What a check must say besides its verdicts: what it assumed, and what it could not judge.

#include "commands/check/files/container_loads.h"
#include "commands/check/files/stages.h"
#include "commands/check/torch_advice.h"
#include "core/inventory/accept.h"

// A library's code reaches its data by offsets of 32 bits with a sign, and GPU code lies between.
#define LINK_LIMIT (UINT64_C(1) << 31)
#define NEAR_LINK_LIMIT (LINK_LIMIT / 5 * 4)
#define GIGABYTE 1e9

enum { MOST_NAMED_IN_REMARK = 4, MOST_LIBRARIES_NAMED = 10 };

static bool is_used_at_all(const InspectedFile *file) {
    for (size_t group = 0; group < file->check.outcomes.count; group++)
        if (file_is_used(file, group))
            return true;
    return false;
}

static void report_assumed_unused(const InspectedFile *file, Diagnostics *diags) {
    const FileCheck *check = &file->check;
    // In own code, the containers were seen to hold the same kernels as some that load.
    Diagnostic *entry = diag_add_about(
        diags, "picks-at-run-time", file->is_own ? "same-kernels" : NULL, "%s", check->assumption);
    Strings groups = {0};
    FOR_EACH (group, check->assumed_for) {
        VEC_PUSH(groups, (*group)->name);
        VEC_PUSH(entry->groups, finding_group_of(*group));
    }
    VEC_PUSH(entry->subjects, file_as_subject(file));
    entry->place = check->file->path;
    entry->detail = text_format("some containers do not load on %s",
                                strings_sentence(groups, "and", MOST_NAMED_IN_REMARK));
    Strings sources = sources_not_loaded(check->file, check->assumed_for.items[0]);
    if (sources.count)
        entry->detail = text_format("%s, such as those of %s", entry->detail,
                                    strings_sentence(sources, "and", MOST_NAMED_IN_REMARK));
}

// For a file that data/ describes it is knowledge, and one note names them all.
static void report_picking(InspectedFiles files, Diagnostics *diags) {
    Strings known = {0};
    FOR_EACH (file, files) {
        if (!file->check.assumption || !is_used_at_all(file))
            continue;
        if (file->is_own || file->use == USE_USUAL)
            report_assumed_unused(file, diags);
        else
            strings_add_unique(&known, text_until(file->found->code.name, "."));
    }
    if (known.count)
        diag_add(diags, "picks-at-run-time/known-library",
                 "containers for other GPUs were not counted in libraries that are known to pick "
                 "their code at run time: %s",
                 strings_sentence(known, "and", MOST_NAMED_IN_REMARK));
}

static void report_unknown_entries(const InspectedFile *file, Diagnostics *diags) {
    const CodeFile *code = &file->found->code;
    if (!code->unknown_entries || file->use == USE_LOOSE)
        return;
    Strings kinds = {0};
    FOR_EACH (kind, code->unknown_kinds)
        VEC_PUSH(kinds, text_format("%u", *kind));
    Diagnostic *warning = diag_add(
        diags, "unknown-entry", "did not count %zu of its fat binary entries, of unknown kind %s",
        code->unknown_entries, strings_sentence(kinds, "and", MOST_NAMED_IN_REMARK));
    warning->place = code->path;
    warning->fix = "a newer toolkit wrote them; check with a newer gpuarch";
    VEC_PUSH(warning->subjects, file_as_subject(file));
}

static void report_link_size(const InspectedFile *file, Diagnostics *diags) {
    const CodeFile *code = &file->found->code;
    uint64_t size = code->mapped_size;
    if (file->check.bytes > size)
        size = file->check.bytes;
    if (size < NEAR_LINK_LIMIT || code->is_bare)
        return;
    Diagnostic *entry = diag_add(
        diags, "near-link-limit",
        "it takes %.2f GB, of which %.2f GB is GPU code, and links fail at 2 GiB (%.2f GB)",
        (double)size / GIGABYTE, (double)file->check.bytes / GIGABYTE,
        (double)LINK_LIMIT / GIGABYTE);
    entry->place = code->path;
    VEC_PUSH(entry->subjects, file_as_subject(file));
    entry->detail = "the linker would say: relocation truncated to fit";
    entry->fix = text_format("drop the %.2f GB of code that no group needs, compress it with "
                             "-Xfatbin -compress-all, or split the library",
                             (double)file->check.unneeded_bytes / GIGABYTE);
}

// Of the files that run on a group, the one that asks the most of the driver; or NULL.
static const Outcome *neediest_outcome(InspectedFiles files, size_t group) {
    const Outcome *neediest = NULL;
    Version highest = {0};
    FOR_EACH (file, files) {
        const Outcome *outcome = &file->check.outcomes.items[group];
        if (!outcome_runs(outcome) || !file_is_used(file, group) || file->only_for)
            continue;
        Version of_code = code_level_needed(&outcome->judgement.code);
        Version level = version_newer(of_code, (Version){file->found->code.toolkit.major, 0});
        // At one level, PTX asks for a later driver than the runtime does.
        if (version_compare(level, highest) > 0 || version_compare(of_code, highest) == 0) {
            neediest = outcome;
            highest = level;
        }
    }
    return neediest;
}

// One note stands for all of the files.
static void report_assumed_drivers(const Inspection *inspection, Diagnostics *diags) {
    Outcomes neediest = {0};
    for (size_t group = 0; group < inspection->fleet.count; group++) {
        const Outcome *outcome = neediest_outcome(inspection->files, group);
        if (outcome)
            VEC_PUSH(neediest, *outcome);
    }
    Version newest = {0};
    FOR_EACH (file, inspection->files)
        if (is_used_at_all(file) && !file->only_for)
            newest = version_newer(newest, file->found->code.toolkit);
    outcomes_report_assumptions(neediest, newest, diags);
}

void file_remarks_report(const Inspection *inspection, Diagnostics *diags) {
    bool lacked_zstd = false;
    FOR_EACH (file, inspection->files) {
        report_unknown_entries(file, diags);
        report_link_size(file, diags);
        if (file->found->code.lacked_zstd)
            lacked_zstd = true;
    }
    report_picking(inspection->files, diags);
    report_assumed_drivers(inspection, diags);
    if (lacked_zstd)
        diag_add(diags, "no-zstd",
                 "without libzstd.so.1, compressed link stubs were counted as kernels")
            ->fix = "install it if a file is reported as partial";
}

// Records are also read above a single file or package, of which the PyTorch is no part.
static bool is_scanned_without_cuda(const TorchSite *site, Strings operands) {
    FOR_EACH (operand, operands)
        if (site->lacks_cuda && location_lies_in(site->root, location_on_disk(*operand)))
            return true;
    return false;
}

static const Package *package_of_torch(const PackageRecords *records, const TorchSite *site) {
    static const Package UNKNOWN = {.name = "torch"};
    FOR_EACH (package, records->packages)
        if (package_is_torch(*package) && location_equal((*package)->root, site->root))
            return *package;
    return &UNKNOWN;
}

bool torch_without_cuda_report(const PackageRecords *records, Strings paths,
                               const Inspection *inspection, Diagnostics *diags) {
    size_t reported = diags->count;
    FOR_EACH (site, records->torches) {
        if (!is_scanned_without_cuda(site, paths))
            continue;
        const Package *torch = package_of_torch(records, site);
        Diagnostic *entry = diag_add(
            diags, inspection->files.count ? "torch-without-cuda/environment" : "no-gpu-code",
            "this PyTorch is built without CUDA, and so has no code for any group");
        entry->place = text_format("%storch", site->root.text);
        entry->detail = "it would see: Torch not compiled with CUDA enabled";
        entry->fix = torch_advice_among(
            torch, package_names_under(inspection->packages, site->root), inspection->fleet);
        VEC_PUSH(entry->subjects, (FindingSubject){torch->name, torch->version, entry->place});
    }
    return diags->count > reported;
}

typedef struct {
    const char *name;
    FindingSubjects needed_by;
} LackingLibrary;

static void report_lacking_library(const LackingLibrary *lack, Diagnostics *diags) {
    Diagnostic *warning =
        diag_add(diags, "library-not-found", "it needs %s, which was not found, and so not judged",
                 lack->name);
    warning->place = lack->needed_by.items[0].file;
    warning->subjects = lack->needed_by;
    if (lack->needed_by.count > 1)
        warning->detail =
            text_format("likewise: %s", text_counted(lack->needed_by.count - 1, "more file"));
    if (text_ends_nocase(warning->place, ".pyd")) {
        warning->fix = "name the folder that its package gives to os.add_dll_directory; Python "
                       "does not search PATH";
        return;
    }
    const char *variable = text_ends_nocase(lack->name, ".dll") ? "PATH" : "LD_LIBRARY_PATH";
    warning->fix =
        text_format("install it, or put its folder on %s as it will be at run time", variable);
}

static void report_other_lacks(Strings names, Diagnostics *diags) {
    if (!names.count)
        return;
    strings_sort_unique(&names);
    diag_add(diags, "library-not-found/other", "needed, but not found, and so not judged: %s",
             strings_sentence(names, "and", MOST_LIBRARIES_NAMED))
        ->fix = "if one of them holds GPU code, name it too";
}

void missing_libraries_report(MissingLibraries missing, const Inspection *inspection,
                              Diagnostics *diags) {
    Map unused = {0};
    FOR_EACH (file, inspection->files)
        if (!is_used_at_all(file))
            map_set(&unused, file->found->code.path, file);

    VEC(LackingLibrary *) lacks = {0};
    Map by_name = {0};
    Strings others = {0};
    FOR_EACH (row, missing) {
        if (map_get(&unused, row->needed_by))
            continue;
        bool is_optional =
            row->package && package_file_find(row->package, row->needed_by).use >= USE_OPTIONAL;
        if (!row->is_essential || is_optional) {
            VEC_PUSH(others, row->name);
            continue;
        }
        LackingLibrary *lack = map_get(&by_name, row->name);
        if (!lack) {
            lack = arena_alloc(sizeof *lack);
            lack->name = row->name;
            map_set(&by_name, row->name, lack);
            VEC_PUSH(lacks, lack);
        }
        FindingSubject needer = {.file = row->needed_by};
        if (row->package)
            needer = (FindingSubject){row->package->name, row->package->version, row->needed_by};
        VEC_PUSH(lack->needed_by, needer);
    }
    FOR_EACH (lack, lacks)
        report_lacking_library(*lack, diags);
    report_other_lacks(others, diags);
}
