#include "consumer/nvcc_args.h"

// Options whose value may be the next word, which is then neither an option nor an input.
static const char TAKING_A_VALUE[] =
    "-o --output-file -include --pre-include -l --library -D --define-macro -U --undefine-macro "
    "-I --include-path -isystem --system-include -L --library-path -odir --output-directory "
    "-ccbin --compiler-bindir -arbin --archiver-binary -cudart --cudart -cudadevrt --cudadevrt "
    "-ldir --libdevice-directory -target-dir --target-directory -x --x -std --std "
    "-Xcompiler --compiler-options -Xlinker --linker-options -Xarchive --archive-options "
    "-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xfatbin --fatbin-options -Xcudafe -Xcicc "
    "-t --threads -keep-dir --keep-dir -time --time -run-args --run-args "
    "-MT --dependency-target-name -MF --dependency-output -rdc --relocatable-device-code "
    "-maxrregcount --maxrregcount -default-stream --default-stream -Werror --Werror "
    "-diag-error --diag-error -diag-suppress --diag-suppress -diag-warn --diag-warn";

static const char QUERIES[] =
    "-V --version -h --help -code-ls --list-gpu-code -arch-ls --list-gpu-arch";
static const char STOPPING_BEFORE_LINK[] =
    "-c --compile -dc --device-c -dw --device-w -fatbin --fatbin -cuda --cuda -E --preprocess "
    "-M --generate-dependencies -MM --generate-nonsystem-dependencies -ltoir --ltoir";

static const struct {
    const char *name, *long_name;
    ArgumentRole role;
} ROLES[] = {
    {"-gencode", "--generate-code", ARGUMENT_ARCH},
    {"-arch", "--gpu-architecture", ARGUMENT_ARCH},
    {"-code", "--gpu-code", ARGUMENT_ARCH},
    {"-optf", "--options-file", ARGUMENT_OPTIONS_FILE},
    {"-dlto", "--dlink-time-opt", ARGUMENT_LTO},
};

Arguments nvcc_args_split(Strings words) {
    Arguments arguments = {0};
    for (size_t i = 0; i < words.count; i += VEC_LAST(arguments)->count) {
        const char *word = words.items[i], *name = text_until(word, "=");
        const char *attached = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
        Argument argument = {
            .first = i, .count = 1, .name = name, .value = attached ? attached : ""};
        bool takes_value = text_is_among(name, TAKING_A_VALUE);
        for (size_t r = 0; r < COUNT_OF(ROLES); r++) {
            if (text_equal(name, ROLES[r].name) || text_equal(name, ROLES[r].long_name)) {
                argument.role = ROLES[r].role;
                argument.name = ROLES[r].name;
                takes_value = argument.role != ARGUMENT_LTO;
            }
        }
        if (takes_value && !attached && i + 1 < words.count) {
            argument.count = 2;
            argument.value = words.items[i + 1];
        }
        VEC_PUSH(arguments, argument);
    }
    return arguments;
}

#define LIST_PUNCTUATION ",[]\"'\\ "

// Code compiled from `f` PTX keeps the suffix: arch=compute_100f,code=sm_103 gives sm_103f.
static void add_code(NvccCall *call, const char *code, Target from) {
    Target target;
    const char *lto = text_after(code, "lto_");
    call->has_lto_code |= lto != NULL;
    if (!target_parse(lto ? text_format("sm_%s", lto) : code, &target)) {
        VEC_PUSH(call->unreadable, code);
        return;
    }
    if (capability_compare(target.cc, from.cc) < 0 ||
        (from.variant == VARIANT_SPECIFIC && target.variant != VARIANT_SPECIFIC)) {
        VEC_PUSH(call->unreadable, text_format("arch=%s,code=%s", target_name(from), code));
        return;
    }
    call->has_cubin_code |= !lto && target.kind == CODE_CUBIN;
    if (target.variant == VARIANT_PLAIN)
        target.variant = from.variant;
    targets_add(&call->targets, target);
}

