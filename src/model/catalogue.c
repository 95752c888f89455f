#include "model/catalogue.h"

#include "base/embedded.h"
#include "model/cloud.h"
#include "model/gpu_name.h"

enum { LONGEST_NAME = 200, THREE_DIGITS = 100, FOUR_DIGITS = 1000, MOST_CANDIDATES = 6 };

typedef struct {
    Model model;
    const char *compact;
    const char *pci_ids;
} Entry;

typedef VEC(Entry) Entries;

// An entry under consideration. Only these few are taken apart, which keeps a run short.
typedef struct {
    Model model;
    GpuName name;
} Match;

typedef VEC(Match) Matches;

static Entries entries(void) {
    static Entries all;
    if (all.count)
        return all;
    Rows rows = embedded_table("data/gpus.tsv", 3);
    FOR_EACH (row, rows) {
        const char **cell = row->items;
        Version cc = version_of(cell[0]);
        VEC_PUSH(all, (Entry){{cell[1], {cc.major, cc.minor}}, gpu_name_compact(cell[1]), cell[2]});
    }
    return all;
}

static Match match_of(const Entry *entry) {
    return (Match){entry->model, gpu_name_parse(entry->model.name)};
}

static void resolution_add(Resolution *resolution, Model model) {
    if (!resolution->candidates.count || !resolution_allows(resolution, model.cc))
        VEC_PUSH(resolution->candidates, model);
    bool alone = resolution->candidates.count == 1;
    resolution->outcome = alone ? NAME_RESOLVED : NAME_AMBIGUOUS;
    resolution->cc = alone ? model.cc : (Capability){0};
}

static Resolution resolution_of(Matches matches) {
    Resolution resolution = {0};
    FOR_EACH (match, matches)
        resolution_add(&resolution, match->model);
    return resolution;
}

typedef bool (*Test)(const Match *match, const GpuName *query);

static Matches those(Matches matches, Test test, const GpuName *query) {
    Matches kept = {0};
    FOR_EACH (match, matches)
        if (test(match, query))
            VEC_PUSH(kept, *match);
    return kept;
}

static Matches preferring(Matches matches, Test test, const GpuName *query) {
    Matches kept = those(matches, test, query);
    return kept.count ? kept : matches;
}

static bool includes(WordSet set, WordSet subset) {
    return (set & subset) == subset;
}

static bool has_line_and_generation(const Match *match, const GpuName *query) {
    const Architecture *architecture = architecture_of(match->model.cc);
    if (query->generation && !text_equal_nocase(query->generation, architecture->generation))
        return false;
    WordSet tegra = gpu_name_word("jetson") | gpu_name_word("tegra");
    if (architecture->tegra)
        return !query->brands && includes(tegra, query->lines);
    return includes(match->name.lines, query->lines);
}

static bool has_brands(const Match *match, const GpuName *query) {
    return includes(match->name.brands, query->brands);
}

static bool has_trims(const Match *match, const GpuName *query) {
    return includes(match->name.trims, query->trims);
}

static bool adds_no_word(const Match *match, const GpuName *query) {
    return match->name.trims == query->trims && match->name.names == query->names;
}

static bool has_product_name(const Match *match, const GpuName *query) {
    (void)query;
    return match->name.brands || match->name.lines || match->name.names;
}

// Entries with this prefix and number. A suffix that none has, as in "A100X" or "V100D", marks a
// variant of the model.
static Matches with_number(ModelNumber number) {
    Matches exact = {0}, variants = {0};
    const char *spelled = text_format("%s%d", number.prefix, number.number);
    Entries all = entries();
    FOR_EACH (entry, all) {
        if (!strstr(entry->compact, spelled))
            continue;
        Match match = match_of(entry);
        const ModelNumber *own = &match.name.numbers[0];
        if (!match.name.number_count || own->number != number.number ||
            !text_equal(own->prefix, number.prefix))
            continue;
        if (text_equal(own->suffix, number.suffix))
            VEC_PUSH(exact, match);
        else
            VEC_PUSH(variants, match);
    }
    return exact.count || (!*number.suffix && !*number.prefix) ? exact : variants;
}

static bool is_listed(ModelNumber number) {
    Matches matches = with_number(number);
    return matches.count && text_equal(matches.items[0].name.numbers[0].suffix, number.suffix);
}

