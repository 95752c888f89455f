// The files that are left once an image's layers have been laid over each other. It is a table of
// names in memory: nothing is written to disk.
#pragma once

#include "base/map.h"
#include "read/scan/examined.h"

typedef struct ImageNode ImageNode;

struct ImageNode {
    const char *name;
    MemberKind kind;
    unsigned layer;         // the last one that wrote it, or something below it
    unsigned opaque_since;  // the last layer that hid all that lower ones had put in it
    const char *target;     // of a link
    ExaminedFile *examined; // of a file, if it holds anything of interest
    ImageNode *parent;
    Map *children; // by name; a removed child is NULL
    ImageNode *last_child;
    ImageNode *earlier_sibling; // this list also holds the children that were removed
};

typedef struct {
    ImageNode top;
    unsigned layer_count;
    size_t node_count;
} ImageTree;

typedef VEC(ImageNode *) ImageNodes;

ImageTree *tree_create(void);
// Applies the replacements, whiteouts, opaque folders and hard links of the next layer.
bool tree_add_layer(ImageTree *tree, const ExaminedMember *first_entry, Fault *fault);
// Follows links, none of which can lead out of the tree. NULL when nothing is there.
ImageNode *tree_find(ImageTree *tree, const char *path);
// In the order in which a folder on disk is listed.
ImageNodes node_children(const ImageNode *folder);
// From the top, with a leading slash.
const char *node_path(const ImageNode *node);
