#include "commands/exec/evidence/evidence.h"

#include "commands/exec/evidence/packages.h"
#include "core/probe/toolkit/nvcc.h"
#include "os/file.h"
#include "read/binary/host/elf_file.h"
#include "read/compiles/build_names.h"
#include "read/compiles/compile_database.h"
#include "read/packages/library.h"
#include "read/scan/scan.h"

// The scan's remarks on files that hold no finished GPU code, of which any build has many.
static const char UNREMARKABLE_FINDINGS[] =
    "no-gpu-code intermediate-code not-opened link-not-followed";

typedef struct {
    const ExecRun *build;
    Changes changes;
    Map read;           // the identities of the files that have been read
    Map compiled_lists; // the targets of each watched compile, as text
    BuildEvidence found;
} EvidenceSearch;

static const char *list_of_shape(const Shape *shape) {
    return targets_text(codes_targets(shape->codes));
}

static bool starts_as_elf(const char *path) {
    char start[sizeof ELF_MAGIC] = "";
    File *file = file_open(path);
    if (file)
        file_read_at(file, 0, start, strlen(ELF_MAGIC));
    file_close(file);
    return text_equal(start, ELF_MAGIC);
}

// Reads only the targets. Returns whether `check` will have something to say of the path.
static bool read_targets_of(BuildFile *file) {
    Diagnostics remarks = {0};
    Scan scan = {.diags = &remarks, .skips_libraries = true};
    scan_path(&scan, file->path);
    FOR_EACH (found, scan.found)
        VEC_PUSH(file->code, found->code);
    FOR_EACH (remark, remarks)
        if (!text_is_among(remark->code, UNREMARKABLE_FINDINGS) &&
            file->provenance != FILE_IS_OTHER)
            return true;
    return file->code.count > 0;
}

// A file with an ordinary name counts only as a program, and not as an archive to open.
static bool read_build_file(EvidenceSearch *search, BuildFile *file) {
    if (name_is(NAME_TEXT, file->path) || !is_first_visit(&search->read, file->path))
        return false;
    bool may_hold_code = name_is(NAME_CODE, path_name(file->path)) || file->is_published ||
                         starts_as_elf(file->path);
    return may_hold_code && read_targets_of(file);
}

static bool was_compiled_here(const EvidenceSearch *search, const BuildFile *file) {
    FOR_EACH (code, file->code)
        FOR_EACH (shape, code->shapes)
            if (map_get(&search->compiled_lists, list_of_shape(shape)))
                return true;
    return false;
}

// A published library is someone else's, unless it holds what a compile of this command made.
static void add_own_file(EvidenceSearch *search, const char *path, Provenance provenance) {
    BuildEvidence *found = &search->found;
    BuildFile file = {path, provenance};
    bool is_library = library_find(path) != NULL;
    if (packages_is_fetched_wheel(found->installers, path) ||
        (is_library && !search->compiled_lists.count && name_is(NAME_MODULE, path))) {
        is_first_visit(&search->read, path);
        VEC_PUSH(found->left_out, path_name(path));
        return;
    }
    VEC_PUSH(found->outputs, path);
    if (!read_build_file(search, &file))
        return;
    if (is_library && !was_compiled_here(search, &file))
        VEC_PUSH(found->left_out, path_name(path));
    else
        VEC_PUSH(found->files, file);
}

static void add_own_files(EvidenceSearch *search, Strings paths, Provenance provenance) {
    FOR_EACH (path, paths)
        add_own_file(search, *path, provenance);
}

static void add_other_files(EvidenceSearch *search, Strings paths) {
    FOR_EACH (path, paths) {
        BuildFile file = {*path, FILE_IS_OTHER};
        if (!library_find(*path) && read_build_file(search, &file))
            VEC_PUSH(search->found.others, file);
    }
}

// `check` reports whatever is wrong with such a path.
static void add_named_path(EvidenceSearch *search, const char *path, Diagnostics *diags) {
    BuildFile file = {path_from(search->build->line->folder, path), FILE_IS_NEW};
    if (path_is_file(path) && !changes_include(&search->changes, path))
        file.provenance = FILE_IS_UP_TO_DATE;
    if (!read_targets_of(&file)) {
        diag_add(diags, "nothing-built", "--built %s led to no GPU code", path);
        return;
    }
    is_first_visit(&search->read, path);
    FOR_EACH (code, file.code) {
        if (path_is_file(code->path))
            VEC_PUSH(search->found.outputs, code->path);
        is_first_visit(&search->read, code->path);
    }
    VEC_PUSH(search->found.files, file);
}

