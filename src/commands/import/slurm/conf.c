// Reads slurm.conf and gres.conf, with their defaults, partitions, node sets and includes.
#include "base/arena.h"
#include "base/glob.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/import.h"
#include "commands/import/slurm/slurm.h"
#include "core/model/hostlist.h"
#include "os/folder.h"

enum { DEEPEST_INCLUDE = 16, MOST_INCLUDES = 4096, LARGEST_INCLUDE_MEBIBYTES = 64 };
#define INCLUDE "include"

typedef struct {
    const char *key;
    const char *value;
} ConfPair;

typedef struct {
    VEC(ConfPair) pairs;
    const char *include;  // the file, where the statement is an Include
    const char *leftover; // what is no pair, or ""
    size_t end;           // the index of the line after it
} ConfStatement;

typedef struct {
    const char *name;
    const char *hosts;   // optional for a node set
    const char *feature; // of a node set; optional
    const char *place;
} NodeGroup;

typedef struct {
    VEC(SlurmNode) nodes;
    VEC(NodeGroup) partitions;
    Map node_sets;
    const char *default_hosts;
} Partitions;

// The syntax of slurm.conf and gres.conf, as Slurm's own parser has it.

// Adds one line without its comment. Returns whether a backslash at its end continues it.
static bool add_statement_line(Buffer *text, const char *line) {
    for (const char *c = line; *c && *c != '#'; c++) {
        if (*c == '\\') {
            const char *rest = c + 1 + strspn(c + 1, BLANKS);
            if (!*rest || (*rest == '#' && rest != c + 1))
                return true;
            c++;
        }
        buffer_add_char(text, *c);
    }
    return false;
}

static size_t statement_key_size(const char *text) {
    size_t size = 0;
    while (is_alphanumeric(text[size]) || is_one_of(text[size], "_."))
        size++;
    return size;
}

// Where the value of the pair at the start of the text begins, or NULL. Blanks may surround "=".
static const char *pair_value_start(const char *text) {
    size_t size = statement_key_size(text);
    const char *sign = text + size + strspn(text + size, BLANKS);
    if (is_one_of(*sign, "-*+/"))
        sign++;
    if (!size || *sign != '=')
        return NULL;
    return sign + 1 + strspn(sign + 1, BLANKS);
}

static bool is_include(const char *text) {
    return text_starts_nocase(text, INCLUDE) && is_one_of(text[strlen(INCLUDE)], BLANKS);
}

// Returns the text after the pair.
static const char *read_pair(const char *text, ConfStatement *statement) {
    const char *value = pair_value_start(text);
    ConfPair pair = {.key = text_slice(text, statement_key_size(text))};
    const char *end = value + strcspn(value, BLANKS);
    if (*value == '"' && strchr(value + 1, '"')) {
        pair.value = text_until(value + 1, "\"");
        end = strchr(value + 1, '"') + 1;
    } else if (value[-1] != '=' && pair_value_start(value)) {
        // In "Features= Gres=gpu:2", the GPUs must not be taken for a feature.
        pair.value = "";
        end = value;
    } else {
        pair.value = text_until(value, BLANKS);
    }
    VEC_PUSH(statement->pairs, pair);
    return end + strspn(end, BLANKS);
}

// Joins continued lines, and drops comments and escapes.
static ConfStatement statement_read(const Input *input, size_t first) {
    ConfStatement statement = {.end = first + 1};
    Buffer joined = {0};
    while (add_statement_line(&joined, input->lines[statement.end - 1].text) &&
           statement.end < input->count)
        statement.end++;
    const char *text = buffer_text(&joined);
    text += strspn(text, BLANKS);
    if (is_include(text)) {
        text += strlen(INCLUDE);
        text += strspn(text, BLANKS);
        statement.include = text_until(text, BLANKS);
        text = text_trim(text + strlen(statement.include));
    }
    while (!statement.include && pair_value_start(text))
        text = read_pair(text, &statement);
    statement.leftover = text;
    return statement;
}

