#include "commands/doctor/setup.h"

#include "core/consumer/nvcc_args.h"
#include "core/probe/system.h"
#include "core/probe/toolkit/nvcc.h"
#include "core/probe/toolkit/nvcc_compile.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "core/probe/toolkit/nvrtc.h"
#include "os/child.h"
#include "os/env.h"
#include "os/file.h"
#include "os/process.h"

enum { HOST_TEST_SECONDS = 120 };

static const char *default_host_compiler(void) {
    return system_kind() == SYSTEM_WINDOWS ? "cl.exe" : "gcc";
}

// The last -ccbin wins, wherever it stands: conda puts one into NVCC_PREPEND_FLAGS. It outranks
// NVCC_CCBIN, and names either a compiler or the folder that holds one.
static const char *chosen_host_compiler(const Toolkit *toolkit) {
    const char *named = env_get("NVCC_CCBIN");
    Strings words = nvcc_words(text_or(env_get("NVCC_PREPEND_FLAGS"), ""), NULL);
    strings_add_all(&words, nvcc_command(toolkit->nvcc));
    strings_add_all(&words, nvcc_words(text_or(env_get("NVCC_APPEND_FLAGS"), ""), NULL));
    Arguments arguments = nvcc_args_split(words);
    FOR_EACH (argument, arguments)
        if (text_is_among(argument->name, "-ccbin --compiler-bindir"))
            named = argument->value;
    if (!named)
        return default_host_compiler();
    const char *inside = path_join(named, default_host_compiler());
    return path_is_program(inside) ? inside : named;
}

// The compiler's own words for itself, or NULL. cl.exe has no --version, but always names itself.
static const char *ask_host_compiler_name(const char *compiler) {
    Child child = {.command = command_of(compiler, NULL)};
    if (system_kind() != SYSTEM_WINDOWS)
        VEC_PUSH(child.command, "--version");
    children_run(&child, 1, NVCC_SECONDS);
    return child_succeeded(&child) ? text_excerpt(buffer_text(&child.output)) : NULL;
}

static const char *fix_for_host_compiler(const char *cause, const char *name,
                                         const Toolkit *toolkit) {
    if (strstr(cause, "gpu architecture"))
        return "correct NVCC_APPEND_FLAGS or NVCC_PREPEND_FLAGS";
    if (system_kind() == SYSTEM_WINDOWS)
        return "nvcc needs the C++ build tools of a Visual Studio that it supports; work in their "
               "x64 Native Tools prompt, which puts cl.exe on PATH";
    bool lacks_a_file = strstr(cause, "No such file") || strstr(cause, "not found");
    if (name && lacks_a_file)
        return "install the missing part of the toolkit (cuda-cudart-dev, cuda-nvvm) or of the "
               "compiler (g++, libc6-dev)";
    const Release *release = release_find(toolkit->version);
    if (!release)
        return NULL;
    return text_format("it needs gcc %d or older, with its g++ (or clang %d or older); choose one "
                       "with CUDAHOSTCXX=g++-%d or nvcc -ccbin",
                       release->gcc, release->clang, release->gcc);
}

static void report_host_compiler_failure(const Child *compile, const char *name,
                                         const Toolkit *toolkit, Diagnostics *diags) {
    const char *missing = text_format("%s, which is missing", chosen_host_compiler(toolkit));
    Diagnostic *error =
        diag_add(diags, "host-compiler", "nvcc %s cannot compile an empty file with %s",
                 version_text(toolkit->version), text_or(name, missing));
    if (compile->end != CHILD_EXITED) {
        error->detail = child_failure(compile);
        error->fix = "reinstall the toolkit";
        return;
    }
    error->detail = nvcc_first_error(buffer_text(&compile->output));
    error->fix = fix_for_host_compiler(error->detail, name, toolkit);
}

// Sets *name to the host compiler's own words for itself, or NULL. An empty file is test enough:
// nvcc includes the runtime's headers, and those test the host compiler.
static bool host_compiler_works(const Toolkit *toolkit, const char **name, Diagnostics *diags) {
    *name = ask_host_compiler_name(chosen_host_compiler(toolkit));
    Child compile = nvcc_compile_nothing(toolkit->nvcc, HOST_TEST_SECONDS);
    if (child_succeeded(&compile))
        return true;
    report_host_compiler_failure(&compile, *name, toolkit, diags);
    return false;
}

static bool is_same_card(const Device *a, const Device *b) {
    if (*a->pci && *b->pci)
        return text_equal_nocase(a->pci, b->pci);
    if (*a->uuid && *b->uuid)
        return text_equal(a->uuid, b->uuid);
    return a->index == b->index;
}

