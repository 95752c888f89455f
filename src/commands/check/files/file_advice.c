#include "commands/check/files/file_advice.h"

#include "commands/check/torch_advice.h"
#include "core/consumer/consumer.h"
#include "core/plan/advice.h"
#include "core/plan/plan.h"

enum { MOST_NAMED = 4 };

typedef struct {
    const Request *request;
    const char *flags;    // with the toolkit to use, where the one at hand will not do
    const char *toolkits; // those that serve the fleet
    const char *rebuild;
    Map torch_advice; // by the root of a PyTorch that lacks code
} Adviser;

// With the installed toolkit where that serves the fleet; else with the toolkits that would.
static void plan_for_fleet(Adviser *adviser) {
    Request trial = *adviser->request;

    Diagnostics diags = {0};
    Plan plan = plan_make(&trial, &diags);
    bool toolkit_will_do = diag_status(&diags) == STATUS_OK && version_known(trial.toolkit.version);
    adviser->flags = consumer_write(&CONSUMER_NVCC, plan.targets);

    trial.toolkit = toolkit_any();
    if (!toolkit_will_do) {
        plan = plan_make(&trial, &diags);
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
static void set_apart_lacking_hardware(Adviser *adviser) {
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
                                   strings_sentence(lacking, "and", MOST_NAMED));
    if (!others.fleet.count)
        return;
    Adviser for_others = {.request = &others};
    plan_for_fleet(&for_others);
    adviser->rebuild = text_format("%s; for the others, %s", adviser->rebuild, for_others.rebuild);
}

static bool lacks_code(const InspectedFile *file) {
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

const char *platform_of_file(const CodeFile *file) {
    if (file->is_for_windows)
        return "windows";
    if (file->cpu == CPU_AARCH64)
        return "aarch64";
    return NULL;
}

// Another package's copy of PyTorch's libraries tells nothing about the release.
static const char *advise_torch(const InspectedFile *file, Fleet fleet) {
    Package installed = {0};
    if (file->package && package_is_torch(file->package))
        installed = *file->package;
    installed.platform = text_or(installed.platform, platform_of_file(&file->found->code));
    return torch_advice(&installed, fleet);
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

static const char *advise_own(const Adviser *adviser, const InspectedFile *file) {
    const char *specialised = advice_for_specialised(&file->check);
    if (specialised)
        return specialised;
    if (file->package)
        return text_format("build %s again under `gpuarch exec`, which hands it the list, or %s",
                           file->package->name, adviser->rebuild);
    return adviser->rebuild;
}

// NVIDIA's libraries beside a PyTorch are those that it chose, and change with it.
static const char *advise_nvidia(const Adviser *adviser, const InspectedFile *file) {
    const char *with_torch = NULL;
    if (file->torch)
        with_torch = map_get(&adviser->torch_advice, file->torch->root.text);
    if (with_torch)
        return with_torch;
    if (file_is_extra(file))
        return text_format("do without %s on these GPUs, or install a release of it that has code "
                           "for them",
                           file->library->only_for);
    return text_format("install NVIDIA's build of it for another CUDA release (%s); no flag of "
                       "yours changes it",
                       adviser->toolkits);
}

static const char *advise(const Adviser *adviser, const InspectedFile *file) {
    if (file->found->code.slimmed.count)
        return ADVICE_FOR_SLIMMED;
    if (file->is_own)
        return advise_own(adviser, file);
    if (is_published_torch(file))
        return advise_torch(file, adviser->request->fleet);
    if (file->library && file->library->maker == MAKER_NVIDIA)
        return advise_nvidia(adviser, file);
    const char *specialised = advice_for_specialised(&file->check);
    if (specialised)
        return specialised;
    const char *name = file->found->code.name;
    if (file->package)
        name = file->package->name;
    return text_format("install a build of %s that has code for the fleet, or build it from source "
                       "with %s",
                       name, adviser->flags);
}

static void note_lacking_torch(Adviser *adviser, const InspectedFile *file) {
    if (!file->torch || !is_published_torch(file) || file_is_extra(file) ||
        file->found->code.slimmed.count)
        return;
    char *advice = text_copy(advise_torch(file, adviser->request->fleet));
    map_set(&adviser->torch_advice, file->torch->root.text, advice);
}

void file_advice_give(InspectedFiles files, const Request *request) {
    Adviser adviser = {.request = request};
    FileList lacking = {0};
    FOR_EACH (file, files)
        if (lacks_code(file))
            VEC_PUSH(lacking, file);
    if (!lacking.count)
        return;
    plan_for_fleet(&adviser);
    set_apart_lacking_hardware(&adviser);
    FOR_EACH (file, lacking)
        note_lacking_torch(&adviser, *file);
    FOR_EACH (file, lacking)
        (*file)->advice = advise(&adviser, *file);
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
