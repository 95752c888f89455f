#include "commands/exec/advice.h"

#include "commands/exec/evidence/packages.h"
#include "core/consumer/consumer.h"
#include "os/child.h"
#include "os/file.h"
#include "read/compiles/build_names.h"

enum { MOST_FILES_TO_REMOVE = 40 };

static const char PLAIN_IN_A_SHELL[] = "abcdefghijklmnopqrstuvwxyz" DIGITS "+,-./:=@_";
static const char CMAKE_LIST_VARIABLE[] = "CMAKE_CUDA_ARCHITECTURES";
static const char OWN_LIST_REASON[] = "the project has a list of its own, which --force replaces";

typedef struct {
    const char *reason;  // optional
    const char *line;    // optional
    bool redirects_nvcc; // the line makes the build find another nvcc than it did
} BuildAdvice;

static const char *line_of_words(Strings words) {
    Buffer line = {0};
    FOR_EACH (word, words) {
        bool is_plain = text_is_made_of(text_lower(*word), PLAIN_IN_A_SHELL);
        buffer_add_item(&line, " ", is_plain ? *word : text_shell_quoted(*word));
    }
    return buffer_text(&line);
}

static const char *lines_in_turn(const char *first, const char *second) {
    return first ? text_format("%s && %s", first, second) : second;
}

static const char *own_program_as_typed(void) {
    const char *found = path_find_program("gpuarch");
    return found && path_same_file(found, process_own_path()) ? "gpuarch" : process_own_path();
}

// `left_out` is an option of the user's that the line is not to have, or NULL.
static const char *exec_line(const Options *options, const char *added, const char *left_out,
                             Strings command) {
    Strings own = process_own_arguments();
    Strings words = command_of(own_program_as_typed(), NULL);
    for (size_t i = 0; i + options->operands.count < own.count; i++)
        if (!text_equal(own.items[i], "--") && !text_equal(own.items[i], left_out))
            VEC_PUSH(words, own.items[i]);
    if (added && !strings_contain(words, added))
        VEC_PUSH(words, added);
    VEC_PUSH(words, "--");
    strings_add_all(&words, command);
    return line_of_words(words);
}

const char *advice_line_for(const Options *options, const char *option, Strings command) {
    return exec_line(options, option, NULL, command);
}

const char *advice_own_line(const Options *options, const char *option) {
    return advice_line_for(options, option, options->operands);
}

static const char *force_option(const ExecRun *build) {
    return build->options->force ? NULL : "--force";
}

static const char *forced_line(const ExecRun *build, Strings command) {
    return advice_line_for(build->options, force_option(build), command);
}

// The step that is the whole command, and runs this tool itself; or NULL.
static const Step *sole_step(const ExecRun *build, Tool tool) {
    const Step *step = build->line->steps.items;
    bool is_sole = build->line->steps.count == 1 && !step->is_in_script;
    return is_sole && step->tool == tool && step_starts_its_program(step) ? step : NULL;
}

static Strings command_with_more(Strings command, Strings more) {
    Strings words = {0};
    strings_add_all(&words, command);
    FOR_EACH (word, more)
        if (!strings_contain(command, *word))
            VEC_PUSH(words, *word);
    return words;
}

static bool command_mentions(const ExecRun *build, const char *text) {
    return strstr(strings_join(build->options->operands, " "), text) != NULL;
}

static bool has_stale_outputs(const Departure *departure) {
    return departure->to_remake.count || departure->has_other_file;
}

// What --force cannot mend, or NULL.
static const char *limit_of_force(const ExecRun *build, const Departure *departure) {
    if (build->request->toolkit.clang)
        return "--force stands in front of nvcc alone; `gpuarch -f clang` gives the flags for the "
               "project's own list";
    if (departure->is_one_image)
        return "a cubin or PTX file takes one architecture: the build must make one for each GPU, "
               "or a fat binary with -fatbin";
    if (targets_are_specialised(departure->targets))
        return "its sources name only a or f targets, which --force leaves alone: turn on the "
               "project's general kernels, or leave the other GPUs out of the fleet";
    if (build->options->force == FORCE_NARROW)
        return "--force=narrow adds no target, unlike --force";
    return NULL;
}

// The nearest folder above the path that holds this file, or else a step's folder that does.
static const char *configured_folder_of(const ExecRun *build, const char *path, const char *mark) {
    const char *folder = folder_above_with(path, mark);
    FOR_EACH (step, build->line->steps)
        if (!folder && path_exists(path_join(step->folder, mark)))
            folder = step->folder;
    return folder;
}

