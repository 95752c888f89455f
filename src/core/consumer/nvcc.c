// nvcc's -gencode and -arch flags. nvcc_args.c has the grammar of the whole command line.
#include "core/consumer/nvcc.h"

#include "core/consumer/nvcc_args.h"
#include "core/consumer/spelling.h"

const char *gencode_value(Target target) {
    return text_format("arch=compute_%s,code=%s", target_number(target), target_name(target));
}

Strings gencode_words(Targets targets) {
    Strings words = {0};
    FOR_EACH (target, targets)
        VEC_PUSH(words, text_format("-gencode=%s", gencode_value(*target)));
    return words;
}

Strings gencode_lto_words(Targets targets) {
    Strings words = gencode_words(targets);
    for (size_t i = 0; i < words.count; i++) {
        const char *number = target_number(targets.items[i]);
        if (targets.items[i].kind == CODE_CUBIN)
            words.items[i] = text_format("-gencode=arch=compute_%s,code=lto_%s", number, number);
    }
    return words;
}

// `all-major` is each X.0 and the toolkit's oldest target. Both keywords add PTX for the last X.0.
void gencode_read_keyword(const char *keyword, const Toolkit *toolkit, ArchList *list) {
    if (text_equal(keyword, "native")) {
        list_add_detection(list, keyword, "for nvcc's default");
        return;
    }
    if (!list_can_expand(list, keyword, toolkit))
        return;
    const Target *last_major = NULL;
    FOR_EACH (target, toolkit->targets) {
        if (target->variant != VARIANT_PLAIN)
            continue;
        bool is_major = target->cc.minor == 0;
        bool is_oldest = target == toolkit->targets.items;
        if (is_major)
            last_major = target;
        if (is_major || is_oldest || text_equal(keyword, "all"))
            targets_add(&list->targets, *target);
    }
    if (last_major)
        list_add_with_ptx(list, *last_major);
}

// -ptx and -cubin write one kind of code, whatever -arch would put into an object.
void gencode_keep_output(NvccOutput output, Targets *targets) {
    if (output == OUTPUT_ONE_PTX)
        *targets = targets_of_kind(*targets, CODE_PTX);
    if (output == OUTPUT_ONE_CUBIN)
        *targets = targets_of_kind(*targets, CODE_CUBIN);
}

void gencode_read_words(Strings words, const Toolkit *toolkit, ArchList *list) {
    NvccCall call = nvcc_args_read(words);
    targets_add_all(&list->targets, call.targets);
    FOR_EACH (code, call.codes)
        VEC_PUSH(list->origins, (Origin){code->target, code->from});
    FOR_EACH (keyword, call.symbolic)
        gencode_read_keyword(*keyword, toolkit, list);
    FOR_EACH (value, call.unreadable)
        list_add_fault(list, *value, "is not valid for nvcc");
}

// A list that is pasted from a CMake file joins its flags with ";", and may leave -gencode out.
static Strings pasted_words(const char *text) {
    Strings words = {0};
    const char *previous = "";
    Strings pasted = nvcc_words(text, NULL);
    FOR_EACH (word, pasted) {
        Strings parts = text_words(*word, ";");
        FOR_EACH (part, parts) {
            if (text_starts(*part, "arch=") && !text_is_among(previous, "-gencode --generate-code"))
                VEC_PUSH(words, "-gencode");
            VEC_PUSH(words, *part);
            previous = *part;
        }
    }
    return words;
}

static void read_nvcc_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                           ArchList *list) {
    (void)consumer;
    Strings words = pasted_words(text);
    gencode_read_words(words, toolkit, list);
    gencode_keep_output(nvcc_args_read(words).output, &list->targets);
}

static const char *write_nvcc_list(const Consumer *consumer, Targets targets) {
    (void)consumer;
    return strings_join(gencode_words(targets), " ");
}

const Consumer CONSUMER_NVCC = {
    .id = "gencode",
    .name = "nvcc",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_FREE,
    .read = read_nvcc_list,
    .write = write_nvcc_list,
};
