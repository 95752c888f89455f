#include "build/compile_database.h"

#include "base/arena.h"
#include "build/compile_script.h"
#include "inventory/yaml_events.h"
#include "os/path.h"

enum { LARGEST_DATABASE_MIB = 1024 };

static const char WRITE_ONE[] =
    "have the build write it: cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "
    "ninja -t compdb, or bear -- make";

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

static void read_field(YamlEvents *events, const char *key, CommandEntry *entry) {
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
    else
        yaml_events_skip(events);
}

static bool read_entry(YamlEvents *events, CommandEntry *entry) {
    if (!yaml_events_at_mapping(events))
        yaml_events_fail(events, "each compile must be an object", WRITE_ONE);
    Buffer key = {0};
    while (yaml_events_next_value(events, &key))
        read_field(events, buffer_text(&key), entry);
    if (!entry->source)
        yaml_events_fail(events, "the compile that ends here has no \"file\"", WRITE_ONE);
    if (!entry->command && !entry->arguments.count)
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

// Most entries of a large project are not CUDA, so their memory is given back at once.
static void read_list(YamlEvents *events, const char *folder, const Compilers *compilers,
                      Compiles *compiles) {
    while (yaml_events_next_inside(events)) {
        Arena *scratch = arena_mark();
        CommandEntry entry = {0};
        if (!read_entry(events, &entry)) {
            arena_keep(scratch);
            return;
        }
        start_at(folder, &entry);
        CommandEntries found = cuda_compiles_of(&entry);
        if (!found.count) {
            arena_release(scratch);
            continue;
        }
        arena_keep(scratch);
        FOR_EACH (program, found)
            VEC_PUSH(*compiles, command_read(program, compilers));
    }
}

bool compiles_read_source(Source *source, const char *folder, const Compilers *compilers,
                          Compiles *compiles, Diagnostics *diags) {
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
        read_list(&events, folder, compilers, compiles);
    if (yaml_events_next_document(&events))
        yaml_events_fail(&events, "there is more after the list of compiles", WRITE_ONE);
    bool is_whole = !events.failed;
    yaml_events_close(&events);
    return is_whole;
}

bool compiles_read(const char *path, const Compilers *compilers, Compiles *compiles,
                   Diagnostics *diags) {
    Source *source = source_open(path, diags);
    if (!source)
        return false;
    bool is_whole = compiles_read_source(source, path_parent(path), compilers, compiles, diags);
    source_close(source);
    return is_whole;
}