// The value of a key, in any letter case, or NULL. Of two, the last counts.
static const char *statement_value(const ConfStatement *statement, const char *key) {
    const char *value = NULL;
    FOR_EACH (pair, statement->pairs)
        if (text_equal_nocase(pair->key, key))
            value = pair->value;
    return value;
}

// The partitions of a slurm.conf, which may name nodes and node sets that are defined after them.

static void partitions_add(Partitions *all, const ConfStatement *statement, const char *place) {
    NodeGroup partition = {
        .name = statement_value(statement, "PartitionName"),
        .hosts = text_or(statement_value(statement, "Nodes"), all->default_hosts),
        .place = place,
    };
    if (text_equal_nocase(partition.name, "DEFAULT"))
        all->default_hosts = partition.hosts;
    else if (partition.hosts && *partition.hosts)
        VEC_PUSH(all->partitions, partition);
}

static void partitions_add_node_set(Partitions *all, const ConfStatement *statement,
                                    const char *place) {
    NodeGroup *set = arena_alloc(sizeof *set);
    *set = (NodeGroup){statement_value(statement, "NodeSet"), statement_value(statement, "Nodes"),
                       statement_value(statement, "Feature"), place};
    map_set(&all->node_sets, set->name, set);
}

static void tag_hosts(Survey *survey, const char *hosts, const NodeGroup *partition) {
    SurveyNodes nodes = survey_nodes(survey, hosts, partition->place);
    FOR_EACH (node, nodes)
        slurm_node_join_partition(*node, partition->name);
}

static bool is_all(const char *hosts) {
    return hosts && text_equal_nocase(hosts, "ALL");
}

static bool has_feature(const SlurmNode *node, const char *feature) {
    if (!feature || !node->features || !strstr(node->features, feature))
        return false;
    return strings_contain(slurm_list(node->features), feature);
}

// A set has the nodes that it names, and those that have its feature.
static void tag_node_set(const Partitions *all, Survey *survey, const NodeGroup *set,
                         const NodeGroup *partition) {
    if (set->hosts && *set->hosts && !is_all(set->hosts))
        tag_hosts(survey, set->hosts, partition);
    if (!set->feature && !is_all(set->hosts))
        return;
    FOR_EACH (node, all->nodes)
        if (is_all(set->hosts) || has_feature(node, set->feature))
            tag_hosts(survey, node->hosts, partition);
}

static void apply_partition(const Partitions *all, Survey *survey, const NodeGroup *partition) {
    if (is_all(partition->hosts)) {
        tag_node_set(all, survey, partition, partition);
        return;
    }
    Strings names = {0};
    if (hostlist_expand(partition->hosts, &names)) {
        tag_hosts(survey, partition->hosts, partition); // which reports the mistake
        return;
    }
    survey->expanded += names.count;
    FOR_EACH (name, names) {
        const NodeGroup *set = map_get(&all->node_sets, *name);
        SurveyNode *node = map_get(&survey->by_host, *name);
        if (set)
            tag_node_set(all, survey, set, partition);
        else if (node)
            slurm_node_join_partition(node, partition->name);
        else
            tag_hosts(survey, *name, partition); // another input may describe it
    }
}

// Tags each node with its partitions.
static void partitions_apply(const Partitions *all, Survey *survey) {
    FOR_EACH (partition, all->partitions)
        if (!survey_abandoned(survey))
            apply_partition(all, survey, partition);
}

// The statements of gres.conf: NodeName=gpu[01-04] Name=gpu Type=a100 File=/dev/nvidia[0-3]

static bool gres_conf_owns(const ConfStatement *statement) {
    if (statement_value(statement, "AutoDetect"))
        return true;
    const char *name = statement_value(statement, "Name");
    if (!name)
        return false;
    return statement_value(statement, "NodeName") || statement_value(statement, "File") ||
           text_is_among(text_lower(name), "gpu mps shard");
}

