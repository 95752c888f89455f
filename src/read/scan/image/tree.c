#include "read/scan/image/tree.h"

#include "base/arena.h"

enum { MOST_LINKS = 40, LONGEST_NAME = 4096, DEEPEST_FOLDER = 256, MOST_NODES = 2500000 };

#define WHITEOUT_PREFIX ".wh."
#define OPAQUE_MARK ".wh..wh..opq"

// A path is followed either to look for something, or to make room for a new entry.
typedef enum { WALK_TO_FIND, WALK_TO_CREATE } WalkPurpose;

typedef struct {
    Tree *tree;
    WalkPurpose purpose;
    int links_left;
} Walk;

Tree *tree_create(void) {
    Tree *tree = arena_alloc(sizeof *tree);
    tree->top = (Node){.name = "", .kind = MEMBER_FOLDER};
    return tree;
}

static Node *child_named(const Node *folder, const char *name) {
    if (!folder->children)
        return NULL;
    return map_get(folder->children, name);
}

static bool is_in_place(const Node *node) {
    return child_named(node->parent, node->name) == node;
}

static int depth_of(const Node *node) {
    int depth = 0;
    for (; node->parent; node = node->parent)
        depth++;
    return depth;
}

static void mark_as_written(const Tree *tree, Node *node) {
    for (; node && node->layer != tree->layer_count; node = node->parent)
        node->layer = tree->layer_count;
}

// The new node takes the place of whatever had its name. NULL past the limits.
static Node *add_child(Tree *tree, Node *folder, const char *name, MemberKind kind) {
    if (tree->node_count == MOST_NODES || depth_of(folder) == DEEPEST_FOLDER)
        return NULL;
    tree->node_count++;
    Node *node = arena_alloc(sizeof *node);
    *node = (Node){.name = name, .kind = kind, .parent = folder};
    node->earlier_sibling = folder->last_child;
    folder->last_child = node;
    if (!folder->children)
        folder->children = arena_alloc(sizeof *folder->children);
    map_set(folder->children, name, node);
    mark_as_written(tree, node);
    return node;
}

static Node *walk_path(Walk *walk, Node *from, const char *path, const char *end);

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_LINKS deep
static Node *walk_step(Walk *walk, Node *folder, const char *name) {
    if (name[0] == '\0' || text_equal(name, "."))
        return folder;
    if (text_equal(name, "..") && folder->parent)
        return folder->parent;
    if (text_equal(name, ".."))
        return folder;
    Node *node = child_named(folder, name);
    if (node && node->kind == MEMBER_LINK) {
        if (walk->links_left-- <= 0)
            return NULL;
        return walk_path(walk, folder, node->target, node->target + strlen(node->target));
    }
    if (walk->purpose == WALK_TO_CREATE && (!node || node->kind != MEMBER_FOLDER))
        return add_child(walk->tree, folder, text_copy(name), MEMBER_FOLDER);
    return node;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_LINKS deep
static Node *walk_path(Walk *walk, Node *from, const char *path, const char *end) {
    Node *node = from;
    if (path[0] == '/')
        node = &walk->tree->top;
    while (node && path < end) {
        size_t size = size_min(strcspn(path, "/"), (size_t)(end - path));
        if (node->kind != MEMBER_FOLDER || size > LONGEST_NAME)
            return NULL;
        char name[LONGEST_NAME + 1];
        memcpy(name, path, size);
        name[size] = '\0';
        node = walk_step(walk, node, name);
        path += size + 1;
    }
    return node;
}

Node *tree_find(Tree *tree, const char *path) {
    Walk walk = {tree, WALK_TO_FIND, MOST_LINKS};
    return walk_path(&walk, &tree->top, path, path + strlen(path));
}

static const char *last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    if (slash)
        return slash + 1;
    return path;
}

static Node *folder_of(Tree *tree, const char *path, WalkPurpose purpose) {
    Walk walk = {tree, purpose, MOST_LINKS};
    Node *folder = walk_path(&walk, &tree->top, path, last_name(path));
    if (!folder || folder->kind != MEMBER_FOLDER)
        return NULL;
    return folder;
}

