// clang as the CUDA compiler: --offload-arch names a cubin, and --cuda-include-ptx adds its PTX.
#include "consumer/clang.h"

#include "consumer/nvcc_args.h"
#include "consumer/spelling.h"

static void read_architectures(const char *value, ArchList *list) {
    Strings names = text_words(value, ",; ");
    FOR_EACH (name, names) {
        Target target;
        if (list_parse_name(list, *name, &target))
            targets_add(&list->targets, target);
    }
}

// clang's default for PTX has changed between releases, so only PTX that is asked for counts.
void clang_read_words(Strings words, ArchList *list) {
    Strings with_ptx = {0};
    FOR_EACH (word, words) {
        const char *name = text_until(*word, "=");
        const char *value = text_past(*word, "=");
        if (value && text_is_among(name, "--offload-arch --cuda-gpu-arch"))
            read_architectures(value, list);
        else if (value && text_equal(name, "--cuda-include-ptx"))
            VEC_PUSH(with_ptx, value);
    }
    Targets cubins = list->targets;
    list->targets = (Targets){0};
    FOR_EACH (cubin, cubins) {
        targets_add(&list->targets, *cubin);
        if (strings_contain(with_ptx, "all") || strings_contain(with_ptx, target_name(*cubin)))
            list_add_with_ptx(list, *cubin);
    }
}

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    (void)consumer;
    (void)toolkit;
    clang_read_words(nvcc_words(text, NULL), list);
}

static const char *spell_entry(Entry entry) {
    const char *name = target_name(entry.target);
    if (entry.has_ptx)
        return text_format("--offload-arch=%s --cuda-include-ptx=%s", name, name);
    return text_format("--offload-arch=%s --no-cuda-include-ptx=%s", name, name);
}

static const char *write_list(const Consumer *consumer, Targets targets) {
    (void)consumer;
    return spell_entries(targets, " ", spell_entry);
}

const Consumer CONSUMER_CLANG = {
    .id = "clang",
    .name = "clang",
    .nvcc = SEARCH_AS_CMAKE,
    .ptx = PTX_RULE_WITH_CUBIN,
    .read = read_list,
    .write = write_list,
};
