#include "inventory/aliases.h"

#include "base/arena.h"
#include "inventory/yaml_text.h"
#include "model/cloud.h"
#include "model/gpu_name.h"
#include "model/target.h"

static const char *key_of(const char *word) {
    const char *compact = gpu_name_compact(word);
    bool is_plain = true;
    for (const char *c = word; *c; c++)
        is_plain &= is_alphanumeric(*c) || is_one_of(*c, " _-");
    return is_plain && *compact ? compact : text_lower(word);
}

static Resolution resolve_without_aliases(const char *name) {
    Resolution resolution = {.outcome = NAME_RESOLVED};
    if (!capability_parse(name, &resolution.cc))
        return catalogue_resolve(name);
    VEC_PUSH(resolution.candidates, (Model){name, resolution.cc});
    return resolution;
}

const Alias *aliases_find(const Aliases *aliases, const char *word) {
    return aliases->all.count ? map_get(&aliases->by_word, key_of(word)) : NULL;
}

Resolution aliases_resolve(const Aliases *aliases, const char *name) {
    const Alias *alias = aliases_find(aliases, name);
    return alias ? alias->resolution : resolve_without_aliases(name);
}

void aliases_add(Aliases *aliases, const char *word, const char *meaning, const char *place,
                 Diagnostics *diags) {
    Resolution resolution = text_equal(meaning, NOT_NVIDIA) ? (Resolution){.outcome = NAME_FOREIGN}
                                                            : resolve_without_aliases(meaning);
    const Alias *earlier = aliases_find(aliases, word);
    if (resolution.outcome != NAME_RESOLVED && resolution.outcome != NAME_FOREIGN) {
        aliases_report_unresolved(meaning, &resolution, place, diags);
        VEC_LAST(*diags)->fix = text_format(
            "let '%s' stand for one model's full name, a capability such as 8.6, or " NOT_NVIDIA,
            text_excerpt(word));
        resolution = (Resolution){.outcome = NAME_FOREIGN}; // so that its uses are not reported too
    } else if (earlier && !capability_same_chip(earlier->resolution.cc, resolution.cc)) {
        diag_bad_input(diags, place,
                       text_format("the alias '%s' means '%s' here, but '%s' at %s",
                                   text_excerpt(word), meaning, earlier->meaning, earlier->place),
                       "keep the one that is right");
    }
    if (earlier)
        return;
    Alias *alias = arena_alloc(sizeof *alias);
    *alias = (Alias){word, meaning, place, resolution};
    VEC_PUSH(aliases->all, alias);
    map_set(&aliases->by_word, key_of(word), alias);
}

const char *aliases_line_for(const char *name, const Resolution *resolution) {
    const char *example =
        resolution_is_narrow(resolution) ? resolution->candidates.items[0].name : "MODEL";
    return text_format("aliases: {%s: %s}", yaml_text(name, true), yaml_text(example, true));
}

static const char *fix_for_unknown(const char *name, const Resolution *resolution) {
    Target target;
    const char *line = aliases_line_for(name, resolution), *rest = name;
    if (text_starts(name, UNKNOWN_GPU_PREFIX))
        return text_format("name its model in the inventory: %s", line);
    if (target_parse(name, &target) ||
        (target_scan(&rest, &target) && !*rest && target.variant != VARIANT_PLAIN))
        return text_format(
            "that is a target; give the capability %s, and choose the suffix with --variant",
            capability_text(target.cc));
    const char *closest = cloud_gpu_of(name) ? NULL : catalogue_suggest(name);
    return text_format("%sgive its capability (such as 8.6), or add to the inventory: %s",
                       closest ? text_format("did you mean '%s'? If not, ", closest) : "", line);
}

void aliases_report_unresolved(const char *name, const Resolution *resolution, const char *place,
                               Diagnostics *diags) {
    const char *shown = text_excerpt(name);
    Diagnostic *error;
    if (resolution->outcome == NAME_AMBIGUOUS) {
        error = diag_error(diags, STATUS_INPUT, "ambiguous-gpu", "'%s' is ambiguous: it may be %s",
                           shown, resolution_candidates_text(resolution));
        error->fix = text_format(
            "give the full name or the capability, or add to the inventory, for example: %s",
            aliases_line_for(name, resolution));
    } else if (resolution->outcome == NAME_FOREIGN) {
        error = diag_error(diags, STATUS_INPUT, "not-nvidia", "'%s' is not an NVIDIA GPU", shown);
        error->fix = "leave it out: CUDA code does not run on it";
    } else {
        error =
            diag_error(diags, STATUS_INPUT, "unknown-gpu", "'%s' is not %s", shown,
                       cloud_gpu_of(name) ? "an instance type with a known GPU" : "a known GPU");
        error->fix = fix_for_unknown(name, resolution);
    }
    error->place = place;
}
