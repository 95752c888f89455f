#include "commands/import/gpu_signs.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/map.h"
#include "core/names/catalogue.h"
#include "core/names/cloud.h"
#include "core/names/gpu_name.h"

enum {
    LONGEST_TOKEN = 40,
    LONGEST_GPU_NAME = 200,
    SHORTEST_BRANDED_NUMBER = 3,
    BARE_NUMBER_DIGITS = 4,
    LONGEST_COUNT = 3,
    UUID_SIZE = 36,
};

#define HEX_DIGITS DIGITS "abcdefABCDEF"

// A run of letters and digits, in lower case. One that is too long to be a model is empty.
typedef struct {
    char text[LONGEST_TOKEN + 1];
} Token;

// Most text names no GPU, so this set is asked first and the catalogue seldom. It holds each model
// number without its suffix ("v100", "3090") and with it ("l40s").
static Map model_numbers;

static void load_model_numbers(void) {
    Matches rows = catalogue_rows_all_parsed();
    FOR_EACH (row, rows) {
        if (!row->name.number_count)
            continue;
        ModelNumber number = row->name.numbers[0];
        char *spelled = text_format("%s%d", number.prefix, number.number);
        map_set(&model_numbers, spelled, spelled);
        map_set(&model_numbers, text_format("%s%s", spelled, number.suffix), spelled);
    }
}

static bool is_model_number(const char *token) {
    static bool loaded;
    arena_load_once(&loaded, load_model_numbers);
    return map_get(&model_numbers, token) != NULL;
}

// The rows of data/gpu-signs.tsv.
static struct {
    Strings leads;
    Strings resources;
    Strings capabilities;
    Strings failures;
} phrases;

static void load_phrases(void) {
    enum { COLUMN_KIND, COLUMN_PHRASE, COLUMN_COUNT };
    Rows rows = embedded_table("data/gpu-signs.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        const char *kind = row->items[COLUMN_KIND];
        const char *phrase = row->items[COLUMN_PHRASE];
        if (text_equal(kind, "lead"))
            strings_add_all(&phrases.leads, text_words(phrase, " "));
        else if (text_equal(kind, "resource"))
            VEC_PUSH(phrases.resources, phrase);
        else if (text_equal(kind, "capability"))
            VEC_PUSH(phrases.capabilities, phrase);
        else
            VEC_PUSH(phrases.failures, phrase);
    }
}

static void need_phrases(void) {
    static bool loaded;
    arena_load_once(&loaded, load_phrases);
}

static bool has_any(const char *text, Strings parts) {
    FOR_EACH (part, parts)
        if (strstr(text, *part))
            return true;
    return false;
}

static size_t uuid_size(const char *text) {
    size_t size = 0;
    while (size < UUID_SIZE && is_one_of(text[size], HEX_DIGITS "-"))
        size++;
    if (size < UUID_SIZE)
        return 0;
    return size;
}

// Reads the next token and moves the cursor past it. A piece of a UUID may be "a100", and is none.
static bool next_token(const char **cursor, Token *token) {
    const char *start = *cursor;
    while (*start && (!is_alphanumeric(*start) || uuid_size(start)))
        start += size_max(uuid_size(start), 1);
    size_t size = 0;
    while (is_alphanumeric(start[size]))
        size++;
    *cursor = start + size;
    *token = (Token){""};
    for (size_t i = 0; i < size && size <= LONGEST_TOKEN; i++) {
        token->text[i] = start[i];
        if (is_letter(start[i]))
            token->text[i] |= 'a' - 'A';
    }
    return size > 0;
}

static bool is_word_of_kind(const char *token, const char *kind) {
    const GpuWord *word = gpu_word_find(token);
    return word && text_equal(word->kind, kind);
}

// "grid" and "gt" are other things first.
static bool is_plain_brand(const char *token) {
    return is_word_of_kind(token, "brand") && !text_is_among(token, "grid gt");
}

static const char *past_count(const char *token) {
    const char *sign = token + strspn(token, DIGITS);
    if (sign != token && sign - token <= LONGEST_COUNT && *sign == 'x')
        return sign + 1;
    return token;
}

static bool is_plural_or_count(const char *ending) {
    return text_equal(ending, "s") || (*ending == 'x' && is_digit(ending[1]));
}

