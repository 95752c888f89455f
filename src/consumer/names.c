// Targets by name, as cuobjdump, torch.cuda.get_arch_list() and gpuarch itself show them:
// sm_80 sm_90 compute_90. No build reads such a list, so each name is just that one target.
#include "consumer/spelling.h"

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    (void)consumer;
    (void)toolkit;
    Strings names = text_words(text, BLANKS ",[]'\"");
    FOR_EACH (name, names) {
        Target target;
        if (list_parse_name(list, *name, &target))
            targets_add(&list->targets, target);
    }
}

static const char *write_list(const Consumer *consumer, Targets targets) {
    (void)consumer;
    return strings_join(targets_names(targets), " ");
}

const Consumer CONSUMER_NAMES = {
    .id = "names",
    .name = "a list of names",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_FREE,
    .read = read_list,
    .write = write_list,
};
