#include "core/probe/torch_install.h"

#include "core/probe/python_sites.h"
#include "os/child.h"
#include "os/file.h"

enum { PYTHON_SECONDS = 20 };

// The first entry of sys.path is the current folder, which a build will not have. An editable
// install is not on the path, so the import system is asked where torch would come from.
static const char SEARCH_PATH_SCRIPT[] =
    "import sys\n"
    "sys.path[:] = [p for p in sys.path if p]\n"
    "import importlib.util, os\n"
    "spec = importlib.util.find_spec('torch')\n"
    "found = [os.path.dirname(os.path.dirname(spec.origin))] if spec and spec.origin else []\n"
    "for p in found + sys.path: sys.stdout.buffer.write(b'path:' + os.fsencode(p) + b'\\n')\n";

static Strings ask_interpreter(const char *python, Diagnostics *diags) {
    Child child = {.command = command_of(python, "-c", SEARCH_PATH_SCRIPT, NULL)};
    children_run(&child, 1, PYTHON_SECONDS);
    if (child.end != CHILD_EXITED) {
        Diagnostic *warning =
            diag_add(diags, "python-failed", "%s %s", python, child_failure(&child));
        warning->fix = "name the release with --torch X.Y";
    }
    Strings folders = {0};
    Strings lines = text_words(buffer_text(&child.output), "\r\n");
    FOR_EACH (line, lines) {
        const char *folder = text_after(*line, "path:");
        if (folder)
            VEC_PUSH(folders, folder);
    }
    return folders;
}

// An environment that was copied from another machine has its packages, but no working python.
static Strings search_path_of_environment(const char *prefix, const char *python,
                                          Diagnostics *diags) {
    Strings folders = {0};
    if (path_is_program(python))
        folders = ask_interpreter(python, diags);
    return folders.count ? folders : python_sites_under(prefix);
}

// On Windows a venv keeps its python in Scripts, and conda at the top of the environment.
static Strings search_path_of_prefix(const char *prefix, Diagnostics *diags) {
    const char *python = NULL;
    Strings insides = text_words("bin Scripts .", " ");
    FOR_EACH (inside, insides) {
        python = path_join(path_join(prefix, *inside), program_file_name("python"));
        if (path_is_program(python))
            break;
    }
    return search_path_of_environment(prefix, python, diags);
}

static Strings search_path_of_interpreter(const char *python, Diagnostics *diags) {
    const char *prefix = path_parent(python);
    if (!path_is_folder(path_join(prefix, "Lib")))
        prefix = path_parent(prefix);
    return search_path_of_environment(prefix, python, diags);
}

static Strings search_path_of_named(const char *named, Diagnostics *diags) {
    const char *python = path_find_program(named);
    if (python)
        return search_path_of_interpreter(python, diags);
    if (!path_exists(named))
        diag_bad_input(diags, "--python", text_format("there is no interpreter '%s'", named),
                       "give the path of a python, or of an environment's folder");
    return search_path_of_prefix(named, diags);
}

static Strings search_path_of_active(Diagnostics *diags) {
    if (env_get("VIRTUAL_ENV"))
        return search_path_of_prefix(env_get("VIRTUAL_ENV"), diags);
    const char *python = text_or(path_find_program("python"), path_find_program("python3"));
    if (python)
        return search_path_of_interpreter(python, diags);
    if (env_get("CONDA_PREFIX"))
        return search_path_of_prefix(env_get("CONDA_PREFIX"), diags);
    return (Strings){0};
}

// The value in `cuda: Optional[str] = '12.1'`, or "".
static const char *assigned_text(Strings lines, const char *name) {
    FOR_EACH (line, lines) {
        const char *rest = text_after(*line, name);
        if (!rest || !is_one_of(*rest, " :="))
            continue;
        const char *quote = strpbrk(rest, "'\"");
        if (quote)
            return text_until(quote + 1, "'\"");
    }
    return "";
}

// Returns false when the folder holds no PyTorch.
static bool read_torch_package(const char *package, TorchInstall *torch) {
    const char *text = file_text(path_join(package, "version.py"));
    if (!text)
        return false;
    Strings lines = text_words(text, "\r\n");
    const char *version = assigned_text(lines, "__version__");
    const char *cursor = version;
    if (!version_scan(&cursor, &torch->release))
        return false;
    torch->folder = package;
    torch->full_version = version;
    torch->cuda = version_of(assigned_text(lines, "cuda"));
    return true;
}

TorchInstall torch_install_find(const char *python, Diagnostics *diags) {
    TorchInstall torch = {0};
    torch.search_path = python ? search_path_of_named(python, diags) : search_path_of_active(diags);
    FOR_EACH (folder, torch.search_path)
        if (read_torch_package(path_join(*folder, "torch"), &torch))
            break;
    return torch;
}

void torch_install_compare(const TorchInstall *torch, Version toolkit, Diagnostics *diags) {
    if (!torch->folder || !version_known(toolkit))
        return;
    if (!version_known(torch->cuda))
        diag_add(diags, "torch-without-cuda",
                 "PyTorch %s was built without CUDA, and cannot load a CUDA extension",
                 torch->full_version)
            ->fix = "install a CUDA build of PyTorch";
    else if (torch->cuda.major != toolkit.major)
        diag_add(diags, "torch-cuda-differs",
                 "PyTorch %s was built with CUDA %s, but the toolkit is %s; it refuses to build "
                 "extensions across major versions",
                 torch->full_version, version_text(torch->cuda), version_text(toolkit))
            ->fix = text_format(
            "point CUDA_HOME at a CUDA %d toolkit, or install a PyTorch built with CUDA %d",
            torch->cuda.major, toolkit.major);
}
