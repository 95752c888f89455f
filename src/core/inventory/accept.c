#include "core/inventory/accept.h"

#define ACCEPT_KEYS "package file groups code reason"
#define ACCEPT_EXAMPLE "write it like `accept: [{package: torchao, reason: we use no FP8}]`"

// NULL where the value is not one piece of text.
static const char *accept_text_of(const char *key, const YamlNode *value, Diagnostics *diags) {
    if (value->kind == NODE_SCALAR && *text_trim(value->text))
        return text_trim(value->text);
    diag_bad_input(diags, value->place, text_format("%s must be a single value", key),
                   value->entries.count ? "write an entry for each" : ACCEPT_EXAMPLE);
    return NULL;
}

// An empty list must not come to mean every group.
static void read_accepted_groups(const YamlNode *value, Strings *groups, Diagnostics *diags) {
    if (value->kind == NODE_SCALAR) {
        strings_add_all(groups, text_fields(value->text, ','));
    } else if (value->kind == NODE_SEQUENCE && value->entries.count) {
        FOR_EACH (item, value->entries)
            VEC_PUSH(*groups, accept_text_of("a group", item->value, diags));
    } else {
        diag_bad_input(diags, value->place, "groups must name a group or a tag",
                       "write it like `groups: [T4, train]`, or leave it out for every group");
    }
}

static const char *read_accepted_code(const YamlNode *value, Diagnostics *diags) {
    const char *code = accept_text_of("code", value, diags);
    if (!code || strings_contain(diag_codes(), code))
        return code;
    const char *closest = text_closest(code, diag_codes());
    diag_bad_input(diags, value->place,
                   text_format("'%s' is not the code of a finding", text_excerpt(code)),
                   closest ? text_format("did you mean '%s'?", closest)
                           : "copy the entry that `gpuarch check` prints");
    return NULL;
}

static void read_accept_key(YamlEntry pair, Acceptance *entry, Diagnostics *diags) {
    const char *key = pair.key->text;
    if (text_equal(key, "package"))
        entry->package = accept_text_of(key, pair.value, diags);
    else if (text_equal(key, "file"))
        entry->file = accept_text_of(key, pair.value, diags);
    else if (text_equal(key, "groups"))
        read_accepted_groups(pair.value, &entry->groups, diags);
    else if (text_equal(key, "code"))
        entry->code = read_accepted_code(pair.value, diags);
    else if (text_equal(key, "reason"))
        entry->reason = accept_text_of(key, pair.value, diags);
    else
        diag_bad_input(diags, pair.key->place, text_format("unknown key '%s'", text_excerpt(key)),
                       diag_suggest(key, text_words(ACCEPT_KEYS, " ")));
}

static void read_acceptance(const YamlNode *node, Acceptances *accepted, Diagnostics *diags) {
    if (node->kind != NODE_MAPPING) {
        diag_bad_input(diags, node->place, "an entry of accept must be a mapping", ACCEPT_EXAMPLE);
        return;
    }
    size_t reported = diags->count;
    Acceptance entry = {.place = node->place};
    FOR_EACH (pair, node->entries)
        read_accept_key(*pair, &entry, diags);
    if (diags->count != reported)
        return;
    if (!entry.package && !entry.file)
        diag_bad_input(diags, node->place, "the accept entry names no package and no file",
                       "add `package: NAME` or `file: PATTERN`");
    else if (!entry.reason)
        diag_bad_input(diags, node->place, "the accept entry gives no reason",
                       "add `reason:`, and say why the finding is wanted");
    else
        VEC_PUSH(*accepted, entry);
}

void acceptances_read(const YamlNode *list, Acceptances *accepted, Diagnostics *diags) {
    if (list->kind != NODE_SEQUENCE) {
        diag_bad_input(diags, list->place, "accept must be a list", ACCEPT_EXAMPLE);
        return;
    }
    FOR_EACH (item, list->entries)
        read_acceptance(item->value, accepted, diags);
}

FindingGroup finding_group_of(const Group *group) {
    FindingGroup named = {group->name};
    strings_add_all(&named.tags, group->tags);
    if (group->range)
        VEC_PUSH(named.tags, group->range->name);
    return named;
}
