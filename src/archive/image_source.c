#include "archive/image_source.h"

#include "archive/examine.h"
#include "archive/image.h"
#include "archive/report.h"
#include "archive/tree.h"
#include "base/arena.h"

enum { DIGEST_SIZE = 64 };

typedef struct {
    Tree *tree;
    const char *folder; // in the archive
} ArchiveParts;

static Finding *find_in_archive(void *state, const char *name) {
    const ArchiveParts *archive = state;
    const Node *node = tree_find(archive->tree, text_format("%s/%s", archive->folder, name));
    if (!node)
        return NULL;
    return node->finding;
}

static bool is_top_document(const char *name) {
    return text_is_among(path_name(name), "oci-layout index.json manifest.json");
}

static bool is_named_as_layer(const char *name) {
    if (strstr(name, "blobs/sha256/") || text_ends(name, "/layer.tar"))
        return true;
    return strspn(name, DIGITS "abcdef") == DIGEST_SIZE && text_ends(name, ".tar");
}

static bool has_entry(const Finding *tar, bool (*fits)(const char *name)) {
    for (const Entry *entry = tar->first_entry; entry; entry = entry->next) {
        if (fits(entry->name))
            return true;
    }
    return false;
}

static ArchiveParts parts_of(const Finding *tar) {
    ArchiveParts archive = {.tree = tree_create(), .folder = ""};
    // Should an entry not fit, the manifests that lack it say so.
    Fault ignored = {0};
    if (has_entry(tar, is_top_document))
        tree_add_layer(archive.tree, tar->first_entry, &ignored);
    // Someone may have packed the layout together with the folder that it was in.
    Nodes top = node_children(&archive.tree->top);
    if (top.count == 1 && top.items[0]->kind == MEMBER_FOLDER)
        archive.folder = top.items[0]->name;
    return archive;
}

// These are the layers of other platforms, and blobs that nothing uses.
static void set_blobs_aside(const Finding *tar, const char *path) {
    for (const Entry *entry = tar->first_entry; entry; entry = entry->next) {
        if (entry->finding && is_named_as_layer(entry->name))
            entry->finding->shown_path = path;
    }
}

bool image_report_archive(Scan *scan, const Finding *tar, const char *path, const Origin *origin) {
    ArchiveParts archive = parts_of(tar);
    ImageParts parts = {find_in_archive, &archive};
    // A cut archive has lost its manifest, which comes last, but is known by its layers.
    bool is_cut_image = tar->fault && has_entry(tar, is_named_as_layer);
    if (!is_cut_image && !manifests_exist(&parts))
        return false;
    if (tar->fault)
        report_fault(scan, tar->fault, path, origin);
    else
        image_report(scan, &parts, path, origin);
    set_blobs_aside(tar, path);
    return true;
}

typedef struct {
    const char *identity;
    Finding *finding;
} LayerFile;

typedef struct {
    Scan *scan;
    const char *folder;
    const Origin *origin;
    Map by_name;
    VEC(LayerFile) layers;
} FolderParts;

// Only the blobs that are asked for are read, so other platforms cost nothing.
static Finding *find_in_folder(void *state, const char *name) {
    FolderParts *folder = state;
    Finding *finding = map_get(&folder->by_name, name);
    const char *path = path_join(folder->folder, name);
    if (finding || strings_contain(text_words(name, "/\\"), "..") || !path_is_file(path))
        return finding;
    Contents contents;
    contents_open_file(&contents, path);
    finding = examine_image_part(folder->scan, &contents, path, folder->origin);
    if (finding && !finding->text)
        VEC_PUSH(folder->layers, (LayerFile){file_identity_key(contents.identity), finding});
    contents_close(&contents);
    map_set(&folder->by_name, name, finding);
    return finding;
}

bool image_report_folder(Scan *scan, const char *path, const Origin *origin) {
    Arena *scratch = arena_mark();
    size_t files_read = scan->files_read;
    scan->state->members_read = 0;
    scan->state->bytes_kept = 0;
    FolderParts folder = {.scan = scan, .folder = text_copy(path), .origin = origin};
    ImageParts parts = {find_in_folder, &folder};
    if (!manifests_exist(&parts)) {
        scan->files_read = files_read;
        arena_release(scratch);
        return false;
    }
    arena_keep(scratch);
    image_report(scan, &parts, folder.folder, origin);
    // The walk through the folder meets the layers again, and finds them reported.
    FOR_EACH (layer, folder.layers)
        map_set(&scan->state->findings, layer->identity, layer->finding);
    return true;
}
