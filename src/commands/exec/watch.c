#include "commands/exec/watch.h"

#include "commands/exec/evidence/changes.h"
#include "core/consumer/nvcc_args.h"
#include "core/inventory/accept.h"
#include "core/probe/toolkit/nvcc.h"
#include "core/report/output.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/compiles/compile_command.h"

enum { MOST_WATCHED_TOOLS = 5000 };

static const char BRIEF_BUILD_TOOLS[] = "make gmake ninja";
static const char *const WATCHED_NAME_STARTS[] = {
    "nvcc", "make", "gmake", "mingw32-make", "ninja", "samu", "python", "pip", "uv", "setup.py",
};

static bool is_watched_name(const char *name) {
    for (size_t i = 0; i < COUNT_OF(WATCHED_NAME_STARTS); i++)
        if (text_starts_nocase(name, WATCHED_NAME_STARTS[i]))
            return true;
    return false;
}

// The copy is in the current arena.
static Strings copy_of_strings(Strings strings) {
    Strings copy = {0};
    FOR_EACH (text, strings)
        VEC_PUSH(copy, text_copy(*text));
    return copy;
}

static const char *variable_of_process(const Descendant *process, const char *name) {
    return text_or(assigned_value(process->environment, name), "");
}

// The verdict will be on the output, as `unserved` or as `partial`.
static bool is_loss_accepted(const Watch *watch, const WatchedCompile *compile,
                             const Group *group) {
    Diagnostics graded = {.grading = watch->grading};
    FindingGroup named = finding_group_of(group);
    Strings codes = text_words("unserved partial compile-loses-group", " ");
    FindingSubject source = {.file = compile->source};
    FindingSubject output = {.file = compile->output};
    FOR_EACH (code, codes)
        if (diag_reason_to_accept(&graded, *code, &source, &named) ||
            diag_reason_to_accept(&graded, *code, &output, &named))
            return true;
    return false;
}

static bool compile_loses(const WatchedCompile *compile, const Outcome *planned) {
    Outcome outcome =
        outcome_of_targets(compile->targets, compile->toolkit->version, planned->group);
    return outcome_runs(planned) && !outcome_runs(&outcome);
}

Strings watch_groups_lost_by(const Watch *watch, const WatchedCompile *compile) {
    Strings lost = {0};
    FOR_EACH (planned, watch->plan->outcomes)
        if (compile_loses(compile, planned) && !is_loss_accepted(watch, compile, planned->group))
            VEC_PUSH(lost, group_describe(planned->group));
    return lost;
}

// The output may yet be linked into any file or package, so every entry for the group counts.
static bool may_accept_loss_of(const Watch *watch, const Group *group) {
    FindingGroup named = finding_group_of(group);
    FindingSubject unknown = {0};
    FOR_EACH (entry, watch->grading.accepted) {
        Acceptance anywhere = {.groups = entry->groups, .code = entry->code};
        if (acceptance_covers(&anywhere, "unserved", &unknown, &named) ||
            acceptance_covers(&anywhere, "partial", &unknown, &named))
            return true;
    }
    return false;
}

// Whether the finished build would fail, whatever the output becomes a part of.
static bool is_loss_final(const Watch *watch, const WatchedCompile *compile) {
    Diagnostics graded = {.grading = watch->grading};
    if (diag_severity_of(&graded, "partial", NULL) != SEVERITY_ERROR && !watch->grading.is_strict)
        return false;
    FOR_EACH (planned, watch->plan->outcomes)
        if (compile_loses(compile, planned) && !may_accept_loss_of(watch, planned->group))
            return true;
    return false;
}

// Such code is meant for some GPUs alone, so only the whole build tells whether a group is lost.
static bool is_one_of_alternatives(const Watch *watch, const WatchedCompile *compile) {
    return compile->is_one_image || targets_are_specialised(compile->targets) ||
           watch->request->consumer.builds_alternatives;
}