static Resolution resolve_number(ModelNumber number, const GpuName *query) {
    Matches matches = with_number(number);
    // "RTX 6000" is also how people shorten "RTX A6000".
    if (matches.count && !*number.prefix && query->brands == gpu_name_word("rtx")) {
        Matches lettered = with_number((ModelNumber){"a", number.number, ""});
        FOR_EACH (match, lettered)
            VEC_PUSH(matches, *match);
    }
    matches = those(matches, has_line_and_generation, query);
    // "Tesla A100" and "GTX 2080" are wrong but plain. A short bare number needs its brand.
    bool distinctive = *number.prefix || number.number >= FOUR_DIGITS;
    matches = (distinctive ? preferring : those)(matches, has_brands, query);
    matches = preferring(preferring(matches, has_trims, query), adds_no_word, query);
    return resolution_of(matches);
}

// The first known number decides, unless a second model is named as well.
static Resolution resolve_numbers(const GpuName *query) {
    Resolution resolution = {0};
    for (size_t i = 0; i < query->number_count; i++) {
        if (i && !*query->numbers[i].prefix &&
            (resolution.outcome != NAME_UNKNOWN || *query->numbers[0].prefix))
            continue;
        Resolution next = resolve_number(query->numbers[i], query);
        FOR_EACH (model, next.candidates)
            resolution_add(&resolution, *model);
    }
    return resolution;
}

static bool has_names(const Match *match, const GpuName *query) {
    return includes(match->name.names, query->names);
}

static bool has_no_other_brand(const Match *match, const GpuName *query) {
    return includes(query->brands | gpu_name_word("geforce") | gpu_name_word("gtx"),
                    match->name.brands);
}

static Matches all_matches(void) {
    Matches matches = {0};
    Entries all = entries();
    FOR_EACH (entry, all)
        VEC_PUSH(matches, match_of(entry));
    return matches;
}

// For TITAN, Orin and the like.
static Resolution resolve_names(const GpuName *query) {
    Matches matches = those(those(all_matches(), has_names, query), has_line_and_generation, query);
    matches = preferring(preferring(matches, has_brands, query), has_trims, query);
    // "GTX TITAN" and "Jetson Nano" are whole names; "TITAN" and "Nano" are not.
    if (query->brands || query->lines)
        matches = preferring(preferring(matches, adds_no_word, query), has_no_other_brand, query);
    return resolution_of(matches);
}

// For "hopper", and for "ampere80" as Kokkos spells it.
static Resolution resolve_generation(const GpuName *query) {
    Resolution resolution = {.vague = !query->number_count};
    Matches matches = those(all_matches(), has_line_and_generation, query);
    Matches named = those(matches, has_product_name, query);
    FOR_EACH (match, matches)
        VEC_PUSH(named, *match);
    FOR_EACH (match, named) {
        bool wanted = query->number_count
                          ? !*query->numbers[0].prefix &&
                                query->numbers[0].number == capability_number(match->model.cc)
                          : query->lines || !architecture_of(match->model.cc)->tegra;
        if (wanted)
            resolution_add(&resolution, match->model);
    }
    return resolution;
}

static Resolution resolve_whole(const char *compact, bool as_prefix) {
    Resolution resolution = {0};
    Entries all = entries();
    FOR_EACH (entry, all)
        if (as_prefix ? text_starts(entry->compact, compact) : text_equal(entry->compact, compact))
            resolution_add(&resolution, entry->model);
    return resolution;
}

static Resolution resolve_mig_profile(const char *profile) {
    Rows rows = embedded_table("data/mig.tsv", 2);
    FOR_EACH (row, rows)
        if (text_equal(row->items[0], profile))
            return resolve_whole(gpu_name_compact(row->items[1]), false);
    return (Resolution){.outcome = NAME_AMBIGUOUS};
}

static Resolution resolve_by_rule(const GpuName *query) {
    if (query->foreign)
        return (Resolution){.outcome = NAME_FOREIGN};
    Resolution resolution = resolve_numbers(query);
    if (resolution.outcome != NAME_UNKNOWN)
        return resolution;
    if (query->other_maker)
        return (Resolution){.outcome = query->number_count || query->has_unknown_word
                                           ? NAME_UNKNOWN
                                           : NAME_FOREIGN};
    WordSet letters = gpu_name_word("x") | gpu_name_word("v") | gpu_name_word("xp");
    if (query->names & ~letters)
        return resolve_names(query);
    if (query->generation && !query->has_unknown_word)
        return resolve_generation(query);
    if (query->number_count || query->has_unknown_word)
        return resolution;
    if (query->mig_profile)
        return resolve_mig_profile(query->mig_profile);
    return (Resolution){.outcome = query->brands || query->lines ? NAME_AMBIGUOUS : NAME_UNKNOWN};
}

