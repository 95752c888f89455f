// clang as the CUDA compiler: --offload-arch names a cubin, and --cuda-include-ptx adds its PTX.
#include "core/consumer/clang.h"

#include "core/consumer/nvcc_args.h"
#include "core/consumer/spelling.h"

static void add_architectures(const char *value, ArchList *list) {
    Strings names = text_words(value, ",");
    FOR_EACH (name, names) {
        Target target;
        if (text_equal(*name, "native"))
            list_add_detection(list, *name, "for nothing");
        else if (target_parse(*name, &target) && target.kind == CODE_CUBIN)
            targets_add(&list->targets, target);
        else
            list_add_fault(list, *name, "is not a target that clang knows, such as sm_80");
    }
}

static void remove_architectures(const char *value, ArchList *list) {
    Strings names = text_words(value, ",");
    Targets kept = {0};
    FOR_EACH (target, list->targets)
        if (!strings_contain(names, "all") && !strings_contain(names, target_name(*target)))
            targets_add(&kept, *target);
    list->targets = kept;
}

// The last option that names a target decides. clang's default for PTX has changed between
// releases, so it counts only where clang has been asked.
static bool includes_ptx(Strings words, const Toolkit *toolkit, Target cubin) {
    bool is_included = toolkit->clang_adds_ptx;
    FOR_EACH (word, words) {
        const char *value = text_past(*word, "=");
        if (!text_equal(value, "all") && !text_equal(value, target_name(cubin)))
            continue;
        if (text_starts(*word, "--cuda-include-ptx="))
            is_included = true;
        else if (text_starts(*word, "--no-cuda-include-ptx="))
            is_included = false;
    }
    return is_included;
}

void clang_read_words(Strings words, const Toolkit *toolkit, ArchList *list) {
    FOR_EACH (word, words) {
        const char *name = text_until(*word, "=");
        const char *value = text_past(*word, "=");
        if (value && text_is_among(name, "--offload-arch --cuda-gpu-arch"))
            add_architectures(value, list);
        else if (value && text_is_among(name, "--no-offload-arch --no-cuda-gpu-arch"))
            remove_architectures(value, list);
    }
    Targets with_ptx = {0};
    FOR_EACH (cubin, list->targets)
        if (includes_ptx(words, toolkit, *cubin))
            targets_add(&with_ptx, target_as(*cubin, CODE_PTX));
    targets_add_all(&list->targets, with_ptx);
}

const char *clang_cuda_path(Strings words) {
    const char *folder = NULL;
    FOR_EACH (word, words)
        folder = text_or(text_after(*word, "--cuda-path="), folder);
    return folder;
}

static void read_clang_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                            ArchList *list) {
    clang_read_words(nvcc_words(text, NULL), toolkit, list);
    list_drop_refused(list, consumer);
}

static const char *spell_clang_entry(Entry entry) {
    const char *name = target_name(entry.target);
    if (entry.has_ptx)
        return text_format("--offload-arch=%s --cuda-include-ptx=%s", name, name);
    return text_format("--offload-arch=%s --no-cuda-include-ptx=%s", name, name);
}

const Consumer CONSUMER_CLANG = {
    .id = "clang",
    .name = "clang",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_WITH_CUBIN,
    .read = read_clang_list,
    .spell = spell_clang_entry,
    .separator = " ",
    .accepts = closed_list_accepts,
};
