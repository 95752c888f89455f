#include "probe/setup.h"

#include "archive/scan.h"
#include "os/file.h"

static CodeFiles read_torch_libraries(const char *folder) {
    Diagnostics ignored = {0};
    Scan scan = {.diags = &ignored};
    Strings libraries = folder_find(path_join(folder, "lib"), "libtorch_cuda");
    FOR_EACH (library, libraries)
        scan_path(&scan, *library);
    return scan.files;
}

static TorchSetup find_torch(const TorchInstall *install, const Toolkit *toolkit) {
    TorchSetup torch = {
        .version = install->full_version,
        .folder = install->folder,
        .release = install->release,
        .cuda = install->cuda,
    };
    torch_install_compare(install, toolkit->version, SEVERITY_ERROR, &torch.toolkit_faults);
    if (install->folder)
        torch.libraries = read_torch_libraries(install->folder);
    return torch;
}

static InheritedLists find_lists(void) {
    static const InheritedList VARIABLES[] = {
        {.name = "TORCH_CUDA_ARCH_LIST", .format = "torch"},
        {.name = "CUDAARCHS", .format = "cudaarchs"},
        {.name = "NVCC_PREPEND_FLAGS", .format = "gencode"},
        {.name = "NVCC_APPEND_FLAGS", .format = "gencode"},
    };
    InheritedLists lists = {0};
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        InheritedList list = VARIABLES[i];
        list.value = env_get(list.name);
        if (list.value)
            VEC_PUSH(lists, list);
    }
    return lists;
}

Setup setup_find(const SetupClues *clues) {
    Setup setup = {0};
    setup.toolkits = setup_find_toolkits(clues);
    setup.gpus = setup_find_gpus(clues->gpus, clues->toolkit);
    setup.torch = find_torch(clues->torch, &setup.toolkits.for_torch);
    setup.lists = find_lists();
    return setup;
}
