#include "import/slurm.h"

#include "import/slurm_node.h"

#define NODE_KEY "NodeName="

// The length of "Key=" at the start of the text, or 0.
static size_t key_size(const char *text) {
    size_t size = 0;
    while (is_alphanumeric(text[size]) || is_one_of(text[size], "_/:"))
        size++;
    if (!size || text[size] != '=')
        return 0;
    return size + 1;
}

static bool starts_with_any(const char *text, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_starts_nocase(text, keys[i]))
            return true;
    return false;
}

// These may hold anything, "Gres=gpu:k80:1" included, and come after all that matters.
static bool is_free_text(const char *text) {
    static const char *const keys[] = {"Reason=", "Comment=", "Extra="};
    return starts_with_any(text, keys, COUNT_OF(keys));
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
    if (!key_size(text) ||
        starts_with_any(text, keys_of_other_records, COUNT_OF(keys_of_other_records)))
        return false;
    return text != input->lines[index].text ||
           starts_with_any(text, keys_of_nodes, COUNT_OF(keys_of_nodes));
}

static void take(const char **field, const char *word, const char *key) {
    if (!*field && text_starts_nocase(word, key))
        *field = text_until(word + strlen(key), BLANKS);
}

static void read_pairs(SlurmNode *record, const char *text) {
    while (*text && !is_free_text(text)) {
        take(&record->hosts, text, NODE_KEY);
        take(&record->gres, text, "Gres=");
        take(&record->features, text, "AvailableFeatures=");
        take(&record->features, text, "Features=");
        take(&record->partitions, text, "Partitions=");
        take(&record->cpu, text, "Arch=");
        take(&record->resources, text, "CfgTRES=");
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
    read_pairs(&record, input_text(input, first));
    for (;;) {
        size_t next = input_skip_blanks(input, last + 1);
        bool repeats_gres = record.gres && text_starts(input_text(input, next), "Gres=");
        if (repeats_gres || !goes_on_with_record(input, next))
            break;
        read_pairs(&record, input_text(input, next));
        last = next;
    }
    input_mark_used(input, first, last + 1);
    slurm_node_add(input->survey, &record);
    return last + 1;
}
