#include "model/gpu_name.h"

#include "model/gpu_words.h"

// A number below this is a model only with a letter, a brand or a generation before it.
enum { SMALLEST_LONG_NUMBER = 100 };

// A number and the tokens around it. Those that the name lacks are NULL.
typedef struct {
    GpuToken *before;
    GpuToken *number;
    GpuToken *after;
    GpuToken *beyond;
} Surroundings;

WordSet gpu_name_word(const char *word) {
    const GpuWord *known = gpu_word_find(word);
    if (!known)
        return 0;
    return known->bit;
}

bool model_numbers_agree(ModelNumber a, ModelNumber b) {
    return a.number == b.number && text_equal(a.prefix, b.prefix);
}

// The length of a MIG profile such as "3g.40gb" at the start of the text, or 0.
static size_t mig_profile_size(const char *text) {
    if (!is_digit(text[0]) || !is_one_of(text[1], "gG") || !is_one_of(text[2], "._-"))
        return 0;
    const char *memory = text + strlen("3g.");
    size_t digits = strspn(memory, DIGITS);
    if (!digits || !text_starts_nocase(memory + digits, "gb"))
        return 0;
    return strlen("3g.") + digits + strlen("gb");
}

static const char *find_mig_profile(const char *name) {
    for (const char *start = name; *start; start++)
        if (mig_profile_size(start) && (start == name || !is_digit(start[-1])))
            return start;
    return NULL;
}

bool gpu_name_has_mig_profile(const char *text) {
    return find_mig_profile(text) != NULL;
}

// Blanks out a MIG profile, with the "1c." that may lead it, and returns the profile.
static const char *take_mig_profile(char *name) {
    const char *found = find_mig_profile(name);
    if (!found)
        return NULL;
    size_t offset = (size_t)(found - name);
    size_t size = mig_profile_size(found);
    char *profile = text_slice(found, size);
    profile[strlen("3g")] = '.';
    memset(name + offset, ' ', size);
    size_t lead_size = strlen("1c.");
    if (offset >= lead_size) {
        char *lead = name + offset - lead_size;
        if (is_digit(lead[0]) && lead[1] == 'c')
            memset(lead, ' ', lead_size);
    }
    return profile;
}

static bool is_kind(const GpuToken *token, const char *kind) {
    return token && token->word && text_equal(token->word->kind, kind);
}

static bool is_glued_number(const GpuToken *token) {
    return token && token->is_number && token->glued;
}

// Whether letters lead the number, as the "a" of A100 does. The x of "TITAN X 12GB" does not.
static bool has_prefix(const Surroundings *around) {
    const GpuToken *letters = around->before;
    if (letters->used || letters->is_number || strlen(letters->text) > LONGEST_AFFIX)
        return false;
    if (!letters->word)
        return true;
    if (strlen(letters->text) > 1)
        return false;
    return around->number->glued || strlen(around->number->text) > strlen("12");
}

// Whether letters end the number, as the "s" of V100S and the "d" of "4090 D" do.
static bool has_suffix(const Surroundings *around) {
    const GpuToken *letters = around->after;
    if (letters->is_number)
        return false;
    size_t size = strlen(letters->text);
    if (letters->word && size > 1)
        return false;
    if (letters->glued)
        return size <= LONGEST_AFFIX;
    // The "v" of "v2" belongs to the number after it.
    return size == 1 && !is_glued_number(around->beyond);
}

static bool is_memory_size(const Surroundings *around) {
    return around->after && text_is_among(around->after->text, "g gb gib") &&
           !is_glued_number(around->beyond);
}

// Passes over a number that is no model, with its letters: 80GB, the 8x of a count, or the 20C of a
// vGPU. Returns false for a number that may be a model.
static bool skip_detail(const Surroundings *around, int number) {
    if (is_memory_size(around)) {
        around->after->used = true;
        return true;
    }
    if (number >= SMALLEST_LONG_NUMBER || is_kind(around->before, "brand") ||
        is_kind(around->before, "generation"))
        return false;
    if (around->after && around->after->glued && strlen(around->after->text) == 1)
        around->after->used = true;
    return true;
}

static void take_affix(char *affix, GpuToken *letters) {
    memcpy(affix, letters->text, strlen(letters->text) + 1);
    letters->used = true;
}

static void read_number(GpuName *name, const Surroundings *around) {
    if (is_kind(around->before, "series") && strlen(around->number->text) > 1) {
        name->foreign = true;
        return;
    }
    ModelNumber model = {0};
    if (!text_to_number(around->number->text, &model.number))
        return;
    if (around->before && has_prefix(around))
        take_affix(model.prefix, around->before);
    else if (skip_detail(around, model.number))
        return;
    if (around->after && has_suffix(around))
        take_affix(model.suffix, around->after);
    if (name->number_count < COUNT_OF(name->numbers))
        name->numbers[name->number_count++] = model;
}

static void read_word(GpuName *name, const GpuToken *token) {
    if (!token->word)
        name->has_unknown_word = true;
    else if (is_kind(token, "brand"))
        name->brands |= token->word->bit;
    else if (is_kind(token, "line"))
        name->lines |= token->word->bit;
    else if (is_kind(token, "trim"))
        name->trims |= token->word->bit;
    else if (is_kind(token, "name"))
        name->names |= token->word->bit;
    else if (is_kind(token, "generation"))
        name->generation = token->word->meaning;
    else if (is_kind(token, "foreign"))
        name->foreign = true;
    else if (is_kind(token, "maker"))
        name->other_maker = true;
}

static Surroundings surroundings_of(GpuTokens tokens, size_t index) {
    Surroundings around = {.number = &tokens.items[index]};
    if (index > 0)
        around.before = &tokens.items[index - 1];
    if (index + 1 < tokens.count)
        around.after = &tokens.items[index + 1];
    if (index + 2 < tokens.count)
        around.beyond = &tokens.items[index + 2];
    return around;
}

// Apple's chips are called like Teslas: "Apple A16", "M4 Max".
static bool is_apple_chip(GpuTokens tokens, size_t index) {
    Surroundings around = surroundings_of(tokens, index);
    if (!around.before || !around.number->glued || !text_is_among(around.before->text, "a m"))
        return false;
    if (index > 1 && text_equal(tokens.items[index - 2].text, "apple"))
        return true;
    return text_equal(around.before->text, "m") && strlen(around.number->text) == 1 &&
           around.after && text_is_among(around.after->text, "pro max ultra");
}

GpuName gpu_name_parse(const char *text) {
    char *lower = text_lower(text);
    GpuName name = {.mig_profile = take_mig_profile(lower)};
    GpuTokens tokens = gpu_words_split(lower);
    for (size_t i = 0; i < tokens.count; i++) {
        if (tokens.items[i].is_number) {
            Surroundings around = surroundings_of(tokens, i);
            read_number(&name, &around);
            if (is_apple_chip(tokens, i))
                name.foreign = true;
        }
    }
    FOR_EACH (token, tokens)
        if (!token->is_number && !token->used)
            read_word(&name, token);
    return name;
}

const char *gpu_name_compact(const char *text) {
    char *compact = text_lower(text);
    size_t size = 0;
    for (const char *c = compact; *c; c++)
        if (is_alphanumeric(*c))
            compact[size++] = *c;
    compact[size] = '\0';
    const char *without_vendor = text_after(compact, "nvidia");
    if (without_vendor)
        return without_vendor;
    return compact;
}
