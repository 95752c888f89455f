// The steps of a session that find the toolkit and PyTorch.
#include "cli/session.h"

#include "consumer/torch_releases.h"
#include "os/file.h"
#include "probe/nvcc.h"

static const char NO_NVCC_FIX[] =
    "install the CUDA toolkit, name its nvcc with --nvcc, or plan without one with --cuda X.Y";

// Warns when another kind of build would take a toolkit of another release.
static void compare_with_search(Session *session, NvccSearch search, const char *builder) {
    const Toolkit *own = &session->request.toolkit;
    NvccLocation found = nvcc_find(search);
    if (!found.path || found.is_missing || path_same_file(found.path, own->nvcc))
        return;
    Toolkit other;
    Diagnostics ignored = {0};
    if (!nvcc_ask(found.path, &other, &ignored))
        return;
    if (version_compare(other.version, own->version) == 0)
        return;
    Diagnostic *warning = diag_warning(
        &session->diags, "two-toolkits", "planned for %s (%s), but %s would take %s (%s, from %s)",
        toolkit_name(own), own->nvcc, builder, toolkit_name(&other), other.nvcc, found.origin);
    warning->fix = "point CUDACXX, PATH and CUDA_HOME at one toolkit, or choose with --nvcc";
}

static void take_stated_toolkit(Session *session, Version stated) {
    session->request.toolkit = toolkit_from_table(stated);
    if (release_find(stated))
        return;
    Diagnostic *warning =
        diag_warning(&session->diags, "toolkit-assumed",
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
            diag_error(diags, STATUS_MACHINE, "no-nvcc",
                       "%s points to %s, but there is no such program", found.origin, found.path);
        error->fix = NO_NVCC_FIX;
        return false;
    }
    Toolkit installed;
    if (!nvcc_ask(found.path, &installed, diags))
        return false;
    *toolkit = installed;
    return true;
}

static void find_needed_toolkit(Session *session, NvccSearch search) {
    NvccLocation found = nvcc_find(search);
    if (!found.path) {
        Diagnostic *error =
            diag_error(&session->diags, STATUS_MACHINE, "no-nvcc",
                       "no nvcc in CUDACXX, PATH, CUDA_PATH, CUDA_HOME or /usr/local/cuda");
        error->fix = NO_NVCC_FIX;
        return;
    }
    if (!take_installed_toolkit(found, &session->request.toolkit, &session->diags))
        return;
    if (search == SEARCH_AS_TORCH)
        compare_with_search(session, SEARCH_AS_CMAKE, "CMake");
    else
        compare_with_search(session, SEARCH_AS_TORCH, "PyTorch");
}

static void find_optional_toolkit(Session *session, NvccSearch search) {
    NvccLocation found = nvcc_find(search);
    if (!found.path)
        return;
    Diagnostics trouble = {0};
    take_installed_toolkit(found, &session->request.toolkit, &trouble);
    diag_merge(&session->diags, &trouble, SEVERITY_NOTE);
}

void session_find_toolkit(Session *session, NvccSearch search, ToolkitNeed need) {
    if (session_met_bad_input(session))
        return;
    Request *request = &session->request;
    const char *named = session->options->nvcc;
    request->toolkit = toolkit_any();
    if (version_known(request->policy.cuda))
        take_stated_toolkit(session, request->policy.cuda);
    else if (named)
        take_installed_toolkit(nvcc_find_named(named, "--nvcc"), &request->toolkit,
                               &session->diags);
    else if (need == TOOLKIT_NEEDED)
        find_needed_toolkit(session, search);
    else
        find_optional_toolkit(session, search);
}

static Version find_installed_torch(Session *session, TorchRole role) {
    const char *python = session->options->python;
    TorchInstall torch = torch_install_find(python, &session->diags);
    if (role == TORCH_READS_THE_LIST || version_known(torch.cuda))
        torch_install_compare(&torch, session->request.toolkit.version, SEVERITY_WARNING,
                              &session->diags);
    if (!torch.folder && (role == TORCH_READS_THE_LIST || python)) {
        Diagnostic *note =
            diag_note(&session->diags, "torch-assumed",
                      "found no PyTorch; assumed a release that accepts every entry");
        note->fix = "name it with --torch X.Y or --python PATH";
    }
    return torch.release;
}

Version session_find_torch(Session *session, TorchRole role) {
    Version release = session->request.policy.torch;
    if (!version_known(release) && session_is_sound(session))
        release = find_installed_torch(session, role);
    if (version_known(release) && !torch_is_known(release))
        diag_note(&session->diags, "torch-assumed",
                  "PyTorch %s is newer than the built-in table; assumed that it accepts what the "
                  "newest known release does",
                  version_text(release));
    return release;
}
