#include "commands/check/torch_advice.h"

#include "base/embedded.h"
#include "core/model/compat.h"

#define WHEEL_INDEX "https://download.pytorch.org/whl/"

enum { COLUMN_FIRST, COLUMN_LAST, COLUMN_CUDA, COLUMN_PLATFORMS, COLUMN_CAPABILITIES, COLUMNS };
enum { MOST_NAMED = 6 };

typedef struct {
    Version first;
    Version last;
    Version cuda;
    Targets targets;
} TorchBuild;

typedef VEC(TorchBuild) TorchBuilds;

// The variants of one release, from the oldest CUDA to the newest.
typedef struct {
    Version release;
    Strings variants;
    Version newest_cuda;
} Offer;

static TorchBuilds builds_for(const char *platform) {
    TorchBuilds builds = {0};
    Rows rows = embedded_table("data/torch-builds.tsv", COLUMNS);
    FOR_EACH (row, rows) {
        if (!text_is_among(platform, row->items[COLUMN_PLATFORMS]))
            continue;
        TorchBuild build = {
            .first = version_of(row->items[COLUMN_FIRST]),
            .last = version_of(row->items[COLUMN_LAST]),
            .cuda = version_of(row->items[COLUMN_CUDA]),
        };
        Strings capabilities = text_words(row->items[COLUMN_CAPABILITIES], " ");
        FOR_EACH (cc, capabilities)
            targets_add(&build.targets, (Target){.kind = CODE_CUBIN, .cc = capability_of(*cc)});
        VEC_PUSH(builds, build);
    }
    return builds;
}

static bool serves(const TorchBuild *build, const Group *group) {
    return compat_judge_targets(build->targets, build->cuda, group).verdict != VERDICT_FAILS;
}

static TorchBuilds builds_serving(TorchBuilds builds, Fleet fleet) {
    TorchBuilds serving = {0};
    FOR_EACH (build, builds) {
        size_t served = 0;
        FOR_EACH (group, fleet)
            if (serves(build, group))
                served++;
        if (served == fleet.count)
            VEC_PUSH(serving, *build);
    }
    return serving;
}

static Offer offer_at(TorchBuilds builds, Version release) {
    Offer offer = {.release = release};
    FOR_EACH (build, builds) {
        if (version_compare(release, build->first) < 0 || version_compare(release, build->last) > 0)
            continue;
        VEC_PUSH(offer.variants, text_format("cu%d%d", build->cuda.major, build->cuda.minor));
        offer.newest_cuda = build->cuda;
    }
    return offer;
}

static Version newest_release(TorchBuilds builds) {
    Version newest = {0};
    FOR_EACH (build, builds)
        newest = version_newer(newest, build->last);
    return newest;
}

// The installed release where one of its variants will do, and else the newest of which one will.
static Offer best_offer(TorchBuilds builds, Fleet fleet, Version installed) {
    TorchBuilds serving = builds_serving(builds, fleet);
    Offer offer = offer_at(serving, installed);
    if (offer.variants.count)
        return offer;
    return offer_at(serving, newest_release(serving));
}

static const char *offer_text(const Offer *offer) {
    return text_format("PyTorch %s with %s", version_text(offer->release),
                       strings_sentence(offer->variants, "or", MOST_NAMED));
}

// Without --force-reinstall, pip takes another variant of the same release for good enough.
static const char *install_text(const Offer *offer, const Package *installed) {
    const char *command =
        text_format("pip install --force-reinstall \"torch==%s.*\" --index-url %s%s",
                    version_text(offer->release), WHEEL_INDEX, *VEC_LAST(offer->variants));
    if (installed->manager == MANAGER_CONDA)
        return text_format(
            "look for a conda build for CUDA %s that serves the whole fleet; of PyTorch's own "
            "wheels, %s does: %s",
            version_text(offer->newest_cuda), offer_text(offer), command);
    return text_format("install %s, which serves the whole fleet: %s", offer_text(offer), command);
}

// Puts the groups that one offer serves together, each time taking the offer for the first that
// is left.
static const char *split_text(TorchBuilds builds, Fleet fleet, Version installed) {
    Strings parts = {0};
    Strings hopeless = {0};
    while (fleet.count) {
        Fleet together = {0};
        Fleet left = {0};
        Strings names = {0};
        FOR_EACH (group, fleet) {
            VEC_PUSH(together, *group);
            if (builds_serving(builds, together).count) {
                VEC_PUSH(names, group->name);
                continue;
            }
            together.count--;
            if (together.count)
                VEC_PUSH(left, *group);
            else
                VEC_PUSH(hopeless, group->name);
        }
        Offer offer = best_offer(builds, together, installed);
        if (together.count)
            VEC_PUSH(parts, text_format("%s for %s", offer_text(&offer),
                                        strings_sentence(names, "and", MOST_NAMED)));
        fleet = left;
    }
    if (hopeless.count)
        VEC_PUSH(parts, text_format("a build from source for %s",
                                    strings_sentence(hopeless, "and", MOST_NAMED)));
    return text_format("use %s; no one published build serves the whole fleet",
                       strings_join(parts, "; "));
}

const char *torch_advice(const Package *installed, Fleet fleet) {
    TorchBuilds builds = builds_for(text_or(installed->platform, "x86_64"));
    const char *version = text_or(installed->version, "");
    Version release = {0};
    version_scan(&version, &release);

    Offer offer = best_offer(builds, fleet, release);
    const char *advice;
    if (offer.variants.count)
        advice = install_text(&offer, installed);
    else
        advice = split_text(builds, fleet, release);
    if (version_compare(release, newest_release(builds)) > 0)
        return text_format("%s (the builds of PyTorch %s are not in the built-in table)", advice,
                           version_text(release));
    return advice;
}