// Returns false when the build is to stop.
static bool raise_alarm_at_first_loss(Watch *watch, const WatchedCompile *compile) {
    if (watch->stopped_at.source)
        return false;
    Strings lost = watch_groups_lost_by(watch, compile);
    if (!lost.count || is_one_of_alternatives(watch, compile))
        return true;
    bool is_final = is_loss_final(watch, compile);
    if (is_final && watch->options->fail_fast) {
        watch->stopped_at = *compile;
        return false;
    }
    if (watch->has_warned)
        return true;
    watch->has_warned = true;
    Diagnostics alarm = {.grading = watch->grading};
    diag_add(&alarm, "compile-loses-group",
             "nvcc is compiling it for %s, which %s cannot run; the build goes on, %s",
             targets_text(compile->targets), first_few_of(lost),
             is_final ? "and --fail-fast would stop it here"
                      : "since an --allow option or `accept:` may let that pass")
        ->place = path_as_shown(compile->source);
    output_diagnostics(watch->options, &alarm);
    return true;
}

static const char *refused_in(const Compile *compile) {
    Strings refused = {0};
    FOR_EACH (target, compile->targets) {
        bool repeats_cubin = target->kind == CODE_PTX &&
                             targets_contain(compile->targets, target_as(*target, CODE_CUBIN));
        if (!toolkit_builds(compile->toolkit, *target) && !repeats_cubin)
            VEC_PUSH(refused, target_name(*target));
    }
    return refused.count ? strings_sentence(refused, "and", refused.count) : NULL;
}

// Returns false for a call that compiles no CUDA, or whose targets cannot be told.
static bool read_nvcc_call(const Watch *watch, const Descendant *process, Compile *compile) {
    Strings words = {.items = process->words.items + 1, .count = process->words.count - 1};
    Arguments arguments = nvcc_args_split(words);
    CommandEntry entry = {.source = nvcc_call_source(arguments, process->folder)};
    if (!entry.source || has_word_among(words, "--dryrun -dryrun"))
        return false;
    entry.directory = process->folder;
    entry.output = nvcc_call_output(arguments, entry.source);
    Strings variables = text_words("NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS", " ");
    FOR_EACH (name, variables)
        VEC_PUSH(entry.arguments, text_format("%s=%s", *name, variable_of_process(process, *name)));
    VEC_PUSH(entry.arguments, process->program);
    strings_add_all(&entry.arguments, words);
    const Toolkit *planned = &watch->request->toolkit;
    Compilers compilers = {.fallback = planned};
    if (!planned->root || !path_same_file(process->program, nvcc_under(planned->root)))
        compilers.ask = compiler_of_command;
    if (!command_is_cuda(&entry))
        return false;
    *compile = command_read(&entry, &compilers);
    // LTO code gets its targets from the device link.
    NvccCall call = nvcc_args_read(compile->words);
    bool is_lto_alone =
        call.output == OUTPUT_ONE_LTO || (call.has_lto_code && !call.has_cubin_code);
    return compile->targets.count && !compile->is_native && !is_lto_alone;
}

// A probe that nvcc refuses explains a failure only if it is the last call.
static bool record_compile(Watch *watch, const Descendant *process, const Compile *compile) {
    WatchedCompile seen = {
        .source = text_copy(path_from(process->folder, compile->source)),
        .output = text_copy(path_from(process->folder, compile->output)),
        .toolkit = compile->toolkit,
        .refused = refused_in(compile),
        .is_one_image = compile->is_one_image,
        .names_nvcc_path = path_has_folder(process->words.items[0]),
    };
    targets_add_all(&seen.targets, compile->targets);
    seen.is_probe = path_is_of_probe(seen.source) || path_is_of_probe(seen.output);
    if (!watch->refusal.refused || watch->refusal.is_probe)
        watch->refusal = seen;
    if (seen.refused || seen.is_probe)
        return true;
    VEC_PUSH(watch->compiles, seen);
    return raise_alarm_at_first_loss(watch, &seen);
}

