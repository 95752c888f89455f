#include "core/consumer/nvcc_args.h"

// Options whose value may be the next word, which is then neither an option nor an input.
static const char TAKING_A_VALUE[] =
    "-o --output-file -include --pre-include -l --library -D --define-macro -U --undefine-macro "
    "-I --include-path -isystem --system-include -L --library-path -odir --output-directory "
    "-ccbin --compiler-bindir -arbin --archiver-binary -cudart --cudart -cudadevrt --cudadevrt "
    "-ldir --libdevice-directory -target-dir --target-directory -x --x -std --std "
    "-Xcompiler --compiler-options -Xlinker --linker-options -Xarchive --archive-options "
    "-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xfatbin --fatbin-options -Xcudafe -Xcicc "
    "-Xnvprune --nvprune-options -Xtileiras --tileiras-options -tile-preview --tile-preview "
    "-apply-controls --apply-controls -fdevice-time-trace --fdevice-time-trace -e --entries "
    "-O --optimize -m --machine -stdlib --stdlib -compress-mode --compress-mode "
    "-split-compile --split-compile -split-compile-extended --split-compile-extended "
    "-t --threads -keep-dir --keep-dir -time --time -run-args --run-args "
    "-MT --dependency-target-name -MF --dependency-output -rdc --relocatable-device-code "
    "-maxrregcount --maxrregcount -default-stream --default-stream -Werror --Werror "
    "-diag-error --diag-error -diag-suppress --diag-suppress -diag-warn --diag-warn";

static const char QUERIES[] =
    "-V --version -h --help -code-ls --list-gpu-code -arch-ls --list-gpu-arch";
static const char LIST_PUNCTUATION[] = ",[]\"'\\ ";
static const char GENCODE_PUNCTUATION[] = ",[]\"'\\ =";

static const struct {
    const char *spellings; // the short one comes first
    ArgumentRole role;
} NVCC_OPTION_ROLES[] = {
    {"-gencode --generate-code", ARGUMENT_ARCH},
    {"-arch --gpu-architecture", ARGUMENT_ARCH},
    {"-code --gpu-code", ARGUMENT_ARCH},
    {"-optf --options-file", ARGUMENT_OPTIONS_FILE},
    {"-dlto --dlink-time-opt -lto --lto", ARGUMENT_LTO},
};

static const struct {
    const char *spellings;
    NvccOutput output;
} OUTPUTS[] = {
    {"-c --compile -dc --device-c -dw --device-w -fatbin --fatbin -cuda --cuda -E --preprocess "
     "-M --generate-dependencies -MM --generate-nonsystem-dependencies -tilefatbin --tilefatbin",
     OUTPUT_UNLINKED},
    {"-ptx --ptx -optix-ir --optix-ir -tilebc --tilebc", OUTPUT_ONE_PTX},
    {"-cubin --cubin -tilecubin --tilecubin", OUTPUT_ONE_CUBIN},
    {"-ltoir --ltoir", OUTPUT_ONE_LTO},
};

static void assign_role(Argument *argument) {
    for (size_t i = 0; i < COUNT_OF(NVCC_OPTION_ROLES); i++) {
        if (text_is_among(argument->name, NVCC_OPTION_ROLES[i].spellings)) {
            argument->role = NVCC_OPTION_ROLES[i].role;
            argument->name = text_until(NVCC_OPTION_ROLES[i].spellings, " ");
            return;
        }
    }
}

static bool takes_a_value(const Argument *argument) {
    if (argument->role == ARGUMENT_OTHER)
        return text_is_among(argument->name, TAKING_A_VALUE);
    return argument->role != ARGUMENT_LTO;
}

static Argument argument_at(Strings words, size_t first) {
    const char *word = words.items[first];
    Argument argument = {.first = first, .count = 1, .name = text_until(word, "="), .value = ""};
    assign_role(&argument);
    const char *equals = strchr(word, '=');
    if (equals) {
        argument.value = equals + 1;
    } else if (takes_a_value(&argument) && first + 1 < words.count) {
        argument.count = 2;
        argument.value = words.items[first + 1];
    }
    return argument;
}

Arguments nvcc_args_split(Strings words) {
    Arguments arguments = {0};
    size_t next = 0;
    while (next < words.count) {
        Argument argument = argument_at(words, next);
        VEC_PUSH(arguments, argument);
        next += argument.count;
    }
    return arguments;
}

// LTO code is read as the cubin that the device link will make of it.
static bool parse_code(NvccCall *call, const char *code, Target *target) {
    const char *number = text_after(code, "lto_");
    if (!number)
        return target_parse(code, target);
    call->has_lto_code = true;
    return target_parse(text_format("sm_%s", number), target);
}

// PTX is embedded as it is. Plain PTX makes any later cubin, `f` PTX those of its family, and `a`
// PTX only its own.
static bool can_be_made_from(Target code, Target from) {
    if (code.kind == CODE_PTX)
        return target_compare(code, from) == 0;
    if (capability_compare(code.cc, from.cc) < 0)
        return false;
    if (from.variant == VARIANT_SPECIFIC)
        return target_compare(code, target_as(from, CODE_CUBIN)) == 0;
    return from.variant == VARIANT_PLAIN || code.cc.major == from.cc.major;
}

static void record(NvccCall *call, NvccCode code) {
    VEC_PUSH(call->codes, code);
    targets_add(&call->targets, code.target);
}

