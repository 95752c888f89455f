#include "core/plan/torch_builds.h"

#include "base/embedded.h"
#include "core/plan/compile_rules.h"

#define TORCH_WHEEL_INDEX "https://download.pytorch.org/whl/"

enum {
    BUILD_COLUMN_FIRST,
    BUILD_COLUMN_LAST,
    BUILD_COLUMN_CUDA,
    BUILD_COLUMN_PLATFORMS,
    BUILD_COLUMN_IN_UV,
    BUILD_COLUMN_CAPABILITIES,
    BUILD_COLUMN_GAPS,
    BUILD_COLUMN_COUNT
};
enum { COMPANION_TORCH, COMPANION_VISION, COMPANION_AUDIO, COMPANION_COLUMN_COUNT };
enum { MOST_GROUPS_IN_SHARE = 6 };

static int compare_torch_builds(const void *left, const void *right) {
    const TorchBuild *a = left;
    const TorchBuild *b = right;
    int by_release = version_compare(a->release, b->release);
    return by_release ? by_release : version_compare(a->cuda, b->cuda);
}

TorchBuilds torch_builds_for(const char *platform) {
    TorchBuilds builds = {0};
    Rows rows = embedded_table("data/torch-builds.tsv", BUILD_COLUMN_COUNT);
    FOR_EACH (row, rows) {
        if (!text_is_among(platform, row->items[BUILD_COLUMN_PLATFORMS]))
            continue;
        TorchBuild build = {
            .release = version_of(row->items[BUILD_COLUMN_FIRST]),
            .cuda = version_of(row->items[BUILD_COLUMN_CUDA]),
            .is_known_to_uv = text_equal(row->items[BUILD_COLUMN_IN_UV], "yes"),
            .gaps = row->items[BUILD_COLUMN_GAPS],
        };
        Strings capabilities = text_words(row->items[BUILD_COLUMN_CAPABILITIES], " ");
        FOR_EACH (cc, capabilities)
            targets_add(&build.cubins, (Target){.kind = CODE_CUBIN, .cc = capability_of(*cc)});
        // A row stays within one major version.
        Version last = version_of(row->items[BUILD_COLUMN_LAST]);
        for (; build.release.minor <= last.minor; build.release.minor++)
            VEC_PUSH(builds, build);
    }
    VEC_SORT(builds, compare_torch_builds);
    return builds;
}

TorchBuilds torch_builds_of_release(TorchBuilds builds, Version release) {
    TorchBuilds of_release = {0};
    FOR_EACH (build, builds)
        if (version_compare(build->release, release) == 0)
            VEC_PUSH(of_release, *build);
    return of_release;
}

const TorchBuild *torch_build_named(TorchBuilds builds, const char *version) {
    const char *variant = text_past(version, "+");
    Version release = {0};
    version_scan(&version, &release);
    FOR_EACH (build, builds)
        if (version_compare(build->release, release) == 0 &&
            text_equal(torch_build_variant(build), variant))
            return build;
    return NULL;
}

// Whether its kernels run on each group, and its NVRTC can compile for each.
static bool torch_build_serves_all(const TorchBuild *build, Fleet fleet) {
    FOR_EACH (group, fleet) {
        if (text_is_among(capability_text(group->cc), build->gaps))
            return false;
        if (compat_judge_targets(build->cubins, build->cuda, group).verdict == VERDICT_FAILS)
            return false;
        const CompileRule *rule =
            compile_rule_find("torch", version_text(build->release), group->cc);
        if (!compile_rule_serves(rule, build->cuda, group))
            return false;
    }
    return true;
}

// Of one release's builds, that of the newest major version of CUDA is taken. Within a major
// version the oldest is taken, since more drivers read the PTX that it makes at run time.
const TorchBuild *torch_build_choose(TorchBuilds builds, Fleet fleet, Version preferred) {
    const TorchBuild *chosen = NULL;
    FOR_EACH (build, builds) {
        bool is_same_release = chosen && version_compare(build->release, chosen->release) == 0;
        if (chosen && !is_same_release && version_compare(chosen->release, preferred) == 0)
            break;
        if (is_same_release && build->cuda.major == chosen->cuda.major)
            continue;
        if (torch_build_serves_all(build, fleet))
            chosen = build;
    }
    return chosen;
}

// Adds the group to the first share that one build can then still serve. False where there is none.
static bool join_torch_share(TorchShares shares, TorchBuilds builds, const Group *group,
                             Version preferred) {
    FOR_EACH (share, shares) {
        VEC_PUSH(share->groups, *group);
        const TorchBuild *for_all = torch_build_choose(builds, share->groups, preferred);
        if (for_all) {
            share->build = for_all;
            return true;
        }
        share->groups.count--;
    }
    return false;
}

TorchShares torch_builds_split(TorchBuilds builds, Fleet fleet, Version preferred) {
    TorchShares shares = {0};
    TorchShare unserved = {0};
    FOR_EACH (group, fleet) {
        if (join_torch_share(shares, builds, group, preferred))
            continue;
        TorchShare alone = {0};
        VEC_PUSH(alone.groups, *group);
        alone.build = torch_build_choose(builds, alone.groups, preferred);
        if (alone.build)
            VEC_PUSH(shares, alone);
        else
            VEC_PUSH(unserved.groups, *group);
    }
    if (unserved.groups.count)
        VEC_PUSH(shares, unserved);
    return shares;
}

const char *torch_shares_text(TorchShares shares) {
    Strings parts = {0};
    FOR_EACH (share, shares) {
        Strings names = {0};
        FOR_EACH (group, share->groups)
            VEC_PUSH(names, group->name);
        const char *title = share->build ? torch_build_title(share->build) : "a build from source";
        VEC_PUSH(parts, text_format("%s for %s", title,
                                    strings_sentence(names, "and", MOST_GROUPS_IN_SHARE)));
    }
    return strings_join(parts, "; ");
}

const char *torch_build_title(const TorchBuild *build) {
    return text_format("PyTorch %s with %s", version_text(build->release),
                       torch_build_variant(build));
}

const char *torch_build_variant(const TorchBuild *build) {
    return text_format("cu%d%d", build->cuda.major, build->cuda.minor);
}

const char *torch_build_index(const TorchBuild *build) {
    return text_format(TORCH_WHEEL_INDEX "%s", torch_build_variant(build));
}

bool torch_has_companion(const char *package) {
    return text_is_among(package, "torchvision torchaudio");
}

const char *torch_build_companion(const TorchBuild *build, const char *package) {
    if (!torch_has_companion(package))
        return NULL;
    size_t column = text_equal(package, "torchvision") ? COMPANION_VISION : COMPANION_AUDIO;
    const char *release = NULL;
    Rows rows = embedded_table("data/torch-companions.tsv", COMPANION_COLUMN_COUNT);
    FOR_EACH (row, rows)
        if (version_compare(version_of(row->items[COMPANION_TORCH]), build->release) <= 0)
            release = row->items[column];
    return release ? text_format("%s==%s.*", package, release) : NULL;
}
