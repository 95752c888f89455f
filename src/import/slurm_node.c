#include "import/slurm_node.h"

#include "import/importers.h"

static Strings list_of(const char *text) {
    return !text || text_equal_nocase(text, "(null)") ? (Strings){0} : text_words(text, ",");
}

// Removes "(S:0,2)", whose commas do not separate entries. NULL when a parenthesis is unmatched.
static const char *without_sockets(const char *gres) {
    char *kept = text_copy(gres), *out = kept;
    int depth = 0;
    for (const char *c = gres; *c && depth >= 0; c++) {
        depth += *c == '(';
        if (!depth)
            *out++ = *c;
        depth -= *c == ')';
    }
    *out = '\0';
    return depth ? NULL : kept;
}

// gpu[:type][:no_consume][:count]. The type may be all digits, so only the last part is a count.
static bool read_gpu_entry(Strings parts, Cards *cards) {
    Card card = {.count = 1};
    if (parts.count > 1 && !**VEC_LAST(parts))
        return false;
    if (parts.count > 1 && text_to_number(*VEC_LAST(parts), &card.count))
        parts.count--;
    for (size_t i = 1; i < parts.count; i++) {
        if (text_equal_nocase(parts.items[i], "no_consume") || !*parts.items[i])
            continue;
        if (card.name)
            return false;
        card.name = parts.items[i];
    }
    FOR_EACH (earlier, *cards) { // one entry for each socket
        if (text_equal(earlier->name, card.name) && earlier->count < 1000000) {
            earlier->count += card.count;
            return true;
        }
    }
    if (card.count)
        VEC_PUSH(*cards, card);
    return true;
}

static bool read_gres(const char *gres, Cards *cards) {
    const char *plain = without_sockets(gres);
    Strings entries = list_of(plain);
    FOR_EACH (entry, entries) {
        Strings parts = text_fields(*entry, ':');
        // With stray characters in its name, a GPU would pass for some other resource.
        for (const char *c = parts.items[0]; *c; c++)
            if (!is_alphanumeric(*c) && !is_one_of(*c, "_-./+"))
                return false;
        if (text_equal_nocase(parts.items[0], "gpu") && !read_gpu_entry(parts, cards))
            return false;
    }
    return plain != NULL;
}

void slurm_node_add(Survey *survey, const SlurmNode *record) {
    Cards cards = {0};
    if (strpbrk(record->hosts, "=\"")) {
        diag_bad_input(survey->diags, record->place,
                       text_format("'%s' is not a list of nodes", text_excerpt(record->hosts)),
                       "check the quotes, or use: " SINFO_COMMAND);
        return;
    }
    if (record->gres && !read_gres(record->gres, &cards)) {
        diag_bad_input(survey->diags, record->place,
                       text_format("the GRES '%s' is malformed, or was cut by a column width",
                                   text_excerpt(record->gres)),
                       "use: " SINFO_COMMAND);
        return;
    }
    Strings clues = cards.count ? list_of(record->features) : (Strings){0};
    Strings partitions = cards.count ? list_of(record->partitions) : (Strings){0};
    FOR_EACH (partition, partitions)
        *partition = text_until(*partition, "*"); // the mark of the default partition
    Nodes nodes = survey_nodes(survey, record->hosts, record->place);
    FOR_EACH (node, nodes) {
        (*node)->scheduled = true;
        FOR_EACH (card, cards) {
            card->clues = clues;
            node_state_cards(survey, *node, *card);
        }
        FOR_EACH (partition, partitions)
            VEC_PUSH((*node)->tags, *partition);
        node_set_cpu(*node, record->cpu ? record->cpu : "");
    }
}
