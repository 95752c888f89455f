#include "commands/doctor/diagnosis.h"

#include "core/inventory/accept.h"
#include "core/plan/compile_rules.h"
#include "core/probe/python_sites.h"
#include "core/probe/system.h"
#include "core/probe/toolkit/nvcc.h"
#include "core/probe/toolkit/nvrtc.h"
#include "os/env.h"
#include "os/folder.h"
#include "os/process.h"

enum { OLDEST_NVRTC_MAJOR = 11, MOST_GROUPS_OF_EXTENSION = 6 };

static void add_toolkit_compiler(FoundCompilers *compilers, CudaTool kind, const char *path,
                                 const Toolkit *toolkit) {
    if (path_is_file(path))
        VEC_PUSH(*compilers,
                 (FoundCompiler){.kind = kind, .release = toolkit->version, .path = path});
}

// The loader may find an NVRTC of each major version, with a toolkit or without one.
static void add_loadable_nvrtcs(FoundCompilers *compilers, const Toolkit *toolkit) {
    Releases releases = releases_all();
    for (int major = OLDEST_NVRTC_MAJOR; major <= VEC_LAST(releases)->version.major; major++) {
        // From 11.2 on, the library's name has no minor version.
        const char *library = system_library_name((Version){major, 2}, "nvrtc");
        if (toolkit->nvcc && toolkit->version.major == major)
            library = system_library_to_load(toolkit, "nvrtc");
        NvrtcResult result = nvrtc_ask_version(library);
        if (result.end == NVRTC_COMPILED)
            VEC_PUSH(*compilers, (FoundCompiler){.kind = CUDA_TOOL_NVRTC,
                                                 .release = version_of(result.text),
                                                 .path = library});
    }
}

// The variable names the program or its toolkit. Packages pass over a program that does not answer.
static void add_compiler_of_variable(FoundCompilers *compilers, const CompileRule *rule) {
    FoundCompiler compiler = {
        .kind = compiler_titled(rule->compiler),
        .path = env_get(rule->variable),
        .variable = rule->variable,
    };
    if (!compiler.path)
        return;
    FOR_EACH (known, *compilers)
        if (text_equal(known->variable, rule->variable))
            return;
    if (path_is_folder(compiler.path))
        compiler.path =
            path_join(path_join(compiler.path, "bin"), program_file_name(rule->compiler));
    Child child = {.command = command_of(compiler.path, "--version", NULL)};
    children_run(&child, 1, NVCC_SECONDS);
    const char *number = text_past(buffer_text(&child.output), "release ");
    if (child_succeeded(&child) && number && version_scan(&number, &compiler.release))
        VEC_PUSH(*compilers, compiler);
}

static FoundCompilers find_machine_compilers(const Toolkit *toolkit) {
    FoundCompilers compilers = {0};
    if (toolkit->nvcc) {
        const char *ptxas = path_join(path_join(toolkit->root, "bin"), program_file_name("ptxas"));
        add_toolkit_compiler(&compilers, CUDA_TOOL_NVCC, toolkit->nvcc, toolkit);
        add_toolkit_compiler(&compilers, CUDA_TOOL_PTXAS, ptxas, toolkit);
        add_toolkit_compiler(&compilers, CUDA_TOOL_NVJITLINK,
                             system_library_to_load(toolkit, "nvJitLink"), toolkit);
    }
    add_loadable_nvrtcs(&compilers, toolkit);
    CompileRules rules = compile_rules_all();
    FOR_EACH (rule, rules)
        if ((*rule)->variable)
            add_compiler_of_variable(&compilers, *rule);
    return compilers;
}

// The top of the environment that has this site-packages.
static const char *prefix_of_site(const char *site) {
    const char *above = path_parent(path_parent(site));
    return system_kind() == SYSTEM_WINDOWS ? above : path_parent(above);
}

static void add_folder_once(Strings *folders, const char *folder) {
    FOR_EACH (known, *folders)
        if (path_same_file(*known, folder))
            return;
    if (path_is_folder(folder))
        VEC_PUSH(*folders, folder);
}

// conda's base holds the other environments and their packages, which are left out.
static void add_conda_environment(Strings *folders, const char *prefix) {
    if (!path_is_folder(path_join(prefix, "envs"))) {
        add_folder_once(folders, prefix);
        return;
    }
    Strings names = {0};
    folder_list(prefix, &names);
    FOR_EACH (name, names)
        if (!text_is_among(*name, "envs pkgs"))
            add_folder_once(folders, path_join(prefix, *name));
}

// Wheels also install programs and libraries beside site-packages. The rest of the prefix is left
// out, since an environment may have been made in a project's own folder.
static void add_virtual_environment(Strings *folders, const char *prefix, const char *site) {
    add_folder_once(folders,
                    system_kind() == SYSTEM_WINDOWS ? site : path_parent(path_parent(site)));
    add_folder_once(folders,
                    path_join(prefix, system_kind() == SYSTEM_WINDOWS ? "Scripts" : "bin"));
}

static Strings folders_of_environment(const TorchInstall *torch) {
    Strings folders = {0};
    bool covers_torch = !torch->folder;
    FOR_EACH (site, torch->search_path) {
        if (!python_is_site(*site))
            continue;
        covers_torch = covers_torch || text_equal(path_parent(torch->folder), *site);
        const char *prefix = prefix_of_site(*site);
        if (path_is_folder(path_join(prefix, "conda-meta")))
            add_conda_environment(&folders, prefix);
        else if (path_is_file(path_join(prefix, "pyvenv.cfg")))
            add_virtual_environment(&folders, prefix, *site);
        else
            add_folder_once(&folders, *site);
    }
    if (!covers_torch)
        add_folder_once(&folders, torch->folder);
    return folders;
}

