#include "read/compiles/compile_database.h"

#include "base/arena.h"
#include "base/map.h"
#include "core/inventory/yaml_events.h"
#include "os/path.h"
#include "read/compiles/build_names.h"
#include "read/compiles/shell_script.h"

typedef VEC(CommandEntry) CommandEntries;

// `raw` still has its quotes. A variable that starts a path, as in $SRC/a.cu, holds no options.
static bool may_expand_to_architectures(const char *raw) {
    const char *start = text_or(text_after(raw, "\""), raw);
    if (text_starts(start, "`") || text_starts(start, "$("))
        return true;
    if (text_starts(start, "$") || text_starts(start, "%"))
        return !strchr(start, '/');
    bool names_architecture = strstr(raw, "arch=") || strstr(raw, "code=") ||
                              text_starts(start, "sm_") || text_starts(start, "compute_");
    return names_architecture && strpbrk(raw, "$`%");
}

// The entry names one source, but each of several programs may have its own.
static void take_own_source(CommandEntry *program) {
    FOR_EACH (word, program->arguments)
        if (text_equal(path_name(*word), path_name(program->source)))
            return;
    FOR_EACH (word, program->arguments)
        if (name_is(NAME_SOURCE, *word))
            program->source = *word;
}

static CommandEntry entry_of_program(const CommandEntry *whole, const ScriptProgram *program) {
    CommandEntry entry = *whole;
    entry.directory = program->folder;
    FOR_EACH (assignment, program->exported)
        if (text_starts(*assignment, "NVCC_"))
            VEC_PUSH(entry.arguments, *assignment);
    strings_add_all(&entry.arguments, program->words);
    for (size_t i = 0; i < program->words.count; i++)
        if (may_expand_to_architectures(program->written.items[i]))
            entry.expansion = program->words.items[i];
    return entry;
}

// An entry's command may be a small script, as `ninja -t compdb` gives it. This makes one entry for
// each program that the script runs.
static CommandEntries compile_script_split(const CommandEntry *entry) {
    CommandEntries entries = {0};
    if (entry->arguments.count || entry->is_target) {
        VEC_PUSH(entries, *entry);
        return entries;
    }
    const char *script = entry->command;
    if (command_is_from_windows(entry))
        script = text_or(windows_cmd_script(script), windows_line_as_posix(script));
    ScriptPrograms programs = shell_script_read(script, entry->directory, SCRIPT_RECORDED);
    FOR_EACH (program, programs)
        VEC_PUSH(entries, entry_of_program(entry, program));
    if (entries.count > 1)
        FOR_EACH (each, entries)
            take_own_source(each);
    return entries;
}

enum { LARGEST_DATABASE_MIB = 1024 };

static const char WRITE_ONE[] =
    "have the build write it: cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "
    "ninja -t compdb, or bear -- make";

// Beside the usual keys, an entry of the CMake module may stand for all the compiles of a target in
// the database that CMake generates. It then has these two, and no command.
typedef struct {
    CommandEntry command;
    const char *generated_in;
    const char *object_folder; // its name under CMakeFiles, by which the compiles are known
    bool is_met;
} DatabaseEntry;

typedef struct {
    const Compilers *compilers;
    Compiles *compiles;
    VEC(DatabaseEntry) targets; // the entries with `generated_in`
    const Map *wanted;          // while CMake's database is read: those, by object folder
} DatabaseReading;

static const char *read_text(YamlEvents *events, const char *key) {
    const char *text = yaml_events_scalar(events);
    if (text)
        return text_copy(text);
    yaml_events_fail(events, text_format("\"%s\" must hold text here", key), WRITE_ONE);
    return "";
}

static Strings read_arguments(YamlEvents *events) {
    Strings words = {0};
    if (!yaml_events_at_sequence(events))
        yaml_events_fail(events, "\"arguments\" must be a list", WRITE_ONE);
    while (yaml_events_next_inside(events))
        VEC_PUSH(words, read_text(events, "arguments"));
    return words;
}

static void read_target_type(YamlEvents *events, const char *key, CommandEntry *entry) {
    entry->is_target = true;
    entry->is_program = text_equal(read_text(events, key), "EXECUTABLE");
}

static void read_field(YamlEvents *events, const char *key, DatabaseEntry *whole) {
    CommandEntry *entry = &whole->command;
    if (text_equal(key, "directory"))
        entry->directory = read_text(events, key);
    else if (text_equal(key, "file"))
        entry->source = read_text(events, key);
    else if (text_equal(key, "output"))
        entry->output = read_text(events, key);
    else if (text_equal(key, "command"))
        entry->command = read_text(events, key);
    else if (text_equal(key, "arguments"))
        entry->arguments = read_arguments(events);
    else if (text_equal(key, "cuda_architectures"))
        entry->cmake_list = read_text(events, key);
    else if (text_equal(key, "target_type"))
        read_target_type(events, key, entry);
    else if (text_equal(key, "generated_in"))
        whole->generated_in = read_text(events, key);
    else if (text_equal(key, "object_folder"))
        whole->object_folder = read_text(events, key);
    else
        yaml_events_skip(events);
}

static bool is_for_generated_compiles(const DatabaseEntry *entry) {
    return entry->generated_in && entry->object_folder;
}

