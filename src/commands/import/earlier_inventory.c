#include "commands/import/earlier_inventory.h"

#include "core/inventory/inventory_write.h"
#include "core/inventory/yaml_tree.h"
#include "core/model/hostlist.h"
#include "os/file.h"

enum { LARGEST_EARLIER_MEBIBYTES = 64, MOST_NAMED_LOSSES = 8 };

#define PASS_REPLACE "to replace its groups all the same, add --replace"

// NOLINTNEXTLINE(misc-no-recursion): at most YAML_DEEPEST deep
static void write_as_flow(const YamlNode *node, Buffer *out) {
    if (node->kind == NODE_SCALAR || node->kind == NODE_NULL) {
        buffer_add(out, node->kind == NODE_NULL ? "null" : yaml_flow_text(node->text));
        return;
    }
    buffer_add(out, node->kind == NODE_MAPPING ? "{" : "[");
    FOR_EACH (entry, node->entries) {
        if (entry != node->entries.items)
            buffer_add(out, ", ");
        if (entry->key)
            buffer_printf(out,
                          "%s%s: ", strlen(entry->key->text) > YAML_LONGEST_PLAIN_KEY ? "? " : "",
                          yaml_flow_text(entry->key->text));
        write_as_flow(entry->value, out);
    }
    buffer_add(out, node->kind == NODE_MAPPING ? "}" : "]");
}

static const char *as_flow(YamlEntry entry) {
    Buffer text = {0};
    buffer_printf(&text, "%s: ", yaml_block_text(entry.key->text));
    write_as_flow(entry.value, &text);
    buffer_add_char(&text, '\n');
    return buffer_text(&text);
}

// The text in pieces, each from a key at the margin to the next, with the comments above the key.
static Strings sections_of(const char *text) {
    Strings sections = {0};
    const char *start = text;
    const char *comments = NULL;
    for (const char *line = text; *line; line = text_find_or_end(line, '\n') + 1) {
        if (*line == '#' && !text_starts(line, INVENTORY_IMPORT_MARK)) {
            comments = comments ? comments : line;
        } else if (*line != '\n') {
            const char *end = comments ? comments : line;
            if (!is_one_of(*line, " \t-]}") || text_starts(line, "---")) {
                VEC_PUSH(sections, text_slice(start, (size_t)(end - start)));
                start = end;
            }
            comments = NULL;
        }
    }
    VEC_PUSH(sections, start);
    return sections;
}

// The entry as it was typed, with its comments, if that text means the same when it stands alone.
static const char *text_of_entry(YamlEntry entry, Strings sections) {
    const char *flow = as_flow(entry);
    FOR_EACH (section, sections) {
        YamlDocuments alone = {0};
        Diagnostics ignored = {0};
        bool has_key = text_starts(*section, entry.key->text) ||
                       strstr(*section, text_format("\n%s", entry.key->text));
        if (has_key &&
            yaml_tree_read(source_from_memory("", *section, strlen(*section)), &alone, &ignored) &&
            alone.count == 1 && alone.items[0].kind == NODE_MAPPING &&
            alone.items[0].entries.count == 1 &&
            text_equal(as_flow(alone.items[0].entries.items[0]), flow))
            return *section;
    }
    return flow;
}

static void keep_typed_entries(EarlierInventory *earlier, const char *text) {
    YamlDocuments documents = {0};
    Diagnostics ignored = {0};
    Source *source = pasted_without_commands(source_from_memory("", text, strlen(text)));
    yaml_tree_read(source, &documents, &ignored);
    Strings sections = sections_of(text);
    FOR_EACH (root, documents) {
        // Each document may have the same keys again.
        const char *separator = root == documents.items ? "" : "---\n";
        for (size_t i = 0; i < root->entries.count && root->kind == NODE_MAPPING; i++) {
            YamlEntry entry = root->entries.items[i];
            const char *key = entry.key->text;
            if (text_equal(key, "aliases") && documents.count == 1) {
                earlier->aliases_text = text_of_entry(entry, sections);
            } else if (text_is_among(key, "policy accept") || text_starts(key, "x-") ||
                       *key == '.') {
                buffer_printf(&earlier->other_text, "%s%s", separator,
                              text_of_entry(entry, sections));
                separator = "";
            }
        }
    }
}

