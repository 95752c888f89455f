#include "core/probe/toolkit/nvcc.h"

#include "base/arena.h"
#include "base/map.h"
#include "core/consumer/clang.h"
#include "core/probe/system.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "os/file.h"
#include "os/path.h"

// The lines of a cache entry. The stamp is that of the real nvcc, which may be behind a wrapper.
enum { ENTRY_VERSION, ENTRY_TARGETS, ENTRY_ROOT, ENTRY_STAMP, ENTRY_LINES };

// The questions that are put to nvcc side by side. The dry run is only for a wrapper.
enum { ASK_LIST, ASK_HELP, ASK_DRY_RUN, ASK_COUNT };

const char *nvcc_under(const char *root) {
    return path_join(path_join(root, "bin"), program_file_name("nvcc"));
}

Strings nvcc_command(const char *nvcc) {
    Strings command = command_of(nvcc, "-x", "cu", NULL);
    const char *host_compiler = env_get("CUDAHOSTCXX");
    if (host_compiler)
        VEC_PUSH(command, text_format("-ccbin=%s", host_compiler));
    return command;
}

const char *nvcc_first_error(const char *log) {
    Strings lines = text_words(log, "\r\n");
    const char *last = "it gave no reason";
    FOR_EACH (line, lines) {
        if (text_starts(*line, NVCC_STEP_MARK))
            continue;
        if (text_find_nocase(*line, "error") || strstr(*line, "fatal"))
            return text_excerpt(*line);
        last = *line;
    }
    return text_excerpt(last);
}

static void report_nvcc_failure(const char *nvcc, const char *what, Diagnostics *diags) {
    Diagnostic *error = diag_add(diags, "nvcc-failed", "%s %s", nvcc, what);
    error->fix = "name a working nvcc with --nvcc, or plan without one with --cuda X.Y";
}

// Returns what --version printed, or NULL on failure.
static const char *ask_version(const char *compiler, Diagnostics *diags) {
    Child child = {.command = command_of(compiler, "--version", NULL)};
    children_run(&child, 1, NVCC_SECONDS);
    if (child_succeeded(&child))
        return buffer_text(&child.output);
    report_nvcc_failure(compiler, child_failure(&child), diags);
    return NULL;
}

static bool read_version(const char *answer, Toolkit *toolkit, Diagnostics *diags) {
    const char *number = text_past(answer, "release ");
    if (number && version_scan(&number, &toolkit->version))
        return true;
    const char *what =
        text_format("does not answer --version as nvcc does, but with '%s'", text_excerpt(answer));
    report_nvcc_failure(toolkit->nvcc, what, diags);
    return false;
}

// --list-gpu-code leaves out the `a` and `f` targets, and came only with CUDA 11.1.
static Targets listed_targets(const Child *list) {
    Targets targets = {0};
    if (!child_succeeded(list))
        return targets;
    Strings lines = text_words(buffer_text(&list->output), "\r\n");
    FOR_EACH (line, lines) {
        Target target;
        if (target_parse(*line, &target) && target.kind == CODE_CUBIN)
            targets_add(&targets, target);
    }
    return targets;
}

// The help text quotes every target, as 'sm_90a'.
static Targets quoted_targets(const Child *help) {
    Targets targets = {0};
    if (!child_succeeded(help))
        return targets;
    const char *cursor = text_past(buffer_text(&help->output), "'sm_");
    while (cursor) {
        Target target;
        if (target_scan(&cursor, &target) && *cursor == '\'')
            targets_add(&targets, target);
        cursor = text_past(cursor, "'sm_");
    }
    return targets;
}

// The list decides which capabilities there are, and the help text adds their variants.
static Targets read_targets(const Child *list, const Child *help, Version version) {
    Targets with_variants = quoted_targets(help);
    if (!with_variants.count)
        with_variants = toolkit_from_table(version).targets;
    Targets targets = listed_targets(list);
    if (!targets.count)
        return with_variants;
    FOR_EACH (variant, with_variants) {
        Target plain = {CODE_CUBIN, variant->cc, VARIANT_PLAIN};
        if (targets_contain(targets, plain))
            targets_add(&targets, *variant);
    }
    return targets;
}

