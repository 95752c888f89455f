#include "read/scan/image/image.h"

#include <inttypes.h>

#include "base/arena.h"
#include "os/digest.h"
#include "read/scan/examine.h"
#include "read/scan/image/manifest.h"
#include "read/scan/image/tree.h"
#include "read/scan/loader/root.h"
#include "read/scan/results.h"
#include "read/scan/walk.h"

#define SAVE_AGAIN "pull the image, and save it again"

enum { DIGEST_DIGITS = 64, MOST_IMAGES = 1024 };

static const char *stated_digest(const ImageLayer *layer) {
    return text_or(digest_in_blob_name(layer->name), layer->tar_digest);
}

// A layer without an end mark is whole when it has the size or the digest that is stated for it.
static bool is_layer_whole(const ExaminedFile *part, const ImageLayer *layer) {
    if (!part->fault)
        return true;
    bool has_digest = part->digest && text_equal(part->digest, stated_digest(layer));
    return part->fault->kind == FAULT_NO_END_MARK && (layer->size == part->size || has_digest);
}

// Zeros read as a tar archive without files, but a download that stopped early leaves them too. A
// layer that is meant to be empty is a few bytes when packed, and else whole blocks of one record.
static bool is_layer_blank(const ExaminedFile *part) {
    enum { TAR_BLOCK_SIZE = 512, TAR_RECORD_SIZE = 20 * TAR_BLOCK_SIZE };
    if (part->fault || part->first_entry || part->size < TAR_BLOCK_SIZE)
        return false;
    return part->size > TAR_RECORD_SIZE || part->size % TAR_BLOCK_SIZE != 0;
}

static bool is_layer_altered(const ExaminedFile *part, const ImageLayer *layer) {
    const char *stated = stated_digest(layer);
    return part->digest && stated && !text_equal(part->digest, stated);
}

static bool check_layer(const ExaminedFile *part, const ImageLayer *layer, Fault *fault) {
    if (!part || (!part->is_tar && !part->fault))
        return fault_set(fault, FAULT_DAMAGED, "it is missing, or is no tar archive", SAVE_AGAIN);
    if (layer->size != 0 && layer->size != part->size) {
        const char *message = text_format(
            "it has %" PRIu64 " bytes, and the manifest says %" PRIu64, part->size, layer->size);
        return fault_set(fault, FAULT_DAMAGED, message, SAVE_AGAIN);
    }
    if (is_layer_blank(part))
        return fault_set(fault, FAULT_DAMAGED, "it holds zeros in place of its files", SAVE_AGAIN);
    if (!is_layer_whole(part, layer))
        return fault_copy(fault, part->fault);
    if (is_layer_altered(part, layer))
        return fault_set(fault, FAULT_DAMAGED, "its bytes do not match its digest", SAVE_AGAIN);
    return true;
}

// NULL after a fault, since the files of an image that lacks a layer say nothing about it.
static ImageTree *merge_layers(const ImageParts *parts, const ImageManifest *manifest,
                               size_t *node_count, Fault *fault) {
    if (manifest->lack) {
        fault_set(fault, FAULT_DAMAGED, text_format("damaged: %s", manifest->lack), SAVE_AGAIN);
        return NULL;
    }
    ImageTree *tree = tree_create();
    tree->node_count = *node_count;
    for (size_t i = 0; i < manifest->layers.count; i++) {
        const ImageLayer *layer = &manifest->layers.items[i];
        const ExaminedFile *part = parts->find(parts->state, layer->name);
        Fault cause = {0};
        if (check_layer(part, layer, &cause) && tree_add_layer(tree, part->first_entry, &cause))
            continue;
        const char *message = text_format("layer %zu of %zu (%.100s): %s", i + 1,
                                          manifest->layers.count, layer->name, cause.message);
        fault_set(fault, cause.kind, message, cause.fix);
        break;
    }
    *node_count = tree->node_count;
    return fault->kind == FAULT_NONE ? tree : NULL;
}

// Whatever else a link leads to is met under its own name.
static ExaminedFile *examined_file_of(ImageTree *tree, const ImageNode *node) {
    if (node->kind != MEMBER_LINK || cache_path_size(node->target) == 0)
        return node->examined;
    const ImageNode *target = tree_find(tree, node_path(node));
    return target ? target->examined : NULL;
}

// A file of interest that the layers leave.
typedef struct {
    ExaminedFile *examined;
    Location location;
} ImageFile;

typedef VEC(ImageFile) ImageFiles;

static void list_image_file(FileSystemRoot *root, const ImageNode *node, ImageFiles *files) {
    ExaminedFile *examined = examined_file_of(root->tree, node);
    if (!examined)
        return;
    Location location = root_location(root, node_path(node));
    if (cache_path_size(location.text) > strlen(root->name))
        cache_leave_out(root->scan, location.text);
    else
        VEC_PUSH(*files, (ImageFile){examined, location});
}

