#include "model/gpu_name.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/map.h"

enum { LONGEST_WORD = 16, LONGEST_AFFIX = 2, SMALL_NUMBER = 100 };

typedef struct {
    const char *kind;
    const char *meaning; // the first of its spellings
    WordSet bit;
} Word;

// A run of digits, a known word, or other letters.
typedef struct {
    const char *text;
    const Word *word;
    bool is_number;
    bool glued; // nothing separates it from the token before
    bool used;
} Token;

typedef VEC(Token) Tokens;

static const Map *vocabulary(void) {
    static Map words;
    if (words.count)
        return &words;
    WordSet next_bit = 1;
    Rows rows = embedded_table("data/words.tsv", 2);
    FOR_EACH (row, rows) {
        Strings entries = text_words(row->items[1], " ");
        FOR_EACH (entry, entries) {
            Strings spellings = text_words(*entry, "=");
            Word *word = arena_alloc(sizeof *word);
            *word = (Word){row->items[0], text_until(*entry, "="), 0};
            if (text_is_among(word->kind, "brand line trim name")) {
                word->bit = next_bit;
                next_bit <<= 1;
            }
            FOR_EACH (spelling, spellings)
                map_set(&words, *spelling, word);
        }
    }
    return &words;
}

WordSet gpu_name_word(const char *word) {
    const Word *known = map_get(vocabulary(), word);
    return known ? known->bit : 0;
}

static const Word *longest_word(const char *letters, size_t available, size_t *size) {
    char start[LONGEST_WORD + 1];
    *size = available < LONGEST_WORD ? available : LONGEST_WORD;
    memcpy(start, letters, *size);
    for (; *size; --*size) {
        start[*size] = '\0';
        const Word *word = map_get(vocabulary(), start);
        if (word)
            return word;
    }
    return NULL;
}

// Splits "nvidiartxa" into nvidia, rtx and a. Letters that do not split cleanly stay one token.
static void add_letters(Tokens *tokens, const char *letters, size_t size, bool glued) {
    size_t first = tokens->count;
    bool before_number = is_digit(letters[size]);
    for (size_t done = 0; done < size;) {
        size_t rest = size - done, taken;
        const Word *word = longest_word(letters + done, rest, &taken);
        bool may_be_prefix = before_number && rest <= LONGEST_AFFIX;
        if (!word || (taken == 1 && rest > 1 && may_be_prefix)) {
            word = NULL;
            taken = rest;
            if (done && !may_be_prefix) {
                tokens->count = first;
                done = 0;
                taken = size;
            }
        }
        VEC_PUSH(*tokens, (Token){text_slice(letters + done, taken), word, .glued = glued || done});
        done += taken;
    }
}

static Tokens tokenize(const char *text) {
    Tokens tokens = {0};
    for (const char *cursor = text; *cursor;) {
        bool glued = cursor > text && is_alphanumeric(cursor[-1]);
        size_t size = 0;
        while (is_letter(cursor[size]))
            size++;
        if (size > 1 && glued && *cursor == 'x' && is_digit(cursor[size]))
            size = 1; // the multiplier in 8xA100
        if (size)
            add_letters(&tokens, cursor, size, glued);
        else if ((size = strspn(cursor, DIGITS)))
            VEC_PUSH(tokens, (Token){text_slice(cursor, size), .is_number = true, .glued = glued});
        cursor += size ? size : 1;
    }
    return tokens;
}

// Blanks out "3g.40gb", with the "1c." that may lead it, and returns it.
static const char *take_mig_profile(char *text) {
    for (char *start = text; *start; start++) {
        if (!is_digit(start[0]) || start[1] != 'g' || !is_one_of(start[2], "._-") ||
            (start > text && is_digit(start[-1])))
            continue;
        size_t digits = strspn(start + 3, DIGITS);
        if (!digits || !text_starts(start + 3 + digits, "gb"))
            continue;
        const char *profile = text_format("%cg.%.*sgb", start[0], (int)digits, start + 3);
        memset(start, ' ', digits + 5);
        if (start - text >= 3 && start[-2] == 'c' && is_digit(start[-3]))
            memset(start - 3, ' ', 3);
        return profile;
    }
    return NULL;
}

