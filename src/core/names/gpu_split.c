#include "core/names/gpu_split.h"

#include "core/names/catalogue.h"
#include "core/names/cloud.h"
#include "core/names/gpu_name.h"

enum {
    LONGEST_SPLIT_NAME = 1000,
    MOST_CARDS_IN_A_COUNT = 72,
    SMALLEST_UNKNOWN_MODEL = 10,
    SMALLEST_BARE_MODEL = 1000,
};

#define LIST_SIGNS "+&,;|"
#define MEMORY_SIZES "12 20 32 80"
#define TIMES_SIGN "\xc3\x97"

// What stands between two words of a name.
typedef enum {
    GAP_PLAIN, // a blank or a dash, which also stands inside one card's name
    GAP_LIST,  // a comma or "or"
    GAP_PLUS,  // "+" or "and", after which even an unknown model is a card
} WordGapKind;

typedef struct {
    WordGapKind kind;
    const char *start;
    const char *end;
} WordGap;

static const char *past_word(const char *text) {
    while (is_alphanumeric(*text) || (*text == '.' && is_digit(text[1])))
        text++;
    return text;
}

static const char *past_signs(const char *text) {
    while (*text && !is_alphanumeric(*text))
        text++;
    return text;
}

static const char *first_name_word(const char *text) {
    return text_lower(text_slice(text, (size_t)(past_word(text) - text)));
}

bool gpu_is_telling_number(const char *word) {
    int number;
    return text_to_number(word, &number) && number >= SMALLEST_BARE_MODEL &&
           !text_ends(word, "00") && catalogue_resolve(word).candidates.count;
}

static bool starts_with_telling_number(const char *text) {
    return gpu_is_telling_number(text_until(first_name_word(text), "s")); // "1080s" is a plural
}

// Finds the number in "a 1080", "two 3090s" and "previously 1080". Otherwise NULL.
static const char *number_after_word(const char *text) {
    const char *word = first_name_word(text);
    const char *blank = past_word(text);
    bool is_of_a_name = gpu_word_find(word) || strpbrk(word, DIGITS) || text_equal(word, "xeon");
    if (*blank != ' ' || is_of_a_name || !starts_with_telling_number(blank + 1))
        return NULL;
    return blank + 1;
}

static WordGap gap_at(const char *start) {
    WordGap gap = {GAP_PLAIN, start, past_signs(start)};
    const char *joiner = first_name_word(gap.end);
    if (text_is_among(joiner, "and plus or"))
        gap.end = past_signs(past_word(gap.end));
    const char *between = text_slice(start, (size_t)(gap.end - start));
    const char *number = number_after_word(gap.end);
    gap.end = text_or(number, gap.end);
    if (number || strpbrk(between, "+&") || text_is_among(joiner, "and plus"))
        gap.kind = GAP_PLUS;
    else if (strpbrk(between, LIST_SIGNS) || text_equal(joiner, "or"))
        gap.kind = GAP_LIST;
    // The bracket of "A100 (80GB), T4" belongs to the first card.
    while (is_one_of(*gap.start, ")]"))
        gap.start++;
    return gap;
}

static bool may_start_a_name(WordGap gap) {
    const char *word = first_name_word(gap.end);
    const char *after_number = word + strspn(word, DIGITS);
    bool is_count = after_number != word && text_equal(after_number, "x");
    if (is_count || text_starts(word, "sm") ||
        (gap.kind != GAP_PLAIN && text_is_made_of(word, DIGITS ".")))
        return true;
    const GpuWord *known = gpu_word_find(word);
    if (known)
        return text_equal(word, "nvidia") ||
               text_is_among(known->kind, "brand line name foreign series maker");
    if (gap.kind == GAP_PLAIN && gpu_word_is_ordinary(word))
        return false;
    GpuName parsed = gpu_name_parse(word);
    return parsed.number_count || parsed.foreign;
}

static bool names_a_card(const char *name, const Resolution *resolution, WordGapKind gap) {
    // In "A100, rack A3" and "A100, room P2", a cloud's family is something else.
    if (cloud_is_family(text_trim(name)))
        return gap == GAP_PLUS && resolution->outcome == NAME_RESOLVED;
    GpuName parsed = gpu_name_parse(name);
    if (resolution->outcome == NAME_FOREIGN)
        return parsed.foreign && (gap != GAP_PLAIN || strpbrk(name, DIGITS));
    if (!parsed.number_count)
        return resolution->candidates.count && !resolution->vague &&
               (gap != GAP_PLAIN || text_find_nocase(name, "titan"));
    ModelNumber number = parsed.numbers[0];
    // A bare number among unknown words may be a CPU's.
    if (resolution->candidates.count)
        return *number.prefix || parsed.brands ||
               (number.number >= SMALLEST_BARE_MODEL && !parsed.has_unknown_word);
    if (gap == GAP_PLUS && *number.prefix && number.number >= SMALLEST_UNKNOWN_MODEL)
        return true;
    return gap != GAP_PLAIN && parsed.brands;
}

