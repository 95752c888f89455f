#include "model/catalogue_rules.h"

#include "base/embedded.h"
#include "model/catalogue_rows.h"

enum { SMALLEST_DISTINCTIVE_NUMBER = 1000 };

typedef bool (*Test)(const Match *match, const GpuName *query);

// Keeps the matches that pass the test.
static Matches requiring(Matches matches, Test test, const GpuName *query) {
    Matches kept = {0};
    FOR_EACH (match, matches)
        if (test(match, query))
            VEC_PUSH(kept, *match);
    return kept;
}

// Keeps the matches that pass the test, unless none does.
static Matches preferring(Matches matches, Test test, const GpuName *query) {
    Matches kept = requiring(matches, test, query);
    if (kept.count)
        return kept;
    return matches;
}

static Resolution resolution_of(Matches matches) {
    Resolution resolution = {0};
    FOR_EACH (match, matches)
        resolution_add(&resolution, match->model);
    return resolution;
}

static bool includes(WordSet set, WordSet subset) {
    return (set & subset) == subset;
}

static bool has_line_and_generation(const Match *match, const GpuName *query) {
    const Architecture *architecture = architecture_of(match->model.cc);
    if (query->generation && !text_equal_nocase(query->generation, architecture->generation))
        return false;
    if (architecture->tegra) {
        WordSet tegra_lines = gpu_name_word("jetson") | gpu_name_word("tegra");
        return !query->brands && includes(tegra_lines, query->lines);
    }
    return includes(match->name.lines, query->lines);
}

static bool has_brands(const Match *match, const GpuName *query) {
    return includes(match->name.brands, query->brands);
}

static bool has_trims(const Match *match, const GpuName *query) {
    return includes(match->name.trims, query->trims);
}

static bool has_names(const Match *match, const GpuName *query) {
    return includes(match->name.names, query->names);
}

static bool adds_no_word(const Match *match, const GpuName *query) {
    return match->name.trims == query->trims && match->name.names == query->names;
}

static bool has_no_other_brand(const Match *match, const GpuName *query) {
    WordSet often_left_out = gpu_name_word("geforce") | gpu_name_word("gtx");
    return includes(query->brands | often_left_out, match->name.brands);
}

static Matches matches_of_number(ModelNumber number, const GpuName *query) {
    // The RTX 6000 Ada followed the RTX A6000, and is often called "A6000 Ada".
    if (text_equal(query->generation, "ada") && text_equal(number.prefix, "a") &&
        number.number >= SMALLEST_DISTINCTIVE_NUMBER)
        number.prefix[0] = '\0';
    Matches matches = catalogue_rows_with_number(number);
    // "RTX 6000" is also how people shorten "RTX A6000".
    if (matches.count && !*number.prefix && query->brands == gpu_name_word("rtx")) {
        Matches lettered = catalogue_rows_with_number((ModelNumber){"a", number.number, ""});
        FOR_EACH (match, lettered)
            VEC_PUSH(matches, *match);
    }
    return matches;
}

static Resolution resolve_number(ModelNumber number, const GpuName *query) {
    Matches matches = requiring(matches_of_number(number, query), has_line_and_generation, query);
    // "Tesla A100" and "GTX 2080" have the wrong brand, yet leave no doubt. A short number without
    // a letter means a model only together with its own brand.
    if (*number.prefix || number.number >= SMALLEST_DISTINCTIVE_NUMBER)
        matches = preferring(matches, has_brands, query);
    else
        matches = requiring(matches, has_brands, query);
    matches = preferring(matches, has_trims, query);
    matches = preferring(matches, adds_no_word, query);
    return resolution_of(matches);
}

// A number with a letter before it, such as the V100 of "a100_v100", is always a model. One without
// is a detail, such as the 100 of "P106-100", once an earlier number has named the model.
static Resolution resolve_numbers(const GpuName *query) {
    Resolution resolution = {0};
    for (size_t i = 0; i < query->number_count; i++) {
        bool model_is_named =
            resolution.outcome != NAME_UNKNOWN || (i > 0 && *query->numbers[0].prefix);
        if (model_is_named && !*query->numbers[i].prefix)
            continue;
        Resolution next = resolve_number(query->numbers[i], query);
        FOR_EACH (model, next.candidates)
            resolution_add(&resolution, *model);
    }
    return resolution;
}

