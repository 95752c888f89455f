#include "model/gpu_words.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/map.h"

enum { LONGEST_WORD = 16, SHORTEST_MODEL_WITH_MEMORY = 5 };
enum { COLUMN_KIND, COLUMN_WORDS, COLUMN_COUNT };

static Map vocabulary;

static void load_vocabulary(void) {
    WordSet next_bit = 1;
    Rows rows = embedded_table("data/words.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        Strings entries = text_words(row->items[COLUMN_WORDS], " ");
        FOR_EACH (entry, entries) {
            GpuWord *word = arena_alloc(sizeof *word);
            word->kind = row->items[COLUMN_KIND];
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
    char start[LONGEST_WORD + 1];
    if (size > LONGEST_WORD)
        size = LONGEST_WORD;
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
