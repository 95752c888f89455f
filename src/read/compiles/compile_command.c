#include "read/compiles/compile_command.h"

#include "base/embedded.h"
#include "core/consumer/clang.h"
#include "core/consumer/nvcc.h"
#include "core/consumer/nvcc_args.h"
#include "os/file.h"
#include "os/process.h"
#include "read/compiles/build_names.h"
#include "read/compiles/options_files.h"
#include "read/compiles/shell_script.h"

// Response files may name each other, even in a circle.
enum { MOST_RESPONSE_FILES = 64, LARGEST_RESPONSE_FILE = 16 << 20 };
enum { DEFAULT_FROM, DEFAULT_TARGET, DEFAULT_COLUMNS };

typedef enum {
    CALL_OF_NVCC,
    CALL_OF_CLANG,
    CALL_OF_OTHER, // a host compiler, or a script that ends in nvcc
} CallKind;

typedef struct {
    CallKind kind;
    Strings launcher; // what stands before the compiler, with any assignments
    Strings words;    // from the compiler on, so without launchers such as ccache
    const char *unread;
} CompilerCall;

bool command_is_from_windows(const CommandEntry *entry) {
    return is_letter(entry->directory[0]) && entry->directory[1] == ':';
}

static Strings split_command(const CommandEntry *entry, const char *text) {
    if (command_is_from_windows(entry))
        text = windows_line_as_posix(text);
    return nvcc_words(text, NULL);
}

static CallKind kind_of_program(const char *path) {
    Strings parts = text_words(text_lower(path), "/\\");
    if (!parts.count || path[0] == '-')
        return CALL_OF_OTHER;
    const char *name = *VEC_LAST(parts);
    if (text_is_among(name, "nvcc nvcc.exe"))
        return CALL_OF_NVCC;
    if (compiler_name_is_clang(name))
        return CALL_OF_CLANG;
    return CALL_OF_OTHER;
}

static const char *path_in_entry(const CommandEntry *entry, const char *name) {
    if (path_is_absolute(name))
        return name;
    return path_join(entry->directory, name);
}

// Puts the words of each @FILE in its place.
static void expand_response_files(const CommandEntry *entry, CompilerCall *call) {
    size_t files = 0;
    size_t next = 0;
    while (next < call->words.count) {
        const char *name = text_after(call->words.items[next], "@");
        if (!name) {
            next++;
            continue;
        }
        const char *path = path_in_entry(entry, name);
        Buffer text = {0};
        files++;
        if (files > MOST_RESPONSE_FILES || !path_is_file(path) ||
            !file_read(path, LARGEST_RESPONSE_FILE, &text)) {
            call->unread = text_format("its response file %s cannot be read", name);
            return;
        }
        Strings expanded = {0};
        for (size_t i = 0; i < call->words.count; i++) {
            if (i == next)
                strings_add_all(&expanded, split_command(entry, buffer_text(&text)));
            else
                VEC_PUSH(expanded, call->words.items[i]);
        }
        call->words = expanded;
    }
}

// Launchers stand before the compiler: ccache, env with its assignments, cmake -E env.
static CompilerCall read_compiler_call(const CommandEntry *entry) {
    Strings all = entry->arguments;
    if (!all.count)
        all = split_command(entry, entry->command);
    CompilerCall call = {.kind = CALL_OF_OTHER};
    size_t first = 0;
    for (size_t i = 0; i < all.count && call.kind == CALL_OF_OTHER; i++) {
        bool names_host_compiler =
            i > 0 && text_is_among(all.items[i - 1], "-ccbin --compiler-bindir");
        if (!names_host_compiler)
            call.kind = kind_of_program(all.items[i]);
        if (call.kind != CALL_OF_OTHER)
            first = i;
    }
    call.launcher = (Strings){.items = all.items, .count = first};
    for (size_t i = first; i < all.count; i++)
        VEC_PUSH(call.words, all.items[i]);
    expand_response_files(entry, &call);
    return call;
}

// The value of the last -x, or NULL.
static const char *stated_language(Strings words) {
    const char *language = NULL;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (text_is_among(word, "-x --x") && i + 1 < words.count)
            language = words.items[i + 1];
        else if (text_starts(word, "-x=") || text_starts(word, "--x="))
            language = text_past(word, "=");
        else if (text_is_among(word, "-xcu -xcuda -xhip -xc++"))
            language = text_after(word, "-x");
    }
    return language;
}