static bool read_entry(YamlEvents *events, DatabaseEntry *whole) {
    const CommandEntry *entry = &whole->command;
    if (!yaml_events_at_mapping(events))
        yaml_events_fail(events, "each compile must be an object", WRITE_ONE);
    Buffer key = {0};
    while (yaml_events_next_value(events, &key))
        read_field(events, buffer_text(&key), whole);
    if (!entry->source)
        yaml_events_fail(events, "the compile that ends here has no \"file\"", WRITE_ONE);
    if (!entry->command && !entry->arguments.count && !is_for_generated_compiles(whole))
        yaml_events_fail(events, "the compile that ends here has no \"command\" or \"arguments\"",
                         WRITE_ONE);
    return !events->failed;
}

static void start_at(const char *folder, CommandEntry *entry) {
    if (!entry->directory)
        entry->directory = folder;
    else if (!path_is_absolute(entry->directory) && !command_is_from_windows(entry))
        entry->directory = path_join(folder, entry->directory);
}

static CommandEntries cuda_compiles_of(const CommandEntry *entry) {
    CommandEntries programs = compile_script_split(entry);
    CommandEntries found = {0};
    FOR_EACH (program, programs)
        if (command_is_cuda(program))
            VEC_PUSH(found, *program);
    return found;
}

// The wanted target into whose object folder the command compiles, or NULL.
static DatabaseEntry *target_of_generated(const CommandEntry *entry, const Map *wanted) {
    const char *rest = text_past(text_or(entry->command, ""), "CMakeFiles");
    for (; rest && *rest; rest = text_past(rest, "CMakeFiles")) {
        DatabaseEntry *target = map_get(wanted, text_until(rest + 1, "/\\"));
        if (target)
            return target;
    }
    return NULL;
}

static CommandEntries wanted_compiles_of(const CommandEntry *entry, const Map *wanted) {
    if (!wanted)
        return cuda_compiles_of(entry);
    DatabaseEntry *target = target_of_generated(entry, wanted);
    if (!target)
        return (CommandEntries){0};
    target->is_met = true;
    CommandEntries found = cuda_compiles_of(entry);
    FOR_EACH (program, found) {
        program->source =
            text_format("%s of %s", path_name(program->source), target->command.source);
        program->is_target = true;
        program->is_program = target->command.is_program;
    }
    return found;
}

// Most entries of a large project are not CUDA, so their memory is given back at once.
static void read_database_list(YamlEvents *events, const char *folder, DatabaseReading *reading) {
    while (yaml_events_next_inside(events)) {
        Arena *scratch = arena_mark();
        DatabaseEntry entry = {0};
        if (!read_entry(events, &entry)) {
            arena_keep(scratch);
            return;
        }
        start_at(folder, &entry.command);
        if (is_for_generated_compiles(&entry)) {
            arena_keep(scratch);
            VEC_PUSH(reading->targets, entry);
            continue;
        }
        CommandEntries found = wanted_compiles_of(&entry.command, reading->wanted);
        if (!found.count) {
            arena_release(scratch);
            continue;
        }
        arena_keep(scratch);
        FOR_EACH (program, found)
            VEC_PUSH(*reading->compiles, command_read(program, reading->compilers));
    }
}

static bool read_database(Source *source, const char *folder, DatabaseReading *reading,
                          Diagnostics *diags) {
    source_limit(source, LARGEST_DATABASE_MIB);
    const char *start = source_peek(source);
    if (source_failed(source, diags))
        return false;
    if (start[strspn(start, BLANKS)] != '[') {
        diag_bad_input(diags, source_name(source),
                       "this is not a compilation database, which is a JSON list", WRITE_ONE);
        return false;
    }
    YamlEvents events;
    yaml_events_open(&events, source, diags);
    if (yaml_events_next_document(&events))
        read_database_list(&events, folder, reading);
    if (yaml_events_next_document(&events))
        yaml_events_fail(&events, "there is more after the list of compiles", WRITE_ONE);
    bool is_whole = !events.failed;
    yaml_events_close(&events);
    return is_whole;
}

static bool read_database_file(const char *path, DatabaseReading *reading, Diagnostics *diags) {
    Source *source = source_open(path, diags);
    if (!source)
        return false;
    bool is_whole = read_database(source, path_parent(path), reading, diags);
    source_close(source);
    return is_whole;
}

// Adds the compiles that CMake generated for the module's targets. A build has one database.
static bool read_generated_compiles(const DatabaseReading *described, Diagnostics *diags) {
    Map wanted = {0};
    FOR_EACH (target, described->targets)
        map_set(&wanted, target->object_folder, target);
    DatabaseReading generated = {described->compilers, described->compiles, .wanted = &wanted};
    if (!read_database_file(described->targets.items[0].generated_in, &generated, diags))
        return false;
    FOR_EACH (target, described->targets) {
        Compile missing = {.source = target->command.source,
                           .directory = target->command.directory,
                           .toolkit = described->compilers->fallback,
                           .unread = "CMake's compile_commands.json has no compile of it"};
        if (!target->is_met)
            VEC_PUSH(*described->compiles, missing);
    }
    return true;
}

bool compiles_read_source(Source *source, const char *folder, const Compilers *compilers,
                          Compiles *compiles, Diagnostics *diags) {
    DatabaseReading reading = {compilers, compiles};
    return read_database(source, folder, &reading, diags);
}

bool compiles_read(const char *path, const Compilers *compilers, Compiles *compiles,
                   Diagnostics *diags) {
    DatabaseReading reading = {compilers, compiles};
    if (!read_database_file(path, &reading, diags))
        return false;
    return !reading.targets.count || read_generated_compiles(&reading, diags);
}
