#include "archive/image.h"

#include "archive/caches.h"
#include "archive/compat_driver.h"
#include "archive/platform.h"
#include "archive/report.h"
#include "archive/root.h"
#include "os/digest.h"

#include <inttypes.h>

#define SAVE_AGAIN "pull the image, and save it again"

// A layer without an end mark is whole when it has the size that the manifest gives.
static bool is_whole(const Finding *part, const Layer *layer) {
    return !part->fault || (part->fault->kind == FAULT_NO_END_MARK && layer->size == part->size);
}

// Zeros read as a tar archive without files, but a download that stopped early leaves them too. A
// layer that is meant to be empty is a few bytes when packed, and else whole blocks of one record.
static bool is_blank(const Finding *part) {
    enum { TAR_BLOCK_SIZE = 512, TAR_RECORD_SIZE = 20 * TAR_BLOCK_SIZE };
    if (part->fault || part->first_entry || part->size < TAR_BLOCK_SIZE)
        return false;
    return part->size > TAR_RECORD_SIZE || part->size % TAR_BLOCK_SIZE != 0;
}

static bool is_altered(const Finding *part, const Layer *layer) {
    const char *stated = text_or(digest_in_blob_name(layer->name), layer->tar_digest);
    return part->digest && stated && !text_equal(part->digest, stated);
}

static bool check_layer(const Finding *part, const Layer *layer, Fault *fault) {
    if (!part || (!part->is_tar && !part->fault))
        return fault_set(fault, FAULT_DAMAGED, "it is missing, or is no tar archive", SAVE_AGAIN);
    if (layer->size != 0 && layer->size != part->size) {
        const char *message = text_format(
            "it has %" PRIu64 " bytes, and the manifest says %" PRIu64, part->size, layer->size);
        return fault_set(fault, FAULT_DAMAGED, message, SAVE_AGAIN);
    }
    if (is_blank(part))
        return fault_set(fault, FAULT_DAMAGED, "it holds zeros in place of its files", SAVE_AGAIN);
    if (!is_whole(part, layer))
        return fault_copy(fault, part->fault);
    if (is_altered(part, layer))
        return fault_set(fault, FAULT_DAMAGED, "its bytes do not match its digest", SAVE_AGAIN);
    return true;
}

// NULL after a fault, since the files of an image that lacks a layer say nothing about it.
static Tree *merge_layers(const ImageParts *parts, const Manifest *manifest, size_t *node_count,
                          Fault *fault) {
    if (manifest->lack) {
        fault_set(fault, FAULT_DAMAGED, text_format("damaged: %s", manifest->lack), SAVE_AGAIN);
        return NULL;
    }
    Tree *tree = tree_create();
    tree->node_count = *node_count;
    for (size_t i = 0; i < manifest->layers.count; i++) {
        const Layer *layer = &manifest->layers.items[i];
        const Finding *part = parts->find(parts->state, layer->name);
        Fault cause = {0};
        if (check_layer(part, layer, &cause) && tree_add_layer(tree, part->first_entry, &cause))
            continue;
        const char *message = text_format("layer %zu of %zu (%.100s): %s", i + 1,
                                          manifest->layers.count, layer->name, cause.message);
        fault_set(fault, cause.kind, message, cause.fix);
        break;
    }
    *node_count = tree->node_count;
    if (fault->kind != FAULT_NONE)
        return NULL;
    return tree;
}

// Whatever else a link leads to is met under its own name.
static Finding *finding_of(Tree *tree, const Node *node) {
    if (node->kind != MEMBER_LINK || cache_path_size(node->target) == 0)
        return node->finding;
    const Node *target = tree_find(tree, node_path(node));
    if (!target)
        return NULL;
    return target->finding;
}

static void report_file(Root *root, const Node *node, const Origin *origin) {
    Finding *finding = finding_of(root->tree, node);
    if (!finding)
        return;
    const char *path = root_shown_path(root, node_path(node));
    if (cache_path_size(path) > strlen(root->name))
        cache_leave_out(root->scan, path);
    else
        report_finding(root->scan, finding, path, origin);
}

static void report_files(Root *root, const Origin *origin) {
    Nodes folders = {0};
    VEC_PUSH(folders, &root->tree->top);
    for (size_t i = 0; i < folders.count; i++) {
        Nodes children = node_children(folders.items[i]);
        FOR_EACH (child, children) {
            if ((*child)->kind == MEMBER_FOLDER)
                VEC_PUSH(folders, *child);
            else
                report_file(root, *child, origin);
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
            folders = text_words(value, ":;");
    }
    return folders;
}

static void note_unverified(Scan *scan, const ImageParts *parts, const Manifest *manifest,
                            const char *path) {
    FOR_EACH (layer, manifest->layers) {
        if (parts->find(parts->state, layer->name)->digest)
            continue;
        Diagnostic *note = diag_note(scan->diags, "image-unverified",
                                     "assumed that its layers match their digests");
        note->place = path;
        note->fix = text_format("to have that checked, install %s", DIGEST_PACKAGE);
        return;
    }
}

static void report_image(Scan *scan, const ImageParts *parts, const Manifest *manifest,
                         const char *path, const Origin *origin) {
    Fault fault = {0};
    Tree *tree = merge_layers(parts, manifest, &scan->state->node_count, &fault);
    if (!tree) {
        report_fault(scan, &fault, path, origin);
        return;
    }
    note_unverified(scan, parts, manifest, path);
    forget_reports(parts, manifest);
    Root *root = root_of_image(scan, path, tree);
    root->library_path = library_path_in(manifest->environment);
    Origin inside = {FOUND_IN_IMAGE, origin->operand, .container = path, .root = root};
    report_files(root, &inside);
    ImageFacts facts = {path, manifest->platform, manifest->environment};
    facts.compat = compat_driver_find(root, &inside);
    VEC_PUSH(scan->images, facts);
}

// What lies beside the layers is reported as it would be anywhere else, but they are not.
static void set_layers_aside(const ImageParts *parts, const Manifest *manifest, const char *path) {
    FOR_EACH (layer, manifest->layers) {
        Finding *part = parts->find(parts->state, layer->name);
        if (part)
            part->shown_path = path;
    }
}

void image_report(Scan *scan, const ImageParts *parts, const char *path, const Origin *origin) {
    scan->state->node_count = 0;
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
        size_t results_before = report_count(scan);
        report_image(scan, parts, manifest, name, origin);
        if (chosen.count > 1 && report_count(scan) == results_before)
            report_no_code(scan, name);
    }
    FOR_EACH (manifest, chosen)
        set_layers_aside(parts, manifest, path);
}
