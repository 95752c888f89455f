// XLA, JAX and TensorFlow: sm_80 is a cubin, and compute_80 is that cubin with its PTX.
#include "consumer/spelling.h"

static bool accepts(const Consumer *consumer, const Toolkit *toolkit, Target target) {
    (void)consumer;
    (void)toolkit;
    return target.variant != VARIANT_FAMILY;
}

// In a list such as 8.0,9.0 the PTX goes to the entry that sorts last as text: to 9.0, not 10.0.
static void read_dotted(Strings entries, ArchList *list) {
    const char *last = entries.items[0];
    FOR_EACH (entry, entries)
        if (strcmp(*entry, last) > 0)
            last = *entry;
    FOR_EACH (entry, entries) {
        const char *rest = *entry;
        Target target;
        if (!target_scan_dotted(&rest, &target) || *rest)
            list_add_fault(list, *entry, "is not a capability such as 8.0");
        else if (*entry == last)
            list_add_with_ptx(list, target);
        else
            targets_add(&list->targets, target);
    }
}

static void read_names(Strings names, ArchList *list) {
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

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    Strings entries = text_words(text, ", ");
    if (entries.count && is_digit(entries.items[0][0]))
        read_dotted(entries, list);
    else
        read_names(entries, list);
    list_drop_refused(list, consumer, toolkit);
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
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_WITH_CUBIN,
    .read = read_list,
    .write = write_list,
    .accepts = accepts,
};
