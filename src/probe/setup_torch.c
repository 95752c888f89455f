#include "archive/scan.h"
#include "os/child.h"
#include "os/file.h"
#include "probe/nvcc.h"
#include "probe/nvrtc.h"
#include "probe/setup.h"

// From site-packages up to the prefix of a conda environment, where its libraries are.
#define CONDA_PREFIX "../../.."

static CodeFiles read_libraries(const char *folder, Fleet fleet) {
    Diagnostics ignored = {0};
    Scan scan = {.diags = &ignored, .fleet = fleet, .skips_libraries = true};
    Strings paths = folder_find(path_join(folder, "lib"), "libtorch_cuda");
    strings_add_all(&paths, folder_find(path_join(folder, "lib"), "torch_cuda.dll"));
    scan_paths(&scan, paths);
    CodeFiles libraries = {0};
    FOR_EACH (file, scan.found)
        VEC_PUSH(libraries, file->code);
    return libraries;
}

// The NVRTC of PyTorch's own major version, in the folders where its packages put it; or NULL.
static const char *find_nvrtc(const char *site, const TorchSetup *torch) {
    int major = torch->cuda.major;
    Strings folders = {0};
    VEC_PUSH(folders, text_format("nvidia/cu%d/lib", major));
    VEC_PUSH(folders, "nvidia/cuda_nvrtc/lib");
    VEC_PUSH(folders, "torch/lib");
    if (torch->is_from_conda)
        VEC_PUSH(folders, CONDA_PREFIX "/lib");
    FOR_EACH (folder, folders) {
        const char *place = path_join(site, *folder);
        Strings found = folder_find(place, text_format("libnvrtc.so.%d", major));
        strings_add_all(&found, folder_find(place, text_format("nvrtc64_%d", major)));
        if (found.count)
            return found.items[0];
    }
    return NULL;
}

static BundledCompilers ask_nvrtc(const char *library) {
    BundledCompilers compilers = {0};
    if (!library)
        return compilers;
    NvrtcResult result = nvrtc_ask_version(library);
    if (result.end == NVRTC_COMPILED)
        VEC_PUSH(compilers, (BundledCompiler){library, version_of(result.text)});
    return compilers;
}

// Each variable replaces one of the programs that Triton brings.
static Strings find_ptxases(const char *site) {
    Strings programs = folder_find(path_join(site, "triton/backends/nvidia/bin"), "ptxas");
    FOR_EACH (program, programs) {
        const char *variable = "TRITON_PTXAS_PATH";
        if (text_starts(path_name(*program), "ptxas-blackwell"))
            variable = "TRITON_PTXAS_BLACKWELL_PATH";
        *program = text_or(env_get(variable), *program);
    }
    return programs;
}

static BundledCompilers ask_ptxases(Strings programs) {
    BundledCompilers compilers = {0};
    FOR_EACH (program, programs) {
        Child child = {.command = command_of(*program, "--version", NULL)};
        children_run(&child, 1, NVCC_SECONDS);
        const char *number = text_past(buffer_text(&child.output), "release ");
        BundledCompiler compiler = {.path = *program};
        if (child_succeeded(&child) && number && version_scan(&number, &compiler.version))
            VEC_PUSH(compilers, compiler);
    }
    return compilers;
}

TorchSetup setup_find_torch(const TorchInstall *install, const Toolkit *toolkit, Fleet fleet) {
    TorchSetup torch = {
        .version = install->full_version,
        .folder = install->folder,
        .release = install->release,
        .cuda = install->cuda,
    };
    if (!install->folder)
        return torch;
    torch_install_compare(install, toolkit->version, SEVERITY_ERROR, &torch.toolkit_faults);
    const char *site = path_parent(install->folder);
    torch.is_from_conda =
        folder_find(path_join(site, CONDA_PREFIX "/conda-meta"), "pytorch-").count > 0;
    torch.libraries = read_libraries(install->folder, fleet);
    if (version_known(torch.cuda)) {
        torch.nvrtcs = ask_nvrtc(find_nvrtc(site, &torch));
        torch.ptxases = ask_ptxases(find_ptxases(site));
    }
    return torch;
}