// nvidia-smi's table cuts names with "...". Every model that starts that way must agree.
static Resolution resolve_cut(const char *name, const char *dots) {
    char *start = text_slice(name, (size_t)(dots - name));
    Resolution resolution = resolve_whole(gpu_name_compact(start), true);
    if (resolution.outcome == NAME_UNKNOWN) {
        for (size_t size = strlen(start); size && is_alphanumeric(start[size - 1]); size--)
            start[size - 1] = '\0';
        GpuName query = gpu_name_parse(start);
        resolution = query.names ? resolve_names(&query) : resolve_numbers(&query);
    }
    return resolution;
}

static Resolution resolve_name(const char *name) {
    const char *dots = strstr(name, "...");
    if (dots)
        return resolve_cut(name, dots);
    Resolution resolution = resolve_whole(gpu_name_compact(name), false);
    if (resolution.outcome != NAME_UNKNOWN)
        return resolution;
    GpuName query = gpu_name_parse(name);
    return resolve_by_rule(&query);
}

Resolution catalogue_resolve(const char *name) {
    if (strlen(name) > LONGEST_NAME || text_starts(name, UNKNOWN_GPU_PREFIX))
        return (Resolution){0};
    const char *in_cloud = cloud_gpu_of(name);
    return resolve_name(in_cloud ? in_cloud : name);
}

Resolution catalogue_resolve_word(const char *word) {
    if (strlen(word) > LONGEST_NAME)
        return (Resolution){0};
    GpuName query = gpu_name_parse(word);
    // A bare number may be a CPU's, and so may "amd" and "intel".
    bool bare = query.number_count && !*query.numbers[0].prefix && !query.brands && !query.trims &&
                !query.generation;
    // "k8s" is no variant of the Tesla K8, and "spark" and "flex" are other things first.
    bool odd_suffix = query.number_count && *query.numbers[0].suffix &&
                      query.numbers[0].number < THREE_DIGITS && !is_listed(query.numbers[0]);
    bool lone_word = text_is_among(text_lower(word), "spark nano flex arc vega vera agx nx neuron");
    if (lone_word ||
        (!query.foreign && (query.has_unknown_word || bare || odd_suffix || query.other_maker)))
        return (Resolution){0};
    Resolution resolution = resolve_name(word);
    return resolution.outcome == NAME_AMBIGUOUS && !resolution.candidates.count ? (Resolution){0}
                                                                                : resolution;
}

bool resolution_allows(const Resolution *resolution, Capability cc) {
    FOR_EACH (model, resolution->candidates)
        if (capability_same_chip(model->cc, cc))
            return true;
    return !resolution->candidates.count && resolution->outcome != NAME_FOREIGN;
}

bool resolution_is_narrow(const Resolution *resolution) {
    return resolution->candidates.count && resolution->candidates.count <= MOST_CANDIDATES;
}

const char *resolution_candidates_text(const Resolution *resolution) {
    Strings names = {0};
    FOR_EACH (model, resolution->candidates)
        VEC_PUSH(names, text_format("%s (%s)", model->name, capability_text(model->cc)));
    return resolution_is_narrow(resolution) ? strings_sentence(names, "or", MOST_CANDIDATES)
                                            : "many models";
}

const char *catalogue_suggest(const char *name) {
    static const char *const brands[] = {"", "geforce", "tesla", "quadro", "jetson"};
    Strings spellings = {0}, models = {0};
    Entries all = entries();
    for (size_t i = all.count; i-- > 0;) { // newest first, since the first of equals wins
        for (size_t b = 0; b < COUNT_OF(brands); b++) {
            const char *spelling = text_after(all.items[i].compact, brands[b]);
            if (spelling) {
                VEC_PUSH(spellings, spelling);
                VEC_PUSH(models, all.items[i].model.name);
            }
        }
    }
    const char *closest = text_closest(gpu_name_compact(name), spellings);
    for (size_t i = 0; i < spellings.count; i++)
        if (spellings.items[i] == closest)
            return models.items[i];
    return NULL;
}

bool catalogue_find_pci(unsigned device_id, Model *model) {
    const char *id = text_format("%04x", device_id);
    Entries all = entries();
    FOR_EACH (entry, all) {
        if (text_is_among(id, entry->pci_ids)) {
            *model = entry->model;
            return true;
        }
    }
    return false;
}

bool catalogue_names_differ(const char *a, const char *b) {
    if (cloud_gpu_of(a) || cloud_gpu_of(b) || strstr(a, "...") || strstr(b, "..."))
        return false;
    GpuName first = gpu_name_parse(a), second = gpu_name_parse(b);
    return first.number_count && second.number_count && with_number(first.numbers[0]).count &&
           with_number(second.numbers[0]).count &&
           (first.numbers[0].number != second.numbers[0].number ||
            !text_equal(first.numbers[0].prefix, second.numbers[0].prefix));
}
