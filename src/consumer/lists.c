#include "consumer/lists.h"

static const char *arch_and_code(Target target) {
    return text_format("arch=compute_%s,code=%s", target_number(target), target_name(target));
}

Strings list_gencode_words(Targets targets) {
    Strings words = {0};
    FOR_EACH (target, targets)
        VEC_PUSH(words, text_format("-gencode=%s", arch_and_code(*target)));
    return words;
}

Strings list_lto_words(Targets targets) {
    Strings words = list_gencode_words(targets);
    for (size_t i = 0; i < words.count; i++) {
        const char *number = target_number(targets.items[i]);
        if (targets.items[i].kind == CODE_CUBIN)
            words.items[i] = text_format("-gencode=arch=compute_%s,code=lto_%s", number, number);
    }
    return words;
}

const char *list_gencode(Targets targets) {
    return strings_join(list_gencode_words(targets), " ");
}

const char *list_cupy(Targets targets) {
    Buffer list = {0};
    FOR_EACH (target, targets)
        buffer_add_item(&list, ";", arch_and_code(*target));
    return buffer_text(&list);
}

// The other spellings have one entry for an architecture's cubin and PTX together.
typedef const char *(*Spelling)(Target target, bool cubin, bool ptx);

static const char *spell_pairs(Targets targets, const char *separator, Spelling spell) {
    Buffer list = {0};
    FOR_EACH (target, targets) {
        Target cubin = target_as(*target, CODE_CUBIN);
        bool has_cubin = targets_contain(targets, cubin);
        if (target->kind == CODE_CUBIN || !has_cubin)
            buffer_add_item(
                &list, separator,
                spell(cubin, has_cubin, targets_contain(targets, target_as(cubin, CODE_PTX))));
    }
    return buffer_text(&list);
}

static const char *spell_cmake(Target target, bool cubin, bool ptx) {
    return text_format("%s%s%s", target_number(target), ptx ? "" : "-real",
                       cubin ? "" : "-virtual");
}

static const char *spell_torch(Target target, bool cubin, bool ptx) {
    (void)cubin;
    return text_format("%s%s", target_dotted(target), ptx ? "+PTX" : "");
}

static const char *spell_clang(Target target, bool cubin, bool ptx) {
    (void)cubin;
    const char *name = target_name(target);
    return text_format("--offload-arch=%s --%scuda-include-ptx=%s", name, ptx ? "" : "no-", name);
}

static const char *spell_bazel(Target target, bool cubin, bool ptx) {
    const char *virtual_name = target_name(target_as(target, CODE_PTX));
    return text_format("%s:%s%s%s", virtual_name, cubin ? target_name(target) : "",
                       cubin && ptx ? "," : "", ptx ? virtual_name : "");
}

static const char *spell_xla(Target target, bool cubin, bool ptx) {
    (void)cubin;
    return target_name(target_as(target, ptx ? CODE_PTX : CODE_CUBIN));
}

const char *list_cudaarchs(Targets targets) {
    return spell_pairs(targets, ";", spell_cmake);
}
const char *list_torch(Targets targets) {
    return spell_pairs(targets, ";", spell_torch);
}
const char *list_clang(Targets targets) {
    return spell_pairs(targets, " ", spell_clang);
}
const char *list_bazel(Targets targets) {
    return spell_pairs(targets, ";", spell_bazel);
}
const char *list_xla(Targets targets) {
    return spell_pairs(targets, ",", spell_xla);
}