// A tool that is given -C may be seen before it changes its folder, or after. $PWD, where a shell
// has set it, is the folder in which the tool started.
static const char *working_folder_of_tool(const Descendant *process) {
    const char *started = variable_of_process(process, "PWD");
    if (*started && path_same_file(step_read(process->words, started).folder, process->folder))
        return process->folder;
    const char *changed = step_read(process->words, process->folder).folder;
    return path_is_folder(changed) ? changed : process->folder;
}

// The words of a Python script start with its interpreter, which tells the environment.
static void record_tool(Watch *watch, const Descendant *process) {
    Step seen = step_read(process->words, process->folder);
    bool builds = step_is_make_or_ninja(&seen) && seen.program == 0;
    if ((!builds && !step_is_python(&seen)) || watch->tools.count == MOST_WATCHED_TOOLS)
        return;
    const char *folder = builds ? working_folder_of_tool(process) : process->folder;
    const char *key = text_format("%s\n%s", folder, strings_join(process->words, "\n"));
    if (path_is_of_probe(folder) || map_get(&watch->known_tools, key))
        return;
    Arena *scratch = arena_use(watch->arena);
    map_set(&watch->known_tools, text_copy(key), watch);
    Strings words = copy_of_strings(process->words);
    if (builds && words.count)
        words.items[0] = text_copy(process->program);
    Step step = step_read(words, text_copy(process->folder));
    step.folder = text_copy(folder);
    step.environment = copy_of_strings(process->environment);
    VEC_PUSH(watch->tools, step);
    arena_use(scratch);
}

// pip deletes the sources of a project that it downloaded, so they are looked at while it builds.
static void record_python_project(Watch *watch, const Descendant *process) {
    bool builds_wheel = has_word_among(process->words, "build_wheel bdist_wheel");
    if (!builds_wheel || !folder_has_cuda_source(process->folder))
        return;
    Arena *scratch = arena_use(watch->arena);
    strings_add_unique(&watch->cuda_projects, text_copy(process->folder));
    arena_use(scratch);
}

// A script or a cache that is named nvcc is passed over, since the real one follows it.
static bool observe_build_process(void *context, const Descendant *process) {
    Watch *watch = context;
    if (!text_equal(program_name_of(process->program), "nvcc")) {
        record_tool(watch, process);
        record_python_project(watch, process);
        return true;
    }
    Compile compile;
    if (!read_nvcc_call(watch, process, &compile))
        return true;
    Arena *scratch = arena_use(watch->arena);
    bool goes_on = record_compile(watch, process, &compile);
    arena_use(scratch);
    return goes_on;
}

static void add_brief_program(Observer *observer, const char *path) {
    FOR_EACH (program, observer->brief_programs)
        if (path && path_same_file(program->path, path))
            return;
    if (path && path_is_file(path))
        VEC_PUSH(observer->brief_programs, (BriefProgram){path});
}

CommandEnd watch_command(Watch *watch, Strings command, Steps steps) {
    watch->arena = arena_current();
    Observer observer = {is_watched_name, observe_build_process, watch};
    Strings names = text_words(BRIEF_BUILD_TOOLS, " ");
    FOR_EACH (name, names)
        add_brief_program(&observer, path_find_program(*name));
    FOR_EACH (step, steps)
        if (step->tool == TOOL_CMAKE_BUILD)
            add_brief_program(&observer, cmake_cache_value(step->folder, "CMAKE_MAKE_PROGRAM"));
    size_t build_tools = observer.brief_programs.count;
    if (watch->request->toolkit.root)
        add_brief_program(&observer, nvcc_under(watch->request->toolkit.root));

    CommandEnd end = command_run_observed(command, &observer);
    watch->could_observe = observer.could_observe;
    watch->saw_every_build_tool = observer.could_observe;
    for (size_t i = 0; i < build_tools; i++)
        if (!observer.brief_programs.items[i].was_always_seen)
            watch->saw_every_build_tool = false;
    return end;
}
