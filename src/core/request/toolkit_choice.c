#include "core/request/toolkit_choice.h"

#include "core/probe/toolkit/nvcc.h"
#include "os/file.h"

static const char NO_NVCC_FIX[] =
    "install the CUDA toolkit, name its nvcc with --nvcc, or plan without one with --cuda X.Y";

static const struct {
    NvccSearch search;
    const char *builder;
} BUILDERS[] = {
    {SEARCH_ON_PATH, "a makefile"},
    {SEARCH_AS_CMAKE, "CMake"},
    {SEARCH_AS_TORCH, "PyTorch"},
};

typedef struct {
    const Options *options;
    const RequestHints *hints;
    const Policy *policy;
    Diagnostics *diags;
    Toolkit toolkit;
} ToolkitChoice;

// Returns false, and says nothing, when there is no working compiler at the location.
static bool ask_quietly(NvccLocation found, Toolkit *toolkit) {
    Diagnostics ignored = {0};
    return found.path && !found.is_missing &&
           nvcc_ask_with_root(found.path, found.clang_root, toolkit, &ignored);
}

// Warns when another kind of build would take a toolkit of another release.
static void compare_with_other_builds(ToolkitChoice *choice, NvccLocation chosen) {
    const Toolkit *own = &choice->toolkit;
    const char *last_seen = chosen.path;
    for (size_t i = 0; i < COUNT_OF(BUILDERS); i++) {
        NvccLocation found = nvcc_find(BUILDERS[i].search);
        if (!found.path || found.is_unseen)
            continue;
        if (path_same_file(found.path, chosen.path) || path_same_file(found.path, last_seen))
            continue;
        last_seen = found.path;
        Toolkit other;
        if (!ask_quietly(found, &other) || version_compare(other.version, own->version) == 0)
            continue;
        Diagnostic *warning = diag_add(choice->diags, "two-toolkits",
                                       "planned for %s (%s), but %s would take %s (%s, from %s)",
                                       toolkit_name(own), own->nvcc, BUILDERS[i].builder,
                                       toolkit_name(&other), other.nvcc, found.origin);
        warning->fix = "point CUDACXX, PATH and CUDA_HOME at one toolkit, or choose with --nvcc";
    }
}

static void take_stated_toolkit(ToolkitChoice *choice, Version stated) {
    choice->toolkit = toolkit_from_table(stated);
    if (release_find(stated))
        return;
    Diagnostic *warning =
        diag_add(choice->diags, "toolkit-assumed/newer",
                 "CUDA %s is newer than the built-in table; assumed that it builds what the "
                 "newest known release does",
                 version_text(stated));
    warning->fix = "name its nvcc with --nvcc";
}

// Returns false, and leaves the toolkit as it is, when there is no working compiler at the
// location.
static bool take_installed_toolkit(NvccLocation found, Toolkit *toolkit, Diagnostics *diags) {
    if (found.is_missing) {
        Diagnostic *error =
            diag_add(diags, "no-nvcc", "%s points to %s, but there is no such program",
                     found.origin, found.path);
        error->fix = NO_NVCC_FIX;
        return false;
    }
    Toolkit installed;
    if (!nvcc_ask_with_root(found.path, found.clang_root, &installed, diags))
        return false;
    *toolkit = installed;
    return true;
}

static void find_needed_toolkit(ToolkitChoice *choice, NvccSearch search) {
    NvccLocation found = nvcc_find(search);
    found.clang_root = choice->hints->build.clang_root;
    if (!found.path) {
        Diagnostic *error =
            diag_add(choice->diags, "no-nvcc", "no nvcc in %s", nvcc_search_text(search));
        error->fix = NO_NVCC_FIX;
        return;
    }
    if (!take_installed_toolkit(found, &choice->toolkit, choice->diags))
        return;
    if (!found.clang_root || !choice->toolkit.clang)
        compare_with_other_builds(choice, found);
    if (found.is_unseen) {
        Diagnostic *note = diag_add(choice->diags, "nvcc-unseen",
                                    "planned for %s, from %s, where CMake does not look",
                                    found.path, found.origin);
        note->fix = text_format("set CUDACXX=%s", text_shell_quoted(found.path));
    }
}

static void find_optional_toolkit(ToolkitChoice *choice, NvccSearch search) {
    NvccLocation found = nvcc_find(search);
    if (!found.path)
        return;
    Diagnostics trouble = {0};
    take_installed_toolkit(found, &choice->toolkit, &trouble);
    diag_merge_about(choice->diags, &trouble, "optional-toolkit");
}