// A real nvcc has its profile beside it. A wrapper script, or ccache, has to be asked.
static bool is_real_nvcc(const char *nvcc) {
    const char *real = path_real(nvcc);
    if (!real || !text_equal_nocase(path_name(real), program_file_name("nvcc")))
        return false;
    return path_exists(path_join(path_parent(real), "nvcc.profile"));
}

// A dry run names the folder of the nvcc that a wrapper ends in.
static const char *nvcc_behind(const char *wrapper, const Child *dry_run) {
    const char *here = text_past(buffer_text(&dry_run->output), NVCC_STEP_MARK " _HERE_=");
    if (!here)
        return wrapper;
    const char *nvcc = path_join(text_until(here, "\r\n"), program_file_name("nvcc"));
    if (!path_exists(nvcc))
        return wrapper;
    return nvcc;
}

static const char *root_of(const char *nvcc) {
    return path_parent(path_parent(text_or(path_real(nvcc), nvcc)));
}

static bool ask_targets(Toolkit *toolkit, Diagnostics *diags) {
    const char *nvcc = toolkit->nvcc;
    Child children[ASK_COUNT] = {
        [ASK_LIST] = {.command = command_of(nvcc, "--list-gpu-code", NULL)},
        [ASK_HELP] = {.command = command_of(nvcc, "--help", NULL)},
        [ASK_DRY_RUN] = {.command = command_of(nvcc, "--dryrun", "-x", "cu", "-c",
                                               NVCC_DRY_RUN_INPUT, NULL)},
    };
    size_t count = is_real_nvcc(nvcc) ? ASK_DRY_RUN : ASK_COUNT;
    children_run(children, count, NVCC_SECONDS);
    for (size_t i = 0; i < count; i++) {
        if (children[i].end != CHILD_EXITED) {
            report_nvcc_failure(nvcc, child_failure(&children[i]), diags);
            return false;
        }
    }
    toolkit->targets = read_targets(&children[ASK_LIST], &children[ASK_HELP], toolkit->version);
    toolkit->root = root_of(nvcc_behind(nvcc, &children[ASK_DRY_RUN]));
    return true;
}

static void remember_toolkit(const char *key, const Toolkit *toolkit) {
    cache_put(key, text_format("%s\n%s\n%s\n%s", version_text(toolkit->version),
                               targets_text(toolkit->targets), toolkit->root,
                               file_stamp(nvcc_under(toolkit->root))));
}

static bool recall_toolkit(const char *key, Toolkit *toolkit) {
    Strings lines = text_fields(text_or(cache_get(key), ""), '\n');
    if (lines.count != ENTRY_LINES)
        return false;
    const char *root = lines.items[ENTRY_ROOT];
    if (!text_equal(lines.items[ENTRY_STAMP], file_stamp(nvcc_under(root))))
        return false;
    toolkit->version = version_of(lines.items[ENTRY_VERSION]);
    toolkit->targets = targets_from_text(lines.items[ENTRY_TARGETS]);
    toolkit->root = root;
    return true;
}

// `answer` is what a wrapper said to --version, and NULL for a real nvcc. What a wrapper runs can
// change while its file stays the same, so its answer is in the key.
static bool query_nvcc(const char *nvcc, const char *answer, Toolkit *toolkit, Diagnostics *diags) {
    *toolkit = (Toolkit){.nvcc = nvcc};
    const char *key = text_format("toolkit\n%s\n%s", file_stamp(nvcc), text_or(answer, ""));
    if (recall_toolkit(key, toolkit))
        return true;
    if (!answer)
        answer = ask_version(nvcc, diags);
    if (!answer || !read_version(answer, toolkit, diags) || !ask_targets(toolkit, diags))
        return false;
    remember_toolkit(key, toolkit);
    return true;
}

