#include "model/catalogue.h"

#include "model/catalogue_rows.h"
#include "model/catalogue_rules.h"
#include "model/cloud.h"

enum { LONGEST_NAME = 200, SMALLEST_LONG_NUMBER = 100, MOST_CANDIDATES = 6 };

#define CUT_MARK "..."

// nvidia-smi's table cuts long names. Every model whose name starts that way must agree.
static Resolution resolve_cut_name(const char *name, const char *mark) {
    size_t size = (size_t)(mark - name);
    Resolution resolution = catalogue_rows_starting(gpu_name_compact(text_slice(name, size)));
    if (resolution.outcome != NAME_UNKNOWN)
        return resolution;
    // The last word may be half of one, so only the whole words before it count.
    while (size && is_alphanumeric(name[size - 1]))
        size--;
    GpuName query = gpu_name_parse(text_slice(name, size));
    return catalogue_rules_resolve_start(&query);
}

static Resolution resolve_name(const char *name) {
    const char *mark = strstr(name, CUT_MARK);
    if (mark)
        return resolve_cut_name(name, mark);
    Resolution resolution = catalogue_rows_named(gpu_name_compact(name));
    if (resolution.outcome != NAME_UNKNOWN)
        return resolution;
    GpuName query = gpu_name_parse(name);
    return catalogue_rules_resolve(&query);
}

Resolution catalogue_resolve(const char *name) {
    if (strlen(name) > LONGEST_NAME || text_starts(name, UNKNOWN_GPU_PREFIX))
        return (Resolution){0};
    const char *in_cloud = cloud_gpu_of(name);
    if (in_cloud)
        return resolve_name(in_cloud);
    return resolve_name(name);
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
    return *number.suffix && number.number < SMALLEST_LONG_NUMBER &&
           !catalogue_rows_list_number(number);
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
    if (strlen(word) > LONGEST_NAME || may_mean_something_else(word))
        return (Resolution){0};
    Resolution resolution = resolve_name(word);
    bool may_be_any_model = resolution.outcome == NAME_AMBIGUOUS && !resolution.candidates.count;
    if (may_be_any_model)
        return (Resolution){0};
    return resolution;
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
