#include "core/inventory/gpu_range.h"

#include "core/names/cloud.h"
#include "core/names/gpu_split.h"

// After "or" or "and", these make a floor of what stands before.
#define UPWARD_WORDS "newer later higher above up better greater"
// The catalogue would pass over these, and take the one GPU beside them. The first compare after
// "or" and "and", and the others before a GPU.
#define WORDS_AFTER_COMPARED UPWARD_WORDS " older earlier lower below under least most"
#define WORDS_BEFORE_COMPARED "than up above below under least most since from"
// Each hyphen is tried as the middle, so a longer text is left to the catalogue.
enum { LONGEST_RANGE = 200 };

static const char *const WORDS_BEFORE_A_FLOOR[] = {">=", "\xe2\x89\xa5", "at least "};
static const char *const WORDS_AFTER_A_FLOOR[] = {"+", " plus", " onward", " onwards", " upwards"};
static const char *const WORDS_BETWEEN_BOUNDS[] = {" to ", " through ", "..", "\xe2\x80\x93"};

typedef enum { BOUND_UNKNOWN, BOUND_CAPABILITY, BOUND_GENERATION, BOUND_MODEL } BoundKind;

// One end of a range. Only a generation has more than one capability.
typedef struct {
    const char *text;
    BoundKind kind;
    Capability lowest;
    Capability highest;
} RangeBound;

// The generation's name in data/architectures.tsv, where the text holds nothing else.
static const char *generation_named(const char *text) {
    const char *generation = NULL;
    Strings words = text_words(text_lower(text), " _");
    FOR_EACH (spelling, words) {
        const GpuWord *word = gpu_word_find(*spelling);
        if (word && text_equal(word->kind, "generation") &&
            (!generation || text_equal(generation, word->meaning)))
            generation = word->meaning;
        else if (!text_is_among(*spelling, "nvidia generation"))
            return NULL;
    }
    Architectures architectures = architectures_all();
    FOR_EACH (architecture, architectures)
        if (generation && text_equal_nocase(architecture->generation, generation))
            return architecture->generation;
    return NULL;
}

static RangeBound bound_of_generation(const char *text, const char *generation) {
    RangeBound bound = {text, BOUND_GENERATION};
    Architectures architectures = architectures_all();
    FOR_EACH (architecture, architectures) {
        if (!text_equal(architecture->generation, generation))
            continue;
        if (!capability_valid(bound.lowest))
            bound.lowest = architecture->cc;
        bound.highest = architecture->cc;
    }
    return bound;
}

static RangeBound read_bound(const char *untrimmed, const Aliases *aliases) {
    const char *text = text_trim(untrimmed);
    bool is_alias = aliases_find(aliases, text) != NULL;
    Capability cc;
    if (!is_alias && stated_capability_parse(text, &cc))
        return (RangeBound){text, BOUND_CAPABILITY, cc, cc};
    if (!is_alias && generation_named(text))
        return bound_of_generation(text, generation_named(text));
    Resolution resolution = aliases_resolve(aliases, text);
    if (resolution.outcome != NAME_RESOLVED || aliases_split(aliases, text).count > 1)
        return (RangeBound){text, BOUND_UNKNOWN};
    return (RangeBound){text, BOUND_MODEL, resolution.cc, resolution.cc};
}

// "A100" of ">=A100", "A100+" and "A100 or newer"; NULL where the text has no such form.
static const char *floor_in(const char *text) {
    for (size_t i = 0; i < COUNT_OF(WORDS_BEFORE_A_FLOOR); i++)
        if (text_starts_nocase(text, WORDS_BEFORE_A_FLOOR[i]))
            return text + strlen(WORDS_BEFORE_A_FLOOR[i]);
    for (size_t i = 0; i < COUNT_OF(WORDS_AFTER_A_FLOOR); i++)
        if (text_ends_nocase(text, WORDS_AFTER_A_FLOOR[i]))
            return text_slice(text, strlen(text) - strlen(WORDS_AFTER_A_FLOOR[i]));
    Strings words = text_words(text, " ");
    if (words.count < 3 || !text_is_among(text_lower(*VEC_LAST(words)), UPWARD_WORDS) ||
        !text_is_among(text_lower(words.items[words.count - 2]), "or and &"))
        return NULL;
    words.count -= 2;
    return strings_join(words, " ");
}

// Names have hyphens too, as in A100-80 and ampere-a100. So a model is a bound only opposite a
// model of a higher capability, and a bare number only where it is a known capability.
static bool hyphen_joins_bounds(RangeBound lower, RangeBound upper) {
    if (lower.kind == BOUND_UNKNOWN || upper.kind == BOUND_UNKNOWN)
        return false;
    if (lower.kind == BOUND_MODEL || upper.kind == BOUND_MODEL)
        return capability_compare(lower.lowest, upper.highest) < 0 &&
               (lower.kind == upper.kind || upper.kind == BOUND_GENERATION ||
                strchr(upper.text, '.'));
    return lower.kind == upper.kind || capability_is_known(upper.highest);
}

static bool is_remark_beside(RangeBound bound, RangeBound other) {
    return bound.kind == BOUND_UNKNOWN && other.kind == BOUND_MODEL && is_letter(*bound.text) &&
           gpu_is_remark(bound.text, other.text, true);
}