// A dependency counts only if it was compiled here, and not taken from a cache or an index.
static void add_package(EvidenceSearch *search, const InstalledPackage *package) {
    BuildEvidence *found = &search->found;
    bool may_count =
        package->is_asked_for || (!package->is_published && search->compiled_lists.count);
    size_t files_before = found->files.count;
    bool has_gpu_code = false;
    for (size_t i = 0; may_count && i < package->files.count; i++) {
        BuildFile file = {package->files.items[i], FILE_IS_INSTALLED,
                          .is_published = package->is_published};
        if (!package->is_published)
            VEC_PUSH(found->outputs, file.path);
        if (!read_build_file(search, &file))
            continue;
        has_gpu_code = true;
        if (package->is_asked_for || was_compiled_here(search, &file))
            VEC_PUSH(found->files, file);
    }
    if (!package->has_module)
        return;
    if (!package->is_asked_for && found->files.count == files_before)
        VEC_PUSH(found->left_out, package->name);
    if (package->is_asked_for && !package->is_published && package->has_cuda_sources &&
        !has_gpu_code)
        VEC_PUSH(found->hollow_packages, package->name);
}

// The same for a project that was built in place or into a wheel, and so has no record of its
// files.
static void find_hollow_project(EvidenceSearch *search) {
    BuildEvidence *found = &search->found;
    bool wrote_module = false;
    FOR_EACH (path, search->changes.written)
        if (name_is(NAME_MODULE, *path) && !packages_is_fetched_wheel(found->installers, *path))
            wrote_module = true;
    if (!wrote_module || found->files.count || found->hollow_packages.count)
        return;
    FOR_EACH (installer, found->installers) {
        Strings folders = packages_project_folders(installer);
        FOR_EACH (folder, folders)
            if (folder_has_cuda_source(*folder))
                strings_add_unique(&found->hollow_packages, path_name(*folder));
    }
}

// What lies where a command only configures or installs says nothing about that command.
static bool has_old_files_of_interest(const Step *step) {
    return step->tool != TOOL_CMAKE_CONFIGURE && step->tool != TOOL_PIP;
}

static void look_for_changes(EvidenceSearch *search, Diagnostics *diags) {
    const ExecRun *build = search->build;
    Changes *changes = &search->changes;
    FOR_EACH (step, build->line->steps)
        if (has_old_files_of_interest(step))
            changes_look_at(changes, step->folder, OLD_FILES_TOO);
    FOR_EACH (place, build->line->places)
        changes_look_at(changes, *place, NEW_FILES_ALONE);
    FOR_EACH (tool, build->watch.tools)
        if (step_is_make_or_ninja(tool))
            changes_look_at(changes, tool->folder, NEW_FILES_ALONE);
    FOR_EACH (compile, build->watch.compiles) {
        map_set(&search->compiled_lists, targets_text(compile->targets), search);
        changes_look_at(changes, compile->output, NEW_FILES_ALONE);
    }
    if (changes->cut_short)
        diag_add(diags, "search-cut-short",
                 "%s holds too many files to look through them all; --built names the outputs",
                 changes->cut_short);
}

static void add_outputs_of_tools(EvidenceSearch *search) {
    BuildEvidence *found = &search->found;
    found->tools = build_tools_ask(search->build->line, &search->build->watch);
    FOR_EACH (path, found->tools.outputs) {
        bool is_new = changes_include(&search->changes, *path);
        add_own_file(search, *path, is_new ? FILE_IS_NEW : FILE_IS_UP_TO_DATE);
    }
}

// The command names some goals, and its build tool has said what those are.
static bool builds_a_known_part(const EvidenceSearch *search) {
    const ToolOutputs *tools = &search->found.tools;
    FOR_EACH (step, search->build->line->steps)
        if (step->tool != TOOL_IDLE && step_builds_everything(step))
            return false;
    return tools->outputs.count && !tools->may_lack_builds;
}

static bool folder_has_rules(const char *folder) {
    Strings names = name_patterns(NAME_RULES);
    FOR_EACH (name, names)
        if (path_exists(path_join(folder, *name)))
            return true;
    return false;
}

// Whether the file lies with a make or ninja that gave no answer, or that may have run unseen.
static bool lies_with_unknown_build(const EvidenceSearch *search, const char *path) {
    const ToolOutputs *tools = &search->found.tools;
    FOR_EACH (folder, tools->unanswered)
        if (path_is_within(path, *folder))
            return true;
    if (!tools->may_lack_builds)
        return false;
    const char *folder = path_parent(path);
    while (!folder_has_rules(folder)) {
        if (text_equal(folder, search->build->line->folder) ||
            text_equal(folder, path_parent(folder)))
            return false;
        folder = path_parent(folder);
    }
    FOR_EACH (step, tools->asked)
        if (path_same_file(step->folder, folder))
            return false;
    return true;
}

static void mark_deciding_files(EvidenceSearch *search) {
    BuildEvidence *found = &search->found;
    bool gave_nothing_else = !found->files.count && !found->configured.count && found->may_build &&
                             !builds_a_known_part(search) &&
                             !command_is_one_compile(search->build->line);
    FOR_EACH (file, found->others)
        file->may_decide = gave_nothing_else || lies_with_unknown_build(search, file->path);
}

