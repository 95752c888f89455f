#include "probe/nvcc.h"

#include "os/file.h"
#include "probe/cache.h"

Strings nvcc_command(const char *nvcc) {
    Strings command = command_of(nvcc, "-x", "cu", NULL);
    if (env_get("CUDAHOSTCXX"))
        VEC_PUSH(command, text_format("-ccbin=%s", env_get("CUDAHOSTCXX")));
    return command;
}

const char *nvcc_first_error(const char *log) {
    Strings lines = text_words(log, "\n");
    const char *last = "it gave no reason";
    FOR_EACH (line, lines) {
        if (text_starts(*line, "#$"))
            continue;
        if (strcasestr(*line, "error") || strstr(*line, "fatal"))
            return text_excerpt(*line);
        last = *line;
    }
    return text_excerpt(last);
}

static bool report_failure(const char *nvcc, const char *what, Diagnostics *diags) {
    diag_error(diags, STATUS_MACHINE, "nvcc-failed", "%s %s", nvcc, what)->fix =
        "name a working nvcc with --nvcc, or plan without one with --cuda X.Y";
    return false;
}

static const char *ask_version(const char *nvcc, Version *version, Diagnostics *diags) {
    Child child = {.command = command_of(nvcc, "--version", NULL)};
    children_run(&child, 1, NVCC_SECONDS);
    const char *output = buffer_text(&child.output), *number = text_past(output, "release ");
    if (child_succeeded(&child) && number && version_scan(&number, version))
        return output;
    report_failure(nvcc,
                   child_succeeded(&child)
                       ? text_format("does not answer --version as nvcc does, but with '%s'",
                                     text_excerpt(output))
                       : child_failure(&child),
                   diags);
    return NULL;
}

// The list option leaves out `a` and `f` targets, and came only with 11.1; the help text quotes
// all.
static Targets read_targets(const Child *list, const Child *help, Version version) {
    Targets listed = {0}, quoted = {0};
    Target target;
    Strings words = text_words(child_succeeded(list) ? buffer_text(&list->output) : "", "\n");
    FOR_EACH (word, words)
        if (target_parse(*word, &target) && target.kind == CODE_CUBIN)
            targets_add(&listed, target);
    const char *text = child_succeeded(help) ? buffer_text(&help->output) : "";
    while ((text = text_past(text, "'sm_")))
        if (target_scan(&text, &target) && *text == '\'')
            targets_add(&quoted, target);
    Targets others = quoted.count ? quoted : toolkit_from_table(version).targets;
    if (!listed.count)
        return others;
    FOR_EACH (other, others)
        if (targets_contain(listed, (Target){CODE_CUBIN, other->cc, VARIANT_PLAIN}))
            targets_add(&listed, *other);
    return listed;
}

// A real nvcc has its profile beside it. A wrapper script, or ccache, has to be asked.
static bool is_real_nvcc(const char *nvcc) {
    const char *real = path_real(nvcc);
    return real && text_equal(path_name(real), "nvcc") &&
           path_exists(text_format("%s.profile", real));
}

static const char *read_root(const char *nvcc, const Child *dry_run) {
    const char *here = dry_run ? text_past(buffer_text(&dry_run->output), "#$ _HERE_=") : NULL;
    const char *real = here ? path_real(path_join(text_until(here, "\n"), "nvcc")) : NULL;
    real = real ? real : path_real(nvcc);
    return path_parent(path_parent(real ? real : nvcc));
}

static bool ask_targets(Toolkit *toolkit, Diagnostics *diags) {
    const char *nvcc = toolkit->nvcc;
    Child children[] = {
        {.command = command_of(nvcc, "--list-gpu-code", NULL)},
        {.command = command_of(nvcc, "--help", NULL)},
        {.command = command_of(nvcc, "--dryrun", "-x", "cu", "-c", "/dev/null", NULL)},
    };
    bool is_real = is_real_nvcc(nvcc);
    size_t count = COUNT_OF(children) - is_real;
    children_run(children, count, NVCC_SECONDS);
    for (size_t i = 0; i < count; i++)
        if (children[i].end != CHILD_EXITED)
            return report_failure(nvcc, child_failure(&children[i]), diags);
    toolkit->targets = read_targets(&children[0], &children[1], toolkit->version);
    toolkit->root = read_root(nvcc, is_real ? NULL : &children[2]);
    return true;
}

static const char *real_nvcc_stamp(const char *root) {
    return file_stamp(path_join(root, "bin/nvcc"));
}

// An entry is the version, the targets, the root, and the stamp of the real nvcc behind a wrapper.
static bool recall(const char *key, Toolkit *toolkit) {
    const char *entry = cache_get(key);
    Strings fields = text_fields(entry ? entry : "", '\n');
    if (fields.count != 4 || !text_equal(fields.items[3], real_nvcc_stamp(fields.items[2])))
        return false;
    toolkit->targets = targets_from_text(fields.items[1]);
    toolkit->version = version_of(fields.items[0]);
    toolkit->root = fields.items[2];
    return true;
}

bool nvcc_ask(const char *nvcc, Toolkit *toolkit, Diagnostics *diags) {
    *toolkit = (Toolkit){.nvcc = nvcc};
    // What a wrapper runs can change while its file stays the same, so its answer is in the key.
    const char *answer = is_real_nvcc(nvcc) ? "" : ask_version(nvcc, &toolkit->version, diags);
    if (!answer)
        return false;
    const char *key = text_format("toolkit\n%s\n%s", file_stamp(nvcc), answer);
    if (recall(key, toolkit))
        return true;
    if ((!*answer && !ask_version(nvcc, &toolkit->version, diags)) || !ask_targets(toolkit, diags))
        return false;
    cache_put(key, text_format("%s\n%s\n%s\n%s", version_text(toolkit->version),
                               targets_text(toolkit->targets), toolkit->root,
                               real_nvcc_stamp(toolkit->root)));
    return true;
}
