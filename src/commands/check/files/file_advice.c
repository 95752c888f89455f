// What to do about a file that lacks code: flags for own code, a build to install for the rest.
#include "commands/check/files/stages.h"

#include "commands/check/torch_advice.h"
#include "core/consumer/consumer.h"
#include "core/plan/advice.h"
#include "core/plan/plan.h"
#include "core/plan/torch_builds.h"

enum { MOST_GROUPS_IN_ADVICE = 4 };

typedef struct {
    const Request *request;
    PackageList packages;
    const char *flags;    // with the toolkit to use, where the one at hand will not do
    const char *toolkits; // those that serve the fleet
    const char *rebuild;
    Map torch_advice; // by the root of a PyTorch that lacks code
} FileAdviser;

// The advice names a run of toolkits, and the oldest of them must take the flags too. The request
// stays as it is where no one toolkit has a cubin for each group.
static Request with_oldest_toolkit_for_fleet(const Request *request) {
    Request trial = *request;
    Releases releases = releases_all();
    FOR_EACH (release, releases) {
        bool has_toolkit = release->gcc != 0;
        if (!has_toolkit)
            continue;
        trial.toolkit = toolkit_from_table(release->version);
        size_t served = 0;
        Target cubin;
        FOR_EACH (group, request->fleet)
            if (request_choose(&trial, CODE_CUBIN, group->cc, &cubin))
                served++;
        if (served == request->fleet.count)
            return trial;
    }
    return *request;
}

// With the installed toolkit where that serves the fleet; else with the toolkits that would.
static void plan_for_fleet(FileAdviser *adviser) {
    Request trial = *adviser->request;

    Diagnostics diags = {0};
    Plan plan = plan_make(&trial, &diags);
    bool toolkit_will_do = diag_status(&diags) == STATUS_OK && version_known(trial.toolkit.version);
    adviser->flags = consumer_write(&CONSUMER_NVCC, plan.targets);

    trial.toolkit = toolkit_any();
    if (!toolkit_will_do) {
        Request oldest = with_oldest_toolkit_for_fleet(&trial);
        plan = plan_make(&oldest, &diags);
        const char *flags = "other flags";
        if (plan.targets.count)
            flags = consumer_write(&CONSUMER_NVCC, plan.targets);
        adviser->flags = text_format("%s; %s", flags, advice_for_fleet(&trial));
    }
    adviser->rebuild = text_format("rebuild with %s", adviser->flags);
    trial.policy = (Policy){0};
    adviser->toolkits = advice_for_fleet(&trial);
}

static bool has_hardware_for(Features required, const Group *group) {
    FOR_EACH (feature, required)
        if (!feature_in_hardware(feature, group->cc))
            return false;
    return true;
}

// No flag gives a GPU an instruction that it lacks, so the flags are for the other groups.
static void set_apart_lacking_hardware(FileAdviser *adviser) {
    Request others = *adviser->request;
    others.fleet = (Fleet){0};
    Strings lacking = {0};
    FOR_EACH (group, adviser->request->fleet) {
        if (has_hardware_for(others.policy.required, group))
            VEC_PUSH(others.fleet, *group);
        else
            VEC_PUSH(lacking, group->name);
    }
    if (!lacking.count)
        return;
    adviser->rebuild = text_format("keep it off %s, whose hardware lacks a required feature",
                                   strings_sentence(lacking, "and", MOST_GROUPS_IN_ADVICE));
    if (!others.fleet.count)
        return;
    FileAdviser for_others = {.request = &others};
    plan_for_fleet(&for_others);
    adviser->rebuild = text_format("%s; for the others, %s", adviser->rebuild, for_others.rebuild);
}

static bool leaves_a_group_without_cubin(const InspectedFile *file) {
    FOR_EACH (outcome, file->check.outcomes)
        if (outcome->judgement.verdict >= VERDICT_JIT)
            return true;
    return false;
}

static bool is_published_torch(const InspectedFile *file) {
    if (file->is_own)
        return false;
    if (file->library)
        return file->library->maker == MAKER_PYTORCH;
    return file->package && package_is_torch(file->package);
}

