#include "import/gres_conf.h"

#include "import/import.h"
#include "model/hostlist.h"

bool gres_conf_owns(const Statement *statement) {
    if (statement_value(statement, "AutoDetect"))
        return true;
    const char *name = statement_value(statement, "Name");
    if (!name)
        return false;
    return statement_value(statement, "NodeName") || statement_value(statement, "File") ||
           text_is_among(text_lower(name), "gpu mps shard");
}

// A device file stands for a card, and a list of them is written as a list of hosts is.
static int count_cards(const Statement *statement) {
    int count = 0;
    if (text_to_number(text_or(statement_value(statement, "Count"), ""), &count))
        return count;
    size_t files = 0;
    if (hostlist_count(text_or(statement_value(statement, "File"), ""), &files))
        return 1;
    return (int)files;
}

static bool detects_nvidia(const Statement *statement) {
    const char *method = text_lower(text_or(statement_value(statement, "AutoDetect"), ""));
    return text_is_among(method, "nvml nvidia");
}

void gres_conf_add(Survey *survey, const Statement *statement, const char *place) {
    const char *hosts = statement_value(statement, "NodeName");
    const char *name = text_lower(text_or(statement_value(statement, "Name"), ""));
    if (!hosts && !*name && detects_nvidia(statement)) {
        Diagnostic *note = diag_note(survey->diags, "gres-detected",
                                     "with AutoDetect, gres.conf need not list every GPU");
        note->place = place;
        note->fix = "give slurm.conf too, or use: " SINFO_COMMAND;
        return;
    }
    bool is_gpu = text_equal(name, "gpu");
    if (!is_gpu && !(hosts && (detects_nvidia(statement) || text_is_among(name, "mps shard"))))
        return;
    Card card = {.name = statement_value(statement, "Type"), .count = count_cards(statement)};
    Nodes nodes = survey_nodes(survey, hosts, place);
    FOR_EACH (node, nodes) {
        if (is_gpu)
            node_count_card(survey, *node, card);
        else
            (*node)->gpu_sign = "gres.conf gives it a GPU, but does not say which";
    }
}