// Finds the model in "a100", "v100s", "8xa100", "a100x4", "nvidiah100" and "teslav100".
static bool is_lettered_model(const char *token) {
    token = past_count(token);
    token = text_or(text_after(token, "nvidia"), token);
    token = text_or(text_after(token, "tesla"), token);
    size_t letters = strcspn(token, DIGITS);
    size_t digits = strspn(token + letters, DIGITS);
    if (!letters || letters > LONGEST_AFFIX || !digits || gpu_word_is_ordinary(token))
        return false;
    if (is_model_number(token))
        return true;
    Token stem = {""};
    memcpy(stem.text, token, letters + digits);
    const char *rest = token + letters + digits;
    bool is_variant = digits >= SHORTEST_BRANDED_NUMBER && is_letter(*rest) &&
                      (strlen(rest) <= LONGEST_AFFIX || strstr("sxm4 pcie nvl", rest));
    return (is_plural_or_count(rest) || is_variant) && !gpu_word_is_ordinary(stem.text) &&
           is_model_number(stem.text);
}

// Finds "rtx3090", "gt650m" and "nvidiah10080gb", and also "3080ti".
static bool is_glued_to_brand(const char *token) {
    const char *digits = token + strcspn(token, DIGITS);
    size_t size = strspn(digits, DIGITS);
    if (size < SHORTEST_BRANDED_NUMBER)
        return false;
    if (digits == token)
        return size == BARE_NUMBER_DIGITS && text_is_among(digits + size, "ti super");
    return strstr(token, "rtx") || strstr(token, "gtx") || text_starts(token, "quadro") ||
           text_starts(token, "nvidia") ||
           (text_starts(token, "gt") && is_model_number(token + strlen("gt")));
}

// A bare number is a model only where what is around it leaves little doubt: "on 3090", "2x3090".
static bool is_bare_model(const char *token, const char *before, const char *text) {
    const char *digits = past_count(token);
    if (strspn(digits, DIGITS) != BARE_NUMBER_DIGITS)
        return false;
    Token number = {""};
    memcpy(number.text, digits, BARE_NUMBER_DIGITS);
    const char *ending = digits + BARE_NUMBER_DIGITS;
    if (text_ends(number.text, "00") || !is_model_number(number.text) ||
        (*ending && !is_plural_or_count(ending)))
        return false;
    // "1080x1920" is a picture's size, and "1080s" may be a time.
    if (*ending == 'x')
        return strlen(ending) == strlen("x2");
    if (digits != token)
        return token[1] == 'x';
    need_phrases();
    return strings_contain(phrases.leads, before) ||
           (is_digit(*before) && text_ends(before, "x")) || text_find_nocase(text, " ti ");
}

// A letter and a number, as a model that the catalogue lacks would be. R580 is a driver's branch.
static bool has_shape_of_model(const char *token) {
    return is_letter(*token) && !is_one_of(*token, "rvx") && strspn(token + 1, DIGITS) > 1;
}

static bool is_model(const char *token, const char *before, const char *text) {
    if (!strpbrk(token, DIGITS)) {
        if (text_equal(before, "titan"))
            return text_is_among(token, "x xp v rtx black z");
        return text_is_among(token, "geforce jetson titanx titanxp titanv titanrtx") ||
               (text_is_among(before, "agx nvidia") && text_is_among(token, "orin xavier thor")) ||
               (text_equal(before, "dgx") && text_equal(token, "spark")) ||
               (text_is_among(before, "orin xavier") && text_is_among(token, "nano nx agx"));
    }
    if (is_lettered_model(token) || is_glued_to_brand(token))
        return true;
    bool is_long = strspn(token + strcspn(token, DIGITS), DIGITS) >= SHORTEST_BRANDED_NUMBER;
    if (is_plain_brand(before) && (is_long || is_model_number(token)))
        return true;
    if (text_equal(before, "pro") && is_model_number(token) && text_find_nocase(text, "rtx"))
        return true;
    if (text_equal(before, "nvidia") && has_shape_of_model(token))
        return true;
    // After these words, even "A2" is a model.
    if (text_is_among(before, "nvidia gpu grid tegra") && is_letter(*token) &&
        is_model_number(token))
        return true;
    if (text_equal(before, "my") && is_digit(*token) && is_model_number(token))
        return true;
    return is_digit(*token) && is_bare_model(token, before, text);
}

bool text_names_gpu_model(const char *text) {
    Token before = {""};
    Token token;
    for (const char *cursor = text; next_token(&cursor, &token); before = token)
        if (is_model(token.text, before.text, text))
            return true;
    return strstr(text, "NVIDIA Graphics Device") != NULL;
}

// Whether the marker stands at the start of a word, and a digit other than 0 follows it closely.
static bool has_number_after(const char *text, const char *marker) {
    for (const char *found = text_find_nocase(text, marker); found;
         found = text_find_nocase(found + 1, marker)) {
        const char *number = found + strlen(marker);
        number += strspn(number, " :=_\"'(");
        if ((found == text || !is_alphanumeric(found[-1])) && is_digit(*number) && *number != '0')
            return true;
    }
    return false;
}

