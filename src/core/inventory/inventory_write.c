#include "core/inventory/inventory_write.h"

#include "base/text.h"
#include "core/inventory/inventory.h"

#define SAFE_ANYWHERE " ._-+/()@"

static const char *quoted_unless_made_of(const char *text, const char *safe_signs) {
    bool reads_as_text = is_letter(*text) && !text_ends(text, " ") &&
                         !text_is_among(text_lower(text), "true false yes no on off y n null");
    if (!reads_as_text)
        return text_double_quoted(text);
    for (const char *c = text; *c; c++)
        if (!is_alphanumeric(*c) && !is_one_of(*c, safe_signs))
            return text_double_quoted(text);
    return text;
}

const char *yaml_block_text(const char *text) {
    return quoted_unless_made_of(text, SAFE_ANYWHERE "[],");
}

const char *yaml_flow_text(const char *text) {
    return quoted_unless_made_of(text, SAFE_ANYWHERE);
}

enum { LONGEST_HOSTS_LINE = 80 };

static void write_hosts(Strings hosts, Buffer *out) {
    const char *joined = strings_join(hosts, ",");
    if (hosts.count == 1 || strlen(joined) <= LONGEST_HOSTS_LINE) {
        buffer_printf(out, "    hosts: %s\n", yaml_block_text(joined));
        return;
    }
    buffer_add(out, "    hosts:\n");
    FOR_EACH (list, hosts)
        buffer_printf(out, "      - %s\n", yaml_block_text(*list));
}

static void write_driver(Driver driver, Buffer *out) {
    const char *text = driver.text;
    // Other YAML tools would take 570.10 for a number, and save it as 570.1.
    if (driver.count == 2)
        text = text_double_quoted(text);
    buffer_printf(out, "    driver: %s\n", text);
}

static void write_tags(Strings tags, Buffer *out) {
    Buffer list = {0};
    FOR_EACH (tag, tags)
        buffer_add_item(&list, ", ", yaml_flow_text(*tag));
    buffer_printf(out, "    tags: [%s]\n", buffer_text(&list));
}

static void write_group(const Group *group, Buffer *out) {
    bool is_resolved = capability_valid(group->cc);
    buffer_printf(out, "  - name: %s\n", yaml_block_text(group->name));
    if (group->gpu) {
        buffer_printf(out, "    gpu: %s", yaml_block_text(group->gpu));
        if (!is_resolved && !group->range)
            buffer_add(out, "  # unresolved: write its model here, or add an alias");
        buffer_add_char(out, '\n');
    }
    if (is_resolved)
        buffer_printf(out, "    cc: %s\n", capability_text(group->cc));
    if (group->hosts.count)
        write_hosts(group->hosts, out);
    if (group->count)
        buffer_printf(out, "    count: %d\n", group->count);
    if (group->driver.count)
        write_driver(group->driver, out);
    if (version_known(group->cuda))
        buffer_printf(out, "    cuda: \"%s\"\n", version_text(group->cuda));
    if (group->tags.count)
        write_tags(group->tags, out);
}

static const char *alias_entry(const Alias *alias) {
    const char *word = yaml_block_text(alias->word);
    const char *meaning = yaml_block_text(alias->meaning);
    if (strlen(word) > YAML_LONGEST_PLAIN_KEY)
        return text_format("  ? %s\n  : %s\n", word, meaning);
    return text_format("  %s: %s\n", word, meaning);
}

void inventory_write_aliases(Strings words, const Aliases *aliases, Buffer *out) {
    Strings entries = {0};
    FOR_EACH (word, words) {
        const Alias *alias = aliases_find(aliases, *word);
        if (alias)
            VEC_PUSH(entries, alias_entry(alias));
    }
    strings_sort_unique(&entries);
    if (entries.count)
        buffer_printf(out, "aliases:\n%s", strings_join(entries, ""));
}

void inventory_write_missing(Strings missing, Buffer *out) {
    if (missing.count)
        buffer_add(out,
                   "missing:  # add these GPUs to the groups if the fleet has them, and delete "
                   "this list\n");
    FOR_EACH (line, missing)
        buffer_printf(out, "  - %s\n", text_double_quoted(*line));
}

Strings fleet_gpu_names(Fleet fleet) {
    Strings names = {0};
    FOR_EACH (group, fleet)
        if (group->gpu)
            VEC_PUSH(names, group->gpu);
    return names;
}

void inventory_write(Fleet fleet, const Aliases *aliases, Buffer *out) {
    buffer_printf(out, INVENTORY_IMPORT_MARK "\nversion: %d\ngroups:\n", INVENTORY_VERSION);
    FOR_EACH (group, fleet)
        write_group(group, out);
    inventory_write_aliases(fleet_gpu_names(fleet), aliases, out);
}