static bool cached_list_explains(const ExecRun *build, const char *folder, Targets targets) {
    const char *cached = cmake_cache_value(folder, CMAKE_LIST_VARIABLE);
    if (!cached || text_equal(cached, build->cmake_list))
        return false;
    Targets listed = consumer_read(&CONSUMER_CMAKE, cached, &build->request->toolkit).targets;
    return !listed.count || text_equal(targets_text(listed), targets_text(targets));
}

static bool sets_cmake_list_itself(const ExecRun *build) {
    FOR_EACH (step, build->line->steps)
        if (step->preset.sets_architectures && strings_contain(step->words, "--workflow"))
            return true;
    return command_mentions(build, CMAKE_LIST_VARIABLE);
}

// Without these entries CMake looks for its compilers again, and keeps every other setting.
static Strings forgetting_compiler(const char *folder) {
    return command_of("cmake", "-U", "CMAKE_PLATFORM_INFO_INITIALIZED", "-U", "CMAKE_CUDA_COMPILER",
                      "-U", "CUDA_NVCC_EXECUTABLE", path_as_shown(folder), NULL);
}

static BuildAdvice advice_for_cmake(const ExecRun *build, const Departure *departure,
                                    const char *folder) {
    const Options *options = build->options;
    const Step *configures = sole_step(build, TOOL_CMAKE_CONFIGURE);
    const char *shown = path_as_shown(folder);
    const char *list = text_format("-D%s=%s", CMAKE_LIST_VARIABLE, build->cmake_list);
    const char *kept = "CMake keeps the list that the folder was given";
    if (!options->force && cached_list_explains(build, folder, departure->targets)) {
        if (configures) {
            Strings command = command_with_more(options->operands, command_of(list, NULL));
            return (BuildAdvice){kept, advice_line_for(options, NULL, command)};
        }
        const char *setting = line_of_words(command_of("cmake", list, shown, NULL));
        if (!sets_cmake_list_itself(build))
            return (BuildAdvice){kept, lines_in_turn(setting, advice_own_line(options, NULL))};
    }
    const char *limit = limit_of_force(build, departure);
    StandIn recorded;
    const char *compiler = text_or(cmake_cache_value(folder, "CMAKE_CUDA_COMPILER"), "");
    bool was_forced = options->force && stand_in_load_for_nvcc(compiler, &recorded);
    if (limit || was_forced)
        return (BuildAdvice){limit, NULL};
    const char *reason = options->force ? "the folder was configured with the real nvcc, and does "
                                          "not go through --force"
                                        : OWN_LIST_REASON;
    // The configure step of a project that uses FindCUDA has nothing to judge.
    const char *reset = exec_line(options, force_option(build), configures ? NULL : "--strict",
                                  forgetting_compiler(folder));
    if (configures)
        return (BuildAdvice){reason, reset, true};
    // A custom command or a wrapper keeps its words, and so would not be run again.
    if (has_stale_outputs(departure)) {
        Strings cleaning = command_of("cmake", "--build", shown, "--target", "clean", NULL);
        reset = lines_in_turn(line_of_words(cleaning), reset);
    }
    return (BuildAdvice){reason, lines_in_turn(reset, forced_line(build, options->operands)), true};
}

// setuptools compiles only what is newer than the files in these folders.
static const char *removal_of_setuptools_folders(const Step *installer) {
    Strings words = command_of("rm", "-r", NULL);
    size_t without_folders = words.count;
    Strings projects = packages_project_folders(installer);
    FOR_EACH (project, projects) {
        Strings kept = folder_find(path_join(*project, "build"), "temp.");
        strings_add_all(&kept, folder_find(path_join(*project, "build"), "lib."));
        FOR_EACH (folder, kept)
            VEC_PUSH(words, path_as_shown(*folder));
    }
    return words.count > without_folders ? line_of_words(words) : NULL;
}

