#include "read/scan/records.h"

#include "base/arena.h"
#include "os/file.h"

enum { LARGEST_RECORD = 64 << 20 };

static bool is_new_and_wanted(const Scan *scan, const char *path) {
    return scan->wants_record && scan->wants_record(path) &&
           !map_get(&scan->state->record_places, path);
}

static void add(Scan *scan, Record record) {
    map_set(&scan->state->record_places, record.path, scan);
    VEC_PUSH(scan->state->records, record);
}

void records_add_file(Scan *scan, const char *path) {
    Arena *scratch = arena_mark();
    bool is_wanted = is_new_and_wanted(scan, path);
    arena_release(scratch);
    if (is_wanted)
        add(scan, (Record){.path = text_copy(path)});
}

void records_add_text(Scan *scan, const char *path, const char *text, size_t size) {
    if (is_new_and_wanted(scan, path))
        add(scan, (Record){path, text, size});
}

static void add_files_in(Scan *scan, const char *folder) {
    Strings names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names)
        records_add_file(scan, path_join(folder, *name));
}

// pip keeps its records beside the packages, and conda at the top of the environment.
static void add_records_of(Scan *scan, const char *folder) {
    add_files_in(scan, path_join(folder, "conda-meta"));
    if (!text_is_among(path_name(folder), "site-packages dist-packages"))
        return;
    Strings names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names) {
        if (text_ends(*name, ".dist-info") || text_equal(*name, "torch"))
            add_files_in(scan, path_join(folder, *name));
    }
}

static void add_records_above(Scan *scan, const char *path) {
    Map *places = &scan->state->record_places;
    for (const char *folder = path_parent(path); !map_get(places, folder);
         folder = path_parent(folder)) {
        map_set(places, folder, scan);
        add_records_of(scan, folder);
    }
}

static void hand_over(Scan *scan, const Record *record) {
    if (record->text) {
        scan->read_record(scan, record->path, record->text, record->size);
        return;
    }
    Contents contents;
    Blob blob;
    if (contents_open_file(&contents, record->path) && contents.size <= LARGEST_RECORD &&
        contents_as_blob(&contents, &blob)) {
        char *text = (char *)blob_load(blob);
        if (text)
            scan->read_record(scan, record->path, text, (size_t)blob.size);
        free(text);
    }
    contents_close(&contents);
}

void records_hand_over(Scan *scan) {
    if (!scan->read_record)
        return;
    FOR_EACH (file, scan->found) {
        if (!file->container)
            add_records_above(scan, file->code.path);
    }
    FOR_EACH (record, scan->state->records)
        hand_over(scan, record);
}
