#include "import/importers.h"
#include "import/slurm_node.h"
#include "os/file.h"

typedef struct {
    const char *name, *hosts, *place;
} Partition;

typedef struct {
    Survey *survey;
    SlurmNode record, defaults;
    VEC(Partition) partitions;
    const char *default_partition_hosts;
    Map node_sets;
} Reader;

// The value of KEY=value or KEY="some value" in the line, whatever the key's case; or NULL.
static const char *value_of(const char *line, const char *key) {
    size_t size = strlen(key);
    while (*(line += strspn(line, BLANKS))) {
        if (text_starts_nocase(line, key) && line[size] == '=')
            return line[size + 1] == '"' ? text_until(line + size + 2, "\"")
                                         : text_until(line + size + 1, BLANKS);
        for (bool quoted = false; *line && (quoted || !is_one_of(*line, BLANKS)); line++)
            quoted ^= *line == '"';
    }
    return NULL;
}

// The first value counts: free text such as Reason= comes later, and may hold anything.
static void take(const char **field, const char *line, const char *key) {
    if (!*field)
        *field = value_of(line, key);
}

static void read_node_keys(Reader *reader, const char *line) {
    SlurmNode *record = &reader->record;
    take(&record->gres, line, "Gres");
    take(&record->features, line, "AvailableFeatures");
    take(&record->features, line, "Features");
    take(&record->features, line, "Feature");
    take(&record->partitions, line, "Partitions");
    take(&record->cpu, line, "Arch");
}

static void finish_node(Reader *reader) {
    SlurmNode *record = &reader->record;
    if (!record->hosts)
        return;
    record->gres = record->gres ? record->gres : reader->defaults.gres;
    record->features = record->features ? record->features : reader->defaults.features;
    if (text_equal_nocase(record->hosts, "DEFAULT"))
        reader->defaults = *record;
    else
        slurm_node_add(reader->survey, record);
    *record = (SlurmNode){0};
}

static void report_include(Survey *survey, const char *line, const char *place) {
    const char *path = text_trim(line + strlen("include"));
    FOR_EACH (name, survey->input_names)
        if (text_equal(path_name(*name), path_name(path)))
            return;
    Diagnostic *error =
        diag_error(survey->diags, STATUS_UNSERVED, "unread-include",
                   "the nodes in the included file %s are missing", text_excerpt(path));
    error->place = place;
    error->fix = "give that file as another input, or use: " SINFO_COMMAND;
}

static void read_partition(Reader *reader, const char *line, const char *place) {
    Partition partition = {value_of(line, "PartitionName"), value_of(line, "Nodes"), place};
    partition.hosts = partition.hosts ? partition.hosts : reader->default_partition_hosts;
    if (text_equal_nocase(partition.name, "DEFAULT"))
        reader->default_partition_hosts = partition.hosts;
    else if (partition.hosts && *partition.hosts)
        VEC_PUSH(reader->partitions, partition);
}

static void read_line(Reader *reader, const char *line, const Input *input, size_t index) {
    if (text_starts_nocase(line, "NodeName=")) {
        finish_node(reader);
        reader->record =
            (SlurmNode){.hosts = value_of(line, "NodeName"), .place = input_place(input, index)};
        if (!value_of(line, "CPUAlloc") && (value_of(line, "Name") || value_of(line, "AutoDetect")))
            diag_bad_input(reader->survey->diags, reader->record.place,
                           "this is gres.conf, which need not list every GPU",
                           "give slurm.conf, or use: " SINFO_COMMAND);
        read_node_keys(reader, line);
    } else if (text_starts_nocase(line, "PartitionName=")) {
        finish_node(reader);
        read_partition(reader, line, input_place(input, index));
    } else if (text_starts_nocase(line, "NodeSet=")) {
        finish_node(reader);
        if (value_of(line, "Nodes"))
            map_set(&reader->node_sets, value_of(line, "NodeSet"),
                    text_copy(value_of(line, "Nodes")));
    } else if (text_starts_nocase(line, "include ")) {
        report_include(reader->survey, line, input_place(input, index));
    } else if (reader->record.hosts && !text_starts_nocase(line, "Reason=") &&
               !text_starts_nocase(line, "Comment=") && !text_starts_nocase(line, "Extra=")) {
        read_node_keys(reader, line); // the further lines of scontrol's record
    }
}

static void tag_hosts(const Reader *reader, const char *list, const char *tag) {
    Nodes nodes = survey_nodes(reader->survey, list, NULL);
    FOR_EACH (node, nodes)
        VEC_PUSH((*node)->tags, tag);
}

static void apply_partition(const Reader *reader, const Partition *partition) {
    Survey *survey = reader->survey;
    if (text_equal_nocase(partition->hosts, "ALL")) {
        survey->expanded += survey->nodes.count;
        for (size_t i = 0; i < survey->nodes.count; i++)
            if (survey->nodes.items[i]->scheduled)
                VEC_PUSH(survey->nodes.items[i]->tags, partition->name);
        return;
    }
    Nodes nodes = survey_nodes(survey, partition->hosts, partition->place);
    FOR_EACH (node, nodes) {
        const char *set = map_get(&reader->node_sets, (*node)->host);
        if (set)
            tag_hosts(reader, set, partition->name);
        else
            VEC_PUSH((*node)->tags, partition->name);
    }
}

void import_slurm_records(Survey *survey, const Input *input) {
    Reader reader = {.survey = survey};
    Buffer joined = {0};
    for (size_t i = 0; i < input->lines.count && !survey_abandoned(survey); i++) {
        const char *line = input->lines.items[i];
        // In scontrol's one-line form, a "#" is part of OS= and starts no comment.
        size_t size = input_line_is_empty(line) || !text_find_nocase(line, " CPUAlloc=")
                          ? strcspn(line, "#")
                          : strlen(line);
        while (size && is_one_of(line[size - 1], BLANKS))
            size--;
        bool continued = size && line[size - 1] == '\\' && i + 1 < input->lines.count;
        buffer_add_bytes(&joined, line, size - continued);
        if (continued)
            continue;
        if (joined.size)
            read_line(&reader, joined.data + strspn(joined.data, BLANKS), input, i);
        buffer_clear(&joined);
    }
    finish_node(&reader);
    FOR_EACH (partition, reader.partitions)
        if (!survey_abandoned(survey))
            apply_partition(&reader, partition);
}
