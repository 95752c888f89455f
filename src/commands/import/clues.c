#include "commands/import/clues.h"

#include "base/arena.h"
#include "core/names/gpu_split.h"

typedef struct {
    Resolution resolution;
    Strings cards;
} NameMeaning;

static const Alias *alias_of_name(const Aliases *aliases, const char *name) {
    const Alias *alias = aliases_find(aliases, name);
    return alias ? alias : aliases_find(aliases, text_format(PLAIN_NAME_PREFIX "%s", name));
}

static Resolution resolve_card_name(const Aliases *aliases, const char *name) {
    const Alias *alias = alias_of_name(aliases, name);
    if (alias)
        return alias->resolution;
    return text_is_made_of(name, DIGITS) ? catalogue_resolve(name) : aliases_resolve(aliases, name);
}

// Each part becomes a name in the inventory, whose reader would split it again.
static Strings cards_in_name(const Aliases *aliases, const char *name) {
    Strings pending = {0};
    strings_add_all(&pending, aliases_split_typed(aliases, name, &(Strings){0}));
    Strings cards = {0};
    for (size_t i = 0; i < pending.count; i++) {
        const char *part = pending.items[i];
        Strings smaller = aliases_find(aliases, part) ? (Strings){0} : gpu_split(part);
        if (smaller.count > 1)
            strings_add_all(&pending, smaller);
        else
            VEC_PUSH(cards, part);
    }
    return cards;
}

// Thousands of nodes share a few names, so each is looked up once.
static const NameMeaning *meaning_of(Survey *survey, const char *name) {
    NameMeaning *meaning = map_get(&survey->names, name);
    if (!meaning) {
        meaning = arena_alloc(sizeof *meaning);
        meaning->resolution = resolve_card_name(survey->aliases, name);
        meaning->cards = cards_in_name(survey->aliases, name);
        map_set(&survey->names, name, meaning);
    }
    return meaning;
}

const Resolution *card_name_resolve(Survey *survey, const char *name) {
    static const Resolution unknown;
    return name ? &meaning_of(survey, name)->resolution : &unknown;
}

Strings card_name_split(Survey *survey, const char *name) {
    return meaning_of(survey, name)->cards;
}

bool card_is_slice(const Card *card) {
    return card->name && gpu_name_has_mig_profile(card->name);
}

bool card_has_sibling_with(Survey *survey, const SurveyNode *node, const Card *card,
                           Capability cc) {
    // A slice may have been cut from its sibling, so what fits one fits both.
    if (card_is_slice(card))
        return false;
    FOR_EACH (other, node->cards)
        if (other != card && other->view == card->view &&
            capability_same_chip(card_name_resolve(survey, other->name)->cc, cc))
            return true;
    return false;
}

bool card_is_alone(const SurveyNode *node, const Card *card) {
    FOR_EACH (other, node->cards)
        if (other != card && other->view == card->view)
            return false;
    return true;
}

// What one word says.
typedef struct {
    Resolution resolution;
    Capability exact;    // GPU_CC:8.0
    Capability at_least; // cc80: some sites give a node every number that it can run
    bool is_ordinary;    // a2, n1: it is a model only where other evidence agrees
    bool names_several;
    bool is_sign; // a node with this word may well have a GPU
} Clue;

// A card whose clues are being weighed.
typedef struct {
    Survey *survey;
    const SurveyNode *node;
    Card *card;
    const Resolution *named; // what its own name allows
} ClueQuestion;

// Reads cc80, sm_80, nvcc80 and compute_80.
static Capability least_capability_in(const char *word) {
    const char *number = text_after(word, "cc");
    if (number && is_one_of(*number, "_-"))
        number++;
    bool has_usual_prefix =
        text_starts(word, "sm") || text_starts(word, "nvcc") || text_starts(word, "compute_");
    if (has_usual_prefix)
        number = word;
    Capability cc = capability_of(text_or(number, ""));
    return capability_is_known(cc) ? cc : (Capability){0};
}

