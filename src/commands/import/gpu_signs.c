#include "commands/import/gpu_signs.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/map.h"
#include "core/names/catalogue.h"
#include "core/names/cloud.h"

enum {
    LONGEST_TOKEN = 40,
    LONGEST_GPU_NAME = 200,
    SHORTEST_BRANDED_NUMBER = 3,
    SMALLEST_LOOSE_NUMBER = 900, // smaller ones are drivers' branches
    LONGEST_COUNT = 3,
    UUID_SIZE = 36,
};

// A run of letters and digits.
typedef struct {
    char text[LONGEST_TOKEN + 1]; // in lower case; empty if it is too long to be a model
    const char *start;
    const char *end;
} TextToken;

static struct {
    // Most text names no GPU, so this set is asked in place of the catalogue. It holds each model
    // number without its suffix ("v100", "3090") and with it ("l40s").
    Map model_numbers;
    // The rows of data/gpu-signs.tsv.
    Strings loose_names;
    Strings units;
    Strings resources;
    Strings capabilities;
    Strings failures;
} gpu_signs;

static void load_gpu_signs(void) {
    Matches models = catalogue_rows_all_parsed();
    FOR_EACH (model, models) {
        if (!model->name.number_count)
            continue;
        ModelNumber number = model->name.numbers[0];
        char *spelled = text_format("%s%d", number.prefix, number.number);
        map_set(&gpu_signs.model_numbers, spelled, spelled);
        map_set(&gpu_signs.model_numbers, text_format("%s%s", spelled, number.suffix), spelled);
    }
    Rows rows = embedded_table("data/gpu-signs.tsv", 2);
    FOR_EACH (row, rows) {
        const char *kind = row->items[0];
        const char *phrase = row->items[1];
        if (text_equal(kind, "loose"))
            strings_add_all(&gpu_signs.loose_names, text_words(phrase, " "));
        else if (text_equal(kind, "unit"))
            strings_add_all(&gpu_signs.units, text_words(phrase, " "));
        else if (text_equal(kind, "resource"))
            VEC_PUSH(gpu_signs.resources, phrase);
        else if (text_equal(kind, "capability"))
            VEC_PUSH(gpu_signs.capabilities, phrase);
        else
            VEC_PUSH(gpu_signs.failures, phrase);
    }
}

static void need_gpu_signs(void) {
    static bool loaded;
    arena_load_once(&loaded, load_gpu_signs);
}

static bool is_model_number(const char *token) {
    return map_get(&gpu_signs.model_numbers, token) != NULL;
}

static bool starts_with_uuid(const char *text) {
    size_t size = 0;
    while (size < UUID_SIZE && is_one_of(text[size], DIGITS "abcdefABCDEF-"))
        size++;
    return size == UUID_SIZE;
}

// The first token of the text. A piece of a UUID may be "a100", and is passed over.
static TextToken first_token(const char *text) {
    while (*text && (!is_alphanumeric(*text) || starts_with_uuid(text)))
        text += is_alphanumeric(*text) ? UUID_SIZE : 1;
    TextToken token = {.start = text, .end = text};
    while (is_alphanumeric(*token.end))
        token.end++;
    size_t size = (size_t)(token.end - text);
    for (size_t i = 0; i < size && size <= LONGEST_TOKEN; i++)
        token.text[i] = (char)(text[i] | ('a' - 'A')); // digits have that bit already
    return token;
}

static bool is_word_of_kind(const char *token, const char *kinds) {
    const GpuWord *word = gpu_word_find(token);
    return word && text_is_among(word->kind, kinds);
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
    TextToken stem = {.text = ""};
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
        return text_is_among(digits + size, "ti tis super supers");
    return strstr(token, "rtx") || strstr(token, "gtx") || text_starts(token, "quadro") ||
           text_starts(token, "nvidia") ||
           (text_starts(token, "gt") && is_model_number(token + strlen("gt")));
}

// Finds the number in "3090", "3090s", "2x3090" and "3090x2". A round one, such as 8000, is none.
static bool is_number_of_model(const char *token) {
    const char *ending = past_count(token);
    char digits[sizeof "3090"] = "";
    size_t size = strspn(ending, DIGITS);
    if (size >= sizeof digits)
        return false;
    memcpy(digits, ending, size);
    int number;
    if (!text_scan_number(&ending, &number) || number < SMALLEST_LOOSE_NUMBER)
        return false;
    // "1080x1920" is a picture's size.
    return !text_ends(digits, "00") && is_model_number(digits) &&
           (!*ending || (is_plural_or_count(ending) && strlen(ending) <= strlen("x2")));
}