static bool is_capability_token(const char *token, const char *before) {
    const char *number = text_after(token, "sm");
    if (text_is_among(before, "sm compute"))
        number = token;
    int value;
    if (!number || !text_scan_number(&number, &value))
        return false;
    return capability_is_known(capability_from_number(value));
}

static bool is_name_of_family(const char *token) {
    return is_word_of_kind(token, "generation") || text_is_among(token, "titan quadro");
}

// Alone, "Pascal" or "Ada" may be anyone.
static bool is_family(const char *token, const char *before) {
    if (text_is_among(before, "a an on my our") && strlen(token) > strlen("amp"))
        return is_name_of_family(token);
    return text_is_among(token, "gpu gpus card cards node nodes") && is_name_of_family(before);
}

static bool names_capability(const char *text) {
    Token before = {""};
    Token token;
    for (const char *cursor = text; next_token(&cursor, &token); before = token)
        if (is_capability_token(token.text, before.text) || is_family(token.text, before.text))
            return true;
    FOR_EACH (marker, phrases.capabilities)
        if (has_number_after(text, *marker))
            return true;
    return false;
}

// Slurm writes gpu:2 and gpu:a100:2, while "gpu:0" is TensorFlow's name of a device.
static bool has_gpu_gres(const char *text) {
    for (const char *gpu = strstr(text, "gpu:"); gpu; gpu = strstr(gpu + 1, "gpu:")) {
        const char *value = gpu + strlen("gpu:");
        bool starts_word = gpu == text || is_one_of(gpu[-1], " \t,;|=\"'`(");
        if (starts_word && is_alphanumeric(*value) && *value != '0')
            return true;
    }
    return false;
}

static bool names_resource(const char *text) {
    return has_any(text, phrases.resources) || has_gpu_gres(text) ||
           has_number_after(text, "ngpus");
}

static bool names_gpu_instance(const char *text) {
    if (!strstr(text, "xlarge") && !strstr(text, "gpu-") && !strstr(text, "Standard_N"))
        return false;
    Arena *scratch = arena_mark();
    bool has_instance = false;
    Strings words = text_words(text, BLANKS ",;:=|()`'\"");
    FOR_EACH (word, words) {
        size_t size = strlen(*word) - text_ends(*word, ".");
        if (cloud_has_gpu(text_slice(*word, size)))
            has_instance = true;
    }
    arena_release(scratch);
    return has_instance;
}

// "3090 works" does, while a line of a log has further numbers.
static bool starts_with_bare_model(const char *text) {
    Token first;
    const char *rest = text;
    if (!is_digit(*text) || !next_token(&rest, &first) || strpbrk(rest, DIGITS))
        return false;
    return (*rest == ' ' || is_letter(rest[-1])) && is_bare_model(first.text, "my", "");
}

bool text_shows_gpu(const char *text) {
    need_phrases();
    return text_names_gpu_model(text) || names_capability(text) || names_resource(text) ||
           names_gpu_instance(text) || starts_with_bare_model(text);
}

bool text_is_failed_query(const char *text) {
    need_phrases();
    return has_any(text, phrases.failures);
}

bool text_is_gpu_name(const char *text) {
    if (strlen(text) > LONGEST_GPU_NAME || strpbrk(text, "=:?!") || !text_names_gpu_model(text))
        return false;
    if (text_starts(text, "a ") || text_starts(text, "and ") || strstr(text, " a "))
        return false;
    Arena *scratch = arena_mark();
    bool has_other_word = false;
    GpuTokens tokens = gpu_words_split(text_lower(text));
    FOR_EACH (token, tokens) {
        bool is_part_of_name = token->is_number || token->word ||
                               strlen(token->text) <= LONGEST_AFFIX ||
                               text_is_among(token->text, "gib and graphics device");
        // A short word that stands alone, as in "my A100", is no prefix.
        if (!is_part_of_name || text_is_among(token->text, "my on is of an in at to we it no"))
            has_other_word = true;
    }
    arena_release(scratch);
    return !has_other_word;
}

bool text_starts_as_drivers_name(const char *text) {
    return text_is_among(text_until(text, " "), "NVIDIA Tesla GeForce Quadro GRID");
}

bool text_is_of_other_maker(const char *text) {
    return strlen(text) <= LONGEST_GPU_NAME && gpu_name_parse(text).other_maker &&
           !text_names_gpu_model(text);
}
