// YAML or JSON documents as trees, with aliases followed and merge keys applied.
#pragma once

#include "core/inventory/source.h"

typedef enum { NODE_NULL, NODE_SCALAR, NODE_SEQUENCE, NODE_MAPPING } NodeKind;

typedef struct YamlNode YamlNode;

typedef struct {
    const YamlNode *key; // a scalar; NULL in a sequence
    const YamlNode *value;
} YamlEntry;

struct YamlNode {
    NodeKind kind;
    const char *text; // of a scalar, as written: 12.10 stays 12.10
    VEC(YamlEntry) entries;
    const char *place;
    size_t weight; // the nodes it stands for once aliases are expanded
};

typedef VEC(YamlNode) YamlDocuments;

// False after an error that leaves no tree to read.
bool yaml_tree_read(Source *source, YamlDocuments *documents, Diagnostics *diags);
// The value of a key. NULL when the node is NULL, is no mapping, or lacks the key.
const YamlNode *yaml_get(const YamlNode *mapping, const char *key);
// The same for a value that is a scalar.
const char *yaml_get_text(const YamlNode *mapping, const char *key);

// JSON that is already in memory.

// NULL when it is not JSON. *why then says where and how it fails.
const YamlNode *json_text_read(const char *name, const char *text, const char **why);
// The value of a key when it is a list; else an empty list.
const YamlNode *json_list(const YamlNode *object, const char *key);