static bool speaks_of_a_gpu(const char *word) {
    if (text_starts(word, "no") || text_ends(word, "none") || text_ends(word, "no") ||
        text_ends(word, ":0"))
        return false;
    return strstr(word, "gpu") || strstr(word, "nvidia") || text_starts(word, "cuda");
}

// Ampere also makes CPUs.
static bool may_be_a_cpu(const char *word) {
    return text_equal_nocase(word, "ampere");
}

static Clue read_clue(const Survey *survey, const char *word) {
    const char *lower = text_lower(word);
    Clue clue = {.at_least = least_capability_in(lower)};
    if (text_starts(lower, "gpu_cc"))
        clue.exact = capability_of(lower);
    const Alias *alias = alias_of_name(survey->aliases, word);
    bool is_about_other_part = strchr(word, ':') && !text_starts(lower, "gpu"); // CPU_SKU:A100
    if (alias)
        clue.resolution = alias->resolution;
    else if (!is_about_other_part)
        clue.resolution = catalogue_resolve_word(word);
    // A word such as a100_v100 does not say which of them this node has.
    if (aliases_split(survey->aliases, word).count > 1)
        return (Clue){.is_sign = true, .names_several = true};
    clue.is_ordinary = !alias && gpu_word_is_ordinary(lower);
    bool names_a_gpu = clue.resolution.candidates.count && !clue.is_ordinary && !may_be_a_cpu(word);
    clue.is_sign = names_a_gpu || capability_valid(clue.at_least) || speaks_of_a_gpu(lower);
    return clue;
}

static const Clue *clue_of(Survey *survey, const char *word) {
    Clue *clue = map_get(&survey->words, word);
    if (!clue) {
        clue = arena_alloc(sizeof *clue);
        *clue = read_clue(survey, word);
        map_set(&survey->words, word, clue);
    }
    return clue;
}

const char *clues_find_gpu_sign(Survey *survey, Strings words) {
    const char *sign = NULL;
    FOR_EACH (word, words)
        if (clue_of(survey, *word)->resolution.outcome == NAME_FOREIGN)
            return NULL;
    FOR_EACH (word, words) {
        const Clue *clue = clue_of(survey, *word);
        if (clue->is_sign && (!sign || clue->resolution.candidates.count))
            sign = *word;
    }
    return sign;
}

static bool is_about_sibling(const ClueQuestion *question, Capability cc) {
    return card_has_sibling_with(question->survey, question->node, question->card, cc);
}

static Capability higher_capability(Capability a, Capability b) {
    return capability_compare(a, b) > 0 ? a : b;
}

Capability clues_stated_capability(Survey *survey, const SurveyNode *node, const Card *card) {
    Capability highest = {0};
    // On a node with two kinds of card, the word does not say which of them it is about.
    if (!card_is_alone(node, card))
        return highest;
    FOR_EACH (word, card->clues)
        highest = higher_capability(highest, clue_of(survey, *word)->exact);
    return highest;
}

static bool names_one_model(const Resolution *clue) {
    return clue->outcome == NAME_RESOLVED && !clue->vague;
}

static bool may_name_the_card(const ClueQuestion *question, const Resolution *clue) {
    if (clue->outcome == NAME_FOREIGN)
        return question->named->outcome == NAME_UNKNOWN;
    return names_one_model(clue) && resolution_allows(question->named, clue->cc) &&
           !is_about_sibling(question, clue->cc);
}

typedef enum { FAMILIES_SILENT, FAMILIES_AGREE, FAMILIES_DISAGREE } FamilyVerdict;