// The platform of data/torch-builds.tsv that the file is for, or NULL.
static const char *platform_of_file(const CodeFile *file) {
    if (file->is_for_windows)
        return "windows";
    if (file->cpu == CPU_AARCH64)
        return "aarch64";
    return NULL;
}

Strings package_names_under(PackageList packages, Location root) {
    Strings names = {0};
    FOR_EACH (package, packages)
        if (location_equal((*package)->root, root))
            VEC_PUSH(names, (*package)->name);
    return names;
}

// Another package's copy of PyTorch's libraries tells nothing about the release.
static const char *advise_torch(const FileAdviser *adviser, const InspectedFile *file) {
    Package installed = {0};
    Strings neighbours = {0};
    if (file->package && package_is_torch(file->package)) {
        installed = *file->package;
        neighbours = package_names_under(adviser->packages, installed.root);
    }
    installed.platform = text_or(installed.platform, platform_of_file(&file->found->code));
    return torch_advice_among(&installed, neighbours, adviser->request->fleet);
}

static bool only_lacks_targets(const FileCheck *check) {
    FOR_EACH (outcome, check->outcomes)
        if (outcome->judgement.obstacle > OBSTACLE_NO_CODE)
            return false;
    return true;
}

// NULL unless all of the code is written for some GPUs alone.
static const char *advice_for_specialised(const FileCheck *check) {
    if (!targets_are_specialised(check->targets))
        return NULL;
    Targets special = {0};
    FOR_EACH (target, check->targets)
        if (target->variant != VARIANT_PLAIN)
            targets_add(&special, target_as(*target, CODE_CUBIN));
    if (!only_lacks_targets(check))
        return text_format("build its %s code with a toolkit that the drivers can run",
                           targets_text(special));
    return text_format("it is built for %s alone, whose own instructions compile for no other GPU: "
                       "keep it off the others, or add code that is written for them",
                       targets_text(special));
}

static const char *advise_own(const FileAdviser *adviser, const InspectedFile *file) {
    const char *specialised = advice_for_specialised(&file->check);
    if (specialised)
        return specialised;
    if (file->package)
        return text_format("build %s again under `gpuarch exec`, which hands it the list, or %s",
                           file->package->name, adviser->rebuild);
    return adviser->rebuild;
}

// Whether the CUDA release that built the file has a cubin for each group, and runs on its driver.
// Then it is no help to name a CUDA release.
static bool its_toolkit_would_do(const InspectedFile *file) {
    Version release = file->found->code.toolkit;
    if (!version_known(release))
        return false;
    Toolkit toolkit = toolkit_from_table(release);
    FOR_EACH (outcome, file->check.outcomes)
        if (compat_judge_targets(toolkit.targets, release, outcome->group).verdict >= VERDICT_JIT)
            return false;
    return true;
}

// The groups that the file leaves without a cubin, in a sentence.
static const char *groups_without_cubin(const InspectedFile *file) {
    Strings names = {0};
    FOR_EACH (outcome, file->check.outcomes)
        if (outcome->judgement.verdict >= VERDICT_JIT)
            VEC_PUSH(names, outcome->group->name);
    return strings_sentence(names, "and", MOST_GROUPS_IN_ADVICE);
}

// NULL unless data/libraries.tsv has a last release for one of the groups that fail.
static const char *advise_last_release(const InspectedFile *file) {
    const KnownLibrary *library = file->library;
    FOR_EACH (outcome, file->check.outcomes) {
        if (!library->last_release || outcome->judgement.verdict < VERDICT_JIT ||
            capability_compare(outcome->group->cc, library->dropped) != 0)
            continue;
        const char *advice = text_format("install release %s, the last with code for %s",
                                         library->last_release, capability_text(library->dropped));
        if (!file->package || file->package->manager != MANAGER_PIP)
            return advice;
        return text_format(
            "%s: pip install %s", advice,
            text_shell_quoted(text_format("%s==%s", file->package->name, library->last_release)));
    }
    return NULL;
}

