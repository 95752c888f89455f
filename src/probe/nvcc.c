#include "probe/nvcc.h"

#include "os/file.h"
#include "probe/cache.h"
#include "probe/clang.h"
#include "probe/nvcc_find.h"

// The lines of a cache entry. The stamp is that of the real nvcc, which may be behind a wrapper.
enum { ENTRY_VERSION, ENTRY_TARGETS, ENTRY_ROOT, ENTRY_STAMP, ENTRY_LINES };

// The questions that are put to nvcc side by side. Only a wrapper is asked the last.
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

static void report_failure(const char *nvcc, const char *what, Diagnostics *diags) {
    Diagnostic *error = diag_error(diags, STATUS_MACHINE, "nvcc-failed", "%s %s", nvcc, what);
    error->fix = "name a working nvcc with --nvcc, or plan without one with --cuda X.Y";
}

// Returns what --version printed, or NULL on failure.
static const char *ask_version(const char *compiler, Diagnostics *diags) {
    Child child = {.command = command_of(compiler, "--version", NULL)};
    children_run(&child, 1, NVCC_SECONDS);
    if (child_succeeded(&child))
        return buffer_text(&child.output);
    report_failure(compiler, child_failure(&child), diags);
    return NULL;
}

static bool read_version(const char *answer, Toolkit *toolkit, Diagnostics *diags) {
    const char *number = text_past(answer, "release ");
    if (number && version_scan(&number, &toolkit->version))
        return true;
    const char *what =
        text_format("does not answer --version as nvcc does, but with '%s'", text_excerpt(answer));
    report_failure(toolkit->nvcc, what, diags);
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
    size_t count = ASK_COUNT;
    if (is_real_nvcc(nvcc))
        count = ASK_DRY_RUN;
    children_run(children, count, NVCC_SECONDS);
    for (size_t i = 0; i < count; i++) {
        if (children[i].end != CHILD_EXITED) {
            report_failure(nvcc, child_failure(&children[i]), diags);
            return false;
        }
    }
    toolkit->targets = read_targets(&children[ASK_LIST], &children[ASK_HELP], toolkit->version);
    toolkit->root = root_of(nvcc_behind(nvcc, &children[ASK_DRY_RUN]));
    return true;
}

static void remember(const char *key, const Toolkit *toolkit) {
    cache_put(key, text_format("%s\n%s\n%s\n%s", version_text(toolkit->version),
                               targets_text(toolkit->targets), toolkit->root,
                               file_stamp(nvcc_under(toolkit->root))));
}

static bool recall(const char *key, Toolkit *toolkit) {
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
static bool ask_nvcc(const char *nvcc, const char *answer, Toolkit *toolkit, Diagnostics *diags) {
    *toolkit = (Toolkit){.nvcc = nvcc};
    const char *key = text_format("toolkit\n%s\n%s", file_stamp(nvcc), text_or(answer, ""));
    if (recall(key, toolkit))
        return true;
    if (!answer)
        answer = ask_version(nvcc, diags);
    if (!answer || !read_version(answer, toolkit, diags) || !ask_targets(toolkit, diags))
        return false;
    remember(key, toolkit);
    return true;
}

static bool ask_clang(const char *clang, Version release, const char *root, Toolkit *toolkit,
                      Diagnostics *diags) {
    NvccLocation found = nvcc_find_for_clang(root);
    if (!found.path) {
        Diagnostic *error = diag_error(diags, STATUS_MACHINE, "no-nvcc",
                                       "%s needs a CUDA toolkit, and there is none", clang);
        error->fix = "install one, or name its folder in CUDAToolkit_ROOT";
        return false;
    }
    // In conda's layout, CMake records a folder with a link to nvcc, through which nvcc cannot
    // work.
    const char *nvcc = found.path;
    if (is_real_nvcc(nvcc))
        nvcc = path_real(nvcc);
    const char *answer = ask_version(nvcc, diags);
    if (!answer || !ask_nvcc(nvcc, answer, toolkit, diags))
        return false;
    return clang_take_over(clang, release, toolkit, diags);
}

bool nvcc_ask_with_root(const char *compiler, const char *clang_root, Toolkit *toolkit,
                        Diagnostics *diags) {
    if (is_real_nvcc(compiler))
        return ask_nvcc(compiler, NULL, toolkit, diags);
    *toolkit = (Toolkit){.nvcc = compiler};
    const char *answer = ask_version(compiler, diags);
    if (!answer)
        return false;
    Version release;
    if (clang_read_version(answer, &release))
        return ask_clang(compiler, release, clang_root, toolkit, diags);
    return ask_nvcc(compiler, answer, toolkit, diags);
}

bool nvcc_ask(const char *compiler, Toolkit *toolkit, Diagnostics *diags) {
    return nvcc_ask_with_root(compiler, NULL, toolkit, diags);
}
