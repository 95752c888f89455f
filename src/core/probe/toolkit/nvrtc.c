#include "core/probe/toolkit/nvrtc.h"

#include "base/arena.h"
#include "core/probe/cuda_abi.h"
#include "core/probe/job.h"
#include "core/probe/system.h"
#include "os/library.h"
#include "os/machine.h"
#include "os/path.h"

enum { LARGEST_RESULT = 1 << 30, LARGEST_REPLY = 8 << 20, VERSION_SECONDS = 20 };

static const Version LAST_WITH_UNVERSIONED_BUILTINS = {11, 0};
static const Version FIRST_WITH_MINIMAL = {12, 4};
static const Version FIRST_WITH_CACHE = {12, 9};
static const Version FIRST_WITH_FAST_COMPILE = {13, 0};

typedef struct {
    NVRTC_FUNCTIONS(LIBRARY_FIELD)
} Nvrtc;

NvrtcJob nvrtc_job_for(const Toolkit *toolkit) {
    return (NvrtcJob){.library = system_library_to_load(toolkit, "nvrtc"),
                      .version = toolkit->version};
}

Child nvrtc_child(const NvrtcJob *compile) {
    Job job = job_new(JOB_NVRTC_COMPILE);
    job_add_text(&job, compile->library);
    job_add_bytes(&job, &compile->version, sizeof compile->version);
    job_add_text(&job, compile->name);
    job_add_text(&job, compile->source);
    job_add_list(&job, compile->options);
    job_add_number(&job, compile->is_probe);
    job_add_bytes(&job, &compile->target, sizeof compile->target);
    return job_child(job);
}

// Reads the fields that nvrtc_child() wrote.
static NvrtcJob read_compile(Job *job) {
    NvrtcJob compile = {0};
    compile.library = job_next_text(job);
    job_next_struct(job, &compile.version, sizeof compile.version);
    compile.name = job_next_text(job);
    compile.source = job_next_text(job);
    compile.options = job_next_list(job);
    compile.is_probe = job_next_number(job) != 0;
    job_next_struct(job, &compile.target, sizeof compile.target);
    return compile;
}

// A reply is the letter of an NvrtcEnd, and then the text of the result.
NvrtcResult nvrtc_result(const Child *child) {
    if (!child_succeeded(child) || !child->output.size)
        return (NvrtcResult){NVRTC_FAULTY, child_failure(child)};
    const Buffer *reply = &child->output;
    return (NvrtcResult){(NvrtcEnd)reply->data[0], reply->data + 1, reply->size - 1};
}

NvrtcResult nvrtc_ask_version(const char *library) {
    Job job = job_new(JOB_NVRTC_VERSION);
    job_add_text(&job, library);
    Child child = job_child(job);
    children_run(&child, 1, VERSION_SECONDS);
    return nvrtc_result(&child);
}

// The rest of this file runs in the restarted program.

// NVRTC opens its builtins by bare name, and would miss them off the library path. In old releases
// the name has no version, so it would even take another toolkit's.
static void load_builtins(const char *library, Version version) {
    const char *builtins = system_nvrtc_builtins(library, version);
    const char *ignored;
    if (version_reaches(LAST_WITH_UNVERSIONED_BUILTINS, version))
        library_open_as_unversioned(builtins);
    else
        library_open(builtins, &ignored);
}

