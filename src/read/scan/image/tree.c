#include "read/scan/image/tree.h"

#include "base/arena.h"

enum {
    MOST_LINKS_IN_IMAGE = 40,
    LONGEST_NAME_IN_IMAGE = 4096,
    DEEPEST_FOLDER = 256,
    MOST_IMAGE_NODES = 2500000
};

#define WHITEOUT_PREFIX ".wh."
#define OPAQUE_MARK ".wh..wh..opq"

// A path is followed either to look for something, or to make room for a new entry.
typedef enum { WALK_TO_FIND, WALK_TO_CREATE } TreeWalkPurpose;

typedef struct {
    ImageTree *tree;
    TreeWalkPurpose purpose;
    int links_left;
} TreeWalk;

ImageTree *tree_create(void) {
    ImageTree *tree = arena_alloc(sizeof *tree);
    tree->top = (ImageNode){.name = "", .kind = MEMBER_FOLDER};
    return tree;
}

static ImageNode *child_named(const ImageNode *folder, const char *name) {
    return folder->children ? map_get(folder->children, name) : NULL;
}

static bool is_in_place(const ImageNode *node) {
    return child_named(node->parent, node->name) == node;
}

static int node_depth(const ImageNode *node) {
    int depth = 0;
    for (; node->parent; node = node->parent)
        depth++;
    return depth;
}

static void mark_as_written(const ImageTree *tree, ImageNode *node) {
    for (; node && node->layer != tree->layer_count; node = node->parent)
        node->layer = tree->layer_count;
}

// The new node takes the place of whatever had its name. NULL past the limits.
static ImageNode *add_child_node(ImageTree *tree, ImageNode *folder, const char *name,
                                 MemberKind kind) {
    if (tree->node_count == MOST_IMAGE_NODES || node_depth(folder) == DEEPEST_FOLDER)
        return NULL;
    tree->node_count++;
    ImageNode *node = arena_alloc(sizeof *node);
    *node = (ImageNode){.name = name, .kind = kind, .parent = folder};
    node->earlier_sibling = folder->last_child;
    folder->last_child = node;
    if (!folder->children)
        folder->children = arena_alloc(sizeof *folder->children);
    map_set(folder->children, name, node);
    mark_as_written(tree, node);
    return node;
}

