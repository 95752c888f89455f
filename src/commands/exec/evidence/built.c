#include "commands/exec/evidence/built.h"

#include "commands/exec/evidence/built_files.h"
#include "commands/exec/evidence/configured.h"
#include "commands/exec/evidence/generated.h"
#include "commands/exec/evidence/packages.h"
#include "commands/exec/evidence/up_to_date.h"
#include "commands/exec/watch.h"
#include "os/env.h"
#include "os/file.h"
#include "os/path.h"
#include "read/compiles/build_names.h"
#include "read/packages/library.h"

// All that is known about a command that has ended.
typedef struct {
    const BuildRun *run;
    CommandLine command;
    Changes changes;
    Strings outputs; // what the build's rules say that it makes
    Packages packages;
    WatchedCompiles compiles;
    Map compiled_lists; // the targets of each of those, as text
    FileReader reader;
    Built built;
} Search;

static const char EXPORT_SETTING[] = "CMAKE_EXPORT_COMPILE_COMMANDS";

// CMake reads the variable only for a new folder. One that was configured without it needs the
// option, unless the user has said otherwise.
static Strings asking_for_compile_commands(Strings command, Steps steps) {
    if (env_get(EXPORT_SETTING))
        return command;
    env_set(EXPORT_SETTING, "ON");
    if (steps.count != 1 || !step_takes_cmake_options(&steps.items[0]))
        return command;
    const char *cached = generated_cmake_setting(steps.items[0].folder, EXPORT_SETTING);
    if (!text_equal(cached, "") || strstr(strings_join(command, " "), EXPORT_SETTING))
        return command;
    return step_with_option(&steps.items[0], text_format("-D%s=ON", EXPORT_SETTING));
}

static bool has_cmake_folder(Strings places) {
    FOR_EACH (place, places)
        if (path_exists(path_join(*place, "CMakeCache.txt")))
            return true;
    return false;
}

BuildRun built_prepare(Strings command, Strings named) {
    BuildRun run = {.named = named, .folder = command_start_folder()};
    CommandLine line = command_line_read(command, run.folder);
    run.command = asking_for_compile_commands(command, line.steps);
    run.uses_cmake_folder = has_cmake_folder(line.places);
    run.watch = watch_start();
    run.since = file_clock_mark();
    return run;
}

void built_abandon(const BuildRun *run) {
    if (run->watch)
        path_remove(run->watch);
}

const char *built_shown_path(const BuildRun *run, const char *path) {
    const char *relative = text_after(path, path_join(run->folder, ""));
    return text_or(relative, path);
}

// Where a path that nvcc was given leads, if it starts from one of the command's folders.
static const char *locate(const Search *search, const char *path) {
    FOR_EACH (step, search->command.steps) {
        const char *located = path_from(step->folder, path);
        if (path_exists(located))
            return located;
    }
    return NULL;
}

static void look_for_changes(Search *search) {
    FOR_EACH (place, search->command.places)
        changes_look_at(&search->changes, *place);
    FOR_EACH (compile, search->compiles) {
        const char *output = locate(search, compile->output);
        if (output && changes_include(&search->changes, output))
            VEC_PUSH(search->changes.fresh, output);
    }
    search->outputs = up_to_date_named(&search->command);
    FOR_EACH (output, search->outputs)
        if (changes_include(&search->changes, *output))
            VEC_PUSH(search->changes.fresh, *output);
    search->packages = packages_find(&search->command, &search->changes);
    if (search->changes.cut_short)
        diag_add(search->reader.diags, "search-cut-short",
                 "%s holds too many files to look through them all", search->changes.cut_short)
            ->fix = "run the command in its build folder, or name its output with --built";
}

// A rule may only have copied a published library.
static void read_up_to_date(Search *search, Strings paths) {
    FOR_EACH (path, paths) {
        if (!library_find(*path))
            built_files_keep(&search->reader,
                             built_files_read(&search->reader, *path, PIECE_UP_TO_DATE));
        else if (!changes_include(&search->changes, *path))
            VEC_PUSH(search->built.left_out, path_name(*path));
    }
}

