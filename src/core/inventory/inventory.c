#include "core/inventory/inventory.h"

#include "base/arena.h"
#include "core/inventory/accept.h"
#include "core/inventory/gpu_range.h"
#include "core/inventory/yaml_tree.h"
#include "core/model/hostlist.h"
#include "core/names/cloud.h"

enum { LARGEST_MEBIBYTES = 64 };

typedef struct {
    Inventory *inventory;
    Diagnostics *diags;
} InventoryReader;

static const char *const YAML_KIND_NAMES[] = {
    [NODE_NULL] = "empty",
    [NODE_SCALAR] = "a single value",
    [NODE_SEQUENCE] = "a list",
    [NODE_MAPPING] = "a mapping",
};

static void reject_inventory_value(const InventoryReader *reader, const YamlNode *node,
                                   const char *what, const char *fix) {
    diag_bad_input(reader->diags, node->place,
                   text_format("'%s' is not %s", text_excerpt(node->text), what), fix);
}

static bool expect_node_kind(const InventoryReader *reader, const YamlNode *node, NodeKind kind,
                             const char *what, const char *example) {
    if (node->kind != kind)
        diag_bad_input(reader->diags, node->place,
                       text_format("%s must be %s, but is %s", what, YAML_KIND_NAMES[kind],
                                   YAML_KIND_NAMES[node->kind]),
                       text_format("write it like `%s`", example));
    return node->kind == kind;
}

static bool is_known_key(const InventoryReader *reader, const YamlNode *key, Strings keys) {
    if (strings_contain(keys, key->text))
        return true;
    diag_bad_input(reader->diags, key->place,
                   text_format("unknown key '%s'", text_excerpt(key->text)),
                   diag_suggest(key->text, keys));
    return false;
}

typedef VEC(YamlNode) Scalars;

// A single value counts as a list of one.
static Scalars scalars_of(const InventoryReader *reader, YamlEntry entry) {
    Scalars scalars = {0};
    const char *example = text_format("%s: [first, second]", entry.key->text);
    if (entry.value->kind == NODE_SCALAR) {
        VEC_PUSH(scalars, *entry.value);
    } else if (expect_node_kind(reader, entry.value, NODE_SEQUENCE, entry.key->text, example)) {
        FOR_EACH (item, entry.value->entries)
            if (expect_node_kind(reader, item->value, NODE_SCALAR,
                                 text_format("an entry of %s", entry.key->text), example))
                VEC_PUSH(scalars, *item->value);
    }
    return scalars;
}

static void read_hosts(const InventoryReader *reader, YamlEntry entry, Group *group) {
    Scalars lists = scalars_of(reader, entry);
    FOR_EACH (list, lists) {
        size_t count;
        const char *error = hostlist_count(list->text, &count);
        if (error)
            reject_inventory_value(reader, list, text_format("a host list: %s", error),
                                   "write it like gpu[01-08,12]");
        else
            VEC_PUSH(group->hosts, list->text);
    }
}

static void read_tags(const InventoryReader *reader, YamlEntry entry, Group *group) {
    Scalars tags = scalars_of(reader, entry);
    // --select parts its words at commas, so `tags: train, prod` can only mean two.
    FOR_EACH (tag, tags)
        strings_add_all(&group->tags, text_fields(tag->text, ','));
}

// A range under `cc:` is kept as if it stood under `gpu:`.
static void read_group_capability(const InventoryReader *reader, const YamlNode *node,
                                  const YamlNode *value, StatedGroup *stated) {
    if (stated_capability_parse(value->text, &stated->group.cc))
        return;
    GpuRange range;
    RangeReading reading =
        gpu_range_read(value->text, &(Aliases){0}, value->place, &range, reader->diags);
    if (reading == RANGE_ABSENT) {
        reject_inventory_value(reader, value, "a compute capability",
                               "write it like 8.0, 80, sm_80 or 8.0+");
    } else if (reading == RANGE_READ && yaml_get_text(node, "gpu")) {
        reject_inventory_value(reader, value, "the capability of one GPU",
                               "keep either `gpu:` or the range");
    } else if (reading == RANGE_READ) {
        stated->group.gpu = value->text;
        stated->gpu_place = value->place;
    }
}