static void add_gencode(NvccCall *call, const char *value) {
    Strings words = text_words(value, LIST_PUNCTUATION "="), codes = {0};
    Target from = {0};
    bool in_code = false, has_arch = false;
    FOR_EACH (word, words) {
        if (text_is_among(*word, "arch code"))
            in_code = text_equal(*word, "code");
        else if (in_code)
            VEC_PUSH(codes, *word);
        else
            has_arch = target_parse(*word, &from) && from.kind == CODE_PTX;
    }
    if (!has_arch || !codes.count) {
        VEC_PUSH(call->unreadable, value);
        return;
    }
    FOR_EACH (code, codes)
        add_code(call, *code, from);
}

// Alone, -arch=sm_90a stands for that cubin, its PTX, and plain PTX too.
static void add_arch(NvccCall *call, const char *arch, Strings codes) {
    Target target;
    const char *lto = text_after(arch, "lto_");
    call->has_lto_code |= lto != NULL;
    if (text_is_among(arch, "native all all-major")) {
        VEC_PUSH(call->symbolic, arch);
    } else if (!target_parse(lto ? text_format("sm_%s", lto) : arch, &target)) {
        VEC_PUSH(call->unreadable, arch);
    } else if (codes.count) {
        FOR_EACH (code, codes)
            add_code(call, *code, target);
    } else {
        targets_add(&call->targets, target);
        targets_add(&call->targets, target_as(target, CODE_PTX));
        if (target.kind == CODE_CUBIN)
            targets_add(&call->targets, (Target){CODE_PTX, target.cc, VARIANT_PLAIN});
    }
}

static void read_other(NvccCall *call, const Argument *argument) {
    const char *name = argument->name;
    call->has_input |= *name != '-' || !name[1];
    call->has_cuda_source |= *name == '-' ? text_is_among(name, "-x --x") : text_ends(name, ".cu");
    call->is_query |= text_is_among(name, QUERIES);
    call->stops_before_link |= text_is_among(name, STOPPING_BEFORE_LINK);
    call->wants_one_ptx |= text_is_among(name, "-ptx --ptx -optix-ir --optix-ir");
    call->wants_one_cubin |= text_is_among(name, "-cubin --cubin");
}

NvccCall nvcc_args_read(Strings words) {
    NvccCall call = {0};
    const char *arch = NULL; // the last one wins
    Strings codes = {0};
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        call.has_lto_option |= argument->role == ARGUMENT_LTO;
        if (argument->role != ARGUMENT_ARCH) {
            read_other(&call, argument);
        } else if (text_equal(argument->name, "-gencode")) {
            add_gencode(&call, argument->value);
        } else if (text_equal(argument->name, "-arch")) {
            arch = argument->value;
        } else {
            Strings listed = text_words(argument->value, LIST_PUNCTUATION);
            FOR_EACH (code, listed)
                VEC_PUSH(codes, *code);
        }
    }
    if (arch)
        add_arch(&call, arch, codes);
    else if (codes.count)
        VEC_PUSH(call.unreadable, "-code without -arch");
    return call;
}

bool nvcc_call_keeps_lto_option(const NvccCall *call) {
    return !call->stops_before_link && !call->has_cuda_source;
}

Strings nvcc_words(const char *text, Spans *spans) {
    Strings words = {0};
    for (const char *c = text; *(c += strspn(c, BLANKS));) {
        Buffer word = {0};
        size_t start = (size_t)(c - text);
        for (char quote = 0; *c && (quote || !is_one_of(*c, BLANKS)); c++) {
            if (*c == '\\' && c[1])
                buffer_add_char(&word, *++c);
            else if (*c == quote)
                quote = 0;
            else if (!quote && is_one_of(*c, "\"'"))
                quote = *c;
            else
                buffer_add_char(&word, *c);
        }
        VEC_PUSH(words, buffer_text(&word));
        if (spans)
            VEC_PUSH(*spans, (Span){start, (size_t)(c - text)});
    }
    return words;
}
