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

Setup setup_find(const SetupClues *clues) {
    Setup setup = {0};
    setup.toolkits = setup_find_toolkits(clues);
    setup.gpus = setup_find_gpus(clues->gpus, clues->toolkit);
    setup.torch = find_torch(clues->torch, &setup.toolkits.for_torch);
    setup.environment = env_all();
    return setup;
}