// The text ends in a line end. NULL after an error.
static const char *read_earlier_text(const char *path, Diagnostics *diags) {
    Source *source = source_open(path, diags);
    if (!source)
        return NULL;
    Buffer text = {0};
    source_limit(source, LARGEST_EARLIER_MEBIBYTES);
    while (pasted_take_piece(source, &text))
        continue;
    if (!text_ends(buffer_text(&text), "\n"))
        buffer_add_char(&text, '\n');
    bool has_failed = source_failed(source, diags);
    source_close(source);
    return has_failed ? NULL : buffer_text(&text);
}

EarlierInventory earlier_inventory_read(const char *path, bool may_replace, Diagnostics *diags) {
    EarlierInventory earlier = {0};
    Diagnostics faults = {0};
    const char *text = read_earlier_text(path, &faults);
    if (text && text_is_made_of(text, BLANKS))
        return earlier;
    earlier.path = path;
    if (text) {
        inventory_read(&earlier.inventory, source_from_memory(path, text, strlen(text)), &faults);
        keep_typed_entries(&earlier, text);
    }
    if (may_replace)
        return earlier;
    if (!text || !strstr(text, INVENTORY_IMPORT_MARK)) {
        diag_add(diags, "would-replace", "import did not write %s, so it is left as it is", path)
            ->fix = PASS_REPLACE;
    } else if (diag_status(&faults) != STATUS_OK) {
        diag_merge(diags, &faults);
        diag_add(diags, "would-replace", "%s has errors, so it is left as it is", path)->fix =
            PASS_REPLACE;
    }
    return earlier;
}

void earlier_inventory_lend_aliases(const EarlierInventory *earlier, Aliases *aliases) {
    Diagnostics ignored = {0};
    FOR_EACH (alias, earlier->inventory.aliases.all)
        if (!(*alias)->is_faulty && !aliases_find(aliases, (*alias)->word))
            aliases_add(aliases, (*alias)->word, (*alias)->meaning, (*alias)->place, &ignored);
}

void earlier_inventory_write_kept(const EarlierInventory *earlier, Fleet fleet,
                                  const Aliases *aliases, Buffer *out) {
    Strings words = fleet_gpu_names(fleet);
    FOR_EACH (alias, earlier->inventory.aliases.all)
        VEC_PUSH(words, (*alias)->word);
    bool has_changed = !earlier->aliases_text;
    FOR_EACH (word, words) {
        const Alias *now = aliases_find(aliases, *word);
        const Alias *before = aliases_find(&earlier->inventory.aliases, *word);
        has_changed |= now && (!before || !text_equal(now->meaning, before->meaning));
    }
    if (has_changed)
        inventory_write_aliases(words, aliases, out);
    else
        buffer_add(out, earlier->aliases_text);
    buffer_add(out, buffer_text(&earlier->other_text));
}

static Strings hosts_of_earlier_group(const Group *group) {
    Strings hosts = {0};
    FOR_EACH (list, group->hosts)
        hostlist_expand(*list, &hosts);
    return hosts;
}

// A node whose GPU has changed has probably got another driver too.
static bool lend_driver(const Group *group, SurveyNode *node) {
    if (!node || node->driver.count || version_known(node->cuda))
        return false;
    FOR_EACH (card, node->cards) {
        if (capability_same_chip(card->cc, group->cc) || text_equal(card->name, group->gpu)) {
            node->driver = group->driver;
            node->cuda = group->cuda;
            return true;
        }
    }
    return false;
}

