// Bazel's rules_cuda: specifications such as compute_80:sm_80,compute_80, joined with ";".
#include "consumer/nvcc.h"
#include "consumer/spelling.h"

// Without a virtual architecture of its own, a specification compiles from its lowest code.
static void read_specification(const char *specification, const Toolkit *toolkit, ArchList *list) {
    const char *after_colon = text_past(specification, ":");
    Targets codes = {0};
    Strings names = text_words(text_or(after_colon, specification), ",");
    FOR_EACH (name, names) {
        Target target;
        if (list_parse_name(list, *name, &target))
            targets_add(&codes, target);
    }
    if (!codes.count)
        return;
    const char *source = target_name(target_as(codes.items[0], CODE_PTX));
    if (after_colon)
        source = text_until(specification, ":");
    Strings words = {0};
    FOR_EACH (code, codes)
        VEC_PUSH(words, text_format("-gencode=arch=%s,code=%s", source, target_name(*code)));
    gencode_read_words(words, toolkit, list);
}

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    Strings specifications = text_words(text, "; ");
    FOR_EACH (specification, specifications)
        read_specification(*specification, toolkit, list);
    list_drop_refused(list, consumer, toolkit);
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
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_FREE,
    .read = read_list,
    .write = write_list,
    .accepts = closed_list_accepts,
};
