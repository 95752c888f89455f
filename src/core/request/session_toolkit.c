// The steps of a session that find the toolkit.
#include "core/request/session.h"

#include "commands/exec/named_nvcc.h"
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

// Returns false, and says nothing, when there is no working compiler at the location.
static bool ask_quietly(NvccLocation found, Toolkit *toolkit) {
    Diagnostics ignored = {0};
    return found.path && !found.is_missing &&
           nvcc_ask_with_root(found.path, found.clang_root, toolkit, &ignored);
}

// Warns when another kind of build would take a toolkit of another release.
static void compare_with_other_builds(Session *session, NvccLocation chosen) {
    const Toolkit *own = &session->request.toolkit;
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
        Diagnostic *warning = diag_add(&session->diags, "two-toolkits",
                                       "planned for %s (%s), but %s would take %s (%s, from %s)",
                                       toolkit_name(own), own->nvcc, BUILDERS[i].builder,
                                       toolkit_name(&other), other.nvcc, found.origin);
        warning->fix = "point CUDACXX, PATH and CUDA_HOME at one toolkit, or choose with --nvcc";
    }
}

static void take_stated_toolkit(Session *session, Version stated) {
    session->request.toolkit = toolkit_from_table(stated);
    if (release_find(stated))
        return;
    Diagnostic *warning =
        diag_add(&session->diags, "toolkit-assumed/newer",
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

static void find_needed_toolkit(Session *session, NvccSearch search) {
    NvccLocation found = nvcc_find(search);
    found.clang_root = named_nvcc_clang_root(session_steps(session->options));
    if (!found.path) {
        Diagnostic *error =
            diag_add(&session->diags, "no-nvcc", "no nvcc in %s", nvcc_search_text(search));
        error->fix = NO_NVCC_FIX;
        return;
    }
    if (!take_installed_toolkit(found, &session->request.toolkit, &session->diags))
        return;
    if (!found.clang_root || !session->request.toolkit.clang)
        compare_with_other_builds(session, found);
    if (found.is_unseen) {
        Diagnostic *note = diag_add(&session->diags, "nvcc-unseen",
                                    "planned for %s, from %s, where CMake does not look",
                                    found.path, found.origin);
        note->fix = text_format("set CUDACXX=%s", text_shell_quoted(found.path));
    }
}

static void find_optional_toolkit(Session *session, NvccSearch search) {
    NvccLocation found = nvcc_find(search);
    if (!found.path)
        return;
    Diagnostics trouble = {0};
    take_installed_toolkit(found, &session->request.toolkit, &trouble);
    diag_merge_about(&session->diags, &trouble, "optional-toolkit");
}

static void take_named_toolkit(Session *session) {
    Toolkit *toolkit = &session->request.toolkit;
    NvccLocation found = nvcc_find_named(session->options->nvcc, "--nvcc");
    found.clang_root = named_nvcc_clang_root(session_steps(session->options));
    if (!take_installed_toolkit(found, toolkit, &session->diags))
        return;
    Version stated = session->overruled_cuda;
    if (version_known(stated) && version_compare(stated, toolkit->version) != 0)
        diag_add(&session->diags, "toolkit-differs/inventory",
                 "the inventory states CUDA %s, but the compiler is %s; planned for the compiler",
                 version_text(stated), toolkit_name(toolkit));
}

// The one that the build would take comes first, so that an equal release never displaces it.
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

static void compare_stated_with_real(Session *session, NvccSearch search, const char *about) {
    Version stated = session->request.policy.cuda;
    NvccLocation found = nvcc_find(search);
    Toolkit real;
    if (!ask_quietly(found, &real) || version_compare(real.version, stated) == 0)
        return;
    Diagnostic *warning =
        diag_add_about(&session->diags, "toolkit-differs", about,
                       "planned for the stated CUDA %s, but a build on this machine takes %s (%s, "
                       "from %s)",
                       version_text(stated), toolkit_name(&real), found.path, found.origin);
    warning->fix = text_format("name the nvcc of CUDA %s with --nvcc, or state %s",
                               version_text(stated), version_text(real.version));
}

// `exec` builds here and now, so it looks for the stated release among those installed. For the
// other commands --cuda means a toolkit elsewhere, while an inventory's `cuda:` may be forgotten.
static void find_stated_toolkit(Session *session, NvccSearch search, ToolkitNeed need) {
    Version stated = session->request.policy.cuda;
    bool builds_here = session->options->command == COMMAND_EXEC;
    Toolkit installed;
    if (builds_here && find_release(stated, search, &installed)) {
        session->request.toolkit = installed;
        return;
    }
    take_stated_toolkit(session, stated);
    if (builds_here)
        compare_stated_with_real(session, search, NULL);
    else if (need == TOOLKIT_NEEDED && !options_set_policy(session->options, "cuda"))
        compare_stated_with_real(session, search, "inventory");
}

// `exec` serves any build, but its command may show which kind this one is.
static NvccSearch search_of_command(const Options *options, NvccSearch usual) {
    Steps steps = session_steps(options);
    FOR_EACH (step, steps)
        if (step->tool == TOOL_CMAKE_CONFIGURE)
            return SEARCH_AS_CMAKE;
    return usual;
}

// The command of `exec` may name a compiler, which then outranks those of the environment.
static NvccLocation ask_compiler_of_command(const Options *options, Toolkit *toolkit) {
    NvccLocation found = named_nvcc_find(session_steps(options));
    if (!ask_quietly(found, toolkit))
        return (NvccLocation){0};
    return found;
}

static void compare_with_command(Session *session, NvccLocation named, const Toolkit *real) {
    const Toolkit *planned = &session->request.toolkit;
    if (!version_known(planned->version) || version_compare(planned->version, real->version) == 0)
        return;
    Diagnostic *warning = diag_add(
        &session->diags, "toolkit-differs", "planned for %s, but the build takes %s (%s, from %s)",
        toolkit_name(planned), toolkit_name(real), named.path, named.origin);
    warning->fix = "name one toolkit throughout; a folder that CMake has configured keeps its own";
}

void session_find_toolkit(Session *session, NvccSearch search, ToolkitNeed need) {
    if (session_met_bad_input(session))
        return;
    search = search_of_command(session->options, search);
    session->request.toolkit = toolkit_any();
    Toolkit of_command = {0};
    NvccLocation named = ask_compiler_of_command(session->options, &of_command);
    Version stated = session->request.policy.cuda;
    bool has_stated_release = named.path && version_compare(stated, of_command.version) == 0;
    if (version_known(stated) && !has_stated_release)
        find_stated_toolkit(session, search, need);
    else if (session->options->nvcc)
        take_named_toolkit(session);
    else if (named.path)
        session->request.toolkit = of_command;
    else if (need == TOOLKIT_NEEDED)
        find_needed_toolkit(session, search);
    else
        find_optional_toolkit(session, search);
    if (named.path)
        compare_with_command(session, named, &of_command);
}