static bool may_be_one_chip(const Resolution *a, const Resolution *b) {
    if (a->outcome == NAME_FOREIGN && b->outcome == NAME_FOREIGN)
        return true;
    FOR_EACH (model, a->candidates)
        if (resolution_allows(b, model->cc))
            return true;
    return false;
}

static bool starts_with_other_vendor(const char *name) {
    GpuName start = gpu_name_parse(first_name_word(name));
    return start.foreign || start.other_maker;
}

// Another vendor's word would make all of "RTX 3090 (Intel Arc as display)" foreign. "Arc A40" is
// one card though, so after such a word it takes a brand to start another.
static bool is_nvidia_beside_foreign(const char *left, const Resolution *first, const char *right,
                                     const Resolution *second) {
    if (first->outcome == NAME_FOREIGN)
        return second->candidates.count && gpu_name_parse(left).foreign &&
               text_is_among(text_until(first_name_word(right), DIGITS),
                             "nvidia geforce rtx gtx tesla quadro");
    return first->candidates.count && !gpu_name_parse(left).other_maker &&
           names_a_card(left, first, GAP_PLAIN) && gpu_name_parse(right).foreign &&
           starts_with_other_vendor(right);
}

// "A100; 9.0" and "A100 sm_75" are two cards each, while "A100, 8.0" is one.
static bool is_other_capability(const Resolution *first, WordGap gap, const char *right) {
    const char *text = text_trim(right);
    bool is_set_apart = text_starts(text, "sm") || (gap.kind != GAP_PLAIN && strchr(text, '.'));
    Capability cc = capability_of(text);
    return is_set_apart && capability_is_known(cc) && first->candidates.count &&
           !resolution_allows(first, cc);
}

// Across a plain gap, two names may be of one card, as a chip and its product are in "TU104 T4".
// So they are two cards only when their capabilities differ.
static bool parts_two_cards(const char *name, WordGap gap) {
    if (!*gap.end || !may_start_a_name(gap))
        return false;
    const char *left = text_slice(name, (size_t)(gap.start - name));
    const char *right = text_until(gap.end, LIST_SIGNS);
    // In "Xeon E5 1650" the number belongs to the words before it.
    if (gap.kind == GAP_PLAIN && is_digit(*right) && gpu_name_parse(left).has_unknown_word &&
        !gpu_name_parse(right).trims)
        return false;
    // In "A100 and a 1080 for the display" the words after the number do not matter.
    if (gap.kind != GAP_PLAIN && starts_with_telling_number(right))
        right = first_name_word(right);
    Resolution first = catalogue_resolve(left);
    if (is_other_capability(&first, gap, right))
        return true;
    Resolution second = catalogue_resolve(right);
    if (is_nvidia_beside_foreign(left, &first, right, &second))
        return true;
    if (!names_a_card(left, &first, gap.kind) || !names_a_card(right, &second, gap.kind))
        return false;
    return gap.kind != GAP_PLAIN || !may_be_one_chip(&first, &second);
}

// Writes "A30/40" out as "A30/A40". The second number of "A100/40" is shorter, and a memory size.
static const char *with_letters_repeated(const char *name) {
    Strings pieces = text_words(name, "/");
    bool has_changed = false;
    for (size_t i = 1; i < pieces.count; i++) {
        GpuName before = gpu_name_parse(pieces.items[i - 1]);
        const char *number = first_name_word(pieces.items[i]);
        if (before.number_count != 1 || !*before.numbers[0].prefix ||
            !text_is_made_of(number, DIGITS) || strlen(number) >= strlen("3090"))
            continue;
        const char *model =
            text_format("%s%s", text_upper(before.numbers[0].prefix), pieces.items[i]);
        if (strlen(number) == strlen(text_format("%d", before.numbers[0].number)) &&
            catalogue_resolve(model).candidates.count) {
            pieces.items[i] = model;
            has_changed = true;
        }
    }
    return has_changed ? strings_join(pieces, "/") : name;
}

static bool is_taken_whole(const char *name) {
    return strlen(name) > LONGEST_SPLIT_NAME || text_starts(name, UNKNOWN_GPU_PREFIX) ||
           cloud_gpu_of(name);
}