// Resolves TITAN, Orin and other names that stand in place of a number.
static Resolution resolve_names(const GpuName *query) {
    Matches matches = requiring(catalogue_rows_all_parsed(), has_names, query);
    matches = requiring(matches, has_line_and_generation, query);
    matches = preferring(matches, has_brands, query);
    matches = preferring(matches, has_trims, query);
    // "GTX TITAN" and "Jetson Nano" are whole names, but "TITAN" and "Nano" are not.
    if (query->brands || query->lines) {
        matches = preferring(matches, adds_no_word, query);
        matches = preferring(matches, has_no_other_brand, query);
    }
    return resolution_of(matches);
}

// A100 and Tesla P40, but not GA100 or Quadro P400.
static bool is_for_data_centres(const GpuName *name) {
    return strlen(name->numbers[0].prefix) == 1 && name->number_count == 1 &&
           includes(gpu_name_word("tesla"), name->brands);
}

// Messages show the first row of each capability, so the best known come first, and those that are
// named after a chip last.
static Matches products_first(Matches matches) {
    Matches ordered = {0};
    FOR_EACH (match, matches)
        if (is_for_data_centres(&match->name))
            VEC_PUSH(ordered, *match);
    FOR_EACH (match, matches)
        if (match->name.brands || match->name.lines || match->name.names)
            VEC_PUSH(ordered, *match);
    FOR_EACH (match, matches)
        VEC_PUSH(ordered, *match);
    return ordered;
}

static bool is_meant_by_generation(const Match *match, const GpuName *query) {
    // Kokkos writes the capability after the generation, as in "ampere80".
    if (query->number_count)
        return !*query->numbers[0].prefix &&
               query->numbers[0].number == capability_number(match->model.cc);
    // Nobody who writes "volta" alone means a Jetson.
    return query->lines || !architecture_of(match->model.cc)->tegra;
}

static Resolution resolve_generation(const GpuName *query) {
    Matches matches = requiring(catalogue_rows_all_parsed(), has_line_and_generation, query);
    matches = requiring(matches, is_meant_by_generation, query);
    Resolution resolution = resolution_of(products_first(matches));
    resolution.vague = !query->number_count;
    return resolution;
}

static Resolution resolve_mig_profile(const char *profile) {
    enum { COLUMN_PROFILE, COLUMN_MODEL, COLUMN_COUNT };
    Rows rows = embedded_table("data/mig.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows)
        if (text_equal(row->items[COLUMN_PROFILE], profile))
            return catalogue_rows_named(gpu_name_compact(row->items[COLUMN_MODEL]));
    return (Resolution){.outcome = NAME_AMBIGUOUS};
}

// The X, V and Xp of the TITANs name nothing by themselves.
static bool has_full_name(const GpuName *query) {
    WordSet letters = gpu_name_word("x") | gpu_name_word("v") | gpu_name_word("xp");
    return query->names & ~letters;
}

Resolution catalogue_rules_resolve(const GpuName *query) {
    const Resolution unknown = {.outcome = NAME_UNKNOWN};
    const Resolution foreign = {.outcome = NAME_FOREIGN};
    if (query->foreign)
        return foreign;
    Resolution by_number = resolve_numbers(query);
    if (by_number.outcome != NAME_UNKNOWN)
        return by_number;

    bool has_unexplained_part = query->number_count || query->has_unknown_word;
    if (query->other_maker && has_unexplained_part)
        return unknown;
    if (query->other_maker)
        return foreign;
    if (has_full_name(query))
        return resolve_names(query);
    if (query->generation && !query->has_unknown_word)
        return resolve_generation(query);
    if (has_unexplained_part)
        return unknown;
    if (query->mig_profile)
        return resolve_mig_profile(query->mig_profile);
    if (query->brands || query->lines)
        return (Resolution){.outcome = NAME_AMBIGUOUS};
    return unknown;
}

Resolution catalogue_rules_resolve_start(const GpuName *query) {
    if (query->names)
        return resolve_names(query);
    return resolve_numbers(query);
}
