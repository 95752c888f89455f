#include "core/names/catalogue.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "core/names/cloud.h"

enum { GPUS_CAPABILITY, GPUS_MODEL, GPUS_PCI_IDS, CATALOGUE_COLUMNS };
enum { PRODUCT_STARTS, PRODUCT_BRANDS, PRODUCT_FORWARD, PRODUCT_PROCESSOR, PRODUCT_LINE_COLUMNS };
enum { SMALLEST_DISTINCTIVE_NUMBER = 1000 };
enum { LONGEST_CATALOGUE_QUERY = 200, SMALLEST_LONE_MODEL_NUMBER = 100, MOST_CANDIDATES = 6 };

#define CUT_MARK "..."

typedef struct {
    Model model;
    const char *compact; // the name as gpu_name_compact() spells it
    const char *pci_ids;
} CatalogueRow;

typedef VEC(CatalogueRow) CatalogueRows;

static CatalogueRows all_rows;

static void load_catalogue_rows(void) {
    Rows table = embedded_table("data/gpus.tsv", CATALOGUE_COLUMNS);
    FOR_EACH (cells, table) {
        Version cc = version_of(cells->items[GPUS_CAPABILITY]);
        CatalogueRow row = {
            .model = {cells->items[GPUS_MODEL], {cc.major, cc.minor}},
            .compact = gpu_name_compact(cells->items[GPUS_MODEL]),
            .pci_ids = cells->items[GPUS_PCI_IDS],
        };
        VEC_PUSH(all_rows, row);
    }
}

static CatalogueRows catalogue_rows(void) {
    static bool loaded;
    arena_load_once(&loaded, load_catalogue_rows);
    return all_rows;
}

static Match parse_catalogue_row(const CatalogueRow *row) {
    return (Match){row->model, gpu_name_parse(row->model.name)};
}

Matches catalogue_rows_all_parsed(void) {
    Matches matches = {0};
    CatalogueRows rows = catalogue_rows();
    FOR_EACH (row, rows)
        VEC_PUSH(matches, parse_catalogue_row(row));
    return matches;
}

// The rows with this prefix, number and suffix. A suffix that no row has, as in "A100X" or "V100D",
// marks a variant of the model, and gives the rows with any suffix.
static Matches catalogue_rows_with_number(ModelNumber number) {
    Matches exact = {0};
    Matches variants = {0};
    const char *spelled = text_format("%s%d", number.prefix, number.number);
    CatalogueRows rows = catalogue_rows();
    FOR_EACH (row, rows) {
        if (!strstr(row->compact, spelled))
            continue;
        Match match = parse_catalogue_row(row);
        if (!match.name.number_count || !model_numbers_agree(match.name.numbers[0], number))
            continue;
        if (text_equal(match.name.numbers[0].suffix, number.suffix))
            VEC_PUSH(exact, match);
        else
            VEC_PUSH(variants, match);
    }
    bool is_bare = !*number.prefix && !*number.suffix;
    if (exact.count || is_bare)
        return exact;
    return variants;
}

// The rows whose compact name fits this one.
static Resolution rows_where(bool (*fits)(const char *, const char *), const char *compact) {
    Resolution resolution = {0};
    CatalogueRows rows = catalogue_rows();
    FOR_EACH (row, rows)
        if (fits(row->compact, compact))
            resolution_add(&resolution, row->model);
    return resolution;
}

// The rules that resolve a name which is not spelled as any row of the catalogue is.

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
    return kept.count ? kept : matches;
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
    enum { MIG_PROFILE, MIG_MODEL, MIG_COLUMNS };
    Rows rows = embedded_table("data/mig.tsv", MIG_COLUMNS);
    FOR_EACH (row, rows)
        if (text_equal(row->items[MIG_PROFILE], profile))
            return rows_where(text_equal, gpu_name_compact(row->items[MIG_MODEL]));
    return (Resolution){.outcome = NAME_AMBIGUOUS};
}

// The X, V and Xp of the TITANs name nothing by themselves.
static bool has_full_name(const GpuName *query) {
    WordSet letters = gpu_name_word("x") | gpu_name_word("v") | gpu_name_word("xp");
    return query->names & ~letters;
}