static bool may_hold_several(const char *name) {
    if (is_taken_whole(name))
        return false;
    GpuName parsed = gpu_name_parse(name);
    return parsed.number_count > 1 || parsed.names || parsed.foreign || strchr(name, '.');
}

Strings gpu_split(const char *name) {
    Strings parts = {0};
    if (strchr(name, '/') && strlen(name) <= LONGEST_SPLIT_NAME)
        name = with_letters_repeated(name);
    const char *part = name;
    if (may_hold_several(name)) {
        const char *word = past_signs(name);
        while (*word) {
            WordGap gap = gap_at(past_word(word));
            if (parts_two_cards(part, gap)) {
                VEC_PUSH(parts, text_slice(part, (size_t)(gap.start - part)));
                part = gap.end;
            }
            word = gap.end;
        }
    }
    VEC_PUSH(parts, part);
    return parts;
}

// "A1OO" and "Z100" are slips for a model, while "R750" and "gpu01" are not.
static bool is_slip_for_model(const char *text) {
    char *word = text_lower(text);
    if (!is_letter(*word) || strchr(word, ' ') || strlen(word) < strlen("A10"))
        return false;
    if (strpbrk(word, DIGITS) && catalogue_suggest(word))
        return true;
    for (char *c = word + 1; *c; c++)
        if (is_one_of(*c, "oil"))
            *c = *c == 'o' ? '0' : '1';
    return strchr(word, '0') && catalogue_resolve_word(word).candidates.count;
}

// Whether the text has a word for a GPU or a machine of them that names no model, and may mean a
// further one: the Quadro of "V100, Quadro", but not the Tesla of "V100, Tesla".
static bool has_word_for_further_gpu(const char *text, const Resolution *card, bool is_added) {
    WordSet harmless = gpu_name_word("grid") | gpu_name_word("gt") | gpu_name_word("pro") |
                       gpu_name_word("x") | gpu_name_word("v") | gpu_name_word("xp");
    GpuName model = gpu_name_parse(card->candidates.count ? card->candidates.items[0].name : "");
    if (!is_added)
        harmless |= model.brands | model.lines | model.names;
    GpuName parsed = gpu_name_parse(text);
    if ((parsed.brands | parsed.lines | parsed.names) & ~harmless)
        return true;
    Resolution generation = catalogue_resolve(text_or(parsed.generation, ""));
    if (parsed.generation && (is_added || !resolution_allows(&generation, card->cc)))
        return true;
    GpuTokens tokens = gpu_words_split(text_lower(text));
    FOR_EACH (token, tokens) {
        bool is_numbered = token != VEC_LAST(tokens) && token[1].is_number;
        if ((is_added && text_is_among(token->text, "dgx hgx nvidia gpu gpus card")) ||
            (is_numbered && text_equal(token->text, "dgx")))
            return true;
    }
    return false;
}

bool gpu_is_remark(const char *text, const char *card, bool is_added) {
    Resolution of_card = catalogue_resolve(card);
    Resolution named = catalogue_resolve(text);
    GpuName parsed = gpu_name_parse(text);
    // The number in "rack 610" is a model's only by chance.
    bool is_by_chance = parsed.has_unknown_word && !*parsed.numbers[0].prefix &&
                        parsed.numbers[0].number < SMALLEST_BARE_MODEL;
    if (named.candidates.count && parsed.number_count && !is_by_chance)
        return false;
    if (named.outcome == NAME_FOREIGN || cloud_is_family(text) || cloud_may_have_gpu(text) ||
        capability_valid(capability_of(text)))
        return false;
    return !is_slip_for_model(text) && !has_word_for_further_gpu(text, &of_card, is_added);
}

// Whether the text only describes the card before it: "80GB", "40", "PCIe", "Turing", "8.0", or
// another name of that capability, as in "T10-2/T10-4".
static bool is_detail_of(const char *card, const char *text) {
    if (text_is_among(first_name_word(text), "newer later higher"))
        return true;
    Resolution resolution = catalogue_resolve(card);
    Capability cc = capability_of(text_trim(text));
    if (capability_is_known(cc) && resolution_allows(&resolution, cc))
        return true;
    if (resolution.outcome == NAME_RESOLVED &&
        capability_same_chip(resolution.cc, catalogue_resolve(text).cc))
        return true;
    GpuName parsed = gpu_name_parse(text);
    if (parsed.number_count || parsed.brands || parsed.lines || parsed.names || parsed.foreign ||
        parsed.has_unknown_word || text_find_nocase(text, "dgx"))
        return false;
    if (parsed.generation)
        return catalogue_resolve(text_format("%s %s", card, text)).outcome == NAME_RESOLVED;
    return !capability_is_known(cc) || text_is_among(text_trim(text), MEMORY_SIZES);
}

