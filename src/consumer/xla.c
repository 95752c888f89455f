// XLA, JAX and TensorFlow: sm_80 is a cubin, and compute_80 is that cubin with its PTX.
#include "consumer/spelling.h"

static bool accepts(const Consumer *consumer, const Toolkit *toolkit, Target target) {
    (void)consumer;
    (void)toolkit;
    return target.variant != VARIANT_FAMILY;
}

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    (void)consumer;
    (void)toolkit;
    Strings names = text_words(text, ", ");
    FOR_EACH (name, names) {
        Target target;
        if (!list_parse_name(list, *name, &target))
            continue;
        if (target.kind == CODE_PTX)
            list_add_with_ptx(list, target);
        else
            targets_add(&list->targets, target);
    }
}

static const char *spell_entry(Entry entry) {
    if (entry.has_ptx)
        return target_name(target_as(entry.target, CODE_PTX));
    return target_name(entry.target);
}

static const char *write_list(const Consumer *consumer, Targets targets) {
    (void)consumer;
    return spell_entries(targets, ",", spell_entry);
}

const Consumer CONSUMER_XLA = {
    .id = "xla",
    .name = "XLA",
    .nvcc = SEARCH_AS_CMAKE,
    .ptx = PTX_RULE_WITH_CUBIN,
    .read = read_list,
    .write = write_list,
    .accepts = accepts,
};