static void add_image_files(FileSystemRoot *root, const ScanOrigin *origin) {
    ImageFiles files = {0};
    ImageNodes folders = {0};
    VEC_PUSH(folders, &root->tree->top);
    for (size_t i = 0; i < folders.count; i++) {
        ImageNodes children = node_children(folders.items[i]);
        FOR_EACH (child, children) {
            if ((*child)->kind == MEMBER_FOLDER)
                VEC_PUSH(folders, *child);
            else
                list_image_file(root, *child, &files);
        }
    }
    FOR_EACH (file, files)
        results_read_record(root->scan, file->examined, file->location);
    FOR_EACH (file, files)
        results_add(root->scan, file->examined, file->location, origin);
}

static Strings library_path_in(Strings environment) {
    Strings folders = {0};
    FOR_EACH (setting, environment) {
        const char *value = text_after(*setting, "LD_LIBRARY_PATH=");
        if (value)
            folders = text_words(value, ":;");
    }
    return folders;
}

static void note_unverified(Scan *scan, const ImageParts *parts, const ImageManifest *manifest,
                            const char *path) {
    FOR_EACH (layer, manifest->layers) {
        if (parts->find(parts->state, layer->name)->digest)
            continue;
        Diagnostic *note = diag_add(scan->diags, "image-unverified",
                                    "assumed that its layers match their digests");
        note->place = path;
        note->fix = text_format("to have that checked, install %s", DIGEST_PACKAGE);
        return;
    }
}

static void report_image(Scan *scan, const ImageParts *parts, const ImageManifest *manifest,
                         Location location, const ScanOrigin *origin) {
    const char *path = location.text;
    Fault fault = {0};
    ImageTree *tree = merge_layers(parts, manifest, &scan->state->node_count, &fault);
    if (!tree) {
        results_add_fault(scan, &fault, location, origin);
        return;
    }
    note_unverified(scan, parts, manifest, path);
    // Two images in one archive may share a layer, and each reports the files that it is left with.
    FOR_EACH (layer, manifest->layers)
        results_forget(parts->find(parts->state, layer->name));
    FileSystemRoot *root = root_of_image(scan, location, tree);
    root->library_path = library_path_in(manifest->environment);
    ScanOrigin inside = {FOUND_IN_IMAGE, origin->operand, .container = path, .root = root};
    add_image_files(root, &inside);
    ImageFacts facts = {location, manifest->platform, manifest->environment};
    compat_drivers_find(root, &inside, &facts);
    VEC_PUSH(scan->images, facts);
}

// What lies beside the layers is reported as it would be anywhere else, but they are not.
static void set_layers_aside(const ImageParts *parts, const ImageManifest *manifest,
                             Location image) {
    FOR_EACH (layer, manifest->layers) {
        ExaminedFile *part = parts->find(parts->state, layer->name);
        if (part)
            part->shown_at = image;
    }
}

static void image_report(Scan *scan, const ImageParts *parts, Location location,
                         const ScanOrigin *origin) {
    const char *path = location.text;
    scan->state->node_count = 0;
    ImageManifests all = {0};
    Fault fault = {0};
    if (!manifests_read(parts, &all, &fault)) {
        results_add_fault(scan, &fault, location, origin);
        return;
    }
    ImageManifests chosen = platform_choose(all, scan->platform, path, scan->diags);
    for (size_t i = 0; i < chosen.count; i++) {
        const ImageManifest *manifest = &chosen.items[i];
        Location image = location;
        if (chosen.count > 1)
            image =
                location_in_archive(location, text_or(manifest->tag, text_format("%zu", i + 1)));
        size_t results_before = results_count(scan);
        report_image(scan, parts, manifest, image, origin);
        if (chosen.count > 1 && results_count(scan) == results_before)
            results_note_no_code(scan, image.text);
    }
    FOR_EACH (manifest, chosen)
        set_layers_aside(parts, manifest, location);
}

typedef struct {
    ImageTree *tree;
    const char *folder; // in the archive
} ArchiveParts;

