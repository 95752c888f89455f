#include "commands/import/kubernetes/node.h"

#include "commands/import/clues.h"
#include "commands/import/gpu_signs.h"
#include "core/names/cloud.h"

typedef enum {
    LABEL_MODEL,
    LABEL_INSTANCE,
    LABEL_FAMILY,
    LABEL_CC_MAJOR,
    LABEL_CC_MINOR,
    LABEL_GPU_COUNT,
    LABEL_REPLICAS,
    LABEL_SHARING, // how the cards are shared or cut into slices
    LABEL_DRIVER,
    LABEL_DRIVER_MAJOR,
    LABEL_DRIVER_MINOR,
    LABEL_DRIVER_REVISION,
    LABEL_LEVEL_MAJOR,
    LABEL_LEVEL_MINOR,
    LABEL_CPU,
    LABEL_POOL
} LabelMeaning;

// Of the labels with one meaning, the more trusted comes first.
static const struct {
    const char *key;
    LabelMeaning meaning;
} NODE_LABELS[] = {
    {"nvidia.com/gpu.product", LABEL_MODEL},
    {"cloud.google.com/gke-accelerator", LABEL_MODEL},
    {"karpenter.k8s.aws/instance-gpu-name", LABEL_MODEL},
    {"eks.amazonaws.com/instance-gpu-name", LABEL_MODEL},
    {"karpenter.azure.com/sku-gpu-name", LABEL_MODEL},
    {"k8s.amazonaws.com/accelerator", LABEL_MODEL},
    {"kubernetes.azure.com/accelerator", LABEL_MODEL},
    {"node.kubernetes.io/instance-type", LABEL_INSTANCE},
    {"beta.kubernetes.io/instance-type", LABEL_INSTANCE},
    {"nvidia.com/gpu.family", LABEL_FAMILY},
    {"nvidia.com/gpu.compute.major", LABEL_CC_MAJOR},
    {"nvidia.com/gpu.compute.minor", LABEL_CC_MINOR},
    {"nvidia.com/gpu.count", LABEL_GPU_COUNT},
    {"karpenter.k8s.aws/instance-gpu-count", LABEL_GPU_COUNT},
    {"eks.amazonaws.com/instance-gpu-count", LABEL_GPU_COUNT},
    {"karpenter.azure.com/sku-gpu-count", LABEL_GPU_COUNT},
    {"nvidia.com/gpu.replicas", LABEL_REPLICAS},
    {"cloud.google.com/gke-max-shared-clients-per-gpu", LABEL_REPLICAS},
    {"nvidia.com/gpu.sharing-strategy", LABEL_SHARING},
    {"nvidia.com/mig.config", LABEL_SHARING},
    {"cloud.google.com/gke-gpu-partition-size", LABEL_SHARING},
    {"nvidia.com/cuda.driver-version.full", LABEL_DRIVER},
    {"nvidia.com/cuda.driver.major", LABEL_DRIVER_MAJOR},
    {"nvidia.com/cuda.driver.minor", LABEL_DRIVER_MINOR},
    {"nvidia.com/cuda.driver.rev", LABEL_DRIVER_REVISION},
    {"nvidia.com/cuda.runtime-version.major", LABEL_LEVEL_MAJOR},
    {"nvidia.com/cuda.runtime-version.minor", LABEL_LEVEL_MINOR},
    {"nvidia.com/cuda.runtime.major", LABEL_LEVEL_MAJOR},
    {"nvidia.com/cuda.runtime.minor", LABEL_LEVEL_MINOR},
    {"kubernetes.io/arch", LABEL_CPU},
    {"cloud.google.com/gke-nodepool", LABEL_POOL},
    {"eks.amazonaws.com/nodegroup", LABEL_POOL},
    {"kubernetes.azure.com/agentpool", LABEL_POOL},
    {"karpenter.sh/nodepool", LABEL_POOL},
};

_Static_assert(COUNT_OF(NODE_LABELS) <= KUBERNETES_LABEL_SLOTS, "each label needs a slot");

static bool is_switch_for_gpus(const char *key) {
    return text_is_among(key, "gpu nvidia.com/gpu") || text_starts(key, "nvidia.com/gpu.deploy.");
}

