#include "commands/exec/evidence/build_tools.h"

#include "commands/exec/evidence/answers.h"
#include "os/child.h"
#include "os/confinement.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/compiles/shell_script.h"

// A folder that links to itself could lead from one makefile to the next for ever.
enum { MOST_QUESTIONS = 10000, QUESTIONS_AT_ONCE = 16, ANSWER_SECONDS = 120 };

// make reads this after the build's own makefiles. The error stops it before it can remake an
// included file or run a line that holds $(MAKE), which -n and -q would both allow.
static const char STOPPING_MAKEFILE[] = "$(error gpuarch has its answer)\n";
static const char STOPPING_MESSAGE[] = "*** gpuarch has its answer";
static const char EXPANSION_MARK[] = "gpuarch expands:";
// make runs its $(shell) calls whenever it reads a makefile. Where they cannot be confined, it gets
// a shell that does not exist, and names that shell in a complaint about each call.
#define MISSING_SHELL "gpuarch-runs-no-shell"

typedef struct {
    const Watch *watch;
    Steps queue;
    Map queued;
    Map named; // the outputs so far
    const char *stopping_file;
    const char *confinement; // the only folder that a tool may write to; optional
    ToolOutputs result;
} ToolInquiry;

// Returns NULL where the file cannot be written.
static const char *write_temporary_makefile(const char *text) {
    Buffer contents = {0};
    buffer_printf(&contents, "%s%s", text, STOPPING_MAKEFILE);
    const char *path =
        file_create_unique(path_join(path_absolute(folder_for_temporaries()), "gpuarch-ask-"));
    if (path)
        file_replace(path, &contents, FILE_DISPOSABLE);
    return path;
}

static Strings rule_files_of(const Step *step) {
    if (step->rule_files.count)
        return step->rule_files;
    Strings found = {0};
    Strings names = name_patterns(NAME_RULES);
    FOR_EACH (name, names) {
        bool suits_tool = text_ends(*name, ".ninja") == (step->tool == TOOL_NINJA);
        if (!found.count && suits_tool && path_is_file(path_join(step->folder, *name)))
            VEC_PUSH(found, *name);
    }
    return found;
}

// A tool that was seen running has its true variables, and so outranks the words that started it.
static void add_question(ToolInquiry *inquiry, Step step, bool was_seen) {
    step.rule_files = rule_files_of(&step);
    const char *folder = path_real(step.folder);
    if (!folder || !step.rule_files.count || inquiry->queue.count == MOST_QUESTIONS)
        return;
    const char *work = text_format("%s\n%s\n%s", folder, strings_join(step.rule_files, "\n"),
                                   strings_join(step.goals, "\n"));
    const char *exact = text_format("%s\n\n%s", work, strings_join(step.settings, "\n"));
    if (map_get(&inquiry->queued, exact) || (!was_seen && map_get(&inquiry->queued, work)))
        return;
    map_set(&inquiry->queued, exact, inquiry);
    if (was_seen)
        map_set(&inquiry->queued, work, inquiry);
    VEC_PUSH(inquiry->queue, step);
}

// A later variable replaces an earlier one of its name.
static Strings environment_with(Strings environment, Strings changes) {
    Strings result = {0};
    FOR_EACH (variable, environment)
        if (!assigned_value(changes, text_until(*variable, "=")))
            VEC_PUSH(result, *variable);
    strings_add_all(&result, changes);
    return result;
}

// MAKEFLAGS holds the options of the make above, and after "--" its variables. Only those are kept.
static Strings environment_for_question(const Step *step) {
    const char *inherited = text_or(assigned_value(step->environment, "MAKEFLAGS"), "");
    const char *flags = text_format("MAKEFLAGS=%s", text_or(strstr(inherited, "-- "), ""));
    return environment_with(step->environment, command_of(flags, "LC_ALL=C", NULL));
}

static Child question_to(const ToolInquiry *inquiry, const Step *step, const char *options,
                         const char *last_makefile) {
    Strings command = command_of(step->words.items[step->program], "-C", step->folder, NULL);
    FOR_EACH (file, step->rule_files)
        strings_add_all(&command, command_of("-f", *file, NULL));
    if (step->tool == TOOL_MAKE)
        strings_add_all(&command, command_of("-f", last_makefile, options, NULL));
    else
        strings_add_all(&command, command_of("-t", "graph", NULL));
    strings_add_all(&command, step->settings);
    strings_add_all(&command, step->goals);
    Strings environment = environment_for_question(step);
    if (inquiry->confinement) {
        const char *temporaries = text_format("TMPDIR=%s", inquiry->confinement);
        environment = environment_with(environment, command_of(temporaries, NULL));
    } else if (step->tool == TOOL_MAKE) {
        VEC_PUSH(command, "SHELL=" MISSING_SHELL);
    }
    return (Child){command, .environment = environment, .is_long_winded = true,
                   .confined_to = inquiry->confinement};
}

