#include "probe/torch_install.h"

#include "os/child.h"
#include "os/file.h"

enum { PYTHON_SECONDS = 20 };

// The first entry of sys.path is the current folder, which a build will not have. An editable
// install is not on the path, so the import system is asked where torch would come from.
static const char SCRIPT[] =
    "import sys\n"
    "sys.path[:] = [p for p in sys.path if p]\n"
    "import importlib.util, os\n"
    "spec = importlib.util.find_spec('torch')\n"
    "found = [os.path.dirname(os.path.dirname(spec.origin))] if spec and spec.origin else []\n"
    "for p in found + sys.path: print('path:' + p)\n";

static Strings ask_interpreter(const char *python, Diagnostics *diags) {
    Strings folders = {0};
    Child child = {.command = command_of(python, "-c", SCRIPT, NULL)};
    children_run(&child, 1, PYTHON_SECONDS);
    if (child.end != CHILD_EXITED)
        diag_warning(diags, "python-failed", "%s %s", python, child_failure(&child))->fix =
            "name the release with --torch X.Y";
    Strings lines = text_words(buffer_text(&child.output), "\n");
    FOR_EACH (line, lines)
        if (text_starts(*line, "path:"))
            VEC_PUSH(folders, text_after(*line, "path:"));
    return folders;
}

// An environment that was copied from another machine has its packages, but no working python.
static Strings search_environment(const char *prefix, const char *python, Diagnostics *diags) {
    Strings folders = path_is_program(python) ? ask_interpreter(python, diags) : (Strings){0};
    if (!folders.count) {
        folders = folder_find(path_join(prefix, "lib"), "python3");
        FOR_EACH (folder, folders)
            *folder = path_join(*folder, "site-packages");
    }
    return folders;
}

static Strings search_path_of(const char *named, Diagnostics *diags) {
    const char *python = named ? path_find_program(named) : NULL;
    const char *prefix = named ? named : env_get("VIRTUAL_ENV");
    if (!prefix) {
        python = path_find_program("python");
        python = python ? python : path_find_program("python3");
        prefix = env_get("CONDA_PREFIX");
    }
    if (python)
        return search_environment(path_parent(path_parent(python)), python, diags);
    if (named && !path_exists(named))
        diag_bad_input(diags, "--python", text_format("there is no interpreter '%s'", named),
                       "give the path of a python, or of an environment's folder");
    return prefix ? search_environment(prefix, path_join(prefix, "bin/python"), diags)
                  : (Strings){0};
}

// The value in `cuda: Optional[str] = '12.1'`, or "".
static const char *assigned_text(Strings lines, const char *name) {
    FOR_EACH (line, lines) {
        const char *rest = text_after(*line, name), *quote = strpbrk(*line, "'\"");
        if (rest && is_one_of(*rest, " :=") && quote)
            return text_until(quote + 1, "'\"");
    }
    return "";
}

TorchInstall torch_install_find(const char *python, Diagnostics *diags) {
    TorchInstall torch = {.search_path = search_path_of(python, diags)};
    FOR_EACH (folder, torch.search_path) {
        const char *text = file_text(path_join(*folder, "torch/version.py"));
        Strings lines = text_words(text ? text : "", "\n");
        const char *version = assigned_text(lines, "__version__"), *cursor = version;
        if (version_scan(&cursor, &torch.release)) {
            torch.folder = path_join(*folder, "torch");
            torch.full_version = version;
            torch.cuda = version_of(assigned_text(lines, "cuda"));
            break;
        }
    }
    return torch;
}

void torch_install_compare(const TorchInstall *torch, Version toolkit, Severity severity,
                           Diagnostics *diags) {
    Diagnostics found = {0};
    if (!torch->folder || !version_known(toolkit))
        return;
    if (!version_known(torch->cuda))
        diag_warning(&found, "torch-without-cuda",
                     "PyTorch %s was built without CUDA, and cannot load a CUDA extension",
                     torch->full_version)
            ->fix = "install a CUDA build of PyTorch";
    else if (torch->cuda.major != toolkit.major)
        diag_error(&found, STATUS_UNSERVED, "torch-cuda-differs",
                   "PyTorch %s was built with CUDA %s, but the toolkit is %s; it refuses to build "
                   "extensions across major versions",
                   torch->full_version, version_text(torch->cuda), version_text(toolkit))
            ->fix = text_format(
            "point CUDA_HOME at a CUDA %d toolkit, or install a PyTorch built with CUDA %d",
            torch->cuda.major, toolkit.major);
    diag_merge(diags, &found, severity);
}