static void read_unlisted_label(KubernetesNode *node, const char *key, const char *value) {
    // Node Feature Discovery writes pci-10de.present or pci-0302_10de.present.
    if (text_equal(key, "nvidia.com/gpu.present") || text_ends(key, "10de.present")) {
        if (text_equal_nocase(value, "true"))
            node->has_nvidia_device = true;
    } else if (text_starts(key, "nvidia.com/mig-") && text_ends(key, ".product")) {
        strings_add_unique(&node->other_models, text_copy(value));
    } else if (!text_starts(key, "nvidia.com/") &&
               (text_find_nocase(key, "gpu") || strstr(key, "accelerator")) &&
               text_names_gpu_model(value)) {
        node->has_nvidia_device = true;
        VEC_PUSH(node->clues, text_copy(value));
    } else if (is_switch_for_gpus(key) && text_is_among(value, "true yes on")) {
        node->sign = text_format("it has the label '%s'", text_excerpt(key));
    }
}

void kubernetes_node_label(KubernetesNode *node, const char *key, const char *value) {
    if (!*value)
        return;
    for (size_t i = 0; i < COUNT_OF(NODE_LABELS); i++) {
        if (text_equal(key, NODE_LABELS[i].key)) {
            node->labels[i] = text_copy(value);
            return;
        }
    }
    read_unlisted_label(node, key, value);
}

void kubernetes_node_resource(KubernetesNode *node, const char *key, const char *value) {
    int count = 0;
    text_to_number(value, &count);
    if (text_equal(key, "nvidia.com/gpu") && count > node->gpu_capacity)
        node->gpu_capacity = count;
    const char *resource = text_after(key, "nvidia.com/");
    // A capacity of 0 is still a GPU node: its plugin may be down, or its cards cut into slices.
    if (resource && text_names_gpu_model(resource))
        strings_add_unique(&node->other_models, text_copy(resource));
    else if (resource && (text_starts(resource, "gpu") || text_starts(resource, "mig-")))
        node->has_nvidia_device = true;
    bool is_foreign =
        text_starts(key, "gpu.intel.com/") ||
        text_is_among(key, "amd.com/gpu habana.ai/gaudi google.com/tpu aws.amazon.com/neuron");
    if (is_foreign && count)
        node->foreign_resource = text_copy(key);
}

static const char *label_value(const KubernetesNode *node, LabelMeaning meaning) {
    for (size_t i = 0; i < COUNT_OF(NODE_LABELS); i++)
        if (NODE_LABELS[i].meaning == meaning && node->labels[i])
            return node->labels[i];
    return "";
}

static bool says_it_has_a_gpu(Survey *survey, LabelMeaning meaning, const char *value) {
    if (!value || meaning > LABEL_INSTANCE)
        return false;
    if (meaning == LABEL_MODEL || aliases_find(survey->aliases, value))
        return true;
    return cloud_has_gpu(value);
}

static bool has_gpu_label(Survey *survey, const KubernetesNode *node) {
    for (size_t i = 0; i < COUNT_OF(NODE_LABELS); i++)
        if (says_it_has_a_gpu(survey, NODE_LABELS[i].meaning, node->labels[i]))
            return true;
    return *label_value(node, LABEL_CC_MAJOR) || *label_value(node, LABEL_FAMILY);
}

// The first label that settles the model; else the first that says anything about it.
static const char *choose_name(Survey *survey, const KubernetesNode *node) {
    const char *unsettled = NULL;
    for (size_t i = 0; i < COUNT_OF(NODE_LABELS); i++) {
        const char *value = node->labels[i];
        if (!says_it_has_a_gpu(survey, NODE_LABELS[i].meaning, value))
            continue;
        NameOutcome outcome = card_name_resolve(survey, value)->outcome;
        if (outcome == NAME_RESOLVED || outcome == NAME_FOREIGN)
            return value;
        if (!unsettled && !text_is_among(text_lower(value), "nvidia true gpu"))
            unsettled = value;
    }
    return unsettled;
}

static bool shares_its_cards(const KubernetesNode *node) {
    for (size_t i = 0; i < COUNT_OF(NODE_LABELS); i++)
        if (NODE_LABELS[i].meaning == LABEL_SHARING && node->labels[i] &&
            !text_is_among(node->labels[i], "none all-disabled default"))
            return true;
    const char *product = label_value(node, LABEL_MODEL);
    return text_ends(product, "-SHARED") || strstr(product, "-MIG-");
}

// Time slicing and MIG offer each card several times. Zero where that leaves the count unknown.
static int cards_in_capacity(const KubernetesNode *node) {
    int replicas = 1;
    text_to_number(label_value(node, LABEL_REPLICAS), &replicas);
    if (!replicas || (replicas == 1 && shares_its_cards(node)))
        return 0;
    return node->gpu_capacity / replicas;
}