// A letter and a number, as a model that the catalogue lacks would be. R580 is a driver's branch.
static bool has_shape_of_model(const char *token) {
    return is_letter(*token) && !is_one_of(*token, "rvx") && strspn(token + 1, DIGITS) > 1;
}

static bool is_model(const TextToken *before, const TextToken *token) {
    const char *word = token->text;
    size_t digits = strspn(word + strcspn(word, DIGITS), DIGITS);
    if (!digits) {
        bool completes_name = is_word_of_kind(before->text, "name") && strlen(before->text) > 2 &&
                              is_word_of_kind(word, "name brand trim");
        return text_is_among(word, "geforce jetson titanx titanxp titanv titanrtx") ||
               completes_name || (text_equal(before->text, "dgx") && text_equal(word, "spark")) ||
               (text_equal(before->text, "nvidia") &&
                text_is_among(word, "titan orin xavier thor")) ||
               text_starts(token->start, "NVIDIA Graphics Device");
    }
    if (is_lettered_model(word) || is_glued_to_brand(word))
        return true;
    // "grid" and "gt" are other things first.
    if (is_word_of_kind(before->text, "brand") && !text_is_among(before->text, "grid gt"))
        return digits >= SHORTEST_BRANDED_NUMBER || is_model_number(word);
    if (text_equal(before->text, "nvidia") && has_shape_of_model(word))
        return true;
    if (text_equal(before->text, "dgx") && is_digit(*word))
        return digits == 1;
    // After these words, even "A2" is a model.
    if (is_letter(*word))
        return text_is_among(before->text, "nvidia gpu grid tegra") && is_model_number(word);
    if (text_equal(before->text, "pro"))
        return is_model_number(word);
    bool is_counted = past_count(word) != word || (*before->text && !*past_count(before->text));
    return is_number_of_model(word) && (is_counted || text_equal(before->text, "nvidia") ||
                                        is_word_of_kind(first_token(token->end).text, "trim"));
}

bool text_names_gpu_model(const char *text) {
    need_gpu_signs();
    TextToken before = {.text = ""};
    for (TextToken token = first_token(text); *token.start; token = first_token(token.end)) {
        if (is_model(&before, &token))
            return true;
        before = token;
    }
    return false;
}

// Whether the number is a quantity, or a part of a decimal, a time, a place such as a.c:1080 or
// another product's name such as E5-1650.
static bool is_measure(const TextToken *before, const TextToken *number) {
    bool is_joined = before->end && before->end + 1 == number->start &&
                     is_one_of(*before->end, strpbrk(before->text, DIGITS) ? ".:-" : ".:");
    return is_joined || (is_one_of(*number->end, ".:") && is_digit(number->end[1])) ||
           strings_contain(gpu_signs.units, first_token(number->end).text);
}

static bool is_loose_name(const TextToken *before, const TextToken *token) {
    if (is_digit(*token->text))
        return is_number_of_model(token->text) && !is_measure(before, token);
    // In lower case, "a2" and "p4" are machine types and the like.
    bool is_small = strpbrk(token->text, DIGITS) && *token->start == *token->text;
    return !is_small && !text_equal(before->text, "apple") &&
           strings_contain(gpu_signs.loose_names, token->text);
}

// Sites shorten generations to three letters, such as "amp", which are other words elsewhere.
static bool is_generation(const char *token) {
    const GpuWord *word = gpu_word_find(token);
    return word && text_equal(word->kind, "generation") &&
           (strlen(token) > strlen("amp") || text_equal(token, word->meaning));
}

static Capability capability_in_token(const TextToken *before, const TextToken *token) {
    Version dotted;
    const char *cursor = token->start;
    if (text_is_among(before->text, "cc sm") && *token->end == '.' &&
        version_scan(&cursor, &dotted))
        return (Capability){dotted.major, dotted.minor};
    const char *number = text_after(token->text, "sm");
    if (text_is_among(before->text, "sm compute"))
        number = token->text;
    int value;
    if (!number || !text_scan_number(&number, &value))
        return (Capability){0};
    return capability_from_number(value);
}

// The word of an instance type or a family that starts at the token, or NULL.
static const char *instance_at(const TextToken *token) {
    const char *word = token->text;
    bool is_family = is_one_of(*token->start, "gpa") && is_digit(word[1 + (word[1] == 'r')]);
    if (!is_family && !text_is_among(word, "standard bm vm"))
        return NULL;
    const char *end = token->end;
    while (is_alphanumeric(*end) || (is_one_of(*end, "._-") && is_alphanumeric(end[1])))
        end++;
    const char *type = text_slice(token->start, (size_t)(end - token->start));
    const char *gpu = cloud_gpu_of(type);
    return gpu && *gpu && (*word != 'a' || end != token->end) ? type : NULL;
}

