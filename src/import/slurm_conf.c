#include "import/slurm.h"

#include "base/arena.h"
#include "import/gpu_signs.h"
#include "import/gres_conf.h"
#include "import/import.h"
#include "import/slurm_partitions.h"
#include "inventory/pasted.h"

enum { DEEPEST_INCLUDE = 16, MOST_INCLUDES = 4096, LARGEST_INCLUDE_MEBIBYTES = 64 };

struct SlurmConf {
    Input *input;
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

SlurmConf *slurm_conf_start(Input *input) {
    SlurmConf *conf = arena_alloc(sizeof *conf);
    conf->input = input;
    conf->node_view = ++input->survey->view;
    conf->gres_view = ++input->survey->view;
    return conf;
}

static const char *features_of(const Statement *statement) {
    const char *features = NULL;
    FOR_EACH (pair, statement->pairs)
        if (text_equal_nocase(pair->key, "Feature") || text_equal_nocase(pair->key, "Features"))
            features = pair->value;
    return features;
}

static void read_node(SlurmConf *conf, const Statement *statement, const char *place) {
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
    slurm_node_add(conf->input->survey, &node);
    VEC_PUSH(conf->partitions.nodes, node);
}

// A second cluster's name starts a second file, to which the defaults of the first do not apply.
static void read_cluster_name(SlurmConf *conf, const char *name) {
    if (conf->cluster) {
        slurm_conf_finish(conf);
        conf->defaults = (SlurmNode){0};
        conf->partitions = (Partitions){0};
    }
    conf->cluster = text_lower(name);
}

static Input lines_of(Survey *survey, Source *source) {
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
    return (Input){survey, source_name(source), lines.items, lines.count, NULL};
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE deep
static void read_included(SlurmConf *conf, Source *source) {
    Survey *survey = conf->input->survey;
    Input input = lines_of(survey, source);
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
static void read_include(SlurmConf *conf, const Input *input, const char *written,
                         const char *place) {
    Survey *survey = input->survey;
    Strings paths = {0};
    if (survey->includes)
        paths = includes_find(survey->includes, input->name, with_cluster_name(conf, written));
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
static bool is_include_statement(const SlurmConf *conf, const Statement *statement) {
    if (!statement->include || !*statement->include || *statement->leftover)
        return false;
    return conf->has_begun || strchr(statement->include, '/') ||
           strstr(statement->include, ".conf");
}

// Any other setting is understood, as long as it does not speak of a GPU where Slurm would not.
static bool is_idle_setting(const SlurmConf *conf, const Statement *statement, const char *text) {
    const char *key = statement->pairs.items[0].key;
    static const char *const keys_that_may_name_gpus[] = {
        "TRES",        "Nodes",      "Host",           "Parts",
        "JobDefaults", "SwitchName", "DefaultCommand", "StepOptions"};
    for (size_t i = 0; i < COUNT_OF(keys_that_may_name_gpus); i++)
        if (text_find_nocase(key, keys_that_may_name_gpus[i]) && !text_equal(key, "TRES") &&
            !text_ends(key, "CfgTRES") && !text_ends(key, "AllocTRES"))
            return true;
    return conf->has_begun && !text_shows_gpu(text);
}

static void check_leftover(Input *input, const Statement *statement, const char *place) {
    if (*statement->leftover && !text_starts(statement->leftover, "..."))
        diag_bad_input(input->survey->diags, place,
                       text_format("'%s' is no Key=value pair, so Slurm would refuse this line",
                                   text_excerpt(statement->leftover)),
                       "check that the line was not cut or wrapped, or use: " SINFO_COMMAND);
}

// Returns false for a statement that is about no node.
static bool read_definition(SlurmConf *conf, Input *input, const Statement *statement,
                            const char *place) {
    Survey *survey = input->survey;
    const Pair *first = statement->pairs.items;
    unsigned current_view = survey->view;
    if (gres_conf_owns(statement)) {
        survey->view = conf->gres_view;
        gres_conf_add(survey, statement, place);
    } else if (text_equal_nocase(first->key, "NodeName")) {
        survey->view = conf->node_view;
        read_node(conf, statement, place);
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
    check_leftover(input, statement, place);
    return true;
}

// Returns false for a line that is no part of a configuration. All of an included file is.
static bool read_pairs(SlurmConf *conf, Input *input, const Statement *statement, size_t first) {
    if (!statement->pairs.count)
        return false;
    if (read_definition(conf, input, statement, input_place(input, first))) {
        conf->has_begun = true;
        return true;
    }
    return conf->depth > 0 || is_idle_setting(conf, statement, input_text(input, first));
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_INCLUDE deep
static size_t read_statement(SlurmConf *conf, Input *input, size_t first) {
    const char *text = input_text(input, first);
    if (!statement_may_start(text))
        return first;
    Statement statement = statement_read(input, first);
    if (is_include_statement(conf, &statement)) {
        conf->has_begun = true;
        read_include(conf, input, statement.include, input_place(input, first));
    } else if (!read_pairs(conf, input, &statement, first)) {
        // Continued lines, such as a shell's, stay unused together and are not joined again.
        if (statement.end > first + 1)
            return statement.end;
        return first;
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

size_t slurm_conf_read(SlurmConf *conf, size_t first) {
    size_t end = read_statement(conf, conf->input, first);
    if (conf->input->lines[first].used)
        use_comments_above(conf->input, first);
    return end;
}

void slurm_conf_finish(SlurmConf *conf) {
    partitions_apply(&conf->partitions, conf->input->survey);
}