// Returns NULL where a script hides the installer. The dependencies of a package that was installed
// are in place, and must not be fetched or built again.
static const char *line_to_build_package_anew(const ExecRun *build, const char *option) {
    Strings command = build->options->operands;
    const Step *step = build->line->steps.items;
    if (build->line->steps.count != 1 || step->is_in_script || !step->has_known_program)
        return NULL;
    bool is_pip = program_name_is(program_name_of(step->words.items[step->program]), "pip") ||
                  strings_contain(command, "pip");
    if (is_pip)
        command = command_with_more(command, command_of("--no-cache-dir", NULL));
    if (is_pip && strings_contain(command, "install"))
        command = command_with_more(command, command_of("--force-reinstall", "--no-deps", NULL));
    return lines_in_turn(removal_of_setuptools_folders(step),
                         advice_line_for(build->options, option, command));
}

static BuildAdvice advice_for_python(const ExecRun *build, const Departure *departure) {
    if (!has_stale_outputs(departure)) {
        // The build ended before anything was installed or cached.
        return (BuildAdvice){OWN_LIST_REASON, forced_line(build, build->options->operands)};
    }
    const Step *step = build->line->steps.items;
    FOR_EACH (goal, step->goals)
        if (text_ends(*goal, ".whl") && !packages_project_folders(step).count &&
            !departure->was_compiled_now)
            return (BuildAdvice){"a wheel is installed as it is, so build it under `gpuarch exec`"};
    // pip builds a folder each time, even where a compiler cache then answers for nvcc.
    bool was_built_anew = step->tool == TOOL_PIP && packages_project_folders(step).count &&
                          !removal_of_setuptools_folders(step);
    // Without --force, the line must differ from the one that has just been run.
    const char *anew = line_to_build_package_anew(build, NULL);
    bool is_same_line = text_equal(anew, advice_own_line(build->options, NULL));
    if (departure->was_compiled_now || was_built_anew || is_same_line ||
        !build->watch.could_observe)
        return (BuildAdvice){OWN_LIST_REASON,
                             line_to_build_package_anew(build, force_option(build))};
    return (BuildAdvice){"nvcc did not compile it now, so it came from a wheel, a cache or an "
                         "earlier build",
                         anew};
}

static bool calls_nvcc_by_path(const ExecRun *build) {
    FOR_EACH (compile, build->watch.compiles)
        if (compile->names_nvcc_path)
            return true;
    return build->watch.refusal.names_nvcc_path || !build->watch.compiles.count;
}

// Returns NULL where a file may be the only copy, since no compile and no rule is known to make it.
static const char *removal_of_stale_outputs(const ExecRun *build, const Departure *departure) {
    bool can_be_made_again =
        !departure->has_other_file &&
        (departure->was_compiled_now || build->watch.tools.count || sole_step(build, TOOL_MAKE));
    if (!can_be_made_again || departure->to_remake.count > MOST_FILES_TO_REMOVE)
        return NULL;
    Strings removal = command_of("rm", NULL);
    FOR_EACH (path, departure->to_remake)
        VEC_PUSH(removal, path_as_shown(*path));
    return line_of_words(removal);
}

// Returns NULL where the makefile has no such goal.
static const char *cleaning_by_make(const Step *make, const ToolOutputs *tools) {
    if (!strings_contain(tools->cleanable, path_real(make->folder)))
        return NULL;
    Strings words = command_of(make->words.items[make->program], NULL);
    if (!path_same_file(make->folder, "."))
        strings_add_all(&words, command_of("-C", path_as_shown(make->folder), NULL));
    FOR_EACH (file, make->rule_files)
        strings_add_all(&words, command_of("-f", *file, NULL));
    strings_add_all(&words, make->settings);
    VEC_PUSH(words, "clean");
    return line_of_words(words);
}

static BuildAdvice advice_after_cleaning(const char *cleaning, const char *again) {
    if (!cleaning)
        return (BuildAdvice){"once the build has been cleaned, --force gives it the plan"};
    return (BuildAdvice){OWN_LIST_REASON, lines_in_turn(cleaning, again)};
}

// `make -B` is no way to compile anew: it also remakes sources and settings that have a rule, such
// as k.cu from k.cu.o. Removing a file helps only if make knows the file.
static BuildAdvice advice_for_make(const ExecRun *build, const Step *make,
                                   const Departure *departure) {
    ToolOutputs tools = build_tools_ask(build->line, &build->watch);
    // The stand-in comes first on PATH, so a makefile reaches it once it names nvcc without a
    // folder.
    Strings command = build->options->operands;
    if (calls_nvcc_by_path(build))
        command = command_with_more(command, tools.nvcc_settings);
    BuildAdvice advice = {OWN_LIST_REASON, forced_line(build, command)};
    if (has_stale_outputs(departure)) {
        const char *removal = removal_of_stale_outputs(build, departure);
        const char *cleaning = cleaning_by_make(make, &tools);
        FOR_EACH (path, departure->to_remake)
            if (removal && cleaning && !strings_contain(tools.outputs, *path))
                removal = NULL;
        advice = advice_after_cleaning(text_or(removal, cleaning), advice.line);
    }
    advice.redirects_nvcc = command.count > build->options->operands.count;
    return advice;
}

