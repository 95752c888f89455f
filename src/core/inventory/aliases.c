#include "core/inventory/aliases.h"

#include "base/arena.h"
#include "core/inventory/gpu_range.h"
#include "core/inventory/inventory_write.h"
#include "core/model/target.h"
#include "core/names/cloud.h"
#include "core/names/gpu_name.h"
#include "core/names/gpu_split.h"

enum { HIGHEST_WHOLE_CAPABILITY = 19 };

// Separators may be ignored only in a plain word: in "unknown@n[1-2]" each sign has a meaning.
static const char *alias_key_of(const char *word) {
    for (const char *c = word; *c; c++)
        if (!is_alphanumeric(*c) && !is_one_of(*c, " _-"))
            return text_lower(word);
    const char *compact = gpu_name_compact(word);
    return *compact ? compact : text_lower(word);
}

static Resolution resolve_without_aliases(const char *name) {
    Resolution resolution = {.outcome = NAME_RESOLVED};
    if (!capability_parse(name, &resolution.cc))
        return catalogue_resolve(name);
    VEC_PUSH(resolution.candidates, (Model){name, resolution.cc});
    return resolution;
}

const Alias *aliases_find(const Aliases *aliases, const char *word) {
    return aliases->all.count ? map_get(&aliases->by_word, alias_key_of(word)) : NULL;
}

Resolution aliases_resolve(const Aliases *aliases, const char *name) {
    const Alias *alias = aliases_find(aliases, name);
    return alias ? alias->resolution : resolve_without_aliases(name);
}

// An alias may stand for several cards, also where it is only a part of a name.
static void add_cards_of_word(Strings *cards, const Aliases *aliases, const char *word) {
    const Alias *alias = aliases_find(aliases, word);
    if (alias && alias->cards.count > 1)
        strings_add_all(cards, alias->cards);
    else
        VEC_PUSH(*cards, word);
}

Strings aliases_split(const Aliases *aliases, const char *name) {
    Strings cards = {0};
    if (aliases_find(aliases, name)) {
        add_cards_of_word(&cards, aliases, name);
        return cards;
    }
    Strings parts = gpu_split(name);
    FOR_EACH (part, parts)
        add_cards_of_word(&cards, aliases, *part);
    return cards;
}

Strings aliases_split_typed(const Aliases *aliases, const char *name, Strings *remarks) {
    Strings known = aliases_split(aliases, name);
    if (aliases_find(aliases, name))
        return known;
    Strings cards = {0};
    NameParts parts = gpu_split_typed(name);
    FOR_EACH (part, parts) {
        if (remarks && part->is_remark && !aliases_find(aliases, part->text))
            VEC_PUSH(*remarks, part->text);
        else
            add_cards_of_word(&cards, aliases, part->text);
    }
    // Where no further card shows, the remarks stay in the names, which --select matches whole.
    return cards.count > known.count ? cards : known;
}

bool stated_capability_parse(const char *text, Capability *cc) {
    int major;
    if (text_to_number(text, &major) && major <= HIGHEST_WHOLE_CAPABILITY)
        text = text_format("%d.0", major);
    return capability_parse(text, cc);
}

// Returns false after reporting a meaning that settles nothing.
static bool resolve_meaning(Aliases *aliases, Alias *alias, Diagnostics *diags) {
    const Alias *alike = map_get(&aliases->by_meaning, alias->meaning);
    if (alike) {
        alias->cards = alike->cards;
        alias->resolution = alike->resolution;
        return true;
    }
    // A faulty alias counts as foreign too, so that each use of it is not reported again.
    alias->resolution = (Resolution){.outcome = NAME_FOREIGN};
    if (text_equal(alias->meaning, NOT_NVIDIA))
        return true;
    GpuRange range;
    RangeReading reading =
        gpu_range_read(alias->meaning, &(Aliases){0}, alias->place, &range, diags);
    alias->is_range = reading == RANGE_READ;
    if (alias->is_range)
        alias->resolution.outcome = NAME_UNKNOWN;
    if (reading != RANGE_ABSENT)
        return reading == RANGE_READ;
    Strings cards = aliases_split_typed(&(Aliases){0}, alias->meaning, &(Strings){0});
    FOR_EACH (card, cards) {
        Resolution resolution = resolve_without_aliases(*card);
        if (resolution.outcome == NAME_RESOLVED || resolution.outcome == NAME_FOREIGN)
            continue;
        aliases_report_unresolved(*card, &resolution, alias->place, diags);
        VEC_LAST(*diags)->fix = text_format(
            "let '%s' stand for one model's full name, a capability such as 8.6, or " NOT_NVIDIA,
            text_excerpt(alias->word));
        return false;
    }
    alias->cards = cards;
    alias->resolution = resolve_without_aliases(cards.count ? cards.items[0] : alias->meaning);
    map_set(&aliases->by_meaning, alias->meaning, alias);
    return true;
}

