#include "commands/check/compilers/misfits.h"

#include "commands/check/torch_advice.h"
#include "core/inventory/accept.h"
#include "os/path.h"

enum { MOST_GROUPS_IN_MISFIT = 6 };

CompilerReleases compiler_releases_serving(const CompileRule *rule, CudaMajors majors,
                                           Fleet fleet) {
    CompilerReleases serving = {0};
    Releases releases = releases_all();
    FOR_EACH (release, releases) {
        bool serves = release->gcc && cuda_majors_allow(majors, release->version.major);
        FOR_EACH (group, fleet)
            serves = serves && compile_rule_serves(rule, release->version, group);
        if (serves)
            VEC_PUSH(serving, release->version);
    }
    return serving;
}

static const char *refusal_of_target(CudaTool kind) {
    switch (kind) {
    case CUDA_TOOL_NVRTC:
        return "nvrtc: error: invalid value for --gpu-architecture (-arch)";
    case CUDA_TOOL_PTXAS:
        return "ptxas fatal: Value 'sm_...' is not defined for option 'gpu-name'";
    case CUDA_TOOL_NVCC:
        return "nvcc fatal: Unsupported gpu architecture";
    case CUDA_TOOL_NVJITLINK:
    case CUDA_TOOL_NONE:
        break;
    }
    return NULL;
}

static bool is_below_lowest(const CompileRule *rule, const Group *group) {
    return capability_compare(group->cc, rule->lowest) < 0;
}

static bool is_older_than_gpu(Version release, const Group *group) {
    Version first = architecture_of(group->cc)->first;
    return !version_known(first) || version_compare(release, first) < 0;
}

void compile_failure_describe(Outcome *outcome, const CompileRule *rule, Version release) {
    const Group *group = outcome->group;
    const Judgement *judgement = &outcome->judgement;
    if (judgement->obstacle == OBSTACLE_PTX_TOO_NEW) {
        outcome->why =
            text_format("it hands the driver PTX %s, which needs %s, and there is %s",
                        version_text(judgement->code.ptx),
                        release_driver_to_read(judgement->code.ptx), group_describe_driver(group));
    } else if (is_below_lowest(rule, group)) {
        outcome->why =
            text_format("it needs capability %s or higher", capability_text(rule->lowest));
        outcome->cuda_error = NULL;
    } else if (judgement->obstacle == OBSTACLE_DRIVER_TOO_OLD) {
        // That message is the runtime's, and the driver refuses a cubin in other words.
        outcome->cuda_error = NULL;
    } else if (judgement->obstacle == OBSTACLE_NO_CODE) {
        if (is_older_than_gpu(release, group))
            outcome->why = text_format("CUDA %s is older than the GPU", version_text(release));
        else
            outcome->why = text_format("CUDA %s has dropped the GPU", version_text(release));
        if (judgement->misfit == MISFIT_NONE)
            outcome->cuda_error = refusal_of_target(compiler_titled(rule->compiler));
    }
}

const char *compile_trial_label(const CompileTrial *trial) {
    const char *compiler = trial->rule->compiler;
    if (trial->compiler)
        return text_format("%s %s", compiler, version_text(trial->compiler->release));
    return text_format(compiler_titled(compiler) ? "the machine's %s" : "the %s", compiler);
}

static const char *release_range_text(CompilerReleases releases) {
    const char *first = version_text(releases.items[0]);
    if (releases.count == 1)
        return text_format("CUDA %s", first);
    return text_format("CUDA %s to %s", first, version_text(*VEC_LAST(releases)));
}

// The groups that get the same compiler as this trial's, and that some release of it could serve.
static Fleet groups_sharing_compiler(CompileTrials trials, const CompileTrial *trial) {
    Fleet groups = {0};
    FOR_EACH (other, trials)
        if (text_equal(other->rule->variable, trial->rule->variable) &&
            !is_below_lowest(other->rule, other->outcome.group))
            VEC_PUSH(groups, *other->outcome.group);
    return groups;
}

// The command that replaces a compiler which is a package of its own; or NULL.
static const char *command_to_replace(const CompilerUser *user, const FoundCompiler *compiler,
                                      CompilerReleases serving) {
    const Package *package = compiler->package;
    if (!package || package == user->around.package || compiler->variable)
        return NULL;
    Version nearest = serving.items[0];
    FOR_EACH (release, serving)
        if (version_compare(*release, compiler->release) < 0)
            nearest = *release;
    if (package->manager == MANAGER_CONDA)
        return text_format("conda install cuda-version=%s", version_text(nearest));
    // NVIDIA's wheels have another name for each major version.
    if (package->manager != MANAGER_PIP || nearest.major != compiler->release.major)
        return NULL;
    const char *requirement =
        text_format("%s==%s.*", package_name_normalised(package->name), version_text(nearest));
    return text_format("pip install %s", text_shell_quoted(requirement));
}