// A device file stands for a card, and a list of them is written as a list of hosts is.
static int count_gres_conf_cards(const ConfStatement *statement) {
    int count = 0;
    if (text_to_number(text_or(statement_value(statement, "Count"), ""), &count))
        return count;
    size_t files = 0;
    if (hostlist_count(text_or(statement_value(statement, "File"), ""), &files))
        return 1;
    return (int)files;
}

static bool detects_nvidia(const ConfStatement *statement) {
    const char *method = text_lower(text_or(statement_value(statement, "AutoDetect"), ""));
    return text_is_among(method, "nvml nvidia");
}

static void gres_conf_add(Survey *survey, const ConfStatement *statement, const char *place) {
    const char *hosts = statement_value(statement, "NodeName");
    const char *name = text_lower(text_or(statement_value(statement, "Name"), ""));
    if (!hosts && !*name && detects_nvidia(statement)) {
        Diagnostic *note = diag_add(survey->diags, "gres-detected",
                                    "with AutoDetect, gres.conf need not list every GPU");
        note->place = place;
        note->fix = "give slurm.conf too, or use: " SINFO_COMMAND;
        return;
    }
    bool is_gpu = text_equal(name, "gpu");
    if (!is_gpu && !(hosts && (detects_nvidia(statement) || text_is_among(name, "mps shard"))))
        return;
    Card card = {.name = statement_value(statement, "Type"),
                 .count = count_gres_conf_cards(statement),
                 .place = place};
    SurveyNodes nodes = survey_nodes(survey, hosts, place);
    FOR_EACH (node, nodes) {
        if (is_gpu)
            node_count_card(survey, *node, card);
        else
            (*node)->gpu_sign = "gres.conf gives it a GPU, but does not say which";
    }
}

struct SlurmConf {
    Survey *survey;
    bool has_begun; // a statement has shown that the input holds a configuration
    const char *cluster;
    SlurmNode defaults;
    Partitions partitions;
    unsigned node_view;
    unsigned gres_view;
    size_t includes;
    int depth;
};

static size_t read_statement(SlurmConf *conf, Input *input, size_t first);

static const char *features_of(const ConfStatement *statement) {
    const char *features = NULL;
    FOR_EACH (pair, statement->pairs)
        if (text_equal_nocase(pair->key, "Feature") || text_equal_nocase(pair->key, "Features"))
            features = pair->value;
    return features;
}

static void read_node_statement(SlurmConf *conf, const ConfStatement *statement,
                                const char *place) {
    SlurmNode node = {
        .hosts = statement_value(statement, "NodeName"),
        .gres = text_or(statement_value(statement, "Gres"), conf->defaults.gres),
        .features = text_or(features_of(statement), conf->defaults.features),
        .place = place,
    };
    if (text_equal_nocase(node.hosts, "DEFAULT")) {
        conf->defaults = node;
        return;
    }
    slurm_node_add(conf->survey, &node);
    VEC_PUSH(conf->partitions.nodes, node);
}

// A second cluster's name starts a second file, to which the defaults of the first do not apply.
static void read_cluster_name(SlurmConf *conf, const char *name) {
    if (conf->cluster) {
        partitions_apply(&conf->partitions, conf->survey);
        conf->defaults = (SlurmNode){0};
        conf->partitions = (Partitions){0};
    }
    conf->cluster = text_lower(name);
}