static bool is_for_amd(Strings words) {
    FOR_EACH (word, words)
        if (text_starts(*word, "--offload-arch=gfx") || text_ends(*word, "hipcc"))
            return true;
    return false;
}

static bool names_architectures(Strings words) {
    NvccCall call = nvcc_args_read(words);
    return call.targets.count || call.symbolic.count;
}

// Some builds run the compiler a second time, only to list the headers.
static bool only_preprocesses(const CompilerCall *call) {
    if (call->kind == CALL_OF_OTHER || has_word_among(call->words, "-c -dc --compile --device-c"))
        return false;
    return has_word_among(call->words, "-M -MM -E --generate-dependencies --preprocess");
}

bool command_is_cuda(const CommandEntry *entry) {
    CompilerCall call = read_compiler_call(entry);
    if (!call.words.count || is_for_amd(call.words) || only_preprocesses(&call))
        return false;
    // A wrapper such as Kokkos's compiles C++ files as CUDA, and takes nvcc's flags.
    if (call.kind == CALL_OF_OTHER && names_architectures(call.words))
        return true;
    if (call.kind == CALL_OF_OTHER && text_ends(call.words.items[0], "nvcc_wrapper"))
        return true;
    const char *language = stated_language(call.words);
    if (language)
        return text_is_among(language, "cu cuda");
    // `ninja -t compdb` also lists the steps that only copy or generate a .cu file.
    bool compiles = call.kind != CALL_OF_OTHER || strings_contain(call.words, "-c");
    return compiles && text_ends(entry->source, ".cu");
}

static const char *missing_options_file(const CommandEntry *entry, Strings words) {
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments) {
        if (argument->role != ARGUMENT_OPTIONS_FILE)
            continue;
        Strings names = text_words(argument->value, ",");
        FOR_EACH (name, names)
            if (!path_is_file(path_in_entry(entry, *name)))
                return *name;
    }
    return NULL;
}

// Returns false for a toolkit of an unknown release.
static bool add_nvcc_default(Compile *compile) {
    const char *name = NULL;
    Rows rows = embedded_table("data/nvcc-defaults.tsv", DEFAULT_COLUMNS);
    FOR_EACH (row, rows)
        if (version_compare(compile->toolkit->version, version_of(row->items[DEFAULT_FROM])) >= 0)
            name = row->items[DEFAULT_TARGET];
    Target target;
    if (!name || !target_parse(name, &target))
        return false;
    targets_add(&compile->targets, target);
    targets_add(&compile->targets, target_as(target, CODE_PTX));
    return true;
}

static void take_list(Compile *compile, ArchList list) {
    if (text_equal(list.keyword, "native"))
        compile->is_native = true;
    targets_add_all(&compile->targets, list.targets);
    strings_add_all(&compile->faults, list.faults);
}

static bool names_nothing(const Compile *compile) {
    return !compile->targets.count && !compile->faults.count && !compile->is_native;
}

// The command's own assignment outranks this shell's value.
static Strings variable_words(const CompilerCall *call, const char *name) {
    const char *value = text_or(assigned_value(call->launcher, name), env_get(name));
    return nvcc_words(text_or(value, ""), NULL);
}

static void read_nvcc(const CommandEntry *entry, const CompilerCall *call, Compile *compile) {
    const char *missing = missing_options_file(entry, compile->words);
    if (missing) {
        compile->unread = text_format("its options file %s cannot be read", missing);
        return;
    }
    compile->words = options_files_expand(compile->words, entry->directory);
    Strings words = variable_words(call, "NVCC_PREPEND_FLAGS");
    strings_add_all(&words, compile->words);
    strings_add_all(&words, variable_words(call, "NVCC_APPEND_FLAGS"));
    words = options_files_expand(words, entry->directory);
    ArchList flags = {0};
    gencode_read_words(words, compile->toolkit, &flags);
    take_list(compile, flags);
    if (entry->cmake_list)
        take_list(compile, consumer_read(&CONSUMER_CMAKE, entry->cmake_list, compile->toolkit));

    if (names_nothing(compile) && call->kind == CALL_OF_OTHER)
        compile->unread =
            text_format("%s chooses the architecture itself", compile->words.items[0]);
    else if (names_nothing(compile) && !add_nvcc_default(compile))
        compile->unread = "it names no architecture, and the default of its nvcc is not known";

    NvccOutput output = nvcc_args_read(words).output;
    gencode_keep_output(output, &compile->targets);
    compile->is_one_image = output == OUTPUT_ONE_PTX || output == OUTPUT_ONE_CUBIN;
}