// The t4g of t4g.small is no T4G.
static bool starts_instance_type(const TextToken *token) {
    return *token->end == '.' &&
           cloud_gpu_of(text_format("%s.%s", token->text, first_token(token->end).text));
}

// The model's token with the words of its name around it, as in "RTX 6000 Ada".
static const char *name_around(const char *name_start, TextToken *token) {
    const char *start = name_start ? name_start : token->start;
    for (TextToken next = first_token(token->end); next.start == token->end + 1;
         next = first_token(token->end)) {
        bool awaits_number = !strpbrk(token->text, DIGITS) && strpbrk(next.text, DIGITS);
        bool adds_word = strpbrk(token->text, DIGITS)
                             ? is_word_of_kind(next.text, "trim generation")
                             : is_word_of_kind(next.text, "brand line name trim");
        if (!awaits_number && !adds_word)
            break;
        *token = next;
    }
    return text_slice(start, (size_t)(token->end - start));
}

static void add_mention(Mentions *mentions, MentionKind kind, const char *words) {
    VEC_PUSH(*mentions, (Mention){kind, words});
}

static void find_catalogue_words(const char *text, Mentions *mentions) {
    TextToken before = {.text = ""};
    const char *name_start = NULL; // of the brands that lead up to the token
    for (TextToken token = first_token(text); *token.start; token = first_token(token.end)) {
        const char *instance = instance_at(&token);
        Capability cc = capability_in_token(&before, &token);
        if (instance) {
            add_mention(mentions, MENTION_INSTANCE, instance);
            token.end = token.start + strlen(instance);
        } else if (capability_is_known(cc)) {
            add_mention(mentions, MENTION_CAPABILITY, capability_text(cc));
        } else if (is_model(&before, &token) && !starts_instance_type(&token)) {
            add_mention(mentions, MENTION_MODEL, name_around(name_start, &token));
        } else if (is_loose_name(&before, &token)) {
            add_mention(mentions, MENTION_LOOSE_NAME, name_around(name_start, &token));
        } else if (is_generation(token.text)) {
            add_mention(mentions, MENTION_GENERATION, text_copy(token.text));
        }
        if (!is_word_of_kind(token.text, "brand line") && !text_equal(token.text, "dgx"))
            name_start = NULL;
        else if (!name_start)
            name_start = token.start;
        before = token;
    }
}

static void find_stated_capabilities(const char *text, Mentions *mentions) {
    FOR_EACH (marker, gpu_signs.capabilities) {
        for (const char *rest = text_find_nocase(text, *marker); rest;
             rest = text_find_nocase(rest, *marker)) {
            rest += strlen(*marker);
            rest += strspn(rest, " :=_\"'(");
            Version number;
            if (version_scan(&rest, &number) && number.major)
                add_mention(mentions, MENTION_CAPABILITY, version_text(number));
        }
    }
}

// Slurm writes gpu:2 and gpu:a100:2, while "gpu:0" is TensorFlow's name of a device.
static void find_gres_mentions(const char *text, Mentions *mentions) {
    for (const char *gpu = strstr(text, "gpu:"); gpu; gpu = strstr(gpu + 1, "gpu:")) {
        const char *value = gpu + strlen("gpu:");
        bool starts_word = gpu == text || is_one_of(gpu[-1], " \t,;|=\"'`(");
        if (!starts_word || !is_alphanumeric(*value) || *value == '0')
            continue;
        size_t size = strcspn(value, BLANKS ":,;|\"'`()");
        bool has_type = value[size] == ':' || is_letter(*value);
        add_mention(mentions, has_type ? MENTION_LOOSE_NAME : MENTION_GRES,
                    has_type ? text_slice(value, size) : "gpu");
    }
}

static const char *first_phrase_in(const char *text, Strings phrases) {
    FOR_EACH (phrase, phrases)
        if (strstr(text, *phrase))
            return *phrase;
    return NULL;
}

Mentions mentions_in(const char *text) {
    need_gpu_signs();
    Mentions mentions = {0};
    find_catalogue_words(text, &mentions);
    find_stated_capabilities(text, &mentions);
    find_gres_mentions(text, &mentions);
    // In "nvidia.com/gpu.product=Tesla-T4", the model says all that the resource does.
    const char *resource = first_phrase_in(text, gpu_signs.resources);
    if (resource && !mentions.count)
        add_mention(&mentions, MENTION_RESOURCE, resource);
    return mentions;
}

bool text_shows_gpu(const char *text) {
    return mentions_in(text).count > 0;
}

bool text_is_failed_query(const char *text) {
    need_gpu_signs();
    return first_phrase_in(text, gpu_signs.failures) != NULL;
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