static bool is_kind(const Token *token, const char *kind) {
    return token && token->word && text_equal(token->word->kind, kind);
}

// The letters that lead a model number: the "a" of A100. In "TITAN X 12GB", the x is none.
static bool is_prefix(const Token *token, const Token *number) {
    if (!token || token->used || token->is_number || strlen(token->text) > LONGEST_AFFIX)
        return false;
    return !token->word ||
           (strlen(token->text) == 1 && (number->glued || strlen(number->text) > 2));
}

// The letters that end one: the "s" of V100S, or the "d" of "4090 D", but not the "v" of "v2".
static bool is_suffix(const Token *token, const Token *next) {
    if (!token || token->is_number || (token->word && strlen(token->text) > 1))
        return false;
    if (next && next->is_number && next->glued && !token->glued)
        return false;
    return strlen(token->text) <= (token->glued ? LONGEST_AFFIX : 1);
}

static void read_number(GpuName *name, Token *before, Token *number, Token *after,
                        const Token *beyond) {
    bool prefixed = is_prefix(before, number);
    bool is_size = after && text_is_among(after->text, "g gb gib") &&
                   !(beyond && beyond->is_number && beyond->glued);
    ModelNumber model = {0};
    if (is_kind(before, "series") && strlen(number->text) > 1) {
        name->foreign = true;
        return;
    }
    if (!text_to_number(number->text, &model.number))
        return;
    if (!prefixed && (is_size || model.number < SMALL_NUMBER) && !is_kind(before, "brand") &&
        !is_kind(before, "generation")) {
        if (after && (is_size || (after->glued && strlen(after->text) == 1)))
            after->used = true; // the unit of 80GB, the x of 8x, the vGPU class of 20C
        return;
    }
    if (is_size && !prefixed) {
        after->used = true;
        return;
    }
    if (prefixed) {
        memcpy(model.prefix, before->text, strlen(before->text));
        before->used = true;
    }
    if (is_suffix(after, beyond)) {
        memcpy(model.suffix, after->text, strlen(after->text));
        after->used = true;
    }
    if (name->number_count < COUNT_OF(name->numbers))
        name->numbers[name->number_count++] = model;
}

static void read_word(GpuName *name, const Token *token) {
    WordSet bit = token->word ? token->word->bit : 0;
    name->brands |= is_kind(token, "brand") ? bit : 0;
    name->lines |= is_kind(token, "line") ? bit : 0;
    name->trims |= is_kind(token, "trim") ? bit : 0;
    name->names |= is_kind(token, "name") ? bit : 0;
    name->foreign |= is_kind(token, "foreign");
    name->other_maker |= is_kind(token, "maker");
    name->has_unknown_word |= !token->word;
    if (is_kind(token, "generation"))
        name->generation = token->word->meaning;
}

static Token *token_at(Tokens tokens, size_t index) {
    return index < tokens.count ? &tokens.items[index] : NULL;
}

GpuName gpu_name_parse(const char *text) {
    char *lower = text_lower(text);
    GpuName name = {.mig_profile = take_mig_profile(lower)};
    Tokens tokens = tokenize(lower);
    for (size_t i = 0; i < tokens.count; i++)
        if (tokens.items[i].is_number)
            read_number(&name, i ? &tokens.items[i - 1] : NULL, &tokens.items[i],
                        token_at(tokens, i + 1), token_at(tokens, i + 2));
    FOR_EACH (token, tokens)
        if (!token->is_number && !token->used)
            read_word(&name, token);
    return name;
}

const char *gpu_name_compact(const char *text) {
    char *compact = text_lower(text), *end = compact;
    for (const char *c = compact; *c; c++)
        if (is_alphanumeric(*c))
            *end++ = *c;
    *end = '\0';
    const char *rest = text_after(compact, "nvidia");
    return rest ? rest : compact;
}
