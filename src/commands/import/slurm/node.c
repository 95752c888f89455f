// From a record of Slurm to its nodes, and the records of `scontrol show node`.
#include "commands/import/clues.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/import.h"
#include "commands/import/slurm/slurm.h"

#define NODE_KEY "NodeName="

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

void slurm_node_join_partition(SurveyNode *node, const char *partition) {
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
    FOR_EACH (card, gres.cards)
        card->clues = features;
    SurveyNode said = {
        .place = record->place, .cards = gres.cards, .gpu_sign = sign, .scheduled = true};
    node_set_cpu(&said, text_or(record->cpu, ""));
    SurveyNodes nodes = survey_add(survey, record->hosts, &said);
    FOR_EACH (node, nodes) {
        FOR_EACH (partition, partitions)
            slurm_node_join_partition(*node, *partition);
        node_suspect_by_name(*node);
    }
}

// The length of "Key=" at the start of the text, or 0.
static size_t record_key_size(const char *text) {
    size_t size = 0;
    while (is_alphanumeric(text[size]) || is_one_of(text[size], "_/:"))
        size++;
    if (!size || text[size] != '=')
        return 0;
    return size + 1;
}

static bool starts_with_slurm_key(const char *text, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_starts_nocase(text, keys[i]))
            return true;
    return false;
}

// These may hold anything, "Gres=gpu:k80:1" included, and come after all that matters.
static bool is_free_text(const char *text) {
    static const char *const keys[] = {"Reason=", "Comment=", "Extra="};
    return starts_with_slurm_key(text, keys, COUNT_OF(keys));
}

static bool goes_on_with_record(const Input *input, size_t index) {
    static const char *const keys_of_other_records[] = {
        NODE_KEY, "PartitionName=", "NodeSet=", "Name=", "ClusterName=", "JobId="};
    // A paste may have lost its indentation.
    static const char *const keys_of_nodes[] = {
        "CPUAlloc=", "AvailableFeatures=", "ActiveFeatures=", "Features=",
        "Gres=",     "GresDrain=",         "GresUsed=",       "NodeAddr=",
        "OS=",       "RealMemory=",        "State=",          "Partitions=",
        "BootTime=", "LastBusyTime=",      "CfgTRES=",        "AllocTRES=",
        "Reason="};
    const char *text = input_text(input, index);
    if (!record_key_size(text) ||
        starts_with_slurm_key(text, keys_of_other_records, COUNT_OF(keys_of_other_records)))
        return false;
    return text != input->lines[index].text ||
           starts_with_slurm_key(text, keys_of_nodes, COUNT_OF(keys_of_nodes));
}

static void take_field(const char **field, const char *word, const char *key) {
    if (!*field && text_starts_nocase(word, key))
        *field = text_until(word + strlen(key), BLANKS);
}

static void read_record_pairs(SlurmNode *record, const char *text) {
    while (*text && !is_free_text(text)) {
        take_field(&record->hosts, text, NODE_KEY);
        take_field(&record->gres, text, "Gres=");
        take_field(&record->features, text, "AvailableFeatures=");
        take_field(&record->features, text, "Features=");
        take_field(&record->partitions, text, "Partitions=");
        take_field(&record->cpu, text, "Arch=");
        take_field(&record->resources, text, "CfgTRES=");
        text += strcspn(text, BLANKS);
        text += strspn(text, BLANKS);
    }
}

// slurm.conf has NodeName= too, but never the keys of a running node or a second line.
static bool starts_record(const Input *input, size_t first) {
    const char *text = input_text(input, first);
    if (text_starts(text, "Gres="))
        return true; // what grep leaves of a record
    if (!text_starts_nocase(text, NODE_KEY) || strchr(text, '\\'))
        return false;
    if (text_find_nocase(text, " CPUAlloc=") || text_find_nocase(text, " Arch="))
        return true;
    return !text_find_nocase(text, "Gres") &&
           goes_on_with_record(input, input_skip_blanks(input, first + 1));
}

size_t scontrol_read(Input *input, size_t first) {
    if (!starts_record(input, first))
        return first;
    SlurmNode record = {.place = input_place(input, first)};
    size_t last = first;
    read_record_pairs(&record, input_text(input, first));
    for (;;) {
        size_t next = input_skip_blanks(input, last + 1);
        bool repeats_gres = record.gres && text_starts(input_text(input, next), "Gres=");
        if (repeats_gres || !goes_on_with_record(input, next))
            break;
        read_record_pairs(&record, input_text(input, next));
        last = next;
    }
    input_mark_used(input, first, last + 1);
    slurm_node_add(input->survey, &record);
    return last + 1;
}
