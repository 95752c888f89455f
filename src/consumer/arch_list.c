#include "consumer/arch_list.h"

#include "consumer/nvcc_args.h"
#include "consumer/torch_releases.h"

static void add_fault(ArchList *list, const char *entry, const char *what) {
    VEC_PUSH(list->faults, text_format("'%s' %s", text_excerpt(entry), what));
}

static void add_with_ptx(ArchList *list, Target target) {
    targets_add(&list->targets, target_as(target, CODE_CUBIN));
    targets_add(&list->targets, target_as(target, CODE_PTX));
}

// nvcc adds PTX for the highest X.0 to both `all` and `all-major`.
static void add_symbolic(ArchList *list, const char *word, const Toolkit *toolkit) {
    list->has_keyword = true;
    if (text_equal(word, "native")) {
        add_fault(list, word,
                  "builds for whatever GPU the build machine has, and for nvcc's default where it "
                  "has none");
        return;
    }
    if (!version_known(toolkit->version)) {
        add_fault(list, word, "depends on the toolkit; name one with --cuda or --nvcc");
        return;
    }
    const Target *highest = NULL;
    FOR_EACH (target, toolkit->targets) {
        if (target->variant != VARIANT_PLAIN)
            continue;
        if (target->cc.minor == 0)
            highest = target;
        if (text_equal(word, "all") || target->cc.minor == 0 || target == toolkit->targets.items)
            targets_add(&list->targets, *target);
    }
    if (highest)
        add_with_ptx(list, *highest);
}

static void read_gencode(ArchList *list, const char *text, const Toolkit *toolkit) {
    Strings words = nvcc_words(text, NULL), options = {0};
    const char *previous = "";
    FOR_EACH (word, words) { // CuPy and CMake lists leave "-gencode" out, or join with ";"
        Strings parts = text_words(*word, ";");
        FOR_EACH (part, parts) {
            if (text_starts(*part, "arch=") && !text_is_among(previous, "-gencode --generate-code"))
                VEC_PUSH(options, "-gencode");
            VEC_PUSH(options, previous = *part);
        }
    }
    NvccCall call = nvcc_args_read(options);
    list->targets = call.targets;
    FOR_EACH (word, call.symbolic)
        add_symbolic(list, *word, toolkit);
    FOR_EACH (word, call.unreadable)
        add_fault(list, *word, "is not valid for nvcc");
}

static void read_cudaarchs(ArchList *list, const char *text, const Toolkit *toolkit) {
    Strings entries = text_words(text, ";, ");
    FOR_EACH (entry, entries) {
        const char *rest = *entry;
        Target target;
        if (text_is_among(*entry, "native all all-major") && entries.count == 1)
            add_symbolic(list, *entry, toolkit);
        else if (!target_scan(&rest, &target) || (*rest && !text_is_among(rest, "-real -virtual")))
            add_fault(list, *entry, "is not valid for CMake");
        else if (!*rest)
            add_with_ptx(list, target);
        else
            targets_add(&list->targets,
                        target_as(target, text_equal(rest, "-real") ? CODE_CUBIN : CODE_PTX));
    }
}

static void add_torch_entry(ArchList *list, const char *entry, Version release) {
    Version number;
    const char *rest = entry;
    if (!version_scan(&rest, &number) ||
        !capability_valid((Capability){number.major, number.minor})) {
        add_fault(list, entry, "makes PyTorch stop with \"Unknown CUDA arch\"");
        return;
    }
    Target target = {CODE_CUBIN, {number.major, number.minor}, VARIANT_PLAIN};
    if (is_one_of(*rest, "af"))
        target.variant = *rest++ == 'a' ? VARIANT_SPECIFIC : VARIANT_FAMILY;
    if ((*rest && !text_equal(rest, "+PTX")) || !torch_accepts(release, target))
        add_fault(list, entry,
                  text_format("makes PyTorch%s%s stop with \"Unknown CUDA arch\"",
                              version_known(release) ? " " : "",
                              version_known(release) ? version_text(release) : ""));
    else if (*rest)
        add_with_ptx(list, target);
    else
        targets_add(&list->targets, target);
}