void earlier_inventory_lend_drivers(const EarlierInventory *earlier, Survey *survey) {
    bool has_lent = false;
    FOR_EACH (stated, earlier->inventory.groups) {
        const Group *group = &stated->group;
        if (!group->driver.count && !version_known(group->cuda))
            continue;
        Strings hosts = hosts_of_earlier_group(group);
        FOR_EACH (host, hosts)
            has_lent |= lend_driver(group, map_get(&survey->by_host, *host));
        for (size_t i = 0; i < survey->nodes.count && !hosts.count; i++)
            if (!survey->nodes.items[i]->host)
                has_lent |= lend_driver(group, survey->nodes.items[i]);
    }
    if (has_lent)
        diag_add(survey->diags, "drivers-kept", "kept the drivers of %s where the input gives none",
                 earlier->path);
}

static bool stays_in_fleet(const Group *group, Fleet fleet) {
    FOR_EACH (now, fleet) {
        const GpuRange *range = now->range;
        if (group->range ? range && text_equal(now->gpu, group->gpu)
                         : capability_same_chip(now->cc, group->cc))
            return true;
        if (range && capability_same_chip(range->lowest, group->cc))
            return true;
    }
    return false;
}

static bool has_driver_as_old(const Group *group, Fleet fleet) {
    FOR_EACH (now, fleet)
        if (capability_same_chip(now->cc, group->cc) && now->driver.count &&
            driver_compare(now->driver, group->driver) <= 0)
            return true;
    return false;
}

// A machine that was added by hand is in no input. With it, the oldest driver of its capability may
// leave, and the next plan would be too new for it.
static bool takes_its_driver_along(const Group *group, const Survey *survey, Fleet fleet) {
    if (!group->driver.count || group->range || has_driver_as_old(group, fleet))
        return false;
    Strings hosts = hosts_of_earlier_group(group);
    FOR_EACH (host, hosts)
        if (map_get(&survey->by_host, *host))
            return false;
    FOR_EACH (now, fleet)
        if (!hosts.count && !now->hosts.count && capability_same_chip(now->cc, group->cc))
            return false;
    return true;
}

// An unresolved GPU may have any capability, so its hosts may not leave before it is settled.
static void add_unsettled_losses(const EarlierInventory *earlier, const Survey *survey,
                                 Strings *losses) {
    FOR_EACH (stated, earlier->inventory.groups) {
        Inventory alone = {.groups = {stated, 1, 0}, .aliases = *survey->aliases};
        Diagnostics faults = {0};
        inventory_resolve(&alone, &faults);
        if (diag_status(&faults) == STATUS_OK)
            continue;
        Strings hosts = hosts_of_earlier_group(&stated->group);
        FOR_EACH (host, hosts)
            if (!map_get(&survey->by_host, *host))
                VEC_PUSH(*losses, text_format("the unresolved GPU of %s", *host));
    }
}

void earlier_inventory_protect(const EarlierInventory *earlier, const Survey *survey, Fleet fleet) {
    Diagnostics *diags = survey->diags;
    Diagnostics faults = {0};
    Fleet before = inventory_resolve(&earlier->inventory, &faults);
    Strings losses = {0};
    FOR_EACH (group, before)
        if (!stays_in_fleet(group, fleet))
            VEC_PUSH(losses, group->range ? group->range->text : group_describe(group));
        else if (takes_its_driver_along(group, survey, fleet))
            VEC_PUSH(losses,
                     text_format("%s with driver %s", group_describe(group), group->driver.text));
    if (diag_status(&faults) != STATUS_OK)
        add_unsettled_losses(earlier, survey, &losses);
    if (losses.count)
        diag_add(diags, "would-replace", "the fleet would lose %s, so %s is left as it is",
                 strings_sentence(losses, "and", MOST_NAMED_LOSSES), earlier->path)
            ->fix = PASS_REPLACE;
}
