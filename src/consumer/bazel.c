// Bazel's rules_cuda: specifications such as compute_80:sm_80,compute_80, joined with ";".
#include "consumer/spelling.h"

static void read_specification(const char *specification, ArchList *list) {
    const char *codes = text_past(specification, ":");
    if (!codes)
        codes = specification;
    Strings names = text_words(codes, ",");
    FOR_EACH (name, names) {
        Target target;
        if (list_parse_name(list, *name, &target))
            targets_add(&list->targets, target);
    }
}

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    (void)consumer;
    (void)toolkit;
    Strings specifications = text_words(text, "; ");
    FOR_EACH (specification, specifications)
        read_specification(*specification, list);
}

static const char *spell_entry(Entry entry) {
    const char *virtual_name = target_name(target_as(entry.target, CODE_PTX));
    Buffer codes = {0};
    if (entry.has_cubin)
        buffer_add_item(&codes, ",", target_name(entry.target));
    if (entry.has_ptx)
        buffer_add_item(&codes, ",", virtual_name);
    return text_format("%s:%s", virtual_name, buffer_text(&codes));
}

static const char *write_list(const Consumer *consumer, Targets targets) {
    (void)consumer;
    return spell_entries(targets, ";", spell_entry);
}

const Consumer CONSUMER_BAZEL = {
    .id = "bazel",
    .name = "rules_cuda",
    .nvcc = SEARCH_AS_CMAKE,
    .ptx = PTX_RULE_FREE,
    .read = read_list,
    .write = write_list,
};
