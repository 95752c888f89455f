// The steps of a session that find the toolkit and PyTorch.
#include "cli/session.h"

#include "consumer/torch_releases.h"
#include "os/file.h"
#include "probe/nvcc.h"

static void warn_if_orders_differ(Session *session, SearchOrder order) {
    const Toolkit *own = &session->request.toolkit;
    NvccLocation found = nvcc_find(order == ORDER_CMAKE ? ORDER_TORCH : ORDER_CMAKE);
    Toolkit other;
    if (!found.path || found.is_missing || path_same_file(found.path, own->nvcc) ||
        !nvcc_ask(found.path, &other, &(Diagnostics){0}) ||
        version_compare(other.version, own->version) == 0)
        return;
    diag_warning(&session->diags, "two-toolkits",
                 "planned for %s (%s), but %s would take %s (%s, from %s)", toolkit_name(own),
                 own->nvcc, order == ORDER_CMAKE ? "PyTorch" : "CMake", toolkit_name(&other),
                 other.nvcc, found.origin)
        ->fix = "point CUDACXX, PATH and CUDA_HOME at one toolkit, or choose with --nvcc";
}

void session_find_toolkit(Session *session, SearchOrder order, ToolkitNeed need) {
    const char *named = session->options->nvcc;
    Toolkit *toolkit = &session->request.toolkit;
    Version stated = session->request.policy.cuda;
    if (session_met_bad_input(session))
        return;
    if (version_known(stated)) {
        *toolkit = toolkit_from_table(stated);
        if (!release_find(stated))
            diag_warning(&session->diags, "toolkit-assumed",
                         "CUDA %s is newer than the built-in table; assumed that it builds what "
                         "the newest known release does",
                         version_text(stated))
                ->fix = "name its nvcc with --nvcc";
        return;
    }
    NvccLocation found = named ? nvcc_find_named(named, "--nvcc") : nvcc_find(order);
    Diagnostics own = {0};
    const char *fix =
        "install the CUDA toolkit, name its nvcc with --nvcc, or plan without one with --cuda X.Y";
    if (found.is_missing)
        diag_error(&own, STATUS_MACHINE, "no-nvcc", "%s points to %s, but there is no such program",
                   found.origin, found.path)
            ->fix = fix;
    else if (!found.path && need == TOOLKIT_NEEDED)
        diag_error(&own, STATUS_MACHINE, "no-nvcc",
                   "no nvcc in CUDACXX, PATH, CUDA_PATH, CUDA_HOME or /usr/local/cuda")
            ->fix = fix;
    if (!found.path || found.is_missing || !nvcc_ask(found.path, toolkit, &own))
        *toolkit = toolkit_any();
    else if (!named && need == TOOLKIT_NEEDED)
        warn_if_orders_differ(session, order);
    diag_merge(&session->diags, &own,
               named || need == TOOLKIT_NEEDED ? SEVERITY_ERROR : SEVERITY_NOTE);
}

Version session_find_torch(Session *session, bool is_the_reader) {
    Version release = session->request.policy.torch;
    if (!version_known(release) && session_is_sound(session)) {
        TorchInstall torch = torch_install_find(session->options->python, &session->diags);
        release = torch.release;
        if (is_the_reader || version_known(torch.cuda))
            torch_install_compare(&torch, session->request.toolkit.version, SEVERITY_WARNING,
                                  &session->diags);
        if (!torch.folder && (is_the_reader || session->options->python))
            diag_note(&session->diags, "torch-assumed",
                      "found no PyTorch; assumed a release that accepts every entry")
                ->fix = "name it with --torch X.Y or --python PATH";
    }
    if (version_known(release) && !torch_is_known(release))
        diag_note(&session->diags, "torch-assumed",
                  "PyTorch %s is newer than the built-in table; assumed that it accepts what the "
                  "newest known release does",
                  version_text(release));
    return release;
}
