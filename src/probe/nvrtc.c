#include "probe/nvrtc.h"

#include "base/arena.h"
#include "os/file.h"
#include "os/library.h"
#include "probe/cuda_abi.h"
#include "probe/system.h"

#include <malloc.h>
#include <sys/mman.h>

enum { LARGEST_RESULT = 1 << 30, LARGEST_REPLY = 8 << 20, VERSION_SECONDS = 20 };
enum { HEAP_STEP = 32 << 20, HUGE_PAGE = 2 << 20 };

typedef struct {
    NVRTC_FUNCTIONS(LIBRARY_FIELD)
} Nvrtc;

NvrtcJob nvrtc_job_for(const Toolkit *toolkit) {
    const char *own = system_toolkit_library(toolkit, "nvrtc");
    return (NvrtcJob){own ? own : system_library_name(toolkit->version, "nvrtc"),
                      .version = toolkit->version};
}

const char *nvrtc_builtins_path(const char *library, Version version) {
    return text_format("%s/libnvrtc-builtins.so.%s", path_parent(library), version_text(version));
}

// NVRTC opens these by bare name, and would miss them off the library path. Until 11.0 the name has
// no version, so it would even take another toolkit's.
static void load_builtins(const char *library, Version version) {
    const char *error, *builtins = nvrtc_builtins_path(library, version);
    if (version_compare(version, (Version){11, 0}) <= 0)
        library_open_as_unversioned(builtins);
    else
        library_open(builtins, &error);
}

static bool load(const NvrtcJob *job, Nvrtc *api, Version *version, Buffer *reply) {
    const LibrarySymbol symbols[] = {NVRTC_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error = NULL;
    void *library = library_open(job->library, &error);
    const char *missing = library ? library_bind(library, symbols, COUNT_OF(symbols)) : NULL;
    if (!library)
        buffer_printf(reply, "%cis missing (%s)", NVRTC_UNUSABLE, error);
    else if (missing)
        buffer_printf(reply, "%clacks the symbol %s (%s)", NVRTC_UNUSABLE, missing, job->library);
    else if (api->nvrtcVersion(&version->major, &version->minor) != 0 || version->major < 1)
        buffer_printf(reply, "%cgives no version (%s)", NVRTC_UNUSABLE, job->library);
    else if (version_known(job->version) && version_compare(*version, job->version) != 0)
        buffer_printf(reply, "%cis version %s, not %s like nvcc (%s)", NVRTC_UNUSABLE,
                      version_text(*version), version_text(job->version), job->library);
    else {
        load_builtins(library_path(library), *version);
        return true;
    }
    return false;
}

static Strings options_for(const NvrtcJob *job, Version version, CodeKind kind) {
    Strings options = command_of(
        text_format("--gpu-architecture=%s", target_name(target_as(job->target, kind))), NULL);
    if (version_compare(version, (Version){12, 9}) >= 0) // its cache would start the driver
        VEC_PUSH(options, "--no-cache");
    if (job->is_probe && version_compare(version, (Version){12, 4}) >= 0)
        VEC_PUSH(options, "--minimal");
    if (job->is_probe && version.major >= 13)
        VEC_PUSH(options, "--Ofast-compile=max");
    FOR_EACH (option, job->options)
        VEC_PUSH(options, *option);
    return options;
}

static Buffer fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *)) {
    size_t size = 0;
    if (get_size(program, &size) != 0 || size > LARGEST_RESULT)
        return (Buffer){0};
    char *bytes = arena_alloc(size + 1);
    return get(program, bytes) == 0 ? (Buffer){bytes, size, size + 1} : (Buffer){0};
}

// Page faults are a third of a small compile. So the heap grows at once, in huge pages, and keeps
// what is freed: the process ends with the compile.
static void prepare_heap(void) {
    void *start = NULL;
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_MMAP_THRESHOLD, HEAP_STEP);
    if (posix_memalign(&start, HUGE_PAGE, HEAP_STEP / 2) == 0)
        madvise(start, HEAP_STEP / 2, MADV_HUGEPAGE);
    free(start);
}

static void compile(const void *argument, Buffer *reply) {
    const NvrtcJob *job = argument;
    Nvrtc api = {0};
    Version version = {0};
    void *program = NULL;
    prepare_heap();
    if (!load(job, &api, &version, reply))
        return;
    if (!job->source) {
        buffer_printf(reply, "%c%s", NVRTC_COMPILED, version_text(version));
        return;
    }
    // Before 11.1 it can only write PTX.
    bool as_cubin = job->target.kind == CODE_CUBIN && api.nvrtcGetCUBINSize && api.nvrtcGetCUBIN;
    Strings options = options_for(job, version, as_cubin ? CODE_CUBIN : CODE_PTX);
    int code = api.nvrtcCreateProgram(&program, job->source, job->name, 0, NULL, NULL);
    if (!code)
        code = api.nvrtcCompileProgram(program, (int)options.count, options.items);
    if (code) {
        Buffer log = program ? fetch(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog)
                             : (Buffer){0};
        if (code == ABI_NVRTC_COMPILATION || code == ABI_NVRTC_INVALID_OPTION)
            buffer_printf(reply, "%c%.*s", NVRTC_REJECTED, LARGEST_REPLY, buffer_text(&log));
        else
            buffer_printf(reply, "%cfailed with error %d: %s", NVRTC_UNUSABLE, code,
                          text_excerpt(buffer_text(&log)));
        return;
    }
    Buffer image = as_cubin ? fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)
                            : fetch(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
    if (as_cubin ? !text_starts(buffer_text(&image), "\177ELF")
                 : !strstr(buffer_text(&image), ".target")) {
        buffer_printf(reply, "%cgave nonsense in place of code", NVRTC_FAULTY);
        return;
    }
    buffer_add_char(reply, NVRTC_COMPILED);
    buffer_add_bytes(reply, image.data, job->is_probe ? image.size : 0);
}

Child nvrtc_child(const NvrtcJob *job) {
    return (Child){.function = compile, .argument = job};
}

NvrtcResult nvrtc_result(const Child *child) {
    if (!child_succeeded(child) || !child->output.size)
        return (NvrtcResult){NVRTC_FAULTY, child_failure(child)};
    // A copy, since the driver wants a cubin aligned.
    return (NvrtcResult){(NvrtcEnd)child->output.data[0],
                         text_slice(child->output.data + 1, child->output.size - 1)};
}

NvrtcResult nvrtc_ask_version(const char *library) {
    NvrtcJob job = {.library = library};
    Child child = nvrtc_child(&job);
    children_run(&child, 1, VERSION_SECONDS);
    return nvrtc_result(&child);
}