static bool mean_the_same(const Alias *a, const Alias *b) {
    if (a->cards.count > 1 || b->cards.count > 1 || a->is_range || b->is_range)
        return text_equal_nocase(a->meaning, b->meaning);
    return capability_same_chip(a->resolution.cc, b->resolution.cc);
}

void aliases_add(Aliases *aliases, const char *word, const char *meaning, const char *place,
                 Diagnostics *diags) {
    Alias *alias = arena_alloc(sizeof *alias);
    *alias = (Alias){.word = word, .meaning = meaning, .place = place};
    alias->is_faulty = !resolve_meaning(aliases, alias, diags);
    const Alias *earlier = aliases_find(aliases, word);
    if (!earlier) {
        VEC_PUSH(aliases->all, alias);
        map_set(&aliases->by_word, alias_key_of(word), alias);
    } else if (!alias->is_faulty && !mean_the_same(earlier, alias)) {
        diag_bad_input(diags, place,
                       text_format("the alias '%s' means '%s' here, but '%s' at %s",
                                   text_excerpt(word), meaning, earlier->meaning, earlier->place),
                       "keep the one that is right");
    }
}

const char *aliases_line_for(const char *name, const Resolution *resolution) {
    const char *example = "MODEL";
    if (resolution_is_narrow(resolution))
        example = resolution->candidates.items[0].name;
    const char *key = yaml_flow_text(name);
    if (strlen(key) > YAML_LONGEST_PLAIN_KEY)
        key = text_format("? %s ", key);
    return text_format("aliases: {%s: %s}", key, yaml_flow_text(example));
}

// Takes sm_90a, and 9.0a.
static bool is_target(const char *name, Target *target) {
    if (target_parse(name, target))
        return true;
    const char *rest = name;
    bool is_read =
        strchr(name, '.') ? target_scan_dotted(&rest, target) : target_scan(&rest, target);
    return is_read && !*rest && target->variant != VARIANT_PLAIN;
}

static const char *fix_for_unknown(const char *name, const Resolution *resolution) {
    const char *line = aliases_line_for(name, resolution);
    if (text_starts(name, UNKNOWN_GPU_PREFIX))
        return text_format("name its model in the inventory: %s", line);
    Target target;
    if (is_target(name, &target))
        return text_format(
            "that is a target; give the capability %s, and choose the suffix with --variant",
            capability_text(target.cc));
    const char *fix =
        text_format("give its capability (such as 8.6), or add to the inventory: %s", line);
    if (cloud_gpu_of(name))
        return fix;
    const char *closest = catalogue_suggest(name);
    if (closest)
        return text_format("did you mean '%s'? If not, %s", closest, fix);
    return fix;
}

void aliases_report_unresolved(const char *name, const Resolution *resolution, const char *place,
                               Diagnostics *diags) {
    const char *shown = text_excerpt(name);
    Diagnostic *error;
    if (resolution->outcome == NAME_AMBIGUOUS) {
        error = diag_add(diags, "ambiguous-gpu", "'%s' is ambiguous: it may be %s", shown,
                         resolution_candidates_text(resolution));
        error->fix = text_format(
            "give the full name or the capability, or add to the inventory, for example: %s",
            aliases_line_for(name, resolution));
    } else if (resolution->outcome == NAME_FOREIGN) {
        error = diag_add(diags, "not-nvidia", "'%s' is not an NVIDIA GPU", shown);
        error->fix = "leave it out: CUDA code does not run on it";
    } else {
        const char *expected = "a known GPU";
        if (cloud_gpu_of(name))
            expected = "an instance type with a known GPU";
        error = diag_add(diags, "unknown-gpu", "'%s' is not %s", shown, expected);
        error->fix = fix_for_unknown(name, resolution);
    }
    error->place = place;
}