static void read_group_value(const InventoryReader *reader, const YamlNode *node, const char *key,
                             const YamlNode *value, StatedGroup *stated) {
    Group *group = &stated->group;
    const char *text = value->text;
    if (text_equal(key, "name")) {
        group->name = text;
    } else if (text_equal(key, "gpu")) {
        group->gpu = text;
        stated->gpu_place = value->place;
    } else if (text_equal(key, "cc")) {
        read_group_capability(reader, node, value, stated);
    } else if (text_equal(key, "count")) {
        if (!text_to_number(text, &group->count) || !group->count)
            reject_inventory_value(reader, value, "a count",
                                   "write the number of cards in each host, such as 8");
    } else if (text_equal(key, "driver")) {
        if (!driver_parse(text, &group->driver))
            reject_inventory_value(
                reader, value, "a driver version",
                "write it like 535.104.05; a CUDA level such as 12.4 goes under `cuda:`");
    } else if (text_equal(key, "cuda")) {
        if (!version_parse(text, &group->cuda))
            reject_inventory_value(reader, value, "a CUDA level", "write it like \"12.4\"");
    }
}

static void read_group(const InventoryReader *reader, const YamlNode *node, Strings keys) {
    StatedGroup stated = {.may_have_remarks = true};
    size_t reported = reader->diags->count;
    if (!expect_node_kind(reader, node, NODE_MAPPING, "a group", "- gpu: A100"))
        return;
    FOR_EACH (entry, node->entries) {
        const char *key = entry->key->text;
        if (!is_known_key(reader, entry->key, keys) || entry->value->kind == NODE_NULL)
            continue;
        if (text_equal(key, "hosts"))
            read_hosts(reader, *entry, &stated.group);
        else if (text_equal(key, "tags"))
            read_tags(reader, *entry, &stated.group);
        else if (expect_node_kind(reader, entry->value, NODE_SCALAR, key,
                                  text_format("%s: VALUE", key)))
            read_group_value(reader, node, key, entry->value, &stated);
    }
    if (stated.group.gpu || capability_valid(stated.group.cc))
        VEC_PUSH(reader->inventory->groups, stated);
    else if (reader->diags->count == reported)
        diag_bad_input(reader->diags, node->place, "the group names no GPU",
                       "add `gpu: A100` or `cc: 8.0`");
}

static void read_groups(const InventoryReader *reader, const YamlNode *node) {
    Strings keys = text_words("name gpu cc hosts count driver cuda tags", " ");
    if (expect_node_kind(reader, node, NODE_SEQUENCE, "groups", "groups: [{gpu: A100}]")) {
        FOR_EACH (item, node->entries)
            read_group(reader, item->value, keys);
    }
}

static void read_aliases(const InventoryReader *reader, const YamlNode *node) {
    const char *example = "aliases: {rtx6000: Quadro RTX 6000}";
    if (!expect_node_kind(reader, node, NODE_MAPPING, "aliases", example))
        return;
    FOR_EACH (entry, node->entries)
        if (expect_node_kind(reader, entry->value, NODE_SCALAR, "an alias", example))
            aliases_add(&reader->inventory->aliases, entry->key->text, entry->value->text,
                        entry->value->place, reader->diags);
}

static void read_setting(const InventoryReader *reader, YamlEntry entry) {
    YamlNode key = *entry.key;
    const char *allowed = text_after(key.text, "allow_");
    if (allowed)
        key.text = text_format("allow-%s", allowed);
    if (!is_known_key(reader, &key, policy_keys()) || entry.value->kind == NODE_NULL)
        return;
    size_t reported = reader->diags->count;
    Scalars values = scalars_of(reader, entry);
    if (reader->diags->count != reported)
        return;
    Buffer joined = {0};
    FOR_EACH (value, values)
        buffer_add_item(&joined, ",", value->text);
    Setting setting = {key.text, buffer_text(&joined), entry.value->place};
    Policy trial = {0};
    if (policy_apply(&trial, setting, reader->diags))
        VEC_PUSH(reader->inventory->policy, setting);
}

static void read_policy(const InventoryReader *reader, const YamlNode *node) {
    if (!expect_node_kind(reader, node, NODE_MAPPING, "policy", "policy: {ptx: highest}"))
        return;
    FOR_EACH (entry, node->entries)
        read_setting(reader, *entry);
}

static void read_missing(const InventoryReader *reader, YamlEntry entry) {
    Scalars items = scalars_of(reader, entry);
    FOR_EACH (item, items)
        VEC_PUSH(reader->inventory->missing, *item);
}

// The rest of a file of a later version is not judged by this version's rules.
static bool has_readable_version(const InventoryReader *reader, const YamlNode *root) {
    const YamlNode *stated = yaml_get(root, "version");
    if (!stated || !expect_node_kind(reader, stated, NODE_SCALAR, "version", "version: 1"))
        return true;
    int version;
    if (!text_to_number(stated->text, &version) || version < 1) {
        reject_inventory_value(reader, stated, "a format version", "write `version: 1`");
    } else if (version > INVENTORY_VERSION) {
        reject_inventory_value(reader, stated, "a format version that this gpuarch reads",
                               "upgrade gpuarch: this one reads version 1");
        return false;
    }
    return true;
}

