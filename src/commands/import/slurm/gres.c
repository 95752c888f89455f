// Reads Slurm's lists of generic resources.
#include "commands/import/gpu_signs.h"
#include "commands/import/slurm/slurm.h"

// A larger count comes from a number in the next column that ran into this one.
enum { MOST_CARDS = 100000 };

#define NO_RESOURCES "(null)"

// Removes "(S:0,2)", whose commas do not separate entries. NULL when a parenthesis is unmatched.
static const char *without_sockets(const char *text) {
    char *kept = text_copy(text);
    size_t size = 0;
    int depth = 0;
    for (const char *c = text; *c && depth >= 0; c++) {
        if (*c == '(')
            depth++;
        if (!depth)
            kept[size++] = *c;
        if (*c == ')')
            depth--;
    }
    kept[size] = '\0';
    return depth ? NULL : kept;
}

static void add_gres_card(Gres *gres, Card card) {
    // A node has one entry for each socket.
    FOR_EACH (earlier, gres->cards) {
        if (text_equal(earlier->name, card.name)) {
            earlier->count = (int)size_min((size_t)earlier->count + (size_t)card.count, MOST_CARDS);
            return;
        }
    }
    VEC_PUSH(gres->cards, card);
}

// Reads gpu[:type][:no_consume][:count]. The type may be all digits, so only the last part counts.
static bool read_gpu_entry(Strings parts, const char *entry, Gres *gres) {
    Card card = {.count = 1};
    if (parts.count > 1 && !**VEC_LAST(parts))
        return false;
    if (parts.count > 1 && text_to_number(*VEC_LAST(parts), &card.count))
        parts.count--;
    else
        gres->lacks_count = true;
    for (size_t i = 1; i < parts.count; i++) {
        if (text_equal_nocase(parts.items[i], "no_consume") || !*parts.items[i])
            continue;
        if (card.name)
            return false;
        card.name = parts.items[i];
    }
    if (card.count)
        add_gres_card(gres, card);
    else if (card.name)
        gres->sign = entry;
    return card.count <= MOST_CARDS;
}

static bool is_share_of_a_gpu(const char *name) {
    return text_equal_nocase(name, "shard") || text_equal_nocase(name, "mps");
}

// Shards and MPS are shares of a GPU, and some sites call the resource itself gpu_p100.
static void read_other_entry(Strings parts, const char *entry, Gres *gres, Cards *implied) {
    const char *name = parts.items[0];
    bool is_share = is_share_of_a_gpu(name);
    if (is_share && parts.count > 2)
        VEC_PUSH(*implied, (Card){.name = parts.items[1]});
    else if (text_names_gpu_model(name))
        VEC_PUSH(*implied, (Card){.name = name});
    else if ((is_share || text_find_nocase(name, "gpu")) && !text_equal(*VEC_LAST(parts), "0"))
        gres->sign = entry;
}

static bool is_resource_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (!is_alphanumeric(*c) && !is_one_of(*c, "_-./+"))
            return false;
    return true;
}

bool gres_parse(const char *text, Gres *gres) {
    *gres = (Gres){0};
    if (text_equal_nocase(text, NO_RESOURCES))
        return true;
    const char *plain = without_sockets(text);
    // A width may have left only this much of a further entry.
    if (!plain || text_is_among(text_or(strrchr(plain, ','), ""), ",g ,gp"))
        return false;
    Cards implied = {0};
    Strings entries = text_words(plain, ",");
    FOR_EACH (entry, entries) {
        Strings parts = text_fields(*entry, ':');
        // With stray characters in its name, a GPU would pass for some other resource.
        if (!is_resource_name(parts.items[0]))
            return false;
        if (!text_equal_nocase(parts.items[0], "gpu"))
            read_other_entry(parts, *entry, gres, &implied);
        else if (!read_gpu_entry(parts, *entry, gres))
            return false;
    }
    if (!gres->cards.count)
        gres->cards = implied;
    return true;
}

// The length of "name:type:4(S:0,1)" at the start of the text.
static size_t entry_size(const char *text) {
    size_t size = strcspn(text, ",(");
    while (text[size] == '(') {
        size += strcspn(text + size, ")");
        size += strcspn(text + size, ",(");
    }
    return size;
}

static bool is_gpu_entry(const char *entry, size_t size) {
    const char *colon = memchr(entry, ':', size);
    if (!colon || memchr(entry, ' ', size) || colon + 1 == entry + size)
        return false;
    if (text_starts_nocase(entry, "gpu:") || text_starts(entry, "shard:") ||
        text_starts(entry, "mps:"))
        return true;
    // Among features, GPU_SKU:A100 and GPU_MEM:40GB are common.
    return text_starts(entry, "gpu") && colon + 1 + strspn(colon + 1, DIGITS) == entry + size;
}

bool gres_has_gpu(const char *text) {
    while (*text) {
        size_t size = entry_size(text);
        if (is_gpu_entry(text, size))
            return true;
        text += size + (text[size] == ',');
    }
    return false;
}

bool gres_is_list(const char *text) {
    if (text_equal_nocase(text, NO_RESOURCES) || gres_has_gpu(text))
        return true;
    // The count is the last part of the first entry.
    const char *count = text + strcspn(text, ",(");
    while (count > text && count[-1] != ':')
        count--;
    return is_letter(*text) && count > text && is_digit(*count) && !strchr(text, ' ');
}
