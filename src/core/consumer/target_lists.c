#include "core/consumer/nvcc.h"
#include "core/consumer/spelling.h"

// CMake's list of CUDA architectures: 80-real is a cubin, 80-virtual is PTX, and 80 is both.

static void read_cmake_entry(const char *entry, ArchList *list) {
    const char *suffix = entry;
    Target target;
    bool has_number = target_scan(&suffix, &target);
    if (has_number && text_equal(suffix, ""))
        list_add_with_ptx(list, target);
    else if (has_number && text_equal(suffix, "-real"))
        targets_add(&list->targets, target);
    else if (has_number && text_equal(suffix, "-virtual"))
        targets_add(&list->targets, target_as(target, CODE_PTX));
    else
        list_add_fault(list, entry, "is not valid for CMake, whose lists look like 80-real;90");
}

static void read_cmake_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                            ArchList *list) {
    (void)consumer;
    if (text_is_among(text_upper(text), "OFF NO FALSE 0")) {
        list->keyword = text;
        list_add_fault(list, text, "makes CMake pass no architecture, which leaves nvcc's default");
        return;
    }
    Strings entries = text_words(text, ";");
    if (entries.count == 1 && text_is_among(entries.items[0], NVCC_KEYWORDS)) {
        gencode_read_keyword(entries.items[0], toolkit, list);
        return;
    }
    FOR_EACH (entry, entries)
        read_cmake_entry(*entry, list);
}

static const char *spell_cmake_entry(Entry entry) {
    const char *number = target_number(entry.target);
    if (!entry.has_ptx)
        return text_format("%s-real", number);
    if (!entry.has_cubin)
        return text_format("%s-virtual", number);
    return number;
}

const Consumer CONSUMER_CMAKE = {
    .id = "cudaarchs",
    .name = "CMake",
    .nvcc = SEARCH_AS_CMAKE,
    .ptx = PTX_RULE_FREE,
    .read = read_cmake_list,
    .spell = spell_cmake_entry,
    .separator = ";",
};

// Targets by name, as cuobjdump, torch.cuda.get_arch_list() and gpuarch itself show them:
// sm_80 sm_90 compute_90. No build reads such a list, so each name is just that one target.

static void read_names(const Consumer *consumer, const char *text, const Toolkit *toolkit,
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

static const char *write_names(const Consumer *consumer, Targets targets) {
    (void)consumer;
    return strings_join(targets_names(targets), " ");
}

const Consumer CONSUMER_NAMES = {
    .id = "names",
    .name = "a list of names",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_FREE,
    .read = read_names,
    .write = write_names,
};

// Bazel's rules_cuda: specifications such as compute_80:sm_80,compute_80, joined with ";".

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

static void read_bazel_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                            ArchList *list) {
    Strings specifications = text_words(text, "; ");
    FOR_EACH (specification, specifications)
        read_specification(*specification, toolkit, list);
    list_drop_refused(list, consumer);
}

static const char *spell_bazel_entry(Entry entry) {
    const char *virtual_name = target_name(target_as(entry.target, CODE_PTX));
    Buffer codes = {0};
    if (entry.has_cubin)
        buffer_add_item(&codes, ",", target_name(entry.target));
    if (entry.has_ptx)
        buffer_add_item(&codes, ",", virtual_name);
    return text_format("%s:%s", virtual_name, buffer_text(&codes));
}

const Consumer CONSUMER_BAZEL = {
    .id = "bazel",
    .name = "rules_cuda",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_FREE,
    .read = read_bazel_list,
    .spell = spell_bazel_entry,
    .separator = ";",
    .accepts = closed_list_accepts,
};

// CuPy's own build: the values of -gencode, joined with ";".

static void read_cupy_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                           ArchList *list) {
    (void)consumer;
    if (text_equal(text, "current")) {
        list_add_detection(list, text, "for a list of its own");
        return;
    }
    Strings words = {0};
    Strings values = text_words(text, ";");
    FOR_EACH (value, values)
        VEC_PUSH(words, text_format("-gencode=%s", *value));
    gencode_read_words(words, toolkit, list);
}

static const char *write_cupy_list(const Consumer *consumer, Targets targets) {
    (void)consumer;
    Buffer list = {0};
    FOR_EACH (target, targets)
        buffer_add_item(&list, ";", gencode_value(*target));
    return buffer_text(&list);
}

const Consumer CONSUMER_CUPY = {
    .id = "cupy",
    .name = "CuPy",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_FREE,
    .read = read_cupy_list,
    .write = write_cupy_list,
};

// XLA, JAX and TensorFlow: sm_80 is a cubin, and compute_80 is that cubin with its PTX.

static bool xla_accepts(const Consumer *consumer, Target target) {
    (void)consumer;
    return target.variant != VARIANT_FAMILY;
}

// In a list such as 8.0,9.0 the PTX goes to the entry that sorts last as text: to 9.0, not 10.0.
static void read_xla_dotted(Strings entries, ArchList *list) {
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

static void read_xla_names(Strings names, ArchList *list) {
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

static void read_xla_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                          ArchList *list) {
    (void)toolkit;
    Strings entries = text_words(text, ", ");
    if (entries.count && is_digit(entries.items[0][0]))
        read_xla_dotted(entries, list);
    else
        read_xla_names(entries, list);
    list_drop_refused(list, consumer);
}

static const char *spell_xla_entry(Entry entry) {
    if (entry.has_ptx)
        return target_name(target_as(entry.target, CODE_PTX));
    return target_name(entry.target);
}

const Consumer CONSUMER_XLA = {
    .id = "xla",
    .name = "XLA",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_WITH_CUBIN,
    .read = read_xla_list,
    .spell = spell_xla_entry,
    .separator = ",",
    .accepts = xla_accepts,
};
