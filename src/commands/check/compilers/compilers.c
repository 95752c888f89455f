#include "commands/check/compilers/compilers.h"

#include "base/arena.h"
#include "commands/check/compilers/misfits.h"

#define EVERY_PLACE "own wheels conda system"

typedef VEC(CompilerUser) CompilerUsers;

// A package counts if its record was scanned, or a folder of its files. A single file of it, or a
// library that something else needs, says nothing about the rest.
static bool is_package_checked(const Scan *scan, const Package *package) {
    if (package->is_scanned)
        return true;
    FOR_EACH (file, scan->tied)
        if (file->package == package && file->how == FOUND_IN_FOLDER)
            return true;
    return false;
}

static const CompileRule *rule_of_package(const Scan *scan, const Package *package,
                                          Capability gpu) {
    const TorchSite *torch = records_torch_beside(&scan->records, package);
    if (package_is_torch(package) && (!torch || torch->lacks_cuda))
        return NULL;
    return compile_rule_find(package->name, package->version, gpu);
}

// Whether a package of conda's or the system's is there for the same rule, and owns the files.
// Such a package also installs pip's record, and conda has `cupy` beside `cupy-core`.
static bool is_second_record(const Surroundings *around, const CompileRule *rule) {
    if (surroundings_wanted(around).count)
        return false;
    PackageList neighbours = surroundings_neighbours(around);
    FOR_EACH (other, neighbours) {
        if (*other == around->package || (*other)->manager == MANAGER_PIP)
            continue;
        const CompileRule *others = rule_of_package(around->scan, *other, (Capability){0});
        if (!others || !text_equal(others->packages, rule->packages))
            continue;
        Surroundings theirs = surroundings_of(around->scan, NULL, *other, (*other)->root);
        if (around->package->manager == MANAGER_PIP || surroundings_wanted(&theirs).count)
            return true;
    }
    return false;
}

static bool has_stored_code(const Surroundings *around) {
    FOR_EACH (file, around->scan->found)
        if (surroundings_hold(around, "own", file))
            return true;
    return false;
}

// The rule that a package without a row shows by its use of NVRTC, or NULL. NVIDIA's libraries
// have code of their own to fall back on.
static const CompileRule *rule_told_by_files(const Surroundings *around) {
    bool takes_ptx = false;
    bool takes_cubins = false;
    FOR_EACH (file, around->scan->tied) {
        const CudaTies *ties = file->ties;
        if (!surroundings_hold(around, "own", file) || file->library || ties->identity.name)
            continue;
        takes_ptx |= ties->takes_ptx;
        takes_cubins |= ties->takes_cubins;
    }
    if (!takes_ptx && !takes_cubins)
        return NULL;
    CompileRule *rule = arena_alloc(sizeof *rule);
    *rule = (CompileRule){
        .compiler = compiler_title(CUDA_TOOL_NVRTC),
        .looks_in = text_words(EVERY_PLACE, " "),
        .makes = takes_cubins ? MAKES_CUBIN : MAKES_PTX,
        .what = "kernels",
    };
    return rule;
}

static void add_user_by_files(CompilerUsers *users, Surroundings around) {
    CompilerUser user = {.around = around, .inferred_rule = rule_told_by_files(&around)};
    if (!user.inferred_rule)
        return;
    // A user of cubins may fall back on PTX, and one with stored code may not need NVRTC at all.
    user.is_in_doubt = user.inferred_rule->makes != MAKES_PTX || has_stored_code(&around);
    VEC_PUSH(*users, user);
}

static CompilerUsers find_compiler_users(const Scan *scan, const FoundCompilers *machine) {
    CompilerUsers users = {0};
    FOR_EACH (package, scan->records.packages) {
        if (!is_package_checked(scan, *package))
            continue;
        Surroundings around = surroundings_of(scan, machine, *package, (*package)->root);
        const CompileRule *rule = rule_of_package(scan, *package, (Capability){0});
        if (!rule)
            add_user_by_files(&users, around);
        else if (!is_second_record(&around, rule))
            VEC_PUSH(users, (CompilerUser){.around = around});
    }
    FOR_EACH (file, scan->tied) {
        bool stands_alone = !file->package || !is_package_checked(scan, file->package);
        if (stands_alone &&
            (file->how == FOUND_NAMED || (!file->package && !file->is_from_machine)))
            add_user_by_files(&users, surroundings_of(scan, machine, NULL, file->location));
    }
    return users;
}

// The oldest release that would serve the group, or else the newest that there is to try.
static Version release_to_assume(const CompileTrial *trial, const Group *group) {
    Fleet alone = {0};
    VEC_PUSH(alone, *group);
    CompilerReleases serving = compiler_releases_serving(trial->rule, trial->majors, alone);
    if (serving.count)
        return serving.items[0];
    CompilerReleases all = compiler_releases_serving(trial->rule, trial->majors, (Fleet){0});
    return all.count ? *VEC_LAST(all) : (Version){0};
}