static BuildAdvice advice_for_other_build(const ExecRun *build, const Departure *departure) {
    const Step *make = sole_step(build, TOOL_MAKE);
    if (make)
        return advice_for_make(build, make, departure);
    const char *again = forced_line(build, build->options->operands);
    if (!has_stale_outputs(departure) || command_is_one_compile(build->line))
        return (BuildAdvice){OWN_LIST_REASON, again};
    const Step *ninja = sole_step(build, TOOL_NINJA);
    if (ninja && !ninja->rule_files.count) {
        Strings cleaning =
            command_of("ninja", "-C", path_as_shown(ninja->folder), "-t", "clean", NULL);
        return advice_after_cleaning(line_of_words(cleaning), again);
    }
    return advice_after_cleaning(removal_of_stale_outputs(build, departure), again);
}

static BuildAdvice advice_by_tool(const ExecRun *build, const Departure *departure) {
    bool runs_python = packages_installers(build->line, &build->watch).count > 0;
    const char *cmake = configured_folder_of(build, departure->path, "CMakeCache.txt");
    if (cmake && !runs_python)
        return advice_for_cmake(build, departure, cmake);
    const char *limit = limit_of_force(build, departure);
    if (limit)
        return (BuildAdvice){limit, NULL};
    if (runs_python)
        return advice_for_python(build, departure);
    const char *meson = configured_folder_of(build, departure->path, "meson-private");
    if (!meson)
        return advice_for_other_build(build, departure);
    const char *wipe =
        forced_line(build, command_of("meson", "setup", "--wipe", path_as_shown(meson), NULL));
    if (departure->was_configured_only)
        return (BuildAdvice){OWN_LIST_REASON, wipe};
    return (BuildAdvice){OWN_LIST_REASON,
                         lines_in_turn(wipe, forced_line(build, build->options->operands))};
}

void advice_on_departure(Diagnostic *entry, const ExecRun *build, const Departure *departure) {
    BuildAdvice advice = advice_by_tool(build, departure);
    if (build->options->force && text_equal(advice.reason, OWN_LIST_REASON))
        advice.reason =
            departure->was_compiled_now
                ? "--force left that call alone, or the build names nvcc by its full path"
                : "it was compiled before, and not under --force";
    // What nvcc compiled past --force once, it would compile past --force again.
    bool is_no_change =
        build->options->force && departure->was_compiled_now && !advice.redirects_nvcc;
    if (build->options->force && text_equal(advice.line, advice_own_line(build->options, NULL)))
        is_no_change = true;
    entry->detail = advice.reason;
    entry->fix = is_no_change ? NULL : advice.line;
}

void advice_on_hollow_package(Diagnostic *entry, const ExecRun *build) {
    const char *line = line_to_build_package_anew(build, NULL);
    entry->detail =
        "its setup found no CUDA: PyTorch may be a build without it, CUDA_HOME may name "
        "no toolkit, or the project may need an option of its own";
    if (!text_equal(env_get("FORCE_CUDA"), "1")) {
        entry->detail = "FORCE_CUDA was set to something other than 1";
        entry->fix = line ? text_format("export FORCE_CUDA=1 && %s", line) : NULL;
    } else if (!build->watch.cuda_projects.count && !command_mentions(build, "--no-cache-dir")) {
        entry->fix = line; // No build was seen, so the package may have come from a cache.
    }
}

const char *advice_line_selecting(const Options *options, const Request *request, Outcomes outcomes,
                                  Verdict worst) {
    Strings names = {0};
    FOR_EACH (outcome, outcomes) {
        if (outcome->judgement.verdict > worst)
            continue;
        if (!strings_contain(request->selectable, outcome->group->name))
            return NULL;
        strings_add_unique(&names, outcome->group->name);
    }
    if (!names.count || options->select.count)
        return NULL;
    return advice_own_line(options, text_format("--select=%s", strings_join(names, ",")));
}
