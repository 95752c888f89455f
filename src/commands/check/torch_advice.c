#include "commands/check/torch_advice.h"

#include "core/plan/torch_builds.h"

// Without --force-reinstall, pip takes another variant of the same release for good enough.
static const char *torch_install_command(const TorchBuild *build, Strings neighbours) {
    Strings requirements = {0};
    VEC_PUSH(requirements, text_format("torch==%s.*", version_text(build->release)));
    FOR_EACH (name, neighbours) {
        const char *companion = torch_build_companion(build, *name);
        if (companion)
            strings_add_unique(&requirements, companion);
    }
    return text_format("pip install --force-reinstall \"%s\" --index-url %s",
                       strings_join(requirements, "\" \""), torch_build_index(build));
}

static const char *advise_torch_build(const TorchBuild *build, const Package *installed,
                                      Strings neighbours) {
    const char *command = torch_install_command(build, neighbours);
    if (installed->manager == MANAGER_CONDA)
        return text_format("look for a conda build for CUDA %s that serves the whole fleet; of "
                           "PyTorch's own wheels, %s does: %s",
                           version_text(build->cuda), torch_build_title(build), command);
    return text_format("install %s, which serves the whole fleet: %s", torch_build_title(build),
                       command);
}

const char *torch_advice_among(const Package *installed, Strings neighbours, Fleet fleet) {
    TorchBuilds builds = torch_builds_for(text_or(installed->platform, "x86_64"));
    const char *version = text_or(installed->version, "");
    Version release = {0};
    version_scan(&version, &release);

    const TorchBuild *build = torch_build_choose(builds, fleet, release);
    const char *advice;
    if (build)
        advice = advise_torch_build(build, installed, neighbours);
    else
        advice = text_format("use %s; no one published build serves the whole fleet",
                             torch_shares_text(torch_builds_split(builds, fleet, release)));
    if (builds.count && version_compare(release, VEC_LAST(builds)->release) > 0)
        return text_format("%s (the builds of PyTorch %s are not in the built-in table)", advice,
                           version_text(release));
    return advice;
}

const char *torch_advice(const Package *installed, Fleet fleet) {
    return torch_advice_among(installed, (Strings){0}, fleet);
}
