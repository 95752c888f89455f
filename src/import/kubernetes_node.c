#include "import/kubernetes_node.h"

#include "import/card_name.h"
#include "model/cloud.h"

typedef enum {
    MODEL,
    INSTANCE,
    FAMILY,
    CC_MAJOR,
    CC_MINOR,
    COUNT,
    REPLICAS,
    DRIVER,
    DRIVER_MAJOR,
    DRIVER_MINOR,
    DRIVER_REVISION,
    LEVEL_MAJOR,
    LEVEL_MINOR,
    CPU,
    POOL
} Meaning;

// Of the labels with one meaning, the more trusted comes first.
static const struct {
    const char *key;
    Meaning meaning;
} LABELS[] = {
    {"nvidia.com/gpu.product", MODEL},
    {"cloud.google.com/gke-accelerator", MODEL},
    {"karpenter.k8s.aws/instance-gpu-name", MODEL},
    {"eks.amazonaws.com/instance-gpu-name", MODEL},
    {"karpenter.azure.com/sku-gpu-name", MODEL},
    {"k8s.amazonaws.com/accelerator", MODEL},
    {"kubernetes.azure.com/accelerator", MODEL},
    {"node.kubernetes.io/instance-type", INSTANCE},
    {"beta.kubernetes.io/instance-type", INSTANCE},
    {"nvidia.com/gpu.family", FAMILY},
    {"nvidia.com/gpu.compute.major", CC_MAJOR},
    {"nvidia.com/gpu.compute.minor", CC_MINOR},
    {"nvidia.com/gpu.count", COUNT},
    {"karpenter.k8s.aws/instance-gpu-count", COUNT},
    {"nvidia.com/gpu.replicas", REPLICAS},
    {"nvidia.com/cuda.driver-version.full", DRIVER},
    {"nvidia.com/cuda.driver.major", DRIVER_MAJOR},
    {"nvidia.com/cuda.driver.minor", DRIVER_MINOR},
    {"nvidia.com/cuda.driver.rev", DRIVER_REVISION},
    {"nvidia.com/cuda.runtime-version.major", LEVEL_MAJOR},
    {"nvidia.com/cuda.runtime-version.minor", LEVEL_MINOR},
    {"nvidia.com/cuda.runtime.major", LEVEL_MAJOR},
    {"nvidia.com/cuda.runtime.minor", LEVEL_MINOR},
    {"kubernetes.io/arch", CPU},
    {"cloud.google.com/gke-nodepool", POOL},
    {"eks.amazonaws.com/nodegroup", POOL},
    {"kubernetes.azure.com/agentpool", POOL},
    {"karpenter.sh/nodepool", POOL},
};

_Static_assert(COUNT_OF(LABELS) <= KUBERNETES_LABEL_SLOTS, "each label needs a slot");

void kubernetes_node_label(KubernetesNode *node, const char *key, const char *value) {
    for (size_t i = 0; i < COUNT_OF(LABELS) && *value; i++)
        if (text_equal(key, LABELS[i].key))
            node->labels[i] = text_copy(value);
    // Node Feature Discovery writes pci-10de.present or pci-0302_10de.present.
    if (text_equal(key, "nvidia.com/gpu.present") || text_ends(key, "10de.present"))
        node->has_nvidia_device |= text_equal_nocase(value, "true");
}

void kubernetes_node_resource(KubernetesNode *node, const char *key, const char *value) {
    int count = 0;
    text_to_number(value, &count);
    if (text_equal(key, "nvidia.com/gpu"))
        node->gpu_capacity = count;
    // A capacity of 0 is still a GPU node: its plugin may be down, or its cards cut into slices.
    node->has_nvidia_device |=
        text_starts(key, "nvidia.com/gpu") || text_starts(key, "nvidia.com/mig-");
    if (count &&
        (text_starts(key, "gpu.intel.com/") ||
         text_is_among(key, "amd.com/gpu habana.ai/gaudi google.com/tpu aws.amazon.com/neuron")))
        node->foreign_resource = text_copy(key);
}

static const char *label(const KubernetesNode *node, Meaning meaning) {
    for (size_t i = 0; i < COUNT_OF(LABELS); i++)
        if (LABELS[i].meaning == meaning && node->labels[i])
            return node->labels[i];
    return "";
}

// The first label that settles the model; else the first that says anything about it.
static const char *choose_name(Survey *survey, const KubernetesNode *node, bool *has_gpu) {
    const char *unsettled = NULL;
    for (size_t i = 0; i < COUNT_OF(LABELS) && LABELS[i].meaning <= INSTANCE; i++) {
        const char *value = node->labels[i];
        if (!value ||
            (LABELS[i].meaning == INSTANCE && !(cloud_gpu_of(value) && *cloud_gpu_of(value)) &&
             !aliases_find(survey->aliases, value)))
            continue;
        *has_gpu = true;
        NameOutcome outcome = card_name_resolve(survey, value)->outcome;
        if (outcome == NAME_RESOLVED || outcome == NAME_FOREIGN)
            return value;
        if (!unsettled && !text_is_among(text_lower(value), "nvidia true gpu"))
            unsettled = value;
    }
    return unsettled;
}

static int count_cards(const KubernetesNode *node) {
    int count, replicas = 1;
    if (text_to_number(label(node, COUNT), &count))
        return count;
    text_to_number(label(node, REPLICAS), &replicas);
    if (!replicas)
        return 0;
    return node->gpu_capacity / replicas;
}

static const char *dotted(const KubernetesNode *node, Meaning first, Meaning last) {
    Buffer text = {0};
    for (Meaning part = first; part <= last && *label(node, part); part++)
        buffer_add_item(&text, ".", label(node, part));
    return buffer_text(&text);
}

static const char *driver_of(const KubernetesNode *node) {
    if (*label(node, DRIVER))
        return label(node, DRIVER);
    return dotted(node, DRIVER_MAJOR, DRIVER_REVISION);
}

void kubernetes_node_add(Survey *survey, const KubernetesNode *described) {
    bool has_gpu = described->has_nvidia_device;
    Card card = {.name = choose_name(survey, described, &has_gpu), .count = count_cards(described)};
    const char *cc = dotted(described, CC_MAJOR, CC_MINOR);
    has_gpu |= strchr(cc, '.') && capability_parse(cc, &card.cc);
    if (*label(described, FAMILY))
        VEC_PUSH(card.clues, label(described, FAMILY));
    if (!has_gpu && described->foreign_resource)
        card = (Card){described->foreign_resource, .foreign = true};
    Nodes nodes = survey_nodes(survey, described->name, described->place);
    FOR_EACH (node, nodes) {
        (*node)->scheduled = true;
        if (!has_gpu && !card.foreign)
            continue;
        node_state_cards(survey, *node, card);
        node_set_driver(*node, driver_of(described));
        version_parse(dotted(described, LEVEL_MAJOR, LEVEL_MINOR), &(*node)->cuda);
        node_set_cpu(*node, label(described, CPU));
        if (*label(described, POOL))
            VEC_PUSH((*node)->tags, label(described, POOL));
    }
}