// CMake gives clang a cubin for every entry, and leaves PTX to clang's default unless it is -real.
static Strings clang_words_of(const char *cmake_list, Compile *compile) {
    ArchList list = {0};
    CONSUMER_CMAKE.read(&CONSUMER_CMAKE, cmake_list, compile->toolkit, &list);
    Strings words = {0};
    FOR_EACH (target, list.targets) {
        const char *name = target_name(target_as(*target, CODE_CUBIN));
        VEC_PUSH(words, text_format("--cuda-gpu-arch=%s", name));
        if (!targets_contain(list.targets, target_as(*target, CODE_PTX)))
            VEC_PUSH(words, text_format("--no-cuda-include-ptx=%s", name));
    }
    list.targets = (Targets){0};
    take_list(compile, list);
    return words;
}

static void read_clang(const CommandEntry *entry, Compile *compile) {
    Strings words = {0};
    strings_add_all(&words, compile->words);
    if (entry->cmake_list)
        strings_add_all(&words, clang_words_of(entry->cmake_list, compile));
    ArchList list = {0};
    clang_read_words(words, compile->toolkit, &list);
    take_list(compile, list);
    if (names_nothing(compile))
        compile->unread = "it names no architecture, so clang takes a default of its own";
}

void compile_force(Compile *compile, const ForcePlan *plan) {
    Strings arguments = {.items = compile->words.items + 1, .count = compile->words.count - 1};
    NvccCall call = nvcc_args_read(arguments);
    Rewrite rewrite = rewrite_decide(&call, plan);
    if (rewrite.action != FORCE_REWRITE)
        return;
    compile->targets = rewrite.targets;
    compile->faults = (Strings){0};
    compile->is_native = false;
}

Compile command_read(const CommandEntry *entry, const Compilers *compilers) {
    CompilerCall call = read_compiler_call(entry);
    Compile compile = {
        .source = entry->source,
        .directory = entry->directory,
        .output = entry->output,
        .words = call.words,
        .is_clang = call.kind == CALL_OF_CLANG,
        .is_program = entry->is_program,
        .is_library = entry->is_target && !entry->is_program,
        .unread = call.unread,
    };
    if (entry->expansion && strings_contain(call.words, entry->expansion))
        compile.unread = text_format("the shell has yet to expand %s", entry->expansion);
    if (compilers->ask && call.kind != CALL_OF_OTHER) {
        compile.toolkit = compilers->ask(call.words, entry->directory);
        compile.is_toolkit_assumed = !compile.toolkit;
    }
    if (!compile.toolkit)
        compile.toolkit = compilers->fallback;
    if (compile.unread)
        return compile;
    if (compile.is_clang)
        read_clang(entry, &compile);
    else
        read_nvcc(entry, &call, &compile);
    StandIn recorded;
    if (stand_in_load_for_nvcc(compile.words.items[0], &recorded))
        compile_force(&compile, &recorded.plan);
    return compile;
}

// A file that is named as CUDA goes before one that -x may declare to be CUDA.
const char *nvcc_call_source(Arguments arguments, const char *folder) {
    const char *source = NULL;
    FOR_EACH (argument, arguments) {
        if (argument->name[0] == '-')
            continue;
        if (name_is(NAME_SOURCE, argument->name))
            return argument->name;
        if (path_exists(path_from(folder, argument->name)))
            source = text_or(source, argument->name);
    }
    return source;
}

const char *nvcc_call_output(Arguments arguments, const char *source) {
    const char *name = path_name(text_or(source, ""));
    const char *stem = text_slice(name, (size_t)(text_or(strrchr(name, '.'), name) - name));
    bool is_windows = system_kind() == SYSTEM_WINDOWS;
    const char *unnamed = is_windows ? "a.exe" : "a.out";
    FOR_EACH (argument, arguments) {
        if (text_is_among(argument->name, "-o --output-file") && argument->value)
            return argument->value;
        if (text_is_among(argument->name, "-c -dc -dw --compile --device-c --device-w"))
            unnamed = text_format("%s.%s", stem, is_windows ? "obj" : "o");
        const char *kind = argument->name + strspn(argument->name, "-");
        if (kind != argument->name && text_is_among(kind, "ptx cubin fatbin ltoir"))
            unnamed = text_format("%s.%s", stem, kind);
    }
    return unnamed;
}
