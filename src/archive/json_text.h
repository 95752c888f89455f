// JSON that is already in memory.
#pragma once

#include "inventory/yaml_tree.h"

// NULL when it is not JSON. *why then says where and how it fails.
const YamlNode *json_text_read(const char *name, const char *text, const char **why);
// The value of a key when it is a list; else an empty list.
const YamlNode *json_list(const YamlNode *object, const char *key);
