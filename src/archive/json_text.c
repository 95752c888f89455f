#include "archive/json_text.h"

const YamlNode *json_text_read(const char *name, const char *text, const char **why) {
    Diagnostics diags = {0};
    YamlDocuments documents = {0};
    Source *source = source_from_memory(name, text, strlen(text));
    bool is_read = yaml_tree_read(source, &documents, &diags);
    source_close(source);
    if (is_read && documents.count == 1)
        return &documents.items[0];
    *why = text_format("%s: expected one JSON value", name);
    if (diags.count > 0)
        *why = text_format("%s: %s", text_or(diags.items[0].place, name), diags.items[0].message);
    return NULL;
}

const YamlNode *json_list(const YamlNode *object, const char *key) {
    static const YamlNode empty = {.kind = NODE_SEQUENCE};
    const YamlNode *value = yaml_get(object, key);
    if (value && value->kind == NODE_SEQUENCE)
        return value;
    return &empty;
}