// Tries model numbers, then names such as TITAN, then a generation, then a MIG profile.
static Resolution catalogue_rules_resolve(const GpuName *query) {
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

// nvidia-smi's table cuts long names. Every model whose name starts that way must agree.
static Resolution resolve_cut_name(const char *name, const char *mark) {
    size_t size = (size_t)(mark - name);
    Resolution resolution = rows_where(text_starts, gpu_name_compact(text_slice(name, size)));
    if (resolution.outcome != NAME_UNKNOWN)
        return resolution;
    // The last word may be half of one, so only the whole words before it count.
    while (size && is_alphanumeric(name[size - 1]))
        size--;
    GpuName query = gpu_name_parse(text_slice(name, size));
    // Here a generation or a brand alone settles nothing.
    return query.names ? resolve_names(&query) : resolve_numbers(&query);
}

static Resolution resolve_name(const char *name) {
    const char *mark = strstr(name, CUT_MARK);
    if (mark)
        return resolve_cut_name(name, mark);
    Resolution resolution = rows_where(text_equal, gpu_name_compact(name));
    if (resolution.outcome != NAME_UNKNOWN)
        return resolution;
    GpuName query = gpu_name_parse(name);
    return catalogue_rules_resolve(&query);
}

Resolution catalogue_resolve(const char *name) {
    if (strlen(name) > LONGEST_CATALOGUE_QUERY || text_starts(name, UNKNOWN_GPU_PREFIX))
        return (Resolution){0};
    return resolve_name(text_or(cloud_gpu_of(name), name));
}

// A number with no letter, brand or other word of a GPU's name may be a CPU's.
static bool is_bare_number(const GpuName *query) {
    if (!query->number_count || *query->numbers[0].prefix)
        return false;
    return !query->brands && !query->trims && !query->generation;
}

// "k8s" is no variant of the Tesla K8.
static bool is_short_number_with_odd_suffix(const GpuName *query) {
    if (!query->number_count)
        return false;
    ModelNumber number = query->numbers[0];
    if (!*number.suffix || number.number >= SMALLEST_LONE_MODEL_NUMBER)
        return false;
    Matches matches = catalogue_rows_with_number(number);
    return !matches.count || !text_equal(matches.items[0].name.numbers[0].suffix, number.suffix);
}

static bool may_mean_something_else(const char *word) {
    if (text_is_among(text_lower(word), "spark nano flex arc vega vera agx nx neuron"))
        return true;
    GpuName query = gpu_name_parse(word);
    if (query.foreign)
        return false;
    if (query.has_unknown_word || query.other_maker)
        return true;
    return is_bare_number(&query) || is_short_number_with_odd_suffix(&query);
}

Resolution catalogue_resolve_word(const char *word) {
    if (strlen(word) > LONGEST_CATALOGUE_QUERY || may_mean_something_else(word))
        return (Resolution){0};
    Resolution resolution = resolve_name(word);
    bool may_be_any_model = resolution.outcome == NAME_AMBIGUOUS && !resolution.candidates.count;
    return may_be_any_model ? (Resolution){0} : resolution;
}

void resolution_add(Resolution *resolution, Model model) {
    if (!resolution->candidates.count) {
        resolution->outcome = NAME_RESOLVED;
        resolution->cc = model.cc;
        VEC_PUSH(resolution->candidates, model);
    } else if (!resolution_allows(resolution, model.cc)) {
        resolution->outcome = NAME_AMBIGUOUS;
        resolution->cc = (Capability){0};
        VEC_PUSH(resolution->candidates, model);
    }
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
    if (!resolution_is_narrow(resolution))
        return "many models";
    Strings names = {0};
    FOR_EACH (model, resolution->candidates)
        VEC_PUSH(names, text_format("%s (%s)", model->name, capability_text(model->cc)));
    return strings_sentence(names, "or", MOST_CANDIDATES);
}

const char *catalogue_suggest(const char *name) {
    static const char *const brands_left_out[] = {"", "geforce", "tesla", "quadro", "jetson"};
    Strings spellings = {0};
    Strings models = {0};
    CatalogueRows rows = catalogue_rows();
    // Of equally close spellings the first wins, so the newest models go first.
    for (size_t remaining = rows.count; remaining > 0; remaining--) {
        const CatalogueRow *row = &rows.items[remaining - 1];
        for (size_t i = 0; i < COUNT_OF(brands_left_out); i++) {
            const char *spelling = text_after(row->compact, brands_left_out[i]);
            if (spelling) {
                VEC_PUSH(spellings, spelling);
                VEC_PUSH(models, row->model.name);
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
    CatalogueRows rows = catalogue_rows();
    FOR_EACH (row, rows) {
        if (text_is_among(id, row->pci_ids)) {
            *model = row->model;
            return true;
        }
    }
    return false;
}

static bool find_known_number(const char *name, ModelNumber *number) {
    if (cloud_gpu_of(name) || strstr(name, CUT_MARK))
        return false;
    GpuName parsed = gpu_name_parse(name);
    *number = parsed.numbers[0];
    return parsed.number_count && catalogue_rows_with_number(*number).count;
}

bool catalogue_names_differ(const char *a, const char *b) {
    ModelNumber first;
    ModelNumber second;
    return find_known_number(a, &first) && find_known_number(b, &second) &&
           !model_numbers_agree(first, second);
}

// The catalogue's name for the group's GPU, or NULL.
static const char *model_of(const Group *group) {
    if (!group->gpu)
        return NULL;
    Resolution resolution = catalogue_resolve(group->gpu);
    if (resolution.vague)
        return NULL;
    FOR_EACH (model, resolution.candidates)
        if (capability_same_chip(model->cc, group->cc))
            return model->name;
    return NULL;
}

// A prefix matches only up to the end of a number, so that T4 does not match the T400.
static bool name_starts_with_any(const char *model, const char *starts) {
    Strings choices = text_words(starts, ",");
    FOR_EACH (start, choices) {
        const char *rest = text_after(model, *start);
        if (rest && !is_digit(*rest))
            return true;
    }
    return false;
}

ProductLine product_line_of(const Group *group) {
    const char *model = model_of(group);
    ProductLine line = {0};
    Rows rows = embedded_table("data/product-lines.tsv", PRODUCT_LINE_COLUMNS);
    FOR_EACH (row, rows) {
        if (model && name_starts_with_any(model, row->items[PRODUCT_STARTS])) {
            line.brands = text_words(row->items[PRODUCT_BRANDS], " ");
            line.takes_forward_driver = text_equal(row->items[PRODUCT_FORWARD], "yes");
            if (row->items[PRODUCT_PROCESSOR][0] != '\0')
                line.processor = row->items[PRODUCT_PROCESSOR];
            break;
        }
    }
    return line;
}