// Returns whether the file is kept, which it is if it holds what a compile of this command made.
static bool keep_if_compiled_here(Search *search, BuiltFiles files) {
    FOR_EACH (file, files) {
        if (built_file_has_list_among(file, &search->compiled_lists)) {
            built_files_keep(&search->reader, files);
            return true;
        }
    }
    return false;
}

// Unpacking keeps the date on which the contents were written.
static bool has_old_contents(const Search *search, const char *path) {
    FileInfo info;
    return path_info(path, &info) && info.modified_ns < search->run->since;
}

// A published library is someone else's, unless it was compiled here. Beside code that was, so is
// any file that was only unpacked.
static bool may_be_ready_made(const Search *search, const char *path) {
    return library_find(path) || (search->compiles.count && has_old_contents(search, path));
}

static void read_fresh_files(Search *search) {
    Strings *left_out = &search->built.left_out;
    FOR_EACH (path, search->changes.fresh) {
        const char *name = path_name(*path);
        bool is_copied_library = library_find(name) && !search->compiles.count;
        if (is_copied_library || packages_is_fetched_wheel(&search->command, name)) {
            VEC_PUSH(*left_out, name);
            continue;
        }
        BuiltFiles files = built_files_read(&search->reader, *path, PIECE_WRITTEN);
        if (!may_be_ready_made(search, *path))
            built_files_keep(&search->reader, files);
        else if (files.count && !keep_if_compiled_here(search, files))
            VEC_PUSH(*left_out, name);
    }
}

static void read_packages(Search *search) {
    FOR_EACH (path, search->packages.own)
        built_files_keep(&search->reader,
                         built_files_read(&search->reader, *path, PIECE_INSTALLED));
    FOR_EACH (dependency, search->packages.dependencies) {
        bool is_kept = false;
        for (size_t i = 0; search->compiles.count && i < dependency->files.count; i++) {
            const char *path = dependency->files.items[i];
            BuiltFiles files = built_files_read(&search->reader, path, PIECE_INSTALLED);
            if (keep_if_compiled_here(search, files))
                is_kept = true;
        }
        if (!is_kept)
            VEC_PUSH(search->built.left_out, dependency->name);
    }
}

static const char *memory_key(const BuildRun *run) {
    return text_format("%s\n%s", run->folder, strings_join(run->command, "\n"));
}

static Strings paths_with_code(const Search *search) {
    Strings paths = {0};
    FOR_EACH (file, search->reader.files) {
        const char *path = path_from(search->run->folder, file->code.path);
        // A member of a wheel is named "wheel!member".
        if (!path_exists(path))
            path = text_until(path, "!");
        VEC_PUSH(paths, path);
    }
    strings_sort_unique(&paths);
    return paths;
}

static void read_files(Search *search) {
    const CommandLine *command = &search->command;
    const Changes *changes = &search->changes;
    const char *key = memory_key(search->run);
    read_packages(search);
    read_fresh_files(search);
    Strings built = paths_with_code(search);
    read_up_to_date(search, search->outputs);
    if (built.count)
        read_up_to_date(search, up_to_date_beside(command, changes, search->outputs, built));
    else if (!search->reader.files.count && !changes->configured.count)
        read_up_to_date(search, up_to_date_likely(command, changes, key));
    if (search->reader.files.count)
        up_to_date_remember(key, paths_with_code(search));
}

static bool has_judged_object_in(const Search *search, const char *folder) {
    FOR_EACH (file, search->reader.files) {
        const char *path = path_from(search->run->folder, file->code.path);
        if (name_is(NAME_OBJECT, path_name(path)) && path_is_within(path, folder))
            return true;
    }
    return false;
}

// Once a folder has been built, its objects say more than its commands.
static Pieces judge_configured(Search *search, const Request *request) {
    ConfiguredFolders unbuilt = {.findcuda_scripts = search->changes.findcuda_scripts};
    FOR_EACH (folder, search->changes.configured)
        if (!has_judged_object_in(search, *folder))
            VEC_PUSH(unbuilt.folders, *folder);
    return configured_judge(search->run, &unbuilt, request, search->reader.diags);
}