// clang builds with the tools of a CUDA toolkit, for the targets that both of them know.

static const char *architecture_option(Target target) {
    return text_format("--cuda-gpu-arch=%s", target_name(target_as(target, CODE_CUBIN)));
}

// With -### clang shows its steps and runs none. It has no option that lists its CUDA targets.
static Child ask_about(const char *clang, Target target) {
    return (Child){.command = command_of(clang, "-###", "-x", "cuda", "-c", "-nocudainc",
                                         "-nocudalib", "--no-cuda-version-check",
                                         architecture_option(target), "-", NULL)};
}

// Some releases exit with 0 after refusing a target, so a target counts as known only if a step
// builds it.
static bool has_step_for(const Child *child, Target target) {
    const char *step = text_format("\"-target-cpu\" \"%s\"", target_name(target));
    return strstr(buffer_text(&child->output), step) != NULL;
}

// The step that packs the images names each one, in the words of an older or a newer fatbinary.
static bool has_step_with_ptx(const Child *child) {
    const char *steps = buffer_text(&child->output);
    return strstr(steps, "profile=compute_") || strstr(steps, "kind=ptx");
}

// The answer is what clang builds when it is given each of the cubins that it knows.
static bool ask_clang_targets(const char *clang, Targets offered, Targets *built,
                              Diagnostics *diags) {
    Child *children = arena_array(offered.count, sizeof *children);
    for (size_t i = 0; i < offered.count; i++)
        children[i] = ask_about(clang, offered.items[i]);
    children_run(children, offered.count, NVCC_SECONDS);
    for (size_t i = 0; i < offered.count; i++) {
        if (children[i].end != CHILD_EXITED) {
            Diagnostic *error =
                diag_add(diags, "nvcc-failed", "%s %s", clang, child_failure(&children[i]));
            error->fix = "name a working compiler with --nvcc";
            return false;
        }
        if (!has_step_for(&children[i], offered.items[i]))
            continue;
        targets_add(built, offered.items[i]);
        if (has_step_with_ptx(&children[i]))
            targets_add(built, target_as(offered.items[i], CODE_PTX));
    }
    return true;
}

// Makes clang the compiler of the toolkit, and leaves only the targets that clang knows.
static bool clang_take_over(const char *clang, Version release, Toolkit *toolkit,
                            Diagnostics *diags) {
    const char *key = text_format("clang builds\n%s\n%s\n%s", file_stamp(clang),
                                  version_text(release), targets_text(toolkit->targets));
    Targets built = {0};
    const char *entry = cache_get(key);
    if (entry)
        built = targets_from_text(entry);
    else if (ask_clang_targets(clang, toolkit->targets, &built, diags))
        cache_put(key, targets_text(built));
    else
        return false;
    FOR_EACH (target, toolkit->targets)
        if (!targets_contain(built, *target))
            targets_add(&toolkit->unknown_to_clang, *target);
    toolkit->targets = targets_of_kind(built, CODE_CUBIN);
    toolkit->clang_adds_ptx = targets_of_kind(built, CODE_PTX).count > 0;
    toolkit->clang = clang;
    toolkit->clang_version = release;
    return true;
}

static bool ask_clang(const char *clang, Version release, const char *root, Toolkit *toolkit,
                      Diagnostics *diags) {
    NvccLocation found = nvcc_find_for_clang(root);
    if (!found.path) {
        Diagnostic *error =
            diag_add(diags, "no-nvcc", "%s needs a CUDA toolkit, and there is none", clang);
        error->fix = "install one, or name its folder in CUDAToolkit_ROOT";
        return false;
    }
    // In conda's layout, CMake records a folder with a link to nvcc, through which nvcc cannot
    // work.
    const char *nvcc = found.path;
    if (is_real_nvcc(nvcc))
        nvcc = path_real(nvcc);
    const char *answer = ask_version(nvcc, diags);
    if (!answer || !query_nvcc(nvcc, answer, toolkit, diags))
        return false;
    return clang_take_over(clang, release, toolkit, diags);
}