static Outcome outcome_of_compile(const CompileRule *rule, Version release, const Group *group) {
    Outcome outcome =
        outcome_of_targets(compile_rule_targets(rule, release, group), release, group);
    if (outcome_runs(&outcome))
        outcome.why = "compiled at run time";
    else
        compile_failure_describe(&outcome, rule, release);
    return outcome;
}

// Of several compilers that may be taken, the one that fails counts.
static CompileTrial try_compilers(const CompilerUser *user, const Group *group) {
    const Surroundings *around = &user->around;
    CompileTrial trial = {.rule = user->inferred_rule};
    if (!trial.rule)
        trial.rule = rule_of_package(around->scan, around->package, group->cc);
    if (!compiler_titled(trial.rule->compiler)) {
        Targets ptx = {0};
        targets_add(&ptx, (Target){.kind = CODE_PTX, .cc = group->cc});
        trial.outcome = outcome_of_targets(ptx, (Version){0}, group);
        return trial;
    }
    trial.majors = compiler_majors_for(around, trial.rule);
    FoundCompilers candidates = compilers_find(around, trial.rule);
    if (!candidates.count)
        trial.outcome = outcome_of_compile(trial.rule, release_to_assume(&trial, group), group);
    FOR_EACH (compiler, candidates) {
        Outcome outcome = outcome_of_compile(trial.rule, compiler->release, group);
        trial.another_may_serve |= outcome_runs(&outcome);
        if (!trial.compiler || (outcome_runs(&trial.outcome) && !outcome_runs(&outcome))) {
            trial.compiler = compiler;
            trial.outcome = outcome;
        }
    }
    return trial;
}

static CompilerRow row_of_trials(const Surroundings *around, CompileTrials trials) {
    CompilerRow row = {.package = around->package, .location = around->location};
    Strings labels = {0};
    FOR_EACH (trial, trials) {
        VEC_PUSH(row.outcomes, trial->outcome);
        const char *label = compile_trial_label(trial);
        if (trial->compiler && !strings_contain(labels, label))
            VEC_PUSH(row.compilers, *trial->compiler);
        strings_add_unique(&labels, label);
    }
    row.label = strings_sentence(labels, "and", labels.count);
    return row;
}

static bool is_within_reach(const Surroundings *around, const ScannedFile *file) {
    Strings places = text_words(EVERY_PLACE, " ");
    FOR_EACH (place, places)
        if (surroundings_hold(around, *place, file))
            return true;
    return false;
}

// A package with builds for several major versions wants each, and is content with any one.
static bool is_wanted_library(VersionedLibraries wanted, VersionedLibrary library) {
    FOR_EACH (each, wanted)
        if (each->major == library.major && text_equal(each->name, library.name))
            return true;
    return false;
}

// The library of this name that is at hand, if none at hand is of a wanted major version.
static const ScannedFile *find_other_major(const Surroundings *around, VersionedLibraries wanted,
                                           const char *name) {
    const ScannedFile *other = NULL;
    FOR_EACH (file, around->scan->tied) {
        if (!text_equal(file->ties->identity.name, name) || !is_within_reach(around, file))
            continue;
        if (is_wanted_library(wanted, file->ties->identity))
            return NULL;
        other = file;
    }
    return other;
}

// Finds a package for one major version of CUDA among the libraries of another.
static void cuda_majors_compare(const Surroundings *around, Diagnostics *diags) {
    VersionedLibraries wanted = surroundings_wanted(around);
    FOR_EACH (library, wanted) {
        const ScannedFile *other = find_other_major(around, wanted, library->name);
        if (!other)
            continue;
        int present = other->ties->identity.major;
        Diagnostic *entry =
            diag_add(diags, "cuda-major-differs",
                     "%s is built for CUDA %d and loads its %s library, but the one beside it is "
                     "of CUDA %d; it works only on a machine that has the other too",
                     surroundings_title(around), library->major, library->name, present);
        entry->detail = text_format("it has: %s", other->location.text);
        entry->fix = text_format("install a build of %s for CUDA %d, or give it an environment "
                                 "whose packages are all for CUDA %d",
                                 around->package->name, present, library->major);
        surroundings_mark_finding(around, entry);
        return;
    }
}

CompilerRows compilers_check(const Scan *scan, const ImageFleets *fleets,
                             const FoundCompilers *machine, Diagnostics *diags) {
    CompilerRows rows = {0};
    CompilerUsers users = find_compiler_users(scan, machine);
    FOR_EACH (user, users) {
        Fleet fleet = image_fleet_for(fleets, user->around.location);
        CompileTrials trials = {0};
        FOR_EACH (group, fleet)
            VEC_PUSH(trials, try_compilers(user, group));
        if (!trials.count)
            continue;
        compile_trials_report(user, trials, diags);
        VEC_PUSH(rows, row_of_trials(&user->around, trials));
    }
    FOR_EACH (package, scan->records.packages) {
        if (!is_package_checked(scan, *package))
            continue;
        Surroundings around = surroundings_of(scan, machine, *package, (*package)->root);
        cuda_majors_compare(&around, diags);
    }
    return rows;
}