// An output that is gone from where it was written served the build itself, as a trial compile
// does, or was moved into something else. It counts only if there is nothing else to go by.
static bool was_thrown_away(const Search *search, const WatchedCompile *compile) {
    if (path_is_absolute(compile->output))
        return true;
    return !path_is_absolute(compile->source) && locate(search, compile->source);
}

static bool has_old_source(const Search *search, const WatchedCompile *compile) {
    const char *source = locate(search, compile->source);
    return source && !changes_include(&search->changes, source);
}

// A compile is accounted for when its output was found, or its targets were, in any file.
static WatchedCompiles find_unseen_compiles(const Search *search) {
    Map lists = {0};
    FOR_EACH (file, search->reader.files)
        built_file_add_lists(file, &lists);
    Map names = {0};
    FOR_EACH (path, search->changes.fresh)
        map_set(&names, path_name(*path), &names);
    WatchedCompiles unseen = {0};
    FOR_EACH (compile, search->compiles)
        if (!map_get(&names, path_name(compile->output)) &&
            !map_get(&lists, targets_text(compile->targets)))
            VEC_PUSH(unseen, *compile);
    return unseen;
}

static void judge_unseen_compiles(Search *search, const Request *request) {
    Built *built = &search->built;
    bool was_configuring = built->pieces.count && VEC_LAST(built->pieces)->kind == PIECE_CONFIGURED;
    Pieces elsewhere = {0};
    Pieces discarded = {0};
    WatchedCompiles unseen = find_unseen_compiles(search);
    FOR_EACH (compile, unseen) {
        const char *source = built_shown_path(search->run, compile->source);
        Piece piece = piece_of_compile(source, PIECE_WATCHED, compile->targets, &request->toolkit,
                                       request->fleet);
        piece.is_per_target = request->consumer.builds_alternatives ||
                              name_is(NAME_PER_TARGET, path_name(compile->output));
        bool is_gone = built->pieces.count && was_thrown_away(search, compile);
        if (was_configuring || (is_gone && !has_old_source(search, compile)))
            VEC_PUSH(built->trials, piece);
        else if (is_gone)
            VEC_PUSH(discarded, piece);
        else
            VEC_PUSH(elsewhere, piece);
    }
    pieces_add_all(&built->pieces, elsewhere);
    pieces_add_all(&built->discarded, discarded);
}

static Strings find_masked_members(const Search *search) {
    Strings members = {0};
    const Shim *stand_in = search->run->stand_in;
    FOR_EACH (file, search->reader.files) {
        bool is_masked = stand_in && file->runpath && strstr(file->runpath, stand_in->folder);
        if (is_masked && strchr(file->code.path, '!'))
            VEC_PUSH(members, file->code.path);
    }
    return members;
}

Built built_find(const BuildRun *run, const Request *request, Diagnostics *diags) {
    Search search = {.run = run, .changes.since = run->since, .reader = {run, .diags = diags}};
    search.command = command_line_read(run->command, run->folder);
    if (run->watch)
        search.compiles = watch_finish(run->watch);
    FOR_EACH (compile, search.compiles)
        map_set(&search.compiled_lists, targets_text(compile->targets), compile);
    look_for_changes(&search);

    FOR_EACH (path, run->named)
        built_files_read_named(&search.reader, *path);
    read_files(&search);
    Built *built = &search.built;
    built_files_judge(&search.reader, request, built);
    pieces_add_all(&built->pieces, judge_configured(&search, request));
    judge_unseen_compiles(&search, request);

    built->was_watched = run->watch != NULL;
    built->saw_compile = search.compiles.count > 0;
    built->uses_cmake_folder = run->uses_cmake_folder;
    built->masked_members = find_masked_members(&search);
    built->written = search.changes.fresh;
    strings_add_all(&built->written, search.packages.own);
    strings_sort_unique(&built->left_out);
    return *built;
}
