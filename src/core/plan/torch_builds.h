// The builds that PyTorch publishes, from data/torch-builds.tsv, and which of them serve a fleet.
#pragma once

#include "core/model/fleet.h"
#include "core/model/target.h"

// One wheel, such as PyTorch 2.5 with cu124.
typedef struct {
    Version release;
    Version cuda;
    Targets cubins;
    const char *gaps; // the capabilities that one of its libraries lacks, between blanks
    bool is_known_to_uv;
} TorchBuild;

// Those of one platform, from the oldest release and CUDA to the newest.
typedef VEC(TorchBuild) TorchBuilds;

// `platform` is "x86_64", "aarch64" or "windows".
TorchBuilds torch_builds_for(const char *platform);
TorchBuilds torch_builds_of_release(TorchBuilds builds, Version release);
// By a version such as "2.5.1+cu124". NULL where the table has no such build.
const TorchBuild *torch_build_named(TorchBuilds builds, const char *version);

// The build to install for the whole fleet, or NULL. It is of the preferred release if one of that
// release serves, and else of the newest that does. `preferred` may be unknown.
const TorchBuild *torch_build_choose(TorchBuilds builds, Fleet fleet, Version preferred);

// Groups that one build serves together.
typedef struct {
    const TorchBuild *build; // NULL for the groups that no build serves
    Fleet groups;
} TorchShare;

typedef VEC(TorchShare) TorchShares;

// Splits a fleet that no one build serves. The share without a build, if there is one, comes last.
TorchShares torch_builds_split(TorchBuilds builds, Fleet fleet, Version preferred);
// "PyTorch 2.7 with cu118 for K80; a build from source for GT 710"
const char *torch_shares_text(TorchShares shares);

const char *torch_build_title(const TorchBuild *build);   // "PyTorch 2.5 with cu124"
const char *torch_build_variant(const TorchBuild *build); // "cu124"
const char *torch_build_index(const TorchBuild *build);   // the address of its index
// Whether the package must be kept in step with PyTorch.
bool torch_has_companion(const char *package);
// "torchvision==0.20.*" for such a package, and else NULL.
const char *torch_build_companion(const TorchBuild *build, const char *package);