static ImageNode *walk_path(TreeWalk *walk, ImageNode *from, const char *path, const char *end);

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_LINKS_IN_IMAGE deep
static ImageNode *walk_step(TreeWalk *walk, ImageNode *folder, const char *name) {
    if (name[0] == '\0' || text_equal(name, "."))
        return folder;
    if (text_equal(name, ".."))
        return folder->parent ? folder->parent : folder;
    ImageNode *node = child_named(folder, name);
    if (node && node->kind == MEMBER_LINK) {
        if (walk->links_left-- <= 0)
            return NULL;
        return walk_path(walk, folder, node->target, node->target + strlen(node->target));
    }
    if (walk->purpose == WALK_TO_CREATE && (!node || node->kind != MEMBER_FOLDER))
        return add_child_node(walk->tree, folder, text_copy(name), MEMBER_FOLDER);
    return node;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_LINKS_IN_IMAGE deep
static ImageNode *walk_path(TreeWalk *walk, ImageNode *from, const char *path, const char *end) {
    ImageNode *node = path[0] == '/' ? &walk->tree->top : from;
    while (node && path < end) {
        size_t size = size_min(strcspn(path, "/"), (size_t)(end - path));
        if (node->kind != MEMBER_FOLDER || size > LONGEST_NAME_IN_IMAGE)
            return NULL;
        char name[LONGEST_NAME_IN_IMAGE + 1];
        memcpy(name, path, size);
        name[size] = '\0';
        node = walk_step(walk, node, name);
        path += size + 1;
    }
    return node;
}

ImageNode *tree_find(ImageTree *tree, const char *path) {
    TreeWalk walk = {tree, WALK_TO_FIND, MOST_LINKS_IN_IMAGE};
    return walk_path(&walk, &tree->top, path, path + strlen(path));
}

static const char *last_name_in_layer(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static ImageNode *folder_node_of(ImageTree *tree, const char *path, TreeWalkPurpose purpose) {
    TreeWalk walk = {tree, purpose, MOST_LINKS_IN_IMAGE};
    ImageNode *folder = walk_path(&walk, &tree->top, path, last_name_in_layer(path));
    if (!folder || folder->kind != MEMBER_FOLDER)
        return NULL;
    return folder;
}

static void hide_lower_children(const ImageTree *tree, ImageNode *folder);

// A whiteout hides only what lower layers wrote, wherever it stands in its own.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_FOLDER deep
static void hide_lower(const ImageTree *tree, ImageNode *node) {
    if (node->layer == tree->layer_count)
        hide_lower_children(tree, node);
    else
        map_set(node->parent->children, node->name, NULL);
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_FOLDER deep
static void hide_lower_children(const ImageTree *tree, ImageNode *folder) {
    if (folder->opaque_since == tree->layer_count)
        return;
    folder->opaque_since = tree->layer_count;
    for (ImageNode *child = folder->last_child; child; child = child->earlier_sibling)
        if (is_in_place(child))
            hide_lower(tree, child);
}

static void apply_whiteout(ImageTree *tree, const char *path) {
    ImageNode *folder = folder_node_of(tree, path, WALK_TO_FIND);
    if (!folder)
        return;
    const char *name = last_name_in_layer(path);
    if (text_equal(name, OPAQUE_MARK)) {
        hide_lower_children(tree, folder);
        return;
    }
    ImageNode *hidden = child_named(folder, text_after(name, WHITEOUT_PREFIX));
    if (hidden)
        hide_lower(tree, hidden);
}

// A hard link is the same thing as its target, and stays so when that name is removed later.
static bool resolve_hard_link(ImageTree *tree, ExaminedMember *entry, Fault *fault) {
    const ImageNode *folder = folder_node_of(tree, entry->target, WALK_TO_FIND);
    const ImageNode *original = NULL;
    if (folder)
        original = child_named(folder, last_name_in_layer(entry->target));
    if (!original || original->kind == MEMBER_FOLDER)
        return fault_damaged(fault,
                             text_format("damaged: %s is a hard link to %s, which is not there",
                                         text_excerpt(entry->name), text_excerpt(entry->target)));
    entry->kind = original->kind;
    entry->target = original->target;
    entry->examined = original->examined;
    return true;
}

static bool report_no_place(const ExaminedMember *entry, Fault *fault) {
    return fault_past_limit(
        fault,
        text_format("%s lies behind more than 40 links, below 256 folders, or past 2,500,000 names",
                    text_excerpt(entry->name)));
}

static bool apply_entry(ImageTree *tree, ExaminedMember entry, Fault *fault) {
    const char *name = last_name_in_layer(entry.name);
    if (name[0] == '\0' || text_equal(name, ".") || text_equal(name, ".."))
        return true;
    if (entry.kind == MEMBER_HARD_LINK && !resolve_hard_link(tree, &entry, fault))
        return false;
    ImageNode *folder = folder_node_of(tree, entry.name, WALK_TO_CREATE);
    if (!folder)
        return report_no_place(&entry, fault);
    ImageNode *node = child_named(folder, name);
    if (node && node->kind == MEMBER_FOLDER && entry.kind == MEMBER_FOLDER) {
        mark_as_written(tree, node);
        return true;
    }
    node = add_child_node(tree, folder, name, entry.kind);
    if (!node)
        return report_no_place(&entry, fault);
    node->target = entry.target;
    node->examined = entry.examined;
    return true;
}

bool tree_add_layer(ImageTree *tree, const ExaminedMember *first_entry, Fault *fault) {
    tree->layer_count++;
    for (const ExaminedMember *entry = first_entry; entry; entry = entry->next) {
        if (text_starts(last_name_in_layer(entry->name), WHITEOUT_PREFIX))
            apply_whiteout(tree, entry->name);
        else if (!apply_entry(tree, *entry, fault))
            return false;
    }
    return true;
}

static int compare_image_nodes(const void *first, const void *second) {
    const ImageNode *const *a = first;
    const ImageNode *const *b = second;
    return text_compare_natural((*a)->name, (*b)->name);
}

ImageNodes node_children(const ImageNode *folder) {
    ImageNodes children = {0};
    for (ImageNode *child = folder->last_child; child; child = child->earlier_sibling)
        if (is_in_place(child))
            VEC_PUSH(children, child);
    VEC_SORT(children, compare_image_nodes);
    return children;
}

const char *node_path(const ImageNode *node) {
    if (!node->parent)
        return "/";
    size_t size = 0;
    for (const ImageNode *step = node; step->parent; step = step->parent)
        size += 1 + strlen(step->name);
    char *path = arena_alloc(size + 1);
    for (const ImageNode *step = node; step->parent; step = step->parent) {
        size_t name_size = strlen(step->name);
        size -= name_size;
        memcpy(path + size, step->name, name_size);
        path[--size] = '/';
    }
    return path;
}