// Returns NULL after writing the reply that says why the library cannot be used.
static void *load_nvrtc(const char *name, Nvrtc *api, Version *version, Buffer *reply) {
    const LibrarySymbol symbols[] = {NVRTC_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error = NULL;
    void *library = library_open(name, &error);
    if (!library) {
        buffer_printf(reply, "%cis missing (%s)", NVRTC_UNUSABLE, error);
        return NULL;
    }
    const char *missing = library_bind(library, symbols, COUNT_OF(symbols));
    if (missing) {
        buffer_printf(reply, "%clacks the symbol %s (%s)", NVRTC_UNUSABLE, missing, name);
        return NULL;
    }
    if (api->nvrtcVersion(&version->major, &version->minor) != 0 || version->major < 1) {
        buffer_printf(reply, "%cgives no version (%s)", NVRTC_UNUSABLE, name);
        return NULL;
    }
    return library;
}

void nvrtc_serve_version(Job *job, Buffer *reply) {
    Nvrtc api = {0};
    Version version = {0};
    if (load_nvrtc(job_next_text(job), &api, &version, reply))
        buffer_printf(reply, "%c%s", NVRTC_COMPILED, version_text(version));
}

static Strings options_for(const NvrtcJob *compile, Version version) {
    Strings options = {0};
    VEC_PUSH(options, text_format("--gpu-architecture=%s", target_name(compile->target)));
    if (version_reaches(version, FIRST_WITH_CACHE)) // Its cache would start the driver.
        VEC_PUSH(options, "--no-cache");
    if (compile->is_probe && version_reaches(version, FIRST_WITH_MINIMAL))
        VEC_PUSH(options, "--minimal");
    if (compile->is_probe && version_reaches(version, FIRST_WITH_FAST_COMPILE))
        VEC_PUSH(options, "--Ofast-compile=max");
    FOR_EACH (option, compile->options) {
        const char *folder = text_after(*option, "-I");
        if (folder)
            VEC_PUSH(options, text_format("-I%s", path_for_narrow_library(folder)));
        else
            VEC_PUSH(options, *option);
    }
    return options;
}

// The result is empty when NVRTC does not hand it over.
static Buffer fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *)) {
    size_t size = 0;
    if (!program || !get_size || !get)
        return (Buffer){0};
    if (get_size(program, &size) != 0 || size > LARGEST_RESULT)
        return (Buffer){0};
    char *bytes = arena_alloc(size + 1);
    if (get(program, bytes) != 0)
        return (Buffer){0};
    return (Buffer){bytes, size, size + 1};
}

static void reply_with_log(const Nvrtc *api, void *program, int code, Buffer *reply) {
    Buffer log = fetch(program, api->nvrtcGetProgramLogSize, api->nvrtcGetProgramLog);
    if (code == ABI_NVRTC_COMPILATION || code == ABI_NVRTC_INVALID_OPTION)
        buffer_printf(reply, "%c%.*s", NVRTC_REJECTED, LARGEST_REPLY, buffer_text(&log));
    else
        buffer_printf(reply, "%cfailed with error %d: %s", NVRTC_UNUSABLE, code,
                      text_excerpt(buffer_text(&log)));
}

static void reply_with_code(const Nvrtc *api, void *program, const NvrtcJob *compile,
                            Buffer *reply) {
    Buffer image;
    bool is_code;
    if (compile->target.kind == CODE_CUBIN) {
        image = fetch(program, api->nvrtcGetCUBINSize, api->nvrtcGetCUBIN);
        is_code = text_starts(buffer_text(&image), "\177ELF");
    } else {
        image = fetch(program, api->nvrtcGetPTXSize, api->nvrtcGetPTX);
        is_code = strstr(buffer_text(&image), ".target") != NULL;
    }
    if (!is_code) {
        buffer_printf(reply, "%cgave nonsense in place of code", NVRTC_FAULTY);
        return;
    }
    buffer_add_char(reply, NVRTC_COMPILED);
    // Only a probe is ever launched, and a user's kernel may be large.
    if (compile->is_probe)
        buffer_add_bytes(reply, image.data, image.size);
}

void nvrtc_serve_compile(Job *job, Buffer *reply) {
    NvrtcJob compile = read_compile(job);
    Nvrtc api = {0};
    Version version = {0};
    machine_expect_heavy_allocation();
    void *library = load_nvrtc(compile.library, &api, &version, reply);
    if (!library)
        return;
    if (version_known(compile.version) && version_compare(version, compile.version) != 0) {
        buffer_printf(reply, "%cis version %s, not %s like nvcc (%s)", NVRTC_UNUSABLE,
                      version_text(version), version_text(compile.version), compile.library);
        return;
    }
    load_builtins(library_path(library), version);

    // Before 11.1, NVRTC can only write PTX.
    if (compile.target.kind != CODE_CUBIN || !api.nvrtcGetCUBINSize || !api.nvrtcGetCUBIN)
        compile.target = target_as(compile.target, CODE_PTX);
    Strings options = options_for(&compile, version);
    void *program = NULL;
    const char *name = path_for_narrow_library(compile.name);
    int code = api.nvrtcCreateProgram(&program, compile.source, name, 0, NULL, NULL);
    if (!code)
        code = api.nvrtcCompileProgram(program, (int)options.count, options.items);
    if (code)
        reply_with_log(&api, program, code, reply);
    else
        reply_with_code(&api, program, &compile, reply);
}