// All the cards of a cloud's machine are of one model.
static bool is_in_a_cloud(const KubernetesNode *node) {
    for (size_t i = 0; i < COUNT_OF(NODE_LABELS); i++)
        if (NODE_LABELS[i].meaning == LABEL_MODEL && node->labels[i] &&
            !text_starts(NODE_LABELS[i].key, "nvidia.com/"))
            return true;
    return cloud_has_gpu(label_value(node, LABEL_INSTANCE));
}

static const char *dotted_labels(const KubernetesNode *node, LabelMeaning first,
                                 LabelMeaning last) {
    Buffer text = {0};
    for (LabelMeaning part = first; part <= last && *label_value(node, part); part++)
        buffer_add_item(&text, ".", label_value(node, part));
    return buffer_text(&text);
}

static const char *labelled_driver(const KubernetesNode *node) {
    if (*label_value(node, LABEL_DRIVER))
        return label_value(node, LABEL_DRIVER);
    return dotted_labels(node, LABEL_DRIVER_MAJOR, LABEL_DRIVER_REVISION);
}

static Card labelled_card(Survey *survey, const KubernetesNode *node) {
    Card card = {.name = choose_name(survey, node), .clues = node->clues};
    if (!text_to_number(label_value(node, LABEL_GPU_COUNT), &card.count))
        card.count = cards_in_capacity(node);
    const char *cc = dotted_labels(node, LABEL_CC_MAJOR, LABEL_CC_MINOR);
    if (strchr(cc, '.'))
        capability_parse(cc, &card.cc);
    if (*label_value(node, LABEL_FAMILY))
        VEC_PUSH(card.clues, label_value(node, LABEL_FAMILY));
    return card;
}

static bool has_capability_of(Survey *survey, Cards cards, const char *name) {
    Capability cc = card_name_resolve(survey, name)->cc;
    FOR_EACH (card, cards)
        if (capability_valid(cc) &&
            (capability_same_chip(card->cc, cc) ||
             capability_same_chip(card_name_resolve(survey, card->name)->cc, cc)))
            return true;
    return false;
}

// The labels describe only one model, so whatever shows a second must be kept.
static Cards cards_of_described_node(Survey *survey, const KubernetesNode *node) {
    Cards cards = {0};
    bool has_unnamed_device =
        node->gpu_capacity || (node->has_nvidia_device && !node->other_models.count);
    if (has_gpu_label(survey, node) || node->clues.count || has_unnamed_device) {
        Card card = labelled_card(survey, node);
        VEC_PUSH(cards, card);
        int unlabelled = cards_in_capacity(node) - card.count;
        if (unlabelled > 0 && !is_in_a_cloud(node)) {
            const char *trouble = text_format("it offers %d GPUs, but its labels describe only %d",
                                              cards_in_capacity(node), card.count);
            VEC_PUSH(cards, (Card){.count = unlabelled, .trouble = trouble});
        }
    }
    FOR_EACH (name, node->other_models)
        if (!has_capability_of(survey, cards, *name))
            VEC_PUSH(cards, (Card){.name = *name});
    if (!cards.count && node->foreign_resource)
        VEC_PUSH(cards, (Card){.name = node->foreign_resource, .foreign = true});
    return cards;
}

// While its driver or device plugin is down, a GPU node has neither labels nor a capacity.
static const char *sign_of_gpu(const KubernetesNode *node) {
    const char *sign = node->sign;
    const char *pool = label_value(node, LABEL_POOL);
    if (!sign && text_starts_nocase(pool, "gpu"))
        sign = text_format("it is in the pool '%s'", text_excerpt(pool));
    return sign ? text_format("no GPU is listed for it, though %s", sign) : NULL;
}

void kubernetes_node_add(Survey *survey, const KubernetesNode *described) {
    SurveyNode said = {.place = described->place,
                       .cards = cards_of_described_node(survey, described),
                       .scheduled = true};
    if (said.cards.count) {
        node_set_driver(&said, labelled_driver(described), said.place);
        version_parse(dotted_labels(described, LABEL_LEVEL_MAJOR, LABEL_LEVEL_MINOR), &said.cuda);
        node_set_cpu(&said, label_value(described, LABEL_CPU));
        if (*label_value(described, LABEL_POOL))
            VEC_PUSH(said.tags, label_value(described, LABEL_POOL));
    } else {
        said.gpu_sign = sign_of_gpu(described);
    }
    SurveyNodes nodes = survey_add(survey, described->name, &said);
    FOR_EACH (node, nodes)
        node_suspect_by_name(*node);
}