// The program is spelled so that it can be started from any folder.
static Step step_to_ask(Step step, Strings environment) {
    const char *program = step.words.items[step.program];
    step.words = command_of(path_has_folder(program) ? path_absolute(program) : program, NULL);
    step.program = 0;
    step.environment = environment_with(environment, step.environment);
    return step;
}

// Only a line that does nothing but start makes is sure to have started each of them.
static void add_inner_makes(ToolInquiry *inquiry, const Step *outer, const char *line) {
    ScriptPrograms programs = shell_script_read(line, outer->folder, SCRIPT_TO_RUN);
    Steps inner = {0};
    FOR_EACH (program, programs) {
        Step step = step_read(program->words, program->folder);
        bool is_idle_make = step.tool == TOOL_IDLE && step.has_known_program;
        if (step.tool == TOOL_MAKE && step_starts_its_program(&step) && !strpbrk(line, "$`")) {
            VEC_PUSH(inner, step_to_ask(step, outer->environment));
        } else if (!is_idle_make && !text_is_among(program->words.items[0], "echo true exit :")) {
            inquiry->result.may_lack_builds = true;
            return;
        }
    }
    FOR_EACH (step, inner) {
        Strings settings = {0};
        strings_add_all(&settings, outer->settings);
        strings_add_all(&settings, step->settings);
        step->settings = settings;
        add_question(inquiry, *step, false);
    }
}

// make expands the lines itself, with the variables that it has at the end of its makefiles.
static void follow_recursions(ToolInquiry *inquiry, const Step *step, Strings lines) {
    Buffer text = {0};
    FOR_EACH (line, lines)
        buffer_printf(&text, "define gpuarch_line\n%s\nendef\n$(info %s$(strip $(gpuarch_line)))\n",
                      *line, EXPANSION_MARK);
    const char *file = write_temporary_makefile(buffer_text(&text));
    if (!file) {
        inquiry->result.may_lack_builds = true;
        return;
    }
    Child child = question_to(inquiry, step, "-rq", file);
    children_run(&child, 1, ANSWER_SECONDS);
    path_remove(file);
    Strings printed = text_words(buffer_text(&child.output), "\r\n");
    FOR_EACH (line, printed) {
        const char *script = text_after(*line, EXPANSION_MARK);
        if (script)
            add_inner_makes(inquiry, step, script + strspn(script, "@+- "));
    }
}

static bool read_answer(const Step *step, const Child *child, ToolAnswer *answer) {
    const char *text = buffer_text(&child->output);
    if (step->tool == TOOL_NINJA) {
        *answer = answer_of_ninja(text, step->folder);
        return child_succeeded(child);
    }
    answer->is_partial = strstr(text, MISSING_SHELL ": ") != NULL;
    return strstr(text, STOPPING_MESSAGE) &&
           answer_of_make(text, step->folder, step->goals, answer);
}

// A makefile may build in $TMPDIR, which was another folder during the question.
static const char *output_in_build(const ToolInquiry *inquiry, const char *path) {
    const char *below = inquiry->confinement ? text_after(path, inquiry->confinement) : NULL;
    return below ? text_format("%s%s", path_absolute(folder_for_temporaries()), below) : path;
}

static void take_answer(ToolInquiry *inquiry, Step step, const ToolAnswer *answer) {
    ToolOutputs *result = &inquiry->result;
    VEC_PUSH(result->asked, step);
    if (answer->has_clean_goal)
        VEC_PUSH(result->cleanable, path_real(step.folder));
    FOR_EACH (output, answer->outputs) {
        const char *path = output_in_build(inquiry, *output);
        if (map_get(&inquiry->named, path) || name_is(NAME_TEXT, path) || !path_is_file(path))
            continue;
        VEC_PUSH(result->outputs, text_copy(path));
        map_set(&inquiry->named, *VEC_LAST(result->outputs), inquiry);
    }
    FOR_EACH (output, answer->remakable) {
        const char *path = output_in_build(inquiry, *output);
        if (map_get(&inquiry->named, path))
            map_set(&result->remakable, text_copy(path), result);
    }
    FOR_EACH (setting, answer->nvcc_settings)
        strings_add_unique(&result->nvcc_settings, text_copy(*setting));
    if (inquiry->watch->saw_every_build_tool)
        return;
    if (answer->hides_builds)
        result->may_lack_builds = true;
    if (answer->recursions.count)
        follow_recursions(inquiry, &step, answer->recursions);
}

