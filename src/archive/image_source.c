#include "archive/image_source.h"

#include "archive/examine.h"
#include "archive/image.h"
#include "archive/report.h"
#include "archive/tree.h"
#include "base/arena.h"

enum { DIGEST_DIGITS = 64, MOST_IMAGES = 1024 };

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
    return text_is_among(path_name(name), IMAGE_DOCUMENTS);
}

static bool is_named_as_layer(const char *name) {
    if (strstr(name, "blobs/sha256/") || text_ends(name, "/layer.tar"))
        return true;
    return strspn(name, DIGITS "abcdef") == DIGEST_DIGITS && text_ends(name, ".tar");
}

// Further down, such names may be those of a container runtime's store in a packed root.
static bool is_named_as_top_layer(const char *name) {
    if (text_starts(name, "blobs/sha256/"))
        return true;
    return strspn(name, DIGITS "abcdef") == DIGEST_DIGITS &&
           text_is_among(name + DIGEST_DIGITS, ".tar /layer.tar");
}

static bool has_entry(const Finding *archive, bool (*fits)(const char *name)) {
    for (const Entry *entry = archive->first_entry; entry; entry = entry->next) {
        if (fits(entry->name))
            return true;
    }
    return false;
}

static Tree *tree_of(const Finding *archive) {
    Tree *tree = tree_create();
    // Should an entry not fit, the manifests that lack it say so.
    Fault ignored = {0};
    if (has_entry(archive, is_top_document))
        tree_add_layer(tree, archive->first_entry, &ignored);
    return tree;
}

// Someone may have packed the image together with the folder that it was in.
static const char *top_folder(const Tree *tree) {
    Nodes top = node_children(&tree->top);
    if (top.count == 1 && top.items[0]->kind == MEMBER_FOLDER)
        return text_format("%s/", top.items[0]->name);
    return "";
}

// Each is empty or ends with a slash. Below the top, only an OCI layout is taken for an image.
static Strings image_folders(const Finding *archive, Tree *tree) {
    Strings folders = {0};
    ArchiveParts top = {tree, top_folder(tree)};
    if (manifests_exist(&(ImageParts){find_in_archive, &top}))
        VEC_PUSH(folders, top.folder);
    for (const Entry *entry = archive->first_entry; entry; entry = entry->next) {
        const char *name = path_name(entry->name);
        if (!text_equal(name, "oci-layout") || !entry->finding)
            continue;
        const char *folder = text_slice(entry->name, (size_t)(name - entry->name));
        if (!text_equal(folder, top.folder))
            VEC_PUSH(folders, folder);
    }
    return folders;
}

static const char *path_of_image(const Tree *tree, const char *folder, const char *archive_path) {
    if (folder[0] == '\0' || text_equal(folder, top_folder(tree)))
        return archive_path;
    return text_format("%s!%.*s", archive_path, (int)strlen(folder) - 1, folder);
}

// These are the layers of other platforms, and blobs that nothing uses.
static void set_blobs_aside(const Finding *archive, const char *folder, const char *path) {
    for (const Entry *entry = archive->first_entry; entry; entry = entry->next) {
        const char *name = text_after(entry->name, folder);
        if (entry->finding && name && is_named_as_layer(name))
            entry->finding->shown_path = path;
    }
}

// An archive that was cut, or ends in zeros, has lost its manifest, which comes last. It is known
// by its layers.
static Fault fault_of_images(const Finding *archive, Strings folders) {
    Fault fault = {0};
    if (archive->fault) {
        if (folders.count > 0 || has_entry(archive, is_named_as_layer))
            fault = *archive->fault;
    } else if (folders.count > MOST_IMAGES) {
        fault_past_limit(&fault, "it holds more than 1,024 images");
    } else if (folders.count == 0 && has_entry(archive, is_named_as_top_layer)) {
        fault_set(&fault, FAULT_DAMAGED, "damaged: it holds layers of an image, but no manifest",
                  "save or download it again");
    }
    return fault;
}

bool image_report_archive(Scan *scan, const Finding *archive, const char *path,
                          const Origin *origin) {
    Tree *tree = tree_of(archive);
    Strings folders = image_folders(archive, tree);
    Fault fault = fault_of_images(archive, folders);
    if (fault.kind != FAULT_NONE) {
        report_fault(scan, &fault, path, origin);
        set_blobs_aside(archive, "", path);
        return true;
    }
    FOR_EACH (folder, folders) {
        ArchiveParts inside = {tree, *folder};
        ImageParts parts = {find_in_archive, &inside};
        image_report(scan, &parts, path_of_image(tree, *folder, path), origin);
    }
    FOR_EACH (folder, folders)
        set_blobs_aside(archive, *folder, path);
    return folders.count > 0;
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
