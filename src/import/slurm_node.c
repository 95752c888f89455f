#include "import/slurm_node.h"

#include "import/clues.h"
#include "import/gpu_signs.h"
#include "import/gres.h"
#include "import/import.h"

Strings slurm_list(const char *text) {
    if (!text || text_equal_nocase(text, "(null)"))
        return (Strings){0};
    return text_words(text, ",");
}

static const char *lacks_gres_but(const char *what, const char *word) {
    return text_format("its GRES lists no GPU, though %s '%s'", what, text_excerpt(word));
}

static bool is_partition_of_gpus(const char *name) {
    if (text_starts_nocase(name, "gpu"))
        return !text_ends(name, "less");
    return strpbrk(name, DIGITS) && text_names_gpu_model(name);
}

void slurm_node_join_partition(Node *node, const char *partition) {
    if (!node->cards.count && !node->gpu_sign && is_partition_of_gpus(partition))
        node->gpu_sign = lacks_gres_but("it is in the partition", partition);
    VEC_PUSH(node->tags, partition);
}

// Why a node whose GRES has no card may have one all the same, or NULL.
static const char *find_gpu_sign(Survey *survey, const SlurmNode *record, const Gres *gres,
                                 Strings features) {
    if (gres->cards.count)
        return NULL;
    const char *feature = clues_find_gpu_sign(survey, features);
    if (feature)
        return lacks_gres_but("it has the feature", feature);
    if (gres->sign)
        return lacks_gres_but("it has", gres->sign);
    const char *count = text_past(text_or(record->resources, ""), "gres/gpu=");
    if (count && *count != '0')
        return lacks_gres_but("it has", record->resources);
    return NULL;
}

static bool is_sound(Survey *survey, const SlurmNode *record, Gres *gres) {
    if (record->hosts && strpbrk(record->hosts, "=\"")) {
        diag_bad_input(survey->diags, record->place,
                       text_format("'%s' is not a list of nodes", text_excerpt(record->hosts)),
                       "check the quotes, or use: " SINFO_COMMAND);
        return false;
    }
    if (!gres_parse(text_or(record->gres, ""), gres)) {
        diag_bad_input(survey->diags, record->place,
                       text_format("the GRES '%s' is malformed, or was cut by a column width",
                                   text_excerpt(record->gres)),
                       "use: " SINFO_COMMAND);
        return false;
    }
    return true;
}

void slurm_node_add(Survey *survey, const SlurmNode *record) {
    Gres gres;
    if (!is_sound(survey, record, &gres))
        return;
    Strings features = slurm_list(record->features);
    Strings partitions = slurm_list(record->partitions);
    FOR_EACH (partition, partitions)
        *partition = text_until(*partition, "*"); // the mark of the default partition
    const char *sign = find_gpu_sign(survey, record, &gres, features);
    // A row without hosts and cards may be of a partition that is empty.
    if (!record->hosts && !gres.cards.count && !sign)
        return;
    Nodes nodes = survey_nodes(survey, record->hosts, record->place);
    FOR_EACH (each, nodes) {
        Node *node = *each;
        node->scheduled = true;
        node->gpu_sign = text_or(sign, node->gpu_sign);
        FOR_EACH (card, gres.cards) {
            card->clues = features;
            node_state_cards(survey, node, *card);
        }
        FOR_EACH (partition, partitions)
            slurm_node_join_partition(node, *partition);
        node_suspect_by_name(node);
        if (record->cpu)
            node_set_cpu(node, record->cpu);
    }
}
