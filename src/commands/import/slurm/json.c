// Slurm's JSON. Its shape differs by program and release: a node's features may be a string, a list
// or the "total" of an object. The GRES is the same string as in scontrol's records.
#include "commands/import/clues.h"
#include "commands/import/import.h"
#include "commands/import/readers.h"
#include "commands/import/slurm/slurm.h"
#include "core/inventory/yaml_events.h"

bool slurm_json_starts(const char *text) {
    return document_is_json_with_key(text, "nodes sinfo meta errors warnings last_update") &&
           strstr(text, "\"gres\"");
}

// The value at hand as text: a list is joined with commas, and an object gives the value of
// `inner_key`. NULL for an empty one.
// NOLINTNEXTLINE(misc-no-recursion): at most YAML_DEEPEST deep
static const char *slurm_json_text(YamlEvents *events, const char *inner_key) {
    const char *scalar = yaml_events_scalar(events);
    if (scalar)
        return *scalar && !text_equal(scalar, "null") ? text_copy(scalar) : NULL;
    Buffer text = {0};
    Buffer key = {0};
    bool is_list = yaml_events_at_sequence(events);
    if (!is_list && !yaml_events_at_mapping(events))
        return NULL;
    while (is_list ? yaml_events_next_inside(events) : yaml_events_next_value(events, &key)) {
        if (is_list || text_equal(buffer_text(&key), inner_key))
            buffer_add_item(&text, ",", text_or(slurm_json_text(events, inner_key), ""));
        yaml_events_skip(events);
    }
    return text.size ? buffer_text(&text) : NULL;
}

// Without -N, sinfo joins the nodes whose used GRES reads the same, and gives the features of only
// the first. So a row of several nodes tells their model only by the type in its GRES.
static bool may_hide_a_model(Survey *survey, const SlurmNode *record) {
    Gres gres;
    if (!record->hosts || !strchr(record->hosts, ',') ||
        !gres_parse(text_or(record->gres, ""), &gres))
        return false;
    FOR_EACH (card, gres.cards) {
        NameOutcome outcome = card_name_resolve(survey, card->name)->outcome;
        if (outcome != NAME_RESOLVED && outcome != NAME_FOREIGN && record->features)
            return true;
    }
    return false;
}

static void read_slurm_json_node(Survey *survey, YamlEvents *events, Buffer *key) {
    SlurmNode record = {.place = yaml_events_place(events)};
    bool has_gres = false;
    bool is_object = yaml_events_at_mapping(events);
    for (; is_object && yaml_events_next_value(events, key); yaml_events_skip(events)) {
        const char *name = buffer_text(key);
        if (text_is_among(name, "name nodes")) {
            record.hosts = slurm_json_text(events, "nodes");
        } else if (text_equal(name, "gres")) {
            record.gres = slurm_json_text(events, "total");
            has_gres = true;
        } else if (text_equal(name, "features")) {
            record.features = slurm_json_text(events, "total");
        } else if (text_is_among(name, "partitions partition")) {
            record.partitions = slurm_json_text(events, "name");
        } else if (text_equal(name, "architecture")) {
            record.cpu = slurm_json_text(events, "");
        } else if (text_equal(name, "tres")) {
            record.resources = slurm_json_text(events, "");
        }
    }
    if (!has_gres)
        yaml_events_fail(events, "this node has no \"gres\", which Slurm writes for each",
                         "use: " SINFO_COMMAND);
    else if (may_hide_a_model(survey, &record))
        yaml_events_fail(events, "sinfo has joined nodes here that may have different GPUs",
                         "use: sinfo -a -N --json");
    if (!events->failed)
        slurm_node_add(survey, &record);
}

// Slurm lists what went wrong beside the nodes that it could get.
static void read_slurm_json_errors(YamlEvents *events) {
    const char *errors = slurm_json_text(events, "error");
    if (errors)
        yaml_events_fail(events, text_format("Slurm reports an error: %s", text_excerpt(errors)),
                         "use: " SINFO_COMMAND);
}

bool slurm_json_read(Survey *survey, Source *source) {
    YamlEvents events;
    Buffer key = {0};
    survey->view++;
    yaml_events_open(&events, document_extent_of(source), survey->diags);
    while (!survey_abandoned(survey) && yaml_events_next_document(&events)) {
        bool is_object = yaml_events_at_mapping(&events);
        for (; is_object && yaml_events_next_value(&events, &key); yaml_events_skip(&events)) {
            if (text_equal(buffer_text(&key), "errors"))
                read_slurm_json_errors(&events);
            if (!text_is_among(buffer_text(&key), "nodes sinfo") ||
                !yaml_events_at_sequence(&events))
                continue;
            while (!survey_abandoned(survey) && yaml_events_next_inside(&events))
                read_slurm_json_node(survey, &events, &key);
        }
    }
    yaml_events_close(&events);
    return !events.failed;
}