static void read_document(const InventoryReader *reader, const YamlNode *root) {
    if (!expect_node_kind(reader, root, NODE_MAPPING, "an inventory", "groups: [{gpu: A100}]") ||
        !has_readable_version(reader, root))
        return;
    if (yaml_get(root, "groups"))
        reader->inventory->lists_groups = true;
    Strings keys = text_words("version groups aliases policy accept missing", " ");
    FOR_EACH (entry, root->entries) {
        const char *key = entry->key->text;
        bool holds_anchors = text_starts(key, "x-") || text_starts(key, ".");
        if (holds_anchors || !is_known_key(reader, entry->key, keys) ||
            entry->value->kind == NODE_NULL)
            continue;
        if (text_equal(key, "groups"))
            read_groups(reader, entry->value);
        else if (text_equal(key, "aliases"))
            read_aliases(reader, entry->value);
        else if (text_equal(key, "policy"))
            read_policy(reader, entry->value);
        else if (text_equal(key, "missing"))
            read_missing(reader, *entry);
        else if (text_equal(key, "accept"))
            acceptances_read(entry->value, &reader->inventory->accepted, reader->diags);
    }
}

void inventory_read(Inventory *inventory, Source *source, Diagnostics *diags) {
    InventoryReader reader = {inventory, diags};
    YamlDocuments documents = {0};
    bool has_content = false;
    source_limit(source, LARGEST_MEBIBYTES);
    if (!yaml_tree_read(pasted_without_commands(source), &documents, diags))
        return;
    FOR_EACH (root, documents) {
        if (root->kind != NODE_NULL) {
            has_content = true;
            read_document(&reader, root);
        }
    }
    if (!has_content)
        diag_bad_input(diags, source_name(source), "the inventory is empty",
                       "write one with `gpuarch import`, or by hand: `groups: [{gpu: A100}]`");
}

void inventory_read_files(Inventory *inventory, Strings paths, Diagnostics *diags) {
    FOR_EACH (path, paths) {
        Source *source = source_open(*path, diags);
        if (source) {
            inventory_read(inventory, source, diags);
            source_close(source);
        }
    }
}

// From the groups as they were stated to groups with a capability.

// A stated capability settles a name that is unknown or ambiguous, but may not contradict one.
static bool resolve_group(const Aliases *aliases, const StatedGroup *stated, Group *group,
                          Diagnostics *diags) {
    Resolution resolution = aliases_resolve(aliases, group->gpu);
    const Alias *alias = aliases_find(aliases, group->gpu);
    bool has_cc = capability_valid(group->cc);
    if (alias && alias->is_faulty)
        return false;
    if (resolution.outcome == NAME_FOREIGN && alias) {
        diag_add(diags, "not-nvidia/skipped",
                 "skipped '%s': its alias says that it is no NVIDIA GPU", text_excerpt(group->gpu))
            ->place = stated->gpu_place;
        return false;
    }
    if (resolution.outcome == NAME_FOREIGN || (!has_cc && resolution.outcome != NAME_RESOLVED)) {
        aliases_report_unresolved(group->gpu, &resolution, stated->gpu_place, diags);
        return false;
    }
    bool is_contradicted = has_cc && !resolution_allows(&resolution, group->cc);
    // A word such as "g5" may be a site's own, and not the cloud's.
    if (is_contradicted && !alias && cloud_is_family(group->gpu)) {
        diag_add(diags, "name-contradicted", "as a cloud's family, '%s' is %s; kept cc %s",
                 group->gpu, resolution_candidates_text(&resolution), capability_text(group->cc))
            ->place = stated->gpu_place;
    } else if (is_contradicted) {
        diag_bad_input(diags, stated->gpu_place,
                       text_format("gpu and cc contradict each other: '%s' is %s, not %s",
                                   text_excerpt(group->gpu),
                                   resolution_candidates_text(&resolution),
                                   capability_text(group->cc)),
                       "correct one of them, or leave cc out");
        return false;
    }
    if (!has_cc)
        group->cc = resolution.cc;
    return true;
}

static const char *default_name(const Group *group) {
    if (group->gpu && *group->gpu)
        return group->gpu;
    return capability_text(group->cc);
}

static void add_group(Fleet *fleet, Group group) {
    if (!group.name || !*group.name)
        group.name = default_name(&group);
    VEC_PUSH(*fleet, group);
}

static bool any_card_allows(const Aliases *aliases, Strings cards, Capability cc) {
    FOR_EACH (card, cards) {
        Resolution resolution = aliases_resolve(aliases, *card);
        if (resolution_allows(&resolution, cc))
            return true;
    }
    return false;
}

