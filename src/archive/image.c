#include "archive/image.h"

#include "archive/compat_driver.h"
#include "archive/examine.h"
#include "archive/platform.h"
#include "archive/report.h"
#include "archive/root.h"
#include "base/arena.h"

#include <inttypes.h>

#define SAVE_AGAIN "pull the image, and save it again"

enum { DIGEST_SIZE = 64 };

// A layer without an end mark is whole when it has the size that the manifest gives.
static bool is_whole(const Finding *part, const Layer *layer) {
    return !part->fault || (part->fault->kind == FAULT_NO_END_MARK && layer->size == part->size);
}

static bool check_layer(const Finding *part, const Layer *layer, Fault *fault) {
    if (!part || (!part->is_tar && !part->fault))
        return fault_set(fault, FAULT_DAMAGED, "it is missing, or is no tar archive", SAVE_AGAIN);
    if (layer->size != 0 && layer->size != part->size) {
        const char *message = text_format(
            "it has %" PRIu64 " bytes, and the manifest says %" PRIu64, part->size, layer->size);
        return fault_set(fault, FAULT_DAMAGED, message, SAVE_AGAIN);
    }
    if (!is_whole(part, layer))
        return fault_copy(fault, part->fault);
    return true;
}

// NULL after a fault, since the files of an image that lacks a layer say nothing about it.
static Tree *merge_layers(const ImageParts *parts, const Manifest *manifest, Fault *fault) {
    if (manifest->lack) {
        fault_set(fault, FAULT_DAMAGED, text_format("damaged: %s", manifest->lack), SAVE_AGAIN);
        return NULL;
    }
    Tree *tree = tree_create();
    for (size_t i = 0; i < manifest->layers.count; i++) {
        const Layer *layer = &manifest->layers.items[i];
        const Finding *part = parts->find(parts->state, layer->name);
        Fault cause = {0};
        if (check_layer(part, layer, &cause) && tree_add_layer(tree, part->first_entry, &cause))
            continue;
        const char *message = text_format("layer %zu of %zu (%.100s): %s", i + 1,
                                          manifest->layers.count, layer->name, cause.message);
        fault_set(fault, cause.kind, message, cause.fix);
        return NULL;
    }
    return tree;
}

static void report_files(Root *root, const Origin *origin) {
    Nodes folders = {0};
    VEC_PUSH(folders, &root->tree->top);
    for (size_t i = 0; i < folders.count; i++) {
        Nodes children = node_children(folders.items[i]);
        FOR_EACH (child, children) {
            const Node *node = *child;
            if (node->kind == MEMBER_FOLDER)
                VEC_PUSH(folders, *child);
            else if (node->finding)
                report_finding(root->scan, node->finding, root_shown_path(root, node_path(node)),
                               origin);
        }
    }
}

// Two images in one archive may share a layer, and each reports the files that it is left with.
static void forget_reports(const ImageParts *parts, const Manifest *manifest) {
    FOR_EACH (layer, manifest->layers)
        report_forget(parts->find(parts->state, layer->name));
}

static Strings library_path_in(Strings environment) {
    Strings folders = {0};
    FOR_EACH (setting, environment) {
        const char *value = text_after(*setting, "LD_LIBRARY_PATH=");
        if (value)
            folders = text_words(value, ":");
    }
    return folders;
}

static void report_image(Scan *scan, const ImageParts *parts, const Manifest *manifest,
                         const char *path, const Origin *origin) {
    Fault fault = {0};
    Tree *tree = merge_layers(parts, manifest, &fault);
    if (!tree) {
        report_fault(scan, &fault, path, origin);
        return;
    }
    forget_reports(parts, manifest);
    Root *root = root_of_image(scan, path, tree);
    root->library_path = library_path_in(manifest->environment);
    Origin inside = {FOUND_IN_IMAGE, origin->operand, .container = path, .root = root};
    report_files(root, &inside);
    ImageFacts facts = {path, manifest->platform, manifest->environment};
    facts.compat = compat_driver_find(root, &inside);
    VEC_PUSH(scan->images, facts);
}

static void report_images(Scan *scan, const ImageParts *parts, const char *path,
                          const Origin *origin) {
    Manifests all = {0};
    Fault fault = {0};
    if (!manifests_read(parts, &all, &fault)) {
        report_fault(scan, &fault, path, origin);
        return;
    }
    Manifests chosen = platform_choose(all, scan->platform, path, scan->diags);
    for (size_t i = 0; i < chosen.count; i++) {
        const Manifest *manifest = &chosen.items[i];
        const char *name = path;
        if (chosen.count > 1)
            name = text_format("%s!%s", path, text_or(manifest->tag, text_format("%zu", i + 1)));
        report_image(scan, parts, manifest, name, origin);
    }
}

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

static bool has_top_document(const Finding *tar) {
    for (const Entry *entry = tar->first_entry; entry; entry = entry->next) {
        if (text_is_among(path_name(entry->name), "oci-layout index.json manifest.json"))
            return true;
    }
    return false;
}

// A cut Docker archive has lost its manifest, which comes last, but is known by its layers.
static bool has_layers(const Finding *tar) {
    for (const Entry *entry = tar->first_entry; entry; entry = entry->next) {
        const char *name = entry->name;
        if (text_starts(name, "blobs/") || text_ends(name, "/layer.tar") ||
            (strspn(name, DIGITS "abcdef") == DIGEST_SIZE && text_ends(name, ".tar")))
            return true;
    }
    return false;
}

bool image_report_archive(Scan *scan, const Finding *tar, const char *path, const Origin *origin) {
    if (tar->fault && has_layers(tar)) {
        report_fault(scan, tar->fault, path, origin);
        return true;
    }
    ArchiveParts archive = {.tree = tree_create(), .folder = ""};
    Fault fault = {0};
    if (has_top_document(tar))
        tree_add_layer(archive.tree, tar->first_entry, &fault);
    // Someone may have packed the layout together with the folder that it was in.
    Nodes top = node_children(&archive.tree->top);
    if (top.count == 1 && top.items[0]->kind == MEMBER_FOLDER)
        archive.folder = top.items[0]->name;
    ImageParts parts = {find_in_archive, &archive};
    if (!manifests_exist(&parts))
        return false;
    if (tar->fault)
        report_fault(scan, tar->fault, path, origin);
    else
        report_images(scan, &parts, path, origin);
    return true;
}

typedef struct {
    Scan *scan;
    const char *folder;
    const Origin *origin;
    Map findings; // by name
} FolderParts;

// Only the blobs that are asked for are read, so other platforms cost nothing.
static Finding *find_in_folder(void *state, const char *name) {
    FolderParts *folder = state;
    Finding *finding = map_get(&folder->findings, name);
    const char *path = path_join(folder->folder, name);
    if (finding || strings_contain(text_words(name, "/\\"), "..") || !path_is_file(path))
        return finding;
    Contents contents;
    contents_open_file(&contents, path);
    finding = examine_image_part(folder->scan, &contents, path, folder->origin);
    contents_close(&contents);
    map_set(&folder->findings, name, finding);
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
    report_images(scan, &parts, folder.folder, origin);
    return true;
}