static void hide_lower_children(const Tree *tree, Node *folder);

// A whiteout hides only what lower layers wrote, wherever it stands in its own.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_FOLDER deep
static void hide_lower(const Tree *tree, Node *node) {
    if (node->layer == tree->layer_count)
        hide_lower_children(tree, node);
    else
        map_set(node->parent->children, node->name, NULL);
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_FOLDER deep
static void hide_lower_children(const Tree *tree, Node *folder) {
    if (folder->opaque_since == tree->layer_count)
        return;
    folder->opaque_since = tree->layer_count;
    for (Node *child = folder->last_child; child; child = child->earlier_sibling) {
        if (is_in_place(child))
            hide_lower(tree, child);
    }
}

static void apply_whiteout(Tree *tree, const char *path) {
    Node *folder = folder_of(tree, path, WALK_TO_FIND);
    if (!folder)
        return;
    const char *name = last_name(path);
    if (text_equal(name, OPAQUE_MARK)) {
        hide_lower_children(tree, folder);
        return;
    }
    Node *hidden = child_named(folder, text_after(name, WHITEOUT_PREFIX));
    if (hidden)
        hide_lower(tree, hidden);
}

// A hard link is the same thing as its target, and stays so when that name is removed later.
static bool resolve_hard_link(Tree *tree, ExaminedMember *entry, Fault *fault) {
    const Node *folder = folder_of(tree, entry->target, WALK_TO_FIND);
    const Node *original = NULL;
    if (folder)
        original = child_named(folder, last_name(entry->target));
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

static bool apply_entry(Tree *tree, ExaminedMember entry, Fault *fault) {
    const char *name = last_name(entry.name);
    if (name[0] == '\0' || text_equal(name, ".") || text_equal(name, ".."))
        return true;
    if (entry.kind == MEMBER_HARD_LINK && !resolve_hard_link(tree, &entry, fault))
        return false;
    Node *folder = folder_of(tree, entry.name, WALK_TO_CREATE);
    if (!folder)
        return report_no_place(&entry, fault);
    Node *node = child_named(folder, name);
    if (node && node->kind == MEMBER_FOLDER && entry.kind == MEMBER_FOLDER) {
        mark_as_written(tree, node);
        return true;
    }
    node = add_child(tree, folder, name, entry.kind);
    if (!node)
        return report_no_place(&entry, fault);
    node->target = entry.target;
    node->examined = entry.examined;
    return true;
}

bool tree_add_layer(Tree *tree, const ExaminedMember *first_entry, Fault *fault) {
    tree->layer_count++;
    for (const ExaminedMember *entry = first_entry; entry; entry = entry->next) {
        if (text_starts(last_name(entry->name), WHITEOUT_PREFIX))
            apply_whiteout(tree, entry->name);
        else if (!apply_entry(tree, *entry, fault))
            return false;
    }
    return true;
}

static int compare_nodes(const void *first, const void *second) {
    const Node *const *a = first;
    const Node *const *b = second;
    return text_compare_natural((*a)->name, (*b)->name);
}

Nodes node_children(const Node *folder) {
    Nodes children = {0};
    for (Node *child = folder->last_child; child; child = child->earlier_sibling) {
        if (is_in_place(child))
            VEC_PUSH(children, child);
    }
    VEC_SORT(children, compare_nodes);
    return children;
}

const char *node_path(const Node *node) {
    if (!node->parent)
        return "/";
    size_t size = 0;
    for (const Node *step = node; step->parent; step = step->parent)
        size += 1 + strlen(step->name);
    char *path = arena_alloc(size + 1);
    for (const Node *step = node; step->parent; step = step->parent) {
        size_t name_size = strlen(step->name);
        size -= name_size;
        memcpy(path + size, step->name, name_size);
        path[--size] = '/';
    }
    return path;
}