// What words such as "volta" say to a model of this capability.
static FamilyVerdict ask_families(const ClueQuestion *question, Capability cc) {
    FamilyVerdict verdict = FAMILIES_SILENT;
    FOR_EACH (word, question->card->clues) {
        const Resolution *family = &clue_of(question->survey, *word)->resolution;
        if (!family->vague || !family->candidates.count)
            continue;
        if (resolution_allows(family, cc))
            return FAMILIES_AGREE;
        if (!may_be_a_cpu(*word) && card_is_alone(question->node, question->card))
            verdict = FAMILIES_DISAGREE;
    }
    return verdict;
}

typedef enum { MODEL_NONE, MODEL_TAKEN, MODELS_CONFLICT } ModelOutcome;

static bool has_plain_model(const ClueQuestion *question) {
    FOR_EACH (word, question->card->clues) {
        const Clue *clue = clue_of(question->survey, *word);
        if (!clue->is_ordinary && names_one_model(&clue->resolution))
            return true;
    }
    return false;
}

static ModelOutcome take_model(const ClueQuestion *question) {
    const char *model_word = NULL;
    const Resolution *model = NULL;
    FOR_EACH (word, question->card->clues) {
        if (clue_of(question->survey, *word)->names_several)
            return MODELS_CONFLICT;
        bool is_ordinary = clue_of(question->survey, *word)->is_ordinary;
        const Resolution *clue = &clue_of(question->survey, *word)->resolution;
        if (!may_name_the_card(question, clue) || (is_ordinary && has_plain_model(question)))
            continue;
        FamilyVerdict families = ask_families(question, clue->cc);
        if (families == FAMILIES_DISAGREE)
            return MODELS_CONFLICT;
        if (is_ordinary && families != FAMILIES_AGREE)
            continue;
        if (!model) {
            model_word = *word;
            model = clue;
        } else if (!capability_same_chip(model->cc, clue->cc)) {
            return MODELS_CONFLICT;
        }
    }
    if (!model)
        return MODEL_NONE;
    question->card->name = model_word;
    question->card->cc = model->cc;
    question->card->foreign = model->outcome == NAME_FOREIGN;
    return MODEL_TAKEN;
}

static bool take_highest_number(const ClueQuestion *question) {
    Capability highest = {0};
    FOR_EACH (word, question->card->clues)
        highest = higher_capability(highest, clue_of(question->survey, *word)->at_least);
    if (!capability_valid(highest) || is_about_sibling(question, highest) ||
        !resolution_allows(question->named, highest))
        return false;
    question->card->cc = highest;
    return true;
}

static Models allowed_by(Models models, const Resolution *clue) {
    Models allowed = {0};
    FOR_EACH (model, models)
        if (resolution_allows(clue, model->cc))
            VEC_PUSH(allowed, *model);
    return allowed;
}

// Each family narrows the models that the card may be: "rtx6000" and "turing" together leave one.
static void take_families(const ClueQuestion *question) {
    Card *card = question->card;
    Models possible = question->named->candidates;
    const char *first_family = NULL;
    FOR_EACH (word, card->clues) {
        const Resolution *clue = &clue_of(question->survey, *word)->resolution;
        if (!clue->candidates.count || names_one_model(clue))
            continue;
        if (possible.count)
            possible = allowed_by(possible, clue);
        else
            possible = clue->candidates;
        if (!possible.count)
            break;
        first_family = text_or(first_family, *word);
    }
    if (possible.count == 1 && !is_about_sibling(question, possible.items[0].cc))
        card->cc = possible.items[0].cc;
    if (card->name)
        return;
    // A card without a name is written under its family's. If the card is still open, a family such
    // as "turing" would settle it when the inventory is read, so only an ambiguous one will do.
    if (capability_valid(card->cc) ||
        card_name_resolve(question->survey, first_family)->outcome == NAME_AMBIGUOUS)
        card->name = first_family;
}

void clues_settle(Survey *survey, const SurveyNode *node, Card *card) {
    ClueQuestion question = {survey, node, card, card_name_resolve(survey, card->name)};
    if (take_model(&question) == MODEL_NONE && !take_highest_number(&question))
        take_families(&question);
}