bool nvcc_ask_with_root(const char *compiler, const char *clang_root, Toolkit *toolkit,
                        Diagnostics *diags) {
    if (is_real_nvcc(compiler))
        return query_nvcc(compiler, NULL, toolkit, diags);
    *toolkit = (Toolkit){.nvcc = compiler};
    const char *answer = ask_version(compiler, diags);
    if (!answer)
        return false;
    const char *number = text_past(answer, "clang version ");
    Version release;
    if (number && version_scan(&number, &release))
        return ask_clang(compiler, release, clang_root, toolkit, diags);
    return query_nvcc(compiler, answer, toolkit, diags);
}

bool nvcc_ask(const char *compiler, Toolkit *toolkit, Diagnostics *diags) {
    return nvcc_ask_with_root(compiler, NULL, toolkit, diags);
}

// clang wants the headers and nvvm under one folder, which in conda's layout is not the root.
// Debian has no such folder, and its clang knows that layout by itself.
static const char *cuda_path_of(const Toolkit *toolkit) {
    Strings folders = command_of(toolkit->root, NULL);
    Strings includes = system_toolkit_includes(toolkit);
    FOR_EACH (include, includes)
        VEC_PUSH(folders, path_parent(*include));
    FOR_EACH (folder, folders)
        if (path_exists(path_join(*folder, "include/cuda.h")) &&
            path_exists(path_join(*folder, "nvvm")))
            return *folder;
    return NULL;
}

// The path before the word "error" is long, and says nothing.
static const char *first_error(const char *log) {
    const char *message = text_past(log, "error: ");
    if (!message)
        return nvcc_first_error(log);
    return text_excerpt(text_until(message, "\r\n"));
}

// Even for an empty file, clang reads the toolkit's headers through wrappers of its own.
const char *clang_why_unusable(const Toolkit *toolkit, Target target) {
    const char *key = text_format("clang works\n%s\n%s", file_stamp(toolkit->clang),
                                  file_stamp(nvcc_under(toolkit->root)));
    if (cache_get(key))
        return NULL;
    Child child = {.command = command_of(toolkit->clang, "-x", "cuda", "--cuda-device-only",
                                         "-fsyntax-only", architecture_option(target), "-", NULL)};
    const char *cuda_path = cuda_path_of(toolkit);
    if (cuda_path)
        VEC_PUSH(child.command, text_format("--cuda-path=%s", cuda_path));
    children_run(&child, 1, NVCC_SECONDS);
    if (child.end != CHILD_EXITED)
        return child_failure(&child);
    if (!child_succeeded(&child))
        return first_error(buffer_text(&child.output));
    cache_put(key, "");
    return NULL;
}

// The toolkit has no nvcc where the compiler does not work.
static const Toolkit *ask_once(const char *compiler, const char *clang_root) {
    static Map answers;
    const char *key = text_format("%s\n%s", compiler, text_or(clang_root, ""));
    Toolkit *toolkit = map_get(&answers, key);
    if (toolkit)
        return toolkit;
    Arena *outer = arena_use(arena_lasting());
    toolkit = arena_alloc(sizeof *toolkit);
    NvccLocation found = nvcc_find_named(text_copy(compiler), "the command");
    if (found.is_missing || !nvcc_ask_with_root(found.path, clang_root, toolkit, &(Diagnostics){0}))
        toolkit->nvcc = NULL;
    map_set(&answers, text_copy(key), toolkit);
    arena_use(outer);
    return toolkit;
}

const Toolkit *compiler_of_command(Strings command, const char *directory) {
    const char *compiler = command.items[0];
    if (path_has_folder(compiler) && !path_is_absolute(compiler))
        compiler = path_join(directory, compiler);
    const char *clang_root = clang_cuda_path(command);
    if (clang_root && !path_is_absolute(clang_root))
        clang_root = path_join(directory, clang_root);
    const Toolkit *toolkit = ask_once(compiler, clang_root);
    return toolkit->nvcc ? toolkit : NULL;
}
