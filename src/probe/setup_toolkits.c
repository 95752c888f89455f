#include "os/file.h"
#include "probe/host_compiler.h"
#include "probe/nvcc.h"
#include "probe/nvcc_find.h"
#include "probe/nvrtc.h"
#include "probe/setup.h"

static bool is_chosen(NvccLocation choice, const char *path) {
    return choice.path && path_same_file(choice.path, path);
}

static FoundNvcc ask_nvcc(const NvccLocation *location) {
    FoundNvcc nvcc = {.path = location->path, .origin = location->origin};
    Diagnostics faults = {0};
    if (!nvcc_ask(location->path, &nvcc.toolkit, &faults)) {
        nvcc.toolkit = (Toolkit){0};
        nvcc.failure = faults.items[0].message;
    }
    return nvcc;
}

static void try_chosen_toolkit(ToolkitSetup *setup) {
    setup->host_compiler_works =
        host_compiler_works(&setup->chosen, &setup->host_compiler, &setup->host_compiler_faults);
    NvrtcResult nvrtc = nvrtc_ask_version(nvrtc_job_for(&setup->chosen).library);
    if (nvrtc.end == NVRTC_COMPILED)
        setup->nvrtc = version_of(nvrtc.text);
    else
        setup->nvrtc_failure = nvrtc.text;
}

ToolkitSetup setup_find_toolkits(const SetupClues *clues) {
    ToolkitSetup setup = {.chosen = *clues->toolkit, .for_torch = *clues->toolkit};
    NvccLocation for_cmake = nvcc_find(SEARCH_AS_CMAKE);
    NvccLocation for_torch = nvcc_find(SEARCH_AS_TORCH);
    // A toolkit that the user named, by its path or by its release, stands for PyTorch's too.
    bool was_searched_for = setup.chosen.nvcc && !clues->named_nvcc;

    NvccLocations locations = nvcc_find_all(clues->named_nvcc, clues->torch->search_path);
    FOR_EACH (location, locations) {
        FoundNvcc nvcc = ask_nvcc(location);
        nvcc.for_cmake = is_chosen(for_cmake, nvcc.path);
        nvcc.for_torch = is_chosen(for_torch, nvcc.path);
        if (nvcc.for_torch && !nvcc.failure && was_searched_for)
            setup.for_torch = nvcc.toolkit;
        VEC_PUSH(setup.nvccs, nvcc);
    }
    if (for_torch.is_missing) {
        setup.dangling_variable = for_torch.origin;
        setup.dangling_path = for_torch.path;
    }
    if (setup.chosen.nvcc)
        try_chosen_toolkit(&setup);
    return setup;
}