static int card_position_among(Devices devices, const Device *wanted) {
    for (size_t i = 0; i < devices.count; i++)
        if (is_same_card(wanted, &devices.items[i]))
            return (int)i;
    return NO_INDEX;
}

static const char *text_or_null(const char *text) {
    return *text ? text : NULL;
}

static void list_cards(GpuSetup *setup, Devices all, Devices in_cuda_order) {
    FOR_EACH (device, all) {
        if (device->is_instance)
            continue;
        FoundGpu card = {
            .name = text_or_null(device->name),
            .pci = text_or_null(device->pci),
            .uuid = text_or_null(device->uuid),
            .cc = device->cc,
            .physical_index = device->index,
            .cuda_index = card_position_among(in_cuda_order, device),
        };
        VEC_PUSH(setup->cards, card);
    }
}

// A driver that has hung once is not asked again.
static DeviceList ask_cuda_runtime(const LocalGpus *gpus, const Toolkit *toolkit) {
    if (gpus->worst == PROBE_HUNG)
        return (DeviceList){.status.state = PROBE_HUNG};
    return cudart_devices(toolkit, DRIVER_SECONDS);
}

// A runtime that is absent is no fault, and the plan tells of a driver that is too old for it.
static bool is_runtime_fault(ProbeState state) {
    return state != PROBE_OK && state != PROBE_NO_LIBRARY && state != PROBE_OLD_DRIVER;
}

// NVML can work without libcuda, as in a container that was given only the driver's utilities.
static bool lacks_driver_library(const LocalGpus *gpus) {
    if (!gpus->all.count || gpus->worst == PROBE_HUNG)
        return false;
    return gpus->from_pci || !driver_library_loads(DRIVER_SECONDS);
}

static GpuSetup setup_find_gpus(const LocalGpus *gpus, const Toolkit *toolkit) {
    DeviceList runtime = ask_cuda_runtime(gpus, toolkit);
    ProbeState state = runtime.status.state;
    GpuSetup setup = {
        .visible = gpus_fleet(gpus),
        .driver = gpus->driver,
        .level = gpus->level,
        .has_cudart = state != PROBE_NO_LIBRARY,
        .cudart = runtime.status.runtime,
        .visible_devices = env_get_exact("CUDA_VISIBLE_DEVICES"),
        .device_order = env_get("CUDA_DEVICE_ORDER"),
        .order_from_runtime = state == PROBE_OK || !gpus->visible.count,
    };
    setup.lacks_driver_library = lacks_driver_library(gpus);
    if (!setup.driver.count)
        setup.driver = system_kernel_driver();
    list_cards(&setup, gpus->all, state == PROBE_OK ? runtime.devices : gpus->visible);

    if (gpus_failure_fix(gpus)) {
        // When the runtime found the GPUs, only NVML is broken, and CUDA programs do without it.
        if (!text_equal(gpus->source, "the CUDA runtime"))
            gpus_report_none(gpus, "the driver does not work", NULL, &setup.driver_faults);
    } else if (toolkit->nvcc && is_runtime_fault(state)) {
        setup.runtime_failure = text_copy(runtime.status.detail);
        setup.runtime_fix = gpus_failure_fix(&(LocalGpus){.worst = state});
    }
    return setup;
}

static bool is_chosen_nvcc(NvccLocation choice, const char *path) {
    return choice.path && path_same_file(choice.path, path);
}

static FoundNvcc ask_found_nvcc(const NvccLocation *location) {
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

static ToolkitSetup setup_find_toolkits(const char *named_nvcc, const Toolkit *chosen,
                                        const TorchInstall *torch) {
    ToolkitSetup setup = {.chosen = *chosen, .for_torch = *chosen};
    NvccLocation for_cmake = nvcc_find(SEARCH_AS_CMAKE);
    NvccLocation for_torch = nvcc_find(SEARCH_AS_TORCH);
    // A toolkit that the user named, by its path or by its release, stands for PyTorch's too.
    bool was_searched_for = setup.chosen.nvcc && !named_nvcc;

    NvccLocations locations = nvcc_find_all(named_nvcc, torch->search_path);
    FOR_EACH (location, locations) {
        FoundNvcc nvcc = ask_found_nvcc(location);
        nvcc.for_cmake = is_chosen_nvcc(for_cmake, nvcc.path);
        nvcc.for_torch = is_chosen_nvcc(for_torch, nvcc.path);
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

Setup setup_find(const char *named_nvcc, const Request *request, const TorchInstall *torch) {
    Setup setup = {.torch = *torch, .environment = env_all()};
    setup.toolkits = setup_find_toolkits(named_nvcc, &request->toolkit, torch);
    setup.gpus = setup_find_gpus(request->origin.local, &request->toolkit);
    return setup;
}