// The command that leads the package to a compiler of this machine that serves; or NULL.
static const char *command_to_redirect(const Surroundings *around, const CompileRule *rule,
                                       CompilerReleases serving) {
    if (!around->machine || !rule->variable)
        return NULL;
    FOR_EACH (compiler, *around->machine) {
        bool serves = false;
        FOR_EACH (release, serving)
            serves = serves || version_compare(*release, compiler->release) == 0;
        if (!serves || compiler->kind != compiler_titled(rule->compiler))
            continue;
        bool names_program = text_ends(rule->variable, "_PATH");
        const char *value =
            names_program ? compiler->path : path_parent(path_parent(compiler->path));
        return text_format("export %s=%s", rule->variable, text_shell_quoted(value));
    }
    return NULL;
}

static const char *advise_on_torch_compiler(const Surroundings *around, Fleet fleet) {
    Strings names = {0};
    PackageList neighbours = surroundings_neighbours(around);
    FOR_EACH (other, neighbours)
        VEC_PUSH(names, (*other)->name);
    return torch_advice_among(around->package, names, fleet);
}

static const char *advise_on_compiler(const CompilerUser *user, CompileTrials trials,
                                      const CompileTrial *trial) {
    const Surroundings *around = &user->around;
    const CompileRule *rule = trial->rule;
    const char *name = around->package ? around->package->name : "it";
    if (is_below_lowest(rule, trial->outcome.group))
        return text_format("leave %s out of the environment for these GPUs", name);
    if (trial->outcome.judgement.obstacle == OBSTACLE_DRIVER_DROPPED_GPU)
        return trial->outcome.fix;
    Fleet fleet = groups_sharing_compiler(trials, trial);
    if (around->package && package_is_torch(around->package))
        return advise_on_torch_compiler(around, fleet);

    CompilerReleases serving = compiler_releases_serving(rule, trial->majors, fleet);
    bool can_be_given = rule->variable || strings_contain(rule->looks_in, "system");
    if (serving.count && can_be_given) {
        const char *command =
            trial->compiler ? command_to_replace(user, trial->compiler, serving) : NULL;
        command = text_or(command, command_to_redirect(around, rule, serving));
        if (command)
            return command;
        const char *range = release_range_text(serving);
        if (rule->variable)
            return text_format("where it runs, let %s lead to the %s of %s", rule->variable,
                               rule->compiler, range);
        return text_format("give it the %s of %s", rule->compiler, range);
    }
    serving = compiler_releases_serving(rule, (CudaMajors){0}, fleet);
    if (serving.count)
        return text_format("install a build of %s for %s", name, release_range_text(serving));
    return text_format("make an environment for each part of the fleet, since no one release of %s "
                       "serves all of it",
                       rule->compiler);
}

static const char *compile_trial_opening(const CompilerUser *user, const CompileTrial *trial) {
    return text_format("%s compiles %s at run time with %s", surroundings_title(&user->around),
                       trial->rule->what, compile_trial_label(trial));
}

// PyTorch's stored kernels come from the same release as its NVRTC. So they fail too, and have
// their own finding, unless the NVRTC is merely older than the GPU.
static bool is_told_of_torch_kernels(const CompilerUser *user, const CompileTrial *trial) {
    const Package *package = user->around.package;
    if (!package || !package_is_torch(package))
        return false;
    const Outcome *outcome = &trial->outcome;
    Version last = architecture_of(outcome->group->cc)->last;
    bool was_dropped = version_known(last) && !cuda_majors_allow(trial->majors, last.major) &&
                       trial->majors.items[0] > last.major;
    return was_dropped || outcome->judgement.obstacle >= OBSTACLE_DRIVER_TOO_OLD;
}

static bool fail_alike(const CompileTrial *a, const CompileTrial *b) {
    return !outcome_runs(&b->outcome) && text_equal(a->outcome.why, b->outcome.why) &&
           a->another_may_serve == b->another_may_serve &&
           text_equal(compile_trial_label(a), compile_trial_label(b));
}

// One finding speaks for this trial and for the later ones that fail alike.
static void report_unfit_compiler(const CompilerUser *user, CompileTrials trials,
                                  const CompileTrial *trial, Diagnostics *diags) {
    Strings described = {0};
    FindingGroups groups = {0};
    FOR_EACH (other, trials) {
        if (!fail_alike(trial, other))
            continue;
        if (other < trial)
            return;
        const Group *group = other->outcome.group;
        VEC_PUSH(described, group_describe(group));
        VEC_PUSH(groups, finding_group_of(group));
    }
    bool is_in_doubt = user->is_in_doubt || trial->another_may_serve ||
                       (trial->compiler && trial->compiler->is_from_outside);
    Diagnostic *entry = diag_add_about(
        diags, "compiler-unfit", is_in_doubt ? "in-doubt" : NULL, "%s, %s %s: %s",
        compile_trial_opening(user, trial), is_in_doubt ? "and may fail on" : "and so fails on",
        strings_sentence(described, "and", MOST_GROUPS_IN_MISFIT), trial->outcome.why);
    Strings details = {0};
    if (trial->compiler)
        VEC_PUSH(details,
                 text_format("%s: %s", trial->another_may_serve ? "it may take" : "it takes",
                             trial->compiler->path));
    if (trial->outcome.cuda_error)
        VEC_PUSH(details, text_format("it would see: %s", trial->outcome.cuda_error));
    entry->detail = details.count ? strings_join(details, "\n") : NULL;
    entry->fix = advise_on_compiler(user, trials, trial);
    entry->groups = groups;
    surroundings_mark_finding(&user->around, entry);
}