static void take_named_toolkit(ToolkitChoice *choice) {
    Toolkit *toolkit = &choice->toolkit;
    NvccLocation found = nvcc_find_named(choice->options->nvcc, "--nvcc");
    found.clang_root = choice->hints->build.clang_root;
    if (!take_installed_toolkit(found, toolkit, choice->diags))
        return;
    Version stated = choice->policy->cuda;
    if (version_known(stated) && version_compare(stated, toolkit->version) != 0)
        diag_add(choice->diags, "toolkit-differs/inventory",
                 "the inventory states CUDA %s, but the compiler is %s; planned for the compiler",
                 version_text(stated), toolkit_name(toolkit));
}

// Finds an installed toolkit of this release. The toolkit that the build would take is tried first,
// so that another copy never displaces it.
static bool find_release(Version release, NvccSearch search, Toolkit *toolkit) {
    NvccLocations locations = {0};
    VEC_PUSH(locations, nvcc_find(search));
    NvccLocations others = nvcc_find_all(NULL, (Strings){0});
    FOR_EACH (other, others)
        VEC_PUSH(locations, *other);
    FOR_EACH (location, locations)
        if (ask_quietly(*location, toolkit) && version_compare(toolkit->version, release) == 0)
            return true;
    return false;
}

static void compare_stated_with_real(ToolkitChoice *choice, NvccSearch search, const char *about) {
    Version stated = choice->policy->cuda;
    NvccLocation found = nvcc_find(search);
    Toolkit real;
    if (!ask_quietly(found, &real) || version_compare(real.version, stated) == 0)
        return;
    Diagnostic *warning =
        diag_add_about(choice->diags, "toolkit-differs", about,
                       "planned for the stated CUDA %s, but a build on this machine takes %s (%s, "
                       "from %s)",
                       version_text(stated), toolkit_name(&real), found.path, found.origin);
    warning->fix = text_format("name the nvcc of CUDA %s with --nvcc, or state %s",
                               version_text(stated), version_text(real.version));
}

// `exec` builds here and now, so it looks for the stated release among those installed. For the
// other commands, --cuda means a toolkit on another machine. An inventory's `cuda:` is easily
// forgotten, so a note says when this machine has another release.
static void find_stated_toolkit(ToolkitChoice *choice, NvccSearch search) {
    Version stated = choice->policy->cuda;
    bool builds_here = choice->hints->build.runs_here;
    Toolkit installed;
    if (builds_here && find_release(stated, search, &installed)) {
        choice->toolkit = installed;
        return;
    }
    take_stated_toolkit(choice, stated);
    if (builds_here)
        compare_stated_with_real(choice, search, NULL);
    else if (choice->hints->needs_toolkit && !options_set_policy(choice->options, "cuda"))
        compare_stated_with_real(choice, search, "inventory");
}

static void compare_with_command(ToolkitChoice *choice, NvccLocation named, const Toolkit *real) {
    const Toolkit *planned = &choice->toolkit;
    if (!version_known(planned->version) || version_compare(planned->version, real->version) == 0)
        return;
    Diagnostic *warning = diag_add(
        choice->diags, "toolkit-differs", "planned for %s, but the build takes %s (%s, from %s)",
        toolkit_name(planned), toolkit_name(real), named.path, named.origin);
    warning->fix = "name one toolkit throughout; a folder that CMake has configured keeps its own";
}

static NvccSearch search_for(const RequestHints *hints) {
    if (!hints->reader || hints->build.configures_cmake)
        return SEARCH_AS_CMAKE;
    return hints->reader->nvcc;
}

Toolkit toolkit_choose(const Options *options, const RequestHints *hints, const Policy *policy,
                       Diagnostics *diags) {
    ToolkitChoice choice = {options, hints, policy, diags, toolkit_any()};
    NvccSearch search = search_for(hints);
    Toolkit of_build = {0};
    bool build_names_one = ask_quietly(hints->build.compiler, &of_build);
    bool is_stated_release =
        build_names_one && version_compare(policy->cuda, of_build.version) == 0;
    if (options->nvcc)
        take_named_toolkit(&choice);
    else if (version_known(policy->cuda) && !is_stated_release)
        find_stated_toolkit(&choice, search);
    else if (build_names_one)
        choice.toolkit = of_build;
    else if (hints->needs_toolkit)
        find_needed_toolkit(&choice, search);
    else if (hints->fleet != NEED_NO_MACHINE || options->local)
        find_optional_toolkit(&choice, search);
    if (build_names_one)
        compare_with_command(&choice, hints->build.compiler, &of_build);
    return choice.toolkit;
}