// The length of the sign or the word that parts two cards at the start of the text, or 0.
static size_t separator_size(const char *text) {
    // MIG writes 1g.10gb+me for a slice with media engines.
    if (*text == '+')
        return !text_is_among(first_name_word(text + 1), "me me.all gfx");
    if (is_one_of(*text, LIST_SIGNS "/"))
        return 1;
    const char *word = *text == ' ' ? first_name_word(text + 1) : "";
    return text_is_among(word, "and plus or") ? 1 + strlen(word) : 0;
}

// The first separator that is outside of brackets, or the end of the text.
static const char *next_separator(const char *text) {
    int depth = 0;
    for (; *text && (depth > 0 || !separator_size(text)); text++)
        depth += is_one_of(*text, "([") - is_one_of(*text, ")]");
    return text;
}

static void add_typed_part(NameParts *parts, const char *text, const char *whole,
                           const char *separator) {
    bool is_remark = separator && gpu_is_remark(text, whole, !is_one_of(*separator, ",;"));
    VEC_PUSH(*parts, (NamePart){text, is_remark});
}

static void split_at_separators(const char *name, NameParts *parts) {
    const char *start = name;
    const char *separator = NULL; // before the part at hand
    const char *end = next_separator(name);
    while (*end) {
        const char *next = end + separator_size(end);
        const char *next_end = next_separator(next);
        const char *left = text_trim(text_slice(start, (size_t)(end - start)));
        const char *right = text_trim(text_slice(next, (size_t)(next_end - next)));
        // A plus sign adds a card, unless it ends a range such as T4+ or adds memory.
        bool adds_card = *end == '+' && *right && !text_ends_nocase(right, "gb");
        if (*left && (adds_card || !is_detail_of(left, right))) {
            add_typed_part(parts, left, name, text_or(separator, end));
            start = next + strspn(next, " ");
            separator = end;
        }
        end = next_end;
    }
    add_typed_part(parts, start, name, separator);
}

bool gpu_name_has_markup(const char *name) {
    return strstr(name, "://") || strstr(name, "</");
}

NameParts gpu_split_typed(const char *name) {
    NameParts parts = {0};
    Strings pieces = gpu_split(name);
    FOR_EACH (piece, pieces) {
        if (is_taken_whole(*piece) || text_starts(*piece, "nvidia.com/") ||
            gpu_name_has_markup(*piece))
            VEC_PUSH(parts, (NamePart){*piece});
        else
            split_at_separators(*piece, &parts);
    }
    return parts;
}

static const char *past_times_sign(const char *text) {
    text += strspn(text, " ");
    return is_one_of(*text, "xX*") ? text + 1 : text_after(text, TIMES_SIGN);
}

static bool scan_count(const char **cursor, int *count) {
    return text_scan_number(cursor, count) && *count > 0 && *count <= MOST_CARDS_IN_A_COUNT;
}

static const char *without_leading_count(const char *name, int *count) {
    const char *rest = name;
    if (!scan_count(&rest, count))
        return NULL;
    const char *past_sign = past_times_sign(rest);
    if (!past_sign && *rest != ' ')
        return NULL;
    rest = text_trim(text_or(past_sign, rest));
    if (!*rest || text_starts_nocase(rest, "gb") || text_starts_nocase(rest, "gib"))
        return NULL;
    return rest;
}

// Reads " x4", " (4)" or " (x4)" at the end of a name.
static bool is_trailing_count(const char *text, int *count) {
    const char *inside = text_after(text, " (");
    const char *number = past_times_sign(text_or(inside, text));
    if (!number)
        number = inside;
    if (!number)
        return false;
    number += strspn(number, " ");
    if (!scan_count(&number, count))
        return false;
    if (inside)
        return text_equal(number, ")") || text_equal(number, "x)");
    return !*number;
}

const char *gpu_without_count(const char *name, int *count) {
    // In "2x Xeon 6132, 4x V100" the first count is of the CPUs.
    const char *later = text_past(name, ", ");
    const char *rest = NULL;
    if (later && catalogue_resolve(text_until(name, ",")).outcome == NAME_UNKNOWN)
        rest = without_leading_count(later, count);
    if (!rest)
        rest = without_leading_count(name, count);
    if (rest)
        return rest;
    // "Tegra X1" is a name, so what is left must hold a number of its own.
    const char *digit = strpbrk(name, DIGITS);
    for (const char *blank = strchr(text_or(digit, ""), ' '); blank; blank = strchr(blank + 1, ' '))
        if (is_trailing_count(blank, count))
            return text_slice(name, (size_t)(blank - name));
    *count = 0;
    return name;
}