// The largest of PyTorch's libraries stands for its kernels in the report.
static void pick_torch_kernels(EnvironmentCheck *environment) {
    const InspectedFile *largest = NULL;
    FOR_EACH (file, environment->inspection.files)
        if (file->library && file->library->maker == MAKER_PYTORCH &&
            (!largest || file->check.bytes > largest->check.bytes))
            largest = file;
    if (!largest)
        return;
    environment->torch_targets = largest->check.targets;
    for (size_t group = 0; group < largest->check.outcomes.count; group++)
        VEC_PUSH(environment->torch_kernels, file_outcome(largest, group));
}

// A folder without GPU code is no news here, and the plan has made some of the same assumptions.
static void keep_new_findings(Diagnostics *diags, const Diagnostics *found) {
    Diagnostics kept = diag_like(diags);
    FOR_EACH (entry, *found) {
        bool is_new = !text_equal(entry->about, "one-path");
        FOR_EACH (known, *diags)
            if (text_equal(known->message, entry->message) &&
                text_equal(known->place, entry->place))
                is_new = false;
        if (is_new)
            VEC_PUSH(kept, *entry);
    }
    diag_merge(diags, &kept);
}

EnvironmentCheck environment_check(const Setup *setup, const Request *request, Diagnostics *diags) {
    EnvironmentCheck environment = {.folders = folders_of_environment(&setup->torch)};
    if (!environment.folders.count || !request->fleet.count)
        return (EnvironmentCheck){0};
    FoundCompilers machine = find_machine_compilers(&setup->toolkits.for_torch);
    Diagnostics found = diag_like(diags);
    environment.inspection = check_paths(
        &(CheckOrder){.paths = environment.folders, .machine = &machine}, request, &found);
    keep_new_findings(diags, &found);
    pick_torch_kernels(&environment);
    return environment;
}

// The "311" of lib/python3.11/site-packages/torch, or "" where the path does not tell.
static const char *python_digits_of(const char *torch_folder) {
    const char *name = path_name(path_parent(path_parent(torch_folder)));
    const char *release = text_or(text_after(name, "python"), "");
    return strings_join(text_words(release, "."), "");
}

// torch.utils.cpp_extension.load() has a folder for each extension in these. By default there is
// one for each Python and CUDA, such as py311_cu130.
static Strings extension_cache_folders(const TorchInstall *torch) {
    Strings folders = {0};
    const char *named = env_get("TORCH_EXTENSIONS_DIR");
    if (named)
        VEC_PUSH(folders, named);
    if (named || !folder_for_caches())
        return folders;
    const char *root = path_join(folder_for_caches(), "torch_extensions");
    if (system_kind() == SYSTEM_WINDOWS)
        root = path_join(root, "torch_extensions/Cache");
    const char *ending = text_format("_cu%d%d", torch->cuda.major, torch->cuda.minor);
    Strings all = folder_find(root, text_format("py%s", python_digits_of(torch->folder)));
    FOR_EACH (folder, all)
        if (text_ends(*folder, ending))
            VEC_PUSH(folders, *folder);
    return folders;
}

static void report_stale_extension(const InspectedFile *file, Diagnostics *diags) {
    Strings described = {0};
    FindingGroups groups = {0};
    FOR_EACH (outcome, file->check.outcomes) {
        if (outcome_runs(outcome))
            continue;
        VEC_PUSH(described, group_describe(outcome->group));
        VEC_PUSH(groups, finding_group_of(outcome->group));
    }
    if (!groups.count)
        return;
    const char *path = file->found->location.path;
    Diagnostic *entry = diag_add(diags, "stale-extension",
                                 "this cached extension of PyTorch holds %s, and does not serve %s",
                                 targets_text(file->check.targets),
                                 strings_sentence(described, "and", MOST_GROUPS_OF_EXTENSION));
    entry->place = path;
    entry->groups = groups;
    entry->detail =
        "the cache has no architecture in its key, so nodes that share it can load each\n"
        "other's builds: give each kind of node a TORCH_EXTENSIONS_DIR of its own";
    entry->fix = text_format("rm -r %s", text_shell_quoted(path_absolute(path_parent(path))));
}

void extension_cache_check(const Setup *setup, const Request *request, Diagnostics *diags) {
    if (!version_known(setup->torch.cuda) || !request->fleet.count)
        return;
    CheckOrder order = {.skips_libraries = true};
    Strings caches = extension_cache_folders(&setup->torch);
    FOR_EACH (cache, caches) {
        Strings names = {0};
        folder_list(*cache, &names);
        // The fix removes the folder, so nothing counts but what load() leaves: NAME/NAME.so, or
        // NAME/NAME_v1.so, beside a build.ninja.
        FOR_EACH (name, names) {
            const char *folder = path_join(*cache, *name);
            Strings files = folder_find(folder, *name);
            FOR_EACH (file, files)
                if ((text_ends(*file, ".so") || text_ends(*file, ".pyd")) &&
                    path_is_file(path_join(folder, "build.ninja")))
                    VEC_PUSH(order.paths, *file);
        }
    }
    if (!order.paths.count)
        return;
    // load() builds an extension again when its flags have changed, so no failure here is certain.
    Diagnostics as_if_loaded = {0};
    Inspection inspection = check_paths(&order, request, &as_if_loaded);
    FOR_EACH (file, inspection.files)
        report_stale_extension(file, diags);
}