// The answers are large, so each batch has an arena of its own.
static size_t ask_next_batch(ToolInquiry *inquiry, size_t first) {
    size_t count = size_min(inquiry->queue.count - first, QUESTIONS_AT_ONCE);
    Child children[QUESTIONS_AT_ONCE];
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    for (size_t i = 0; i < count; i++)
        children[i] =
            question_to(inquiry, &inquiry->queue.items[first + i], "-prq", inquiry->stopping_file);
    children_run(children, count, ANSWER_SECONDS);
    for (size_t i = 0; i < count; i++) {
        Step step = inquiry->queue.items[first + i];
        ToolAnswer answer = {0};
        bool has_answered = read_answer(&step, &children[i], &answer);
        arena_use(outer);
        if (has_answered)
            take_answer(inquiry, step, &answer);
        if (!has_answered || answer.is_partial)
            VEC_PUSH(inquiry->result.unanswered, step.folder);
        arena_use(scratch);
    }
    arena_release(scratch);
    return count;
}

// The step of the make or ninja that `cmake --build` starts. It is TOOL_OTHER for any other tool.
static Step native_step_of(const Step *cmake) {
    const char *program = cmake_cache_value(cmake->folder, "CMAKE_MAKE_PROGRAM");
    Step native = step_read(command_of(program, NULL), cmake->folder);
    native.goals = cmake->goals;
    native.environment = cmake->environment;
    const char *configuration =
        text_or(step_option_value(cmake, "--config"), cmake->preset.configuration);
    const char *file = text_format("build-%s.ninja", text_or(configuration, ""));
    if (path_exists(path_join(cmake->folder, file)))
        VEC_PUSH(native.rule_files, file);
    return native;
}

static void add_step_of_command(ToolInquiry *inquiry, const Step *step) {
    // A script may have passed over a step, and then the watch knows better than the words.
    if (step->is_in_script && inquiry->watch->saw_every_build_tool)
        return;
    if (step->tool == TOOL_OTHER || step->tool == TOOL_SETUP_PY) {
        if (!inquiry->watch->saw_every_build_tool)
            inquiry->result.may_lack_builds = true;
        return;
    }
    bool builds = step_is_make_or_ninja(step) || step->tool == TOOL_CMAKE_BUILD;
    if (!builds || !step_starts_its_program(step))
        return;
    Step native = step->tool == TOOL_CMAKE_BUILD ? native_step_of(step) : *step;
    if (text_equal(program_name_of(step->words.items[step->program]), "meson")) {
        // Meson's targets have other names in ninja, which only a ninja that was seen tells.
        FOR_EACH (seen, inquiry->watch->tools)
            if (seen->tool == TOOL_NINJA && path_same_file(seen->folder, step->folder))
                return;
        native.words = command_of("ninja", NULL);
        native.program = 0;
    }
    if (step_is_make_or_ninja(&native))
        add_question(inquiry, step_to_ask(native, env_all()), false);
    else
        VEC_PUSH(inquiry->result.unanswered, step->folder);
}

ToolOutputs build_tools_ask(const CommandLine *line, const Watch *watch) {
    ToolInquiry inquiry = {watch};
    FOR_EACH (tool, watch->tools)
        if (step_is_make_or_ninja(tool))
            add_question(&inquiry, *tool, true);
    FOR_EACH (step, line->steps)
        add_step_of_command(&inquiry, step);
    if (!inquiry.queue.count)
        return inquiry.result;
    inquiry.stopping_file = write_temporary_makefile("");
    if (!inquiry.stopping_file) {
        FOR_EACH (step, inquiry.queue)
            VEC_PUSH(inquiry.result.unanswered, step->folder);
        return inquiry.result;
    }
    inquiry.confinement = confinement_create();
    for (size_t next = 0; next < inquiry.queue.count;)
        next += ask_next_batch(&inquiry, next);
    confinement_remove(inquiry.confinement);
    path_remove(inquiry.stopping_file);
    return inquiry.result;
}
