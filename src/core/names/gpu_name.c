#include "core/names/gpu_name.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/map.h"

enum { LONGEST_GPU_WORD = 16, SHORTEST_MODEL_WITH_MEMORY = 5 };
enum { GPU_WORD_COLUMN_KIND, GPU_WORD_COLUMN_WORDS, GPU_WORD_COLUMNS };

// A number below this is a model only with a letter, a brand or a generation before it.
enum { SMALLEST_LONG_NUMBER = 100 };

static Map vocabulary;

static void load_vocabulary(void) {
    WordSet next_bit = 1;
    Rows rows = embedded_table("data/words.tsv", GPU_WORD_COLUMNS);
    FOR_EACH (row, rows) {
        Strings entries = text_words(row->items[GPU_WORD_COLUMN_WORDS], " ");
        FOR_EACH (entry, entries) {
            GpuWord *word = arena_alloc(sizeof *word);
            word->kind = row->items[GPU_WORD_COLUMN_KIND];
            word->meaning = text_until(*entry, "=");
            if (text_is_among(word->kind, "brand line trim name")) {
                word->bit = next_bit;
                next_bit <<= 1;
            }
            Strings spellings = text_words(*entry, "=");
            FOR_EACH (spelling, spellings)
                map_set(&vocabulary, *spelling, word);
        }
    }
}

const GpuWord *gpu_word_find(const char *spelling) {
    static bool loaded;
    arena_load_once(&loaded, load_vocabulary);
    return map_get(&vocabulary, spelling);
}

bool gpu_word_is_ordinary(const char *spelling) {
    const GpuWord *word = gpu_word_find(spelling);
    return word && text_equal(word->kind, "ordinary");
}

// The length of the longest known word that the letters start with, or 0.
static size_t longest_word_size(const char *letters, size_t size) {
    char start[LONGEST_GPU_WORD + 1];
    size = size_min(size, LONGEST_GPU_WORD);
    memcpy(start, letters, size);
    for (; size > 0; size--) {
        start[size] = '\0';
        if (gpu_word_find(start))
            break;
    }
    return size;
}

// Splits "nvidiartxa" into nvidia, rtx and a. Only the prefix of a number that follows may be left
// over, and the result is false when more is.
static bool add_known_words(GpuTokens *tokens, const char *letters, size_t size) {
    bool number_follows = is_digit(letters[size]);
    while (size > 0) {
        size_t word_size = longest_word_size(letters, size);
        bool may_be_prefix = number_follows && size <= LONGEST_AFFIX;
        // The word "x" or "v" does not split a prefix of two letters.
        if (may_be_prefix && word_size < size) {
            VEC_PUSH(*tokens, (GpuToken){.text = text_slice(letters, size), .glued = true});
            return true;
        }
        if (!word_size)
            return false;
        const char *text = text_slice(letters, word_size);
        VEC_PUSH(*tokens, (GpuToken){.text = text, .word = gpu_word_find(text), .glued = true});
        letters += word_size;
        size -= word_size;
    }
    return true;
}

// Letters that do not split cleanly stay one token.
static void add_letters(GpuTokens *tokens, const char *letters, size_t size) {
    size_t count_before = tokens->count;
    if (add_known_words(tokens, letters, size))
        return;
    tokens->count = count_before;
    VEC_PUSH(*tokens, (GpuToken){.text = text_slice(letters, size)});
}

static size_t count_letters(const char *text) {
    size_t size = 0;
    while (is_letter(text[size]))
        size++;
    return size;
}

// LSF drops the blanks of "H100 80GB". A model's number ends in 0, and a memory size never starts
// with one, so "10080gb" has two numbers.
static size_t count_digits_of_one_number(const char *text) {
    size_t size = strspn(text, DIGITS);
    if (size < SHORTEST_MODEL_WITH_MEMORY || !text_starts(text + size, "gb"))
        return size;
    for (size_t end = size - 1; end > 1; end--)
        if (text[end - 1] == '0' && text[end] != '0')
            return end;
    return size;
}

GpuTokens gpu_words_split(const char *name) {
    GpuTokens tokens = {0};
    const char *cursor = name;
    while (*cursor) {
        if (!is_alphanumeric(*cursor)) {
            cursor++;
            continue;
        }
        bool glued = cursor > name && is_alphanumeric(cursor[-1]);
        size_t first_added = tokens.count;
        size_t size = count_letters(cursor);
        // The x of 8xA100 is a multiplier, and no part of the prefix.
        if (glued && *cursor == 'x' && is_digit(cursor[size]))
            size = 1;
        if (glued && text_starts(cursor, "gb"))
            size = strlen("gb");
        if (size) {
            add_letters(&tokens, cursor, size);
        } else {
            size = count_digits_of_one_number(cursor);
            VEC_PUSH(tokens, (GpuToken){.text = text_slice(cursor, size), .is_number = true});
        }
        tokens.items[first_added].glued = glued;
        cursor += size;
    }
    return tokens;
}

// A number and the tokens around it. Those that the name lacks are NULL.
typedef struct {
    GpuToken *before;
    GpuToken *number;
    GpuToken *after;
    GpuToken *beyond;
} NumberContext;

WordSet gpu_name_word(const char *word) {
    const GpuWord *known = gpu_word_find(word);
    return known ? known->bit : 0;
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
static bool has_prefix(const NumberContext *around) {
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
static bool has_suffix(const NumberContext *around) {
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

static bool is_memory_size(const NumberContext *around) {
    return around->after && text_is_among(around->after->text, "g gb gib") &&
           !is_glued_number(around->beyond);
}

// Passes over a number that is no model, with its letters: 80GB, the 8x of a count, or the 20C of a
// vGPU. Returns false for a number that may be a model.
static bool skip_detail(const NumberContext *around, int number) {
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

static void read_model_number(GpuName *name, const NumberContext *around) {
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

static NumberContext context_of_number(GpuTokens tokens, size_t index) {
    NumberContext around = {.number = &tokens.items[index]};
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
    NumberContext around = context_of_number(tokens, index);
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
            NumberContext around = context_of_number(tokens, i);
            read_model_number(&name, &around);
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
    return text_or(text_after(compact, "nvidia"), compact);
}