// PyTorch splits at every single space or semicolon, so a doubled or trailing one is an error.
static void read_torch(ArchList *list, const char *text, Version release) {
    char *joined = text_copy(text);
    for (char *space = joined; (space = strchr(space, ' '));)
        *space = ';';
    Strings entries = text_fields(joined, ';');
    FOR_EACH (entry, entries) {
        const char *named = torch_expand_name(release, *entry);
        if (!**entry)
            add_fault(list, text,
                      "has a doubled or trailing separator, which makes PyTorch stop with "
                      "\"Unknown CUDA arch\"");
        Strings numbers = text_words(named ? named : *entry, " ");
        FOR_EACH (number, numbers)
            add_torch_entry(list, *number, release);
    }
}

// sm_80,compute_90 as XLA reads it, where compute_90 brings its cubin; and compute_80:sm_80 as
// rules_cuda does, where it does not.
static void read_names(ArchList *list, const char *text, bool is_xla) {
    Strings specs = text_words(text, "; ");
    FOR_EACH (spec, specs) {
        const char *codes = strchr(*spec, ':');
        Strings names = text_words(codes ? codes + 1 : *spec, ",");
        FOR_EACH (name, names) {
            Target target;
            if (!target_parse(*name, &target))
                add_fault(list, *name, "is not a target such as sm_80 or compute_80");
            else if (is_xla && target.kind == CODE_PTX)
                add_with_ptx(list, target);
            else
                targets_add(&list->targets, target);
        }
    }
}

// Clang's default for PTX has changed between releases, so only PTX that is asked for counts.
static void read_clang(ArchList *list, const char *text) {
    Strings words = nvcc_words(text, NULL), with_ptx = {0};
    FOR_EACH (word, words) {
        const char *name = text_until(*word, "="), *value = text_past(*word, "=");
        if (value && text_is_among(name, "--offload-arch --cuda-gpu-arch"))
            read_names(list, value, false);
        else if (value && text_equal(name, "--cuda-include-ptx"))
            VEC_PUSH(with_ptx, value);
    }
    Targets cubins = list->targets;
    list->targets = (Targets){0};
    FOR_EACH (cubin, cubins) {
        targets_add(&list->targets, *cubin);
        if (strings_contain(with_ptx, "all") || strings_contain(with_ptx, target_name(*cubin)))
            add_with_ptx(list, *cubin);
    }
}

static const char *format_of(const char *text) {
    if (strstr(text, "--offload-arch") || strstr(text, "--cuda-gpu-arch"))
        return "clang";
    if (*text == '-' || strstr(text, "arch="))
        return "gencode";
    if (text_starts(text, "sm_") || text_starts(text, "compute_"))
        return strchr(text, ',') && !strpbrk(text, ":; ") ? "xla" : "bazel";
    return strpbrk(text, ".+") || (*text >= 'A' && *text <= 'Z' && !text_equal(text, "OFF"))
               ? "torch"
               : "cudaarchs";
}

ArchList arch_list_read(const char *text, const char *format, const Toolkit *toolkit,
                        Version torch) {
    ArchList list = {.format = format ? format : format_of(text_trim(text))};
    if (text_equal(list.format, "gencode")) {
        list.reader = "nvcc";
        read_gencode(&list, text, toolkit);
    } else if (text_equal(list.format, "cudaarchs")) {
        list.reader = "CMake";
        read_cudaarchs(&list, text, toolkit);
    } else if (text_equal(list.format, "torch")) {
        list.reader = "PyTorch";
        read_torch(&list, text, torch);
    } else if (text_equal(list.format, "clang")) {
        list.reader = "clang";
        read_clang(&list, text);
    } else {
        list.reader = text_equal(list.format, "xla") ? "XLA" : "rules_cuda";
        read_names(&list, text, text_equal(list.format, "xla"));
    }
    return list;
}