// A compiler is missing where all that the package can reach was looked at.
static void report_absent_compiler(const CompilerUser *user, CompileTrials trials,
                                   const CompileTrial *trial, Diagnostics *diags) {
    const Surroundings *around = &user->around;
    const CompileRule *rule = trial->rule;
    CompilerReleases serving =
        compiler_releases_serving(rule, trial->majors, groups_sharing_compiler(trials, trial));
    const char *needed = serving.count ? text_format("one from %s", release_range_text(serving))
                                       : "one that suits its own GPU";
    const char *lacking = NULL;
    if (!strings_contain(rule->looks_in, "system"))
        lacking = "its files have none whose release can be read";
    else if (around->image)
        lacking = "the image has none that it can take";
    else if (around->machine)
        lacking = "none that it can take was found on this machine";

    Diagnostic *entry;
    if (lacking && !user->is_in_doubt) {
        entry = diag_add(diags, "compiler-missing", "%s compiles %s at run time with %s, but %s",
                         surroundings_title(around), rule->what, rule->compiler, lacking);
        entry->fix = text_format("give it %s", needed);
    } else {
        entry = diag_add(diags, "compiler-assumed", "%s; assumed that each machine has %s",
                         compile_trial_opening(user, trial), needed);
        if (!around->machine)
            entry->fix = "run `gpuarch doctor` there";
    }
    surroundings_mark_finding(around, entry);
}

static void note_unsupported_groups(const CompilerUser *user, CompileTrials trials,
                                    Diagnostics *diags) {
    Strings names = {0};
    Capability supported = {0};
    FOR_EACH (trial, trials) {
        if (capability_compare(trial->outcome.group->cc, trial->rule->supported) >= 0)
            continue;
        VEC_PUSH(names, trial->outcome.group->name);
        supported = trial->rule->supported;
    }
    if (names.count)
        surroundings_mark_finding(
            &user->around,
            diag_add(diags, "compiler-assumed",
                     "the makers of %s support capability %s and up; assumed that what it compiles "
                     "for %s works too",
                     surroundings_title(&user->around), capability_text(supported),
                     strings_sentence(names, "and", MOST_GROUPS_IN_MISFIT)));
}

// Only PTX asks more of the driver than the stored code does, whose assumptions are told elsewhere.
static void note_drivers_assumed_for_ptx(const CompilerUser *user, CompileTrials trials,
                                         Diagnostics *diags) {
    Strings names = {0};
    const CompileTrial *example = NULL;
    FOR_EACH (trial, trials) {
        if (trial->compiler && trial->outcome.judgement.verdict == VERDICT_JIT &&
            compat_driver_assumed(trial->outcome.group, trial->compiler->release)) {
            VEC_PUSH(names, trial->outcome.group->name);
            example = trial;
        }
    }
    if (example)
        diag_add(diags, "driver-assumed",
                 "the driver of %s is not known; assumed %s, to read the PTX that %s makes with %s",
                 strings_sentence(names, "and", MOST_GROUPS_IN_MISFIT),
                 release_driver_to_read(example->outcome.judgement.code.ptx),
                 surroundings_title(&user->around), compile_trial_label(example))
            ->fix = "state it with --driver, or with `driver:` in the inventory";
}

void compile_trials_report(const CompilerUser *user, CompileTrials trials, Diagnostics *diags) {
    const CompileTrial *without_compiler = NULL;
    FOR_EACH (trial, trials) {
        if (outcome_runs(&trial->outcome) && !trial->compiler)
            without_compiler = trial;
        if (!outcome_runs(&trial->outcome) && !is_told_of_torch_kernels(user, trial))
            report_unfit_compiler(user, trials, trial, diags);
    }
    if (without_compiler && compiler_titled(without_compiler->rule->compiler))
        report_absent_compiler(user, trials, without_compiler, diags);
    else if (without_compiler)
        surroundings_mark_finding(
            &user->around, diag_add(diags, "compiler-assumed",
                                    "%s, from PTX of its own making; assumed that this suits "
                                    "every GPU, which no file shows",
                                    compile_trial_opening(user, without_compiler)));
    note_unsupported_groups(user, trials, diags);
    note_drivers_assumed_for_ptx(user, trials, diags);
}
