#include "import/slurm_partitions.h"

#include "base/arena.h"
#include "model/hostlist.h"

void partitions_add(Partitions *all, const Statement *statement, const char *place) {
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

void partitions_add_node_set(Partitions *all, const Statement *statement, const char *place) {
    NodeGroup *set = arena_alloc(sizeof *set);
    *set = (NodeGroup){statement_value(statement, "NodeSet"), statement_value(statement, "Nodes"),
                       statement_value(statement, "Feature"), place};
    map_set(&all->node_sets, set->name, set);
}

static void tag_hosts(Survey *survey, const char *hosts, const NodeGroup *partition) {
    Nodes nodes = survey_nodes(survey, hosts, partition->place);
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
        Node *node = map_get(&survey->by_host, *name);
        if (set)
            tag_node_set(all, survey, set, partition);
        else if (node)
            slurm_node_join_partition(node, partition->name);
        else
            tag_hosts(survey, *name, partition); // another input may describe it
    }
}

void partitions_apply(const Partitions *all, Survey *survey) {
    FOR_EACH (partition, all->partitions)
        if (!survey_abandoned(survey))
            apply_partition(all, survey, partition);
}
