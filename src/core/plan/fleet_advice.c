// Advice for the whole fleet: which toolkits would give every group a cubin.
#include "core/plan/advice.h"

#include "base/arena.h"
#include "core/model/compat.h"

enum { MOST_GROUPS_IN_A_BUILD = 6 };

// One bit for each row of the toolkit table, the oldest release lowest.
typedef uint64_t ReleaseSet;

static ReleaseSet only_release(size_t row) {
    return (ReleaseSet)1 << row;
}

// oldest_row() and newest_row() need a set that is not empty.
static size_t oldest_row(ReleaseSet set) {
    size_t row = 0;
    while (!(set & only_release(row)))
        row++;
    return row;
}

static size_t newest_row(ReleaseSet set) {
    size_t row = 0;
    while (set >>= 1)
        row++;
    return row;
}

static bool gives_cubin(const Request *request, const Group *group) {
    Code code = {0};
    if (!request_choose(request, CODE_CUBIN, group->cc, &code.target))
        return false;
    Codes codes = {.items = &code, .count = 1};
    return compat_judge(codes, request->toolkit.version, group).verdict != VERDICT_FAILS;
}

// For each group, the releases that give it a cubin which its driver runs.
static ReleaseSet *releases_serving(const Request *request) {
    ReleaseSet *sets = arena_array(request->fleet.count, sizeof *sets);
    Releases releases = releases_all();
    Request trial = *request;
    for (size_t row = 0; row < releases.count; row++) {
        bool has_toolkit = releases.items[row].gcc != 0;
        if (!has_toolkit)
            continue;
        trial.toolkit = toolkit_from_table(releases.items[row].version);
        for (size_t i = 0; i < request->fleet.count; i++)
            if (gives_cubin(&trial, &request->fleet.items[i]))
                sets[i] |= only_release(row);
    }
    return sets;
}

static const char *range_text(ReleaseSet set) {
    Releases releases = releases_all();
    size_t first = oldest_row(set);
    size_t last = newest_row(set);
    const char *oldest = version_text(releases.items[first].version);
    if (first == last)
        return text_format("CUDA %s", oldest);
    if (last == releases.count - 1)
        return text_format("CUDA %s or newer", oldest);
    return text_format("CUDA %s to %s", oldest, version_text(releases.items[last].version));
}

// Returns the set whose releases end first. Empty sets are passed over.
static ReleaseSet first_to_end(Fleet fleet, const ReleaseSet *sets) {
    ReleaseSet first = 0;
    for (size_t i = 0; i < fleet.count; i++) {
        if (!sets[i])
            continue;
        if (!first || newest_row(sets[i]) < newest_row(first))
            first = sets[i];
    }
    return first;
}

// Describes one build for the groups that share a release with `common`, and empties their sets.
static const char *take_build_of_toolkit(Fleet fleet, ReleaseSet *sets, ReleaseSet common) {
    Strings names = {0};
    for (size_t i = 0; i < fleet.count; i++) {
        if (sets[i] & common) {
            common &= sets[i];
            sets[i] = 0;
            VEC_PUSH(names, fleet.items[i].name);
        }
    }
    if (names.count == fleet.count)
        return range_text(common);
    return text_format("%s for %s", range_text(common),
                       strings_sentence(names, "and", MOST_GROUPS_IN_A_BUILD));
}

// Starting each build from the group whose toolkits end first gives the fewest builds.
static Strings describe_builds_by_toolkit(Fleet fleet, ReleaseSet *sets) {
    Strings builds = {0};
    for (ReleaseSet next = first_to_end(fleet, sets); next; next = first_to_end(fleet, sets))
        VEC_PUSH(builds, take_build_of_toolkit(fleet, sets, next));
    return builds;
}

const char *advice_for_fleet(const Request *request) {
    Fleet fleet = request->fleet;
    ReleaseSet *sets = releases_serving(request);
    Strings hopeless = {0};
    for (size_t i = 0; i < fleet.count; i++)
        if (!sets[i])
            VEC_PUSH(hopeless, fleet.items[i].name);
    if (hopeless.count == fleet.count)
        return "no known toolkit gives it a cubin";

    Strings builds = describe_builds_by_toolkit(fleet, sets);
    if (builds.count == 1 && !hopeless.count)
        return text_format("use %s, which gives every group a cubin", builds.items[0]);
    if (hopeless.count)
        VEC_PUSH(builds, text_format("none known for %s",
                                     strings_sentence(hopeless, "and", MOST_GROUPS_IN_A_BUILD)));
    return text_format("no one toolkit gives every group a cubin; split the fleet%s: %s",
                       request->selectable.count ? " with --select" : "",
                       strings_join(builds, "; "));
}