// NVIDIA's libraries beside a PyTorch are those that it chose, and change with it, as its
// companions do. NULL for other files, and where the PyTorch serves the fleet.
static const char *advise_with_torch(const FileAdviser *adviser, const InspectedFile *file) {
    if (!file->torch)
        return NULL;
    bool is_nvidias = file->library && file->library->maker == MAKER_NVIDIA;
    bool is_chosen = is_nvidias && (!file->is_bundled || package_is_torch(file->package));
    if (!is_chosen && !torch_has_companion(file->package->name))
        return NULL;
    return map_get(&adviser->torch_advice, file->torch->root.text);
}

static const char *advise_nvidia(const FileAdviser *adviser, const InspectedFile *file) {
    if (file->only_for)
        return text_format("do without %s on these GPUs, or install a release of it that has code "
                           "for them",
                           file->only_for);
    if (file->is_bundled)
        return text_format("install a build of %s that brings this library with code for %s; no "
                           "flag of yours changes it",
                           file->package->name, groups_without_cubin(file));
    if (!its_toolkit_would_do(file))
        return text_format("install NVIDIA's build of it for another CUDA release (%s); no flag "
                           "of yours changes it",
                           adviser->toolkits);
    return text_or(advise_last_release(file),
                   text_format("install a release of it that has code for %s; no flag of yours "
                               "changes it",
                               groups_without_cubin(file)));
}

static const char *advise_other_published(InspectedFile *file) {
    const char *name = file->package ? file->package->name : file->found->code.name;
    file->advises_source = true;
    if (!only_lacks_targets(&file->check))
        return text_format("install a build of %s for an older CUDA, or build it from source",
                           name);
    return text_format("install a build of %s that has code for %s, or build it from source", name,
                       groups_without_cubin(file));
}

// A package from an index is not the user's to build, even where one of its files was named.
static bool was_built_by_user(const InspectedFile *file) {
    const Package *package = file->package;
    return file->is_own && (!package || package->origin != ORIGIN_INDEX || package->is_own ||
                            file->found->is_built);
}

static const char *advice_for_file(const FileAdviser *adviser, InspectedFile *file) {
    FOR_EACH (outcome, file->check.outcomes)
        if (processor_missed(&file->found->code, outcome->group))
            return text_format("give %s a build for linux/%s", outcome->group->name,
                               processor_missed(&file->found->code, outcome->group));
    if (file->found->code.slimmed.count)
        return "install it again, and slim it for the whole fleet";
    if (was_built_by_user(file))
        return advise_own(adviser, file);
    if (is_published_torch(file))
        return advise_torch(adviser, file);
    if (advise_with_torch(adviser, file))
        return advise_with_torch(adviser, file);
    if (file->library && file->library->maker == MAKER_NVIDIA)
        return advise_nvidia(adviser, file);
    const char *specialised = advice_for_specialised(&file->check);
    return specialised ? specialised : advise_other_published(file);
}

void file_advice_give(Inspection *inspection, const Request *request) {
    FileAdviser adviser = {.request = request, .packages = inspection->packages};
    FileList lacking = {0};
    FOR_EACH (file, inspection->files)
        if (leaves_a_group_without_cubin(file))
            VEC_PUSH(lacking, file);
    if (!lacking.count)
        return;
    plan_for_fleet(&adviser);
    set_apart_lacking_hardware(&adviser);
    inspection->source_flags = adviser.flags;
    FOR_EACH (each, lacking) {
        const InspectedFile *file = *each;
        if (file->torch && is_published_torch(file) && !file->only_for &&
            !file->found->code.slimmed.count)
            map_set(&adviser.torch_advice, file->torch->root.text,
                    text_copy(advise_torch(&adviser, file)));
    }
    FOR_EACH (file, lacking)
        (*file)->advice = advice_for_file(&adviser, *file);
}

Outcome outcome_with_advice(Outcome outcome, const char *advice) {
    // No build helps a GPU that its driver has dropped.
    if (outcome.judgement.verdict < VERDICT_JIT ||
        outcome.judgement.obstacle == OBSTACLE_DRIVER_DROPPED_GPU)
        return outcome;
    if (outcome.fix)
        outcome.fix = text_format("%s. Or %s", outcome.fix, advice);
    else
        outcome.fix = advice;
    return outcome;
}