static void add_code_of_option(NvccCall *call, const char *code, Target from) {
    Target target;
    if (!parse_code(call, code, &target)) {
        VEC_PUSH(call->unreadable, code);
        return;
    }
    if (!can_be_made_from(target, from)) {
        VEC_PUSH(call->unreadable, text_format("arch=%s,code=%s", target_name(from), code));
        return;
    }
    if (text_starts(code, "sm_"))
        call->has_cubin_code = true;
    // Code compiled from `f` PTX keeps the suffix: arch=compute_100f,code=sm_103 gives sm_103f.
    if (target.variant == VARIANT_PLAIN)
        target.variant = from.variant;
    record(call, (NvccCode){target, from, text_starts(code, "lto_")});
}

static void add_gencode(NvccCall *call, const char *value) {
    Strings words = text_words(value, GENCODE_PUNCTUATION);
    Strings codes = {0};
    const char *key = "arch";
    const char *arch = "";
    FOR_EACH (word, words) {
        if (text_is_among(*word, "arch code"))
            key = *word;
        else if (text_equal(key, "code"))
            VEC_PUSH(codes, *word);
        else
            arch = *word;
    }
    Target from;
    if (!target_parse(arch, &from) || from.kind != CODE_PTX || !codes.count) {
        VEC_PUSH(call->unreadable, value);
        return;
    }
    FOR_EACH (code, codes)
        add_code_of_option(call, *code, from);
}

// Without -code, -arch=sm_90a stands for that cubin, its PTX, and plain PTX too.
// -arch=compute_90a stands for the two kinds of PTX, and -arch=lto_90 for its LTO code alone.
static void add_shorthand(NvccCall *call, const char *arch, Target target) {
    Target own_ptx = target_as(target, CODE_PTX);
    Target plain_ptx = {CODE_PTX, target.cc, VARIANT_PLAIN};
    bool is_lto = text_starts(arch, "lto_");
    if (target.kind == CODE_CUBIN)
        record(call, (NvccCode){target, own_ptx, is_lto});
    if (is_lto)
        return;
    record(call, (NvccCode){.target = own_ptx, .from = own_ptx});
    if (target.variant != VARIANT_PLAIN)
        record(call, (NvccCode){.target = plain_ptx, .from = plain_ptx});
}

static void add_arch(NvccCall *call, const char *arch, Strings codes) {
    Target target;
    if (codes.count && !text_starts(arch, "compute_")) {
        VEC_PUSH(call->unreadable, text_format("-code with -arch=%s", arch));
    } else if (text_is_among(arch, "native all all-major")) {
        VEC_PUSH(call->symbolic, arch);
    } else if (!parse_code(call, arch, &target)) {
        VEC_PUSH(call->unreadable, arch);
    } else if (codes.count) {
        FOR_EACH (code, codes)
            add_code_of_option(call, *code, target);
    } else {
        add_shorthand(call, arch, target);
    }
}

static void read_input(NvccCall *call, const char *path) {
    call->has_input = true;
    if (text_ends(path, ".cu"))
        call->has_cuda_source = true;
    if (text_ends(path, ".cubin"))
        call->has_cubin_input = true;
}

static void read_other(NvccCall *call, const char *name) {
    if (name[0] != '-' || text_equal(name, "-")) {
        read_input(call, name);
        return;
    }
    if (text_is_among(name, "-x --x"))
        call->has_cuda_source = true;
    if (text_is_among(name, QUERIES))
        call->is_query = true;
    // An output that takes one target outranks the others, as in `-dc -ptx`.
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++)
        if (text_is_among(name, OUTPUTS[i].spellings) && OUTPUTS[i].output > call->output)
            call->output = OUTPUTS[i].output;
}

NvccCall nvcc_args_read(Strings words) {
    NvccCall call = {0};
    const char *last_arch = NULL;
    Strings codes = {0};
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        if (argument->role == ARGUMENT_LTO) {
            call.has_lto_option = true;
        } else if (argument->role != ARGUMENT_ARCH) {
            read_other(&call, argument->name);
        } else if (text_equal(argument->name, "-gencode")) {
            add_gencode(&call, argument->value);
        } else if (text_equal(argument->name, "-arch")) {
            last_arch = argument->value;
        } else {
            Strings listed = text_words(argument->value, LIST_PUNCTUATION);
            FOR_EACH (code, listed)
                VEC_PUSH(codes, *code);
        }
    }
    if (last_arch)
        add_arch(&call, last_arch, codes);
    else if (codes.count)
        VEC_PUSH(call.unreadable, "-code without -arch");
    return call;
}

// Reads one word without its quotes and backslashes, and moves the cursor past it.
static const char *scan_word(const char **cursor) {
    Buffer word = {0};
    char quote = 0;
    const char *c = *cursor;
    for (; *c; c++) {
        if (!quote && is_one_of(*c, BLANKS))
            break;
        if (*c == '\\' && c[1])
            buffer_add_char(&word, *++c);
        else if (*c == quote)
            quote = 0;
        else if (!quote && is_one_of(*c, "\"'"))
            quote = *c;
        else
            buffer_add_char(&word, *c);
    }
    *cursor = c;
    return buffer_text(&word);
}

Strings nvcc_words(const char *text, Spans *spans) {
    Strings words = {0};
    const char *cursor = text + strspn(text, BLANKS);
    while (*cursor) {
        size_t start = (size_t)(cursor - text);
        VEC_PUSH(words, scan_word(&cursor));
        if (spans)
            VEC_PUSH(*spans, (Span){start, (size_t)(cursor - text)});
        cursor += strspn(cursor, BLANKS);
    }
    return words;
}
