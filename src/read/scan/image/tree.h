// The files that are left once an image's layers have been laid over each other. It is a table of
// names in memory: nothing is written to disk.
#pragma once

#include "base/map.h"
#include "read/scan/examined.h"

typedef struct Node Node;

struct Node {
    const char *name;
    MemberKind kind;
    unsigned layer;         // the last one that wrote it, or something below it
    unsigned opaque_since;  // the last layer that hid all that lower ones had put in it
    const char *target;     // of a link
    ExaminedFile *examined; // of a file, if it holds anything of interest
    Node *parent;
    Map *children; // by name; a removed child is NULL
    Node *last_child;
    Node *earlier_sibling; // this list also holds the children that were removed
};

typedef struct {
    Node top;
    unsigned layer_count;
    size_t node_count;
} Tree;

typedef VEC(Node *) Nodes;

Tree *tree_create(void);
// Applies the replacements, whiteouts, opaque folders and hard links of the next layer.
bool tree_add_layer(Tree *tree, const ExaminedMember *first_entry, Fault *fault);
// Follows links, none of which can lead out of the tree. NULL when nothing is there.
Node *tree_find(Tree *tree, const char *path);
// In the order in which a folder on disk is listed.
Nodes node_children(const Node *folder);
// From the top, with a leading slash.
const char *node_path(const Node *node);