// Each card of "A100 + T4" becomes a group. A stated capability is that of the cards that can have
// it, and the stated count is not known to be any one card's.
static void add_each_card(Fleet *fleet, const Aliases *aliases, const StatedGroup *stated,
                          Strings cards, Diagnostics *diags) {
    bool cc_fits_a_card = any_card_allows(aliases, cards, stated->group.cc);
    FOR_EACH (card, cards) {
        Resolution resolution = aliases_resolve(aliases, *card);
        if (resolution.outcome == NAME_FOREIGN) {
            Diagnostic *note = diag_add(diags, "not-nvidia/skipped",
                                        "skipped '%s': it is no NVIDIA GPU", text_excerpt(*card));
            note->place = stated->gpu_place;
            continue;
        }
        Group group = stated->group;
        group.gpu = *card;
        group.count = 0;
        if (text_equal(stated->group.name, stated->group.gpu))
            group.name = *card;
        if (cc_fits_a_card && !resolution_allows(&resolution, group.cc))
            group.cc = (Capability){0};
        if (resolve_group(aliases, stated, &group, diags))
            add_group(fleet, group);
    }
}

// A stated capability settles the name, as it does for one that sinfo has cut short with a "+".
static void warn_of_range_beside_cc(const Aliases *aliases, const StatedGroup *stated,
                                    const char *words, Diagnostics *diags) {
    GpuRange range;
    if (gpu_range_read(words, aliases, NULL, &range, &(Diagnostics){0}) != RANGE_READ ||
        range.generation || aliases_split(aliases, words).count > 1)
        return;
    Diagnostic *warning = diag_add(
        diags, "range-assumed/beside-cc", "took '%s' for one GPU, since its group states cc %s",
        text_excerpt(stated->group.gpu), capability_text(stated->group.cc));
    warning->place = stated->gpu_place;
    warning->fix = "leave out `cc:` to make it a range, or `gpu:` to keep the one capability";
}

// Returns false where the group is not meant as a range.
static bool add_range(Fleet *fleet, const Aliases *aliases, const StatedGroup *stated,
                      Diagnostics *diags) {
    const Alias *alias = aliases_find(aliases, stated->group.gpu);
    if (alias && !alias->is_range)
        return false;
    const char *words = alias ? alias->meaning : stated->group.gpu;
    if (capability_valid(stated->group.cc)) {
        warn_of_range_beside_cc(aliases, stated, words, diags);
        return false;
    }
    GpuRange *range = arena_alloc(sizeof *range);
    RangeReading reading = gpu_range_read(words, aliases, stated->gpu_place, range, diags);
    if (reading == RANGE_READ) {
        add_group(fleet, stated->group);
        Group *whole = VEC_LAST(*fleet);
        range->name = whole->name;
        whole->gpu = range->text;
        whole->range = range;
    }
    return reading != RANGE_ABSENT;
}

// A stated capability settles the parts of a name that are no known cards.
static Strings cards_of_group(const Aliases *aliases, const StatedGroup *stated,
                              Diagnostics *diags) {
    const char *name = text_or(stated->group.gpu, "");
    if (capability_valid(stated->group.cc))
        return aliases_split(aliases, name);
    Strings remarks = {0};
    Strings cards = aliases_split_typed(aliases, name, stated->may_have_remarks ? &remarks : NULL);
    if (remarks.count) {
        Diagnostic *note =
            diag_add(diags, "remark-in-name", "took '%s' in '%s' for a remark, and not for a GPU",
                     text_excerpt(strings_join(remarks, ", ")), text_excerpt(name));
        note->place = stated->gpu_place;
    }
    return cards;
}

Fleet inventory_resolve(const Inventory *inventory, Diagnostics *diags) {
    FOR_EACH (item, inventory->missing) {
        Diagnostic *error =
            diag_add(diags, "incomplete-inventory",
                     "the import that wrote this inventory was incomplete: %s", item->text);
        error->place = item->place;
        error->fix =
            "add that GPU to the groups if the fleet has it, and delete this entry of `missing:`";
    }
    Fleet fleet = {0};
    FOR_EACH (stated, inventory->groups) {
        Group group = stated->group;
        if (group.gpu && add_range(&fleet, &inventory->aliases, stated, diags))
            continue;
        Strings cards = cards_of_group(&inventory->aliases, stated, diags);
        if (cards.count > 1)
            add_each_card(&fleet, &inventory->aliases, stated, cards, diags);
        else if (!group.gpu || resolve_group(&inventory->aliases, stated, &group, diags))
            add_group(&fleet, group);
    }
    return fleet;
}