static bool find_bounds(const char *text, const Aliases *aliases, RangeBound *lower,
                        RangeBound *upper) {
    for (size_t i = 0; i < COUNT_OF(WORDS_BETWEEN_BOUNDS); i++) {
        const char *middle = text_find_nocase(text, WORDS_BETWEEN_BOUNDS[i]);
        if (!middle)
            continue;
        *lower = read_bound(text_slice(text, (size_t)(middle - text)), aliases);
        *upper = read_bound(middle + strlen(WORDS_BETWEEN_BOUNDS[i]), aliases);
        // "V100, to be retired" has none.
        return !is_remark_beside(*lower, *upper) && !is_remark_beside(*upper, *lower);
    }
    // An instance type such as p6-b200 would pass for two models.
    if (cloud_gpu_of(text))
        return false;
    for (const char *hyphen = strchr(text, '-'); hyphen; hyphen = strchr(hyphen + 1, '-')) {
        *lower = read_bound(text_slice(text, (size_t)(hyphen - text)), aliases);
        *upper = read_bound(hyphen + 1, aliases);
        if (hyphen_joins_bounds(*lower, *upper))
            return true;
    }
    return false;
}

// "V100 or older" and "from V100" compare, while "V100, older nodes" and "V100 from Dell" do not.
static bool has_comparison(const char *text) {
    Strings words = text_words(text_lower(text), " (),;");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        Strings rest = {words.items + i + 1, words.count - i - 1, 0};
        bool follows_joiner = i && text_is_among(words.items[i - 1], "or and & at");
        bool follows_name = !rest.count && !strpbrk(text, "(,;");
        if (text_is_among(word, WORDS_AFTER_COMPARED) && (follows_joiner || follows_name))
            return true;
        if (text_is_among(word, WORDS_BEFORE_COMPARED) &&
            (i == 0 || !gpu_is_remark(strings_join(rest, " "), "", false)))
            return true;
    }
    const char *sign = text_or(strpbrk(text, "<>"), strstr(text, "\xe2\x89\xa4"));
    const char *compared = text_or(sign, "");
    while (*compared && !is_alphanumeric(*compared))
        compared++;
    return sign && (sign == text || !*compared || !gpu_is_remark(compared, "", false));
}

static RangeReading reject_range(const char *text, const char *fault, const char *place,
                                 Diagnostics *diags) {
    diag_bad_input(diags, place,
                   text_format("'%s' is not a range of GPUs: %s", text_excerpt(text), fault),
                   "write it like 7.5+, Turing+, 7.0-9.0 or Volta-Hopper");
    return RANGE_FAULTY;
}

// Returns NULL where the bound is sound.
static const char *fault_of_bound(RangeBound bound, const Aliases *aliases) {
    const char *shown = text_excerpt(bound.text);
    if (has_comparison(bound.text) || strchr(bound.text, '+'))
        return "it needs a lowest GPU, and may have a highest";
    if (bound.kind != BOUND_UNKNOWN)
        return NULL;
    Resolution resolution = aliases_resolve(aliases, bound.text);
    if (resolution.outcome == NAME_AMBIGUOUS)
        return text_format("'%s' may be %s", shown, resolution_candidates_text(&resolution));
    return text_format("'%s' is not one known GPU, capability or generation", shown);
}

// A generation of one capability, such as Turing, is an ordinary name.
static RangeReading read_generation(const char *text, GpuRange *range) {
    const char *generation = generation_named(text);
    if (!generation)
        return RANGE_ABSENT;
    RangeBound bound = bound_of_generation(text, generation);
    range->lowest = bound.lowest;
    range->highest = bound.highest;
    range->generation = generation;
    return capability_compare(bound.lowest, bound.highest) == 0 ? RANGE_ABSENT : RANGE_READ;
}

RangeReading gpu_range_read(const char *text, const Aliases *aliases, const char *place,
                            GpuRange *range, Diagnostics *diags) {
    *range = (GpuRange){.text = text, .name = text};
    if (text_equal_nocase(text, "all"))
        return RANGE_READ;
    // nvidia-smi cuts a long name short with three dots.
    if (text_starts(text, UNKNOWN_GPU_PREFIX) || strstr(text, "...") || gpu_name_has_markup(text) ||
        strlen(text) > LONGEST_RANGE)
        return RANGE_ABSENT;
    RangeBound lower = {text, BOUND_UNKNOWN};
    RangeBound upper = {"", BOUND_CAPABILITY};
    if (floor_in(text))
        lower = read_bound(floor_in(text), aliases);
    else if (!find_bounds(text, aliases, &lower, &upper) && !has_comparison(text))
        return read_generation(text, range);
    else if (has_comparison(text))
        lower = (RangeBound){text, BOUND_UNKNOWN};

    const char *fault = text_or(fault_of_bound(lower, aliases), fault_of_bound(upper, aliases));
    if (fault)
        return reject_range(text, fault, place, diags);
    if (capability_valid(upper.highest) && capability_compare(lower.lowest, upper.highest) > 0)
        return reject_range(text, "the lower bound must come first", place, diags);
    Architectures known = architectures_all();
    if (!capability_is_known(lower.lowest) &&
        capability_compare(lower.lowest, VEC_LAST(known)->cc) < 0)
        return reject_range(text,
                            text_format("no toolkit builds for %s", capability_text(lower.lowest)),
                            place, diags);
    range->lowest = lower.lowest;
    range->highest = upper.highest;
    range->states_highest = upper.kind != BOUND_GENERATION;
    return RANGE_READ;
}