static bool is_object_file(const BuildFile *file) {
    return name_is(NAME_OBJECT, path_name(file->path));
}

// Adds this many times the file's containers to the count of each of their lists.
static void count_containers(Map *counts, const BuildFile *file, int64_t times) {
    FOR_EACH (code, file->code) {
        FOR_EACH (shape, code->shapes) {
            const char *list = list_of_shape(shape);
            if (!map_get(counts, list))
                map_set(counts, list, arena_alloc(sizeof(int64_t)));
            *(int64_t *)map_get(counts, list) += times * (int64_t)shape->count;
        }
    }
}

// The objects with one list count as linked if the other files hold as many containers with it.
static void mark_linked_objects(BuildFiles files) {
    Map surplus = {0};
    FOR_EACH (file, files)
        if (!name_is(NAME_PER_TARGET, path_name(file->path)))
            count_containers(&surplus, file, is_object_file(file) ? -1 : 1);
    FOR_EACH (file, files) {
        file->is_linked = is_object_file(file) && file->code.count;
        FOR_EACH (code, file->code)
            FOR_EACH (shape, code->shapes)
                if (file->is_linked && *(int64_t *)map_get(&surplus, list_of_shape(shape)) < 0)
                    file->is_linked = false;
    }
}

// A wrapper such as Kokkos's looks nvcc up when it runs, and so finds a stand-in only under
// --force.
static bool compiles_through_wrapper(const Compile *compile) {
    const char *name = path_name(compile->words.items[0]);
    return !compile->is_clang && !text_equal(name, program_file_name("nvcc"));
}

static bool folder_is_built(const BuildEvidence *found, const char *folder) {
    FOR_EACH (file, found->files)
        if (is_object_file(file) && path_is_within(file->path, folder))
            return true;
    FOR_EACH (step, found->tools.asked)
        if (path_is_within(step->folder, folder))
            return true;
    return false;
}

// Once a folder has been built, its objects say more than its commands.
static void find_configured_compiles(EvidenceSearch *search, Diagnostics *diags) {
    const ExecRun *build = search->build;
    BuildEvidence *found = &search->found;
    Compilers compilers = {.fallback = &build->request->toolkit, .ask = compiler_of_command};
    FOR_EACH (folder, search->changes.configured) {
        if (folder_is_built(found, *folder))
            continue;
        VEC_PUSH(found->configured_folders, *folder);
        const char *database = path_as_shown(path_join(*folder, "compile_commands.json"));
        if (path_exists(database))
            compiles_read(database, &compilers, &found->configured, diags);
    }
    bool has_wrapper = false;
    FOR_EACH (compile, found->configured) {
        compile->source = path_from(path_absolute(compile->directory), compile->source);
        if (build->options->force && compiles_through_wrapper(compile)) {
            has_wrapper = true;
            compile_force(compile, &build->stand_in.plan);
        }
    }
    if (has_wrapper)
        diag_add(diags, "force-not-recorded",
                 "the folder compiles through a script, which finds the stand-in nvcc only when "
                 "the build step runs under `gpuarch exec --force` too");
}

static void find_gone_compiles(EvidenceSearch *search) {
    Map lists = {0};
    FOR_EACH (file, search->found.files)
        count_containers(&lists, file, 1);
    FOR_EACH (compile, search->build->watch.compiles)
        if (!path_exists(compile->output) && !map_get(&lists, targets_text(compile->targets)))
            VEC_PUSH(search->found.gone, *compile);
}

BuildEvidence evidence_find(const ExecRun *build, Diagnostics *diags) {
    EvidenceSearch search = {build, .changes.since = build->since};
    BuildEvidence *found = &search.found;
    FOR_EACH (step, build->line->steps)
        if (step->tool != TOOL_IDLE)
            found->may_build = true;
    found->installers = packages_installers(build->line, &build->watch);
    look_for_changes(&search, diags);
    InstalledPackages packages = packages_find(found->installers, &build->watch, &search.changes);

    FOR_EACH (path, build->options->built)
        add_named_path(&search, *path, diags);
    FOR_EACH (package, packages)
        add_package(&search, package);
    add_own_files(&search, search.changes.written, FILE_IS_NEW);
    add_outputs_of_tools(&search);
    if (found->may_build)
        add_own_files(&search, search.changes.placed, FILE_IS_PLACED);
    else
        add_other_files(&search, search.changes.placed);
    add_other_files(&search, search.changes.old);

    find_hollow_project(&search);
    find_configured_compiles(&search, diags);
    find_gone_compiles(&search);
    mark_deciding_files(&search);
    mark_linked_objects(found->files);
    mark_linked_objects(found->others);
    strings_sort_unique(&found->left_out);
    strings_sort_unique(&found->outputs);
    return *found;
}