static ExaminedFile *find_in_archive(void *state, const char *name) {
    const ArchiveParts *archive = state;
    const ImageNode *node = tree_find(archive->tree, text_format("%s/%s", archive->folder, name));
    return node ? node->examined : NULL;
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

static bool archive_has_member(const ExaminedFile *archive, bool (*fits)(const char *name)) {
    for (const ExaminedMember *entry = archive->first_entry; entry; entry = entry->next)
        if (fits(entry->name))
            return true;
    return false;
}

static ImageTree *tree_of(const ExaminedFile *archive) {
    ImageTree *tree = tree_create();
    // Should an entry not fit, the manifests that lack it say so.
    Fault ignored = {0};
    if (archive_has_member(archive, is_top_document))
        tree_add_layer(tree, archive->first_entry, &ignored);
    return tree;
}

// Someone may have packed the image together with the folder that it was in.
static const char *top_folder(const ImageTree *tree) {
    ImageNodes top = node_children(&tree->top);
    if (top.count == 1 && top.items[0]->kind == MEMBER_FOLDER)
        return text_format("%s/", top.items[0]->name);
    return "";
}

// Each is empty or ends with a slash. Below the top, only an OCI layout is taken for an image.
static Strings image_folders(const ExaminedFile *archive, ImageTree *tree) {
    Strings folders = {0};
    ArchiveParts top = {tree, top_folder(tree)};
    if (manifests_exist(&(ImageParts){find_in_archive, &top}))
        VEC_PUSH(folders, top.folder);
    for (const ExaminedMember *entry = archive->first_entry; entry; entry = entry->next) {
        const char *name = path_name(entry->name);
        if (!text_equal(name, "oci-layout") || !entry->examined)
            continue;
        const char *folder = text_slice(entry->name, (size_t)(name - entry->name));
        if (!text_equal(folder, top.folder))
            VEC_PUSH(folders, folder);
    }
    return folders;
}

static Location location_of_image(const ImageTree *tree, const char *folder, Location archive) {
    if (folder[0] == '\0' || text_equal(folder, top_folder(tree)))
        return archive;
    return location_in_archive(archive, text_slice(folder, strlen(folder) - 1));
}

// These are the layers of other platforms, and blobs that nothing uses.
static void set_blobs_aside(const ExaminedFile *archive, const char *folder, Location image) {
    for (const ExaminedMember *entry = archive->first_entry; entry; entry = entry->next) {
        const char *name = text_after(entry->name, folder);
        if (entry->examined && name && is_named_as_layer(name))
            entry->examined->shown_at = image;
    }
}

// An archive that was cut, or ends in zeros, has lost its manifest, which comes last. It is known
// by its layers.
static Fault fault_of_images(const ExaminedFile *archive, Strings folders) {
    Fault fault = {0};
    if (archive->fault) {
        if (folders.count > 0 || archive_has_member(archive, is_named_as_layer))
            fault = *archive->fault;
    } else if (folders.count > MOST_IMAGES) {
        fault_past_limit(&fault, "it holds more than 1,024 images");
    } else if (folders.count == 0 && archive_has_member(archive, is_named_as_top_layer)) {
        fault_set(&fault, FAULT_DAMAGED, "damaged: it holds layers of an image, but no manifest",
                  "save or download it again");
    }
    return fault;
}

bool image_report_archive(Scan *scan, const ExaminedFile *archive, Location location,
                          const ScanOrigin *origin) {
    ImageTree *tree = tree_of(archive);
    Strings folders = image_folders(archive, tree);
    Fault fault = fault_of_images(archive, folders);
    if (fault.kind != FAULT_NONE) {
        results_add_fault(scan, &fault, location, origin);
        set_blobs_aside(archive, "", location);
        return true;
    }
    FOR_EACH (folder, folders) {
        ArchiveParts inside = {tree, *folder};
        ImageParts parts = {find_in_archive, &inside};
        image_report(scan, &parts, location_of_image(tree, *folder, location), origin);
    }
    FOR_EACH (folder, folders)
        set_blobs_aside(archive, *folder, location);
    return folders.count > 0;
}

typedef struct {
    const char *identity;
    ExaminedFile *examined;
} LayerFile;

typedef struct {
    Scan *scan;
    const char *folder;
    const ScanOrigin *origin;
    Map by_name;
    VEC(LayerFile) layers;
} FolderParts;

// Only the blobs that are asked for are read, so other platforms cost nothing.
static ExaminedFile *find_in_folder(void *state, const char *name) {
    FolderParts *folder = state;
    ExaminedFile *examined = map_get(&folder->by_name, name);
    const char *path = path_join(folder->folder, name);
    if (examined || strings_contain(text_words(name, "/\\"), "..") || !path_is_file(path))
        return examined;
    Contents contents;
    contents_open_file(&contents, path);
    examined = examine_image_part(folder->scan, &contents, path, folder->origin);
    if (examined && !examined->text)
        VEC_PUSH(folder->layers, (LayerFile){file_identity_key(contents.identity), examined});
    contents_close(&contents);
    map_set(&folder->by_name, name, examined);
    return examined;
}

bool image_report_folder(Scan *scan, const char *path, const ScanOrigin *origin) {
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
    image_report(scan, &parts, location_on_disk(folder.folder), origin);
    // The walk through the folder meets the layers again, and finds them reported.
    FOR_EACH (layer, folder.layers)
        map_set(&scan->state->examined_files, layer->identity, layer->examined);
    return true;
}
