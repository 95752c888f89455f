#include "commands/exec/force/calls.h"

#include "base/arena.h"
#include "base/map.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/compiles/compile_command.h"

#include <inttypes.h>

enum { LARGEST_CALL_LOG = 256 << 20 };
// A call is noted as these fields, each ended by NUL. A probe's fields are empty.
enum { CALL_SUMMARY, CALL_OUTPUT, CALL_ADDED, CALL_LOWER, CALL_FIELD_COUNT };

// No compile takes this long, so a note this old whose output is missing can be removed.
static const int64_t LONGEST_COMPILE_NS = INT64_C(24) * 60 * 60 * 1000 * 1000 * 1000;
static const char CALL_LOG_VARIABLE[] = "GPUARCH_FORCE_LOG";
static const char REWRITTEN_CALL[] = "from ";

const char *calls_start_log(const StandIn *stand_in) {
    const char *path = file_create_unique(path_join(stand_in->folder, "calls-"));
    if (path)
        env_set(CALL_LOG_VARIABLE, path);
    return path;
}

// Holds a note for each output that was given added targets. Unlike the log, it outlasts the run.
static const char *additions_folder(const StandIn *stand_in) {
    return path_join(stand_in->folder, "gpuarch-added");
}

static void append_to_call_log(const void *note, size_t size) {
    const char *path = env_get(CALL_LOG_VARIABLE);
    if (!path)
        return;
    File *log = file_open_append(path);
    if (log)
        file_write(log, note, size);
    file_close(log);
}

void calls_note_probe(void) {
    static const char empty_fields[CALL_FIELD_COUNT];
    append_to_call_log(empty_fields, sizeof empty_fields);
}

static const char *describe_rewrite(const NvccCall *call, const Rewrite *rewrite) {
    const char *asked = text_printable(rewrite_describe_call(call));
    Buffer line = {0};
    if (rewrite->action == FORCE_REWRITE)
        buffer_printf(&line, "%s%s to %s", REWRITTEN_CALL, asked, targets_text(rewrite->targets));
    else
        buffer_printf(&line, "left alone: %s", asked);
    if (rewrite->remark)
        buffer_printf(&line, " (%s)", rewrite->remark);
    return buffer_text(&line);
}

void calls_note_build(const StandIn *stand_in, Strings words, const NvccCall *call,
                      const Rewrite *rewrite) {
    Additions additions = rewrite_additions(call, rewrite, &stand_in->plan);
    Arguments arguments = nvcc_args_split(words);
    const char *folder = path_absolute(".");
    const char *source = nvcc_call_source(arguments, folder);
    const char *output = path_from(folder, nvcc_call_output(arguments, source));
    const char *fields[CALL_FIELD_COUNT] = {
        [CALL_SUMMARY] = describe_rewrite(call, rewrite),
        [CALL_OUTPUT] = output,
        [CALL_ADDED] = targets_text(additions.targets),
        [CALL_LOWER] = targets_text(additions.lower),
    };
    Buffer note = {0};
    for (size_t i = 0; i < CALL_FIELD_COUNT; i++)
        buffer_add_bytes(&note, fields[i], strlen(fields[i]) + 1);
    append_to_call_log(note.data, note.size);

    const char *name = text_format("%016" PRIx64, bytes_hash(output, strlen(output)));
    const char *kept_note = path_join(additions_folder(stand_in), name);
    if (!additions.targets.count)
        path_remove(kept_note);
    else if (folder_create(additions_folder(stand_in)))
        file_replace(kept_note, &note, FILE_DISPOSABLE);
}

static Strings read_call_fields(const char *path) {
    Buffer notes = {0};
    file_read(path, LARGEST_CALL_LOG, &notes);
    Strings fields = {0};
    for (size_t at = 0; at < notes.size; at += strlen(notes.data + at) + 1)
        VEC_PUSH(fields, notes.data + at);
    return fields;
}

static void add_noted_additions(Additions *additions, const char *const *fields) {
    targets_add_all(&additions->targets, targets_from_text(fields[CALL_ADDED]));
    targets_add_all(&additions->lower, targets_from_text(fields[CALL_LOWER]));
}

// The totals, and then each different line once, after the number of times that it came.
static Strings summarise_calls(Strings calls) {
    Map counts = {0};
    Strings kinds = {0};
    size_t rewritten = 0;
    FOR_EACH (call, calls) {
        size_t *count = map_get(&counts, *call);
        if (!count) {
            count = arena_alloc(sizeof *count);
            map_set(&counts, *call, count);
            VEC_PUSH(kinds, *call);
        }
        *count += 1;
        if (text_starts(*call, REWRITTEN_CALL))
            rewritten++;
    }
    Strings lines = {0};
    if (calls.count)
        VEC_PUSH(lines, text_format("rewrote %zu of %s", rewritten,
                                    text_counted(calls.count, "nvcc call")));
    FOR_EACH (kind, kinds) {
        const size_t *count = map_get(&counts, *kind);
        VEC_PUSH(lines, text_format("  %zu %s", *count, *kind));
    }
    return lines;
}

ForcedCalls calls_finish_log(const char *log) {
    Strings fields = read_call_fields(log);
    path_remove(log);
    ForcedCalls calls = {.was_reached = fields.count > 0};
    Strings described = {0};
    for (size_t first = 0; first + CALL_FIELD_COUNT <= fields.count; first += CALL_FIELD_COUNT) {
        const char *const *note = fields.items + first;
        if (!*note[CALL_SUMMARY])
            continue;
        VEC_PUSH(described, note[CALL_SUMMARY]);
        VEC_PUSH(calls.outputs, note[CALL_OUTPUT]);
        add_noted_additions(&calls.additions, note);
    }
    calls.summary = summarise_calls(described);
    return calls;
}

void calls_recall(const StandIn *stand_in, Strings folders, Additions *additions) {
    int64_t now = file_clock_mark();
    Strings paths = folder_find(additions_folder(stand_in), "");
    FOR_EACH (path, paths) {
        Strings note = read_call_fields(*path);
        if (note.count != CALL_FIELD_COUNT)
            continue;
        const char *output = note.items[CALL_OUTPUT];
        FileInfo info;
        if (path_exists(output)) {
            FOR_EACH (folder, folders)
                if (path_is_within(output, text_or(path_real(*folder), *folder)))
                    add_noted_additions(additions, note.items);
        } else if (path_info(*path, &info) && now - info.modified_ns > LONGEST_COMPILE_NS) {
            path_remove(*path);
        }
    }
}