static Input lines_of_included(Survey *survey, Source *source) {
    VEC(Line) lines = {0};
    Buffer text = {0};
    source_limit(source, LARGEST_INCLUDE_MEBIBYTES);
    while (pasted_take_piece(source, &text))
        continue;
    while (text.data) {
        Line line = {.text = text_cut(&text.data, '\n'), .number = (uint32_t)lines.count + 1};
        VEC_PUSH(lines, line);
    }
    source_failed(source, survey->diags);
    return (Input){survey, source_name(source), lines.items, lines.count};
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE deep
static void read_included(SlurmConf *conf, Source *source) {
    Survey *survey = conf->survey;
    Input input = lines_of_included(survey, source);
    source_close(source);
    conf->depth++;
    size_t index = input_skip_blanks(&input, 0);
    while (index < input.count && !survey_abandoned(survey)) {
        size_t end = read_statement(conf, &input, index);
        if (end == index && *input_text(&input, index) != '#')
            diag_bad_input(survey->diags, input_place(&input, index),
                           "this line of an included file is no statement of slurm.conf",
                           "correct it, or use: " SINFO_COMMAND);
        index = input_skip_blanks(&input, size_max(end, index + 1));
    }
    conf->depth--;
}

// A "*" in the name stands for any text. Only regular files are given.
static Strings files_at(const char *path) {
    Strings candidates = {0};
    const char *pattern = path_name(path);
    bool is_pattern = strchr(pattern, '*');
    if (is_pattern)
        candidates = folder_find(path_parent(path), text_until(pattern, "*"));
    else
        VEC_PUSH(candidates, path);
    Strings files = {0};
    FOR_EACH (candidate, candidates)
        if ((!is_pattern || glob_matches(pattern, path_name(*candidate))) &&
            path_is_file(*candidate))
            VEC_PUSH(files, *candidate);
    return files;
}

// Looks where Slurm does. A file that was copied off its cluster may instead have what it includes
// among the inputs, or beside it.
static Strings find_included(Strings inputs, const char *including_file, const char *written) {
    const char *folder = path_parent(including_file);
    Strings files = files_at(path_is_absolute(written) ? written : path_join(folder, written));
    FOR_EACH (input, inputs)
        if (!files.count && text_equal(path_name(*input), path_name(written)))
            files = files_at(*input);
    if (!files.count && !strchr(written, '*'))
        files = files_at(path_join(folder, path_name(written)));
    return files;
}

// Slurm puts the cluster's name in place of %c.
static const char *with_cluster_name(const SlurmConf *conf, const char *path) {
    Buffer out = {0};
    for (const char *mark = strstr(path, "%c"); mark && conf->cluster; mark = strstr(path, "%c")) {
        buffer_add_bytes(&out, path, (size_t)(mark - path));
        buffer_add(&out, conf->cluster);
        path = mark + strlen("%c");
    }
    buffer_add(&out, path);
    return buffer_text(&out);
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE deep
static void read_conf_include(SlurmConf *conf, const Input *input, const char *written,
                              const char *place) {
    Survey *survey = input->survey;
    Strings paths = {0};
    if (survey->inputs.count)
        paths = find_included(survey->inputs, input->name, with_cluster_name(conf, written));
    strings_add_all(&survey->included, paths);
    if (!paths.count && !strchr(written, '*'))
        diag_bad_input(
            survey->diags, place,
            text_format("cannot find the included file %s, whose nodes would be missing",
                        text_excerpt(written)),
            "put it beside this file or give it as another input, or use: " SINFO_COMMAND);
    FOR_EACH (path, paths) {
        conf->includes++;
        if (conf->depth == DEEPEST_INCLUDE || conf->includes > MOST_INCLUDES) {
            if (diag_status(survey->diags) != STATUS_INPUT)
                diag_bad_input(survey->diags, place,
                               text_format("includes go more than %d deep or number more than %d, "
                                           "which are the limits",
                                           DEEPEST_INCLUDE, MOST_INCLUDES),
                               "check that no file includes itself");
            return;
        }
        Source *source = source_open(*path, survey->diags);
        if (source)
            read_included(conf, source);
    }
}

// "Include the log" is prose, unless a configuration is being read.
static bool is_include_statement(const SlurmConf *conf, const ConfStatement *statement) {
    if (!statement->include || !*statement->include || *statement->leftover)
        return false;
    return conf->has_begun || strchr(statement->include, '/') ||
           strstr(statement->include, ".conf");
}

// Any other setting is understood, as long as it does not speak of a GPU where Slurm would not.
static bool is_idle_setting(const SlurmConf *conf, const ConfStatement *statement,
                            const char *text) {
    const char *key = statement->pairs.items[0].key;
    static const char *const keys_that_may_name_gpus[] = {
        "TRES",        "Nodes",      "Host",           "Parts",
        "JobDefaults", "SwitchName", "DefaultCommand", "StepOptions"};
    for (size_t i = 0; i < COUNT_OF(keys_that_may_name_gpus) && !strchr(key, '_'); i++)
        if (text_find_nocase(key, keys_that_may_name_gpus[i]) && !text_equal(key, "TRES") &&
            !text_ends(key, "CfgTRES") && !text_ends(key, "AllocTRES"))
            return true;
    // All of an included file is configuration.
    return conf->depth > 0 || (conf->has_begun && !text_shows_gpu(text));
}

// Returns false for a statement that is about no node.
static bool read_definition(SlurmConf *conf, const ConfStatement *statement, const char *place) {
    Survey *survey = conf->survey;
    const ConfPair *first = statement->pairs.items;
    unsigned current_view = survey->view;
    if (gres_conf_owns(statement)) {
        survey->view = conf->gres_view;
        gres_conf_add(survey, statement, place);
    } else if (text_equal_nocase(first->key, "NodeName")) {
        survey->view = conf->node_view;
        read_node_statement(conf, statement, place);
    } else if (text_equal_nocase(first->key, "PartitionName")) {
        partitions_add(&conf->partitions, statement, place);
    } else if (text_equal_nocase(first->key, "NodeSet")) {
        partitions_add_node_set(&conf->partitions, statement, place);
    } else if (text_equal_nocase(first->key, "ClusterName")) {
        read_cluster_name(conf, first->value);
    } else {
        return false;
    }
    survey->view = current_view;
    conf->has_begun = true;
    if (*statement->leftover && !text_starts(statement->leftover, "..."))
        diag_bad_input(survey->diags, place,
                       text_format("'%s' is no Key=value pair, so Slurm would refuse this line",
                                   text_excerpt(statement->leftover)),
                       "check that the line was not cut or wrapped, or use: " SINFO_COMMAND);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE deep
static size_t read_statement(SlurmConf *conf, Input *input, size_t first) {
    const char *text = input_text(input, first);
    if (!pair_value_start(text) && !is_include(text))
        return first;
    ConfStatement statement = statement_read(input, first);
    const char *place = input_place(input, first);
    if (is_include_statement(conf, &statement)) {
        conf->has_begun = true;
        read_conf_include(conf, input, statement.include, place);
    } else if (!statement.pairs.count || !(read_definition(conf, &statement, place) ||
                                           is_idle_setting(conf, &statement, text))) {
        // Continued lines, such as a shell's, stay unused together and are not joined again.
        return statement.end > first + 1 ? statement.end : first;
    }
    input_mark_used(input, first, statement.end);
    return statement.end;
}

// In a configuration, "## A100 nodes" is a comment like any other.
static void use_comments_above(Input *input, size_t index) {
    for (; index > 0 && !input->lines[index - 1].used; index--) {
        const char *text = input_text(input, index - 1);
        if (*text && *text != '#')
            return;
        input->lines[index - 1].used = true;
    }
}

size_t slurm_conf_read(Input *input, size_t first) {
    if (!input->conf) {
        input->conf = arena_alloc(sizeof *input->conf);
        input->conf->survey = input->survey;
        input->conf->node_view = input->survey->view++;
        input->conf->gres_view = input->survey->view++;
    }
    size_t end = read_statement(input->conf, input, first);
    if (input->lines[first].used)
        use_comments_above(input, first);
    return end;
}

void slurm_conf_finish(Input *input) {
    if (input->conf)
        partitions_apply(&input->conf->partitions, input->survey);
}
