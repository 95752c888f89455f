#include "inventory/inventory_write.h"

#include "inventory/inventory.h"
#include "inventory/yaml_text.h"

enum { LONGEST_HOSTS_LINE = 80 };

static void write_hosts(Strings hosts, Buffer *out) {
    const char *joined = strings_join(hosts, ",");
    if (hosts.count == 1 || strlen(joined) <= LONGEST_HOSTS_LINE) {
        buffer_printf(out, "    hosts: %s\n", yaml_text(joined, false));
        return;
    }
    buffer_add(out, "    hosts:\n");
    FOR_EACH (list, hosts)
        buffer_printf(out, "      - %s\n", yaml_text(*list, false));
}

static void write_group(const Group *group, Buffer *out) {
    buffer_printf(out, "  - name: %s\n", yaml_text(group->name, false));
    if (group->gpu)
        buffer_printf(out, "    gpu: %s%s\n", yaml_text(group->gpu, false),
                      group->cc.major ? ""
                                      : "  # unresolved: write its model here, or add an alias");
    if (group->cc.major)
        buffer_printf(out, "    cc: %s\n", capability_text(group->cc));
    if (group->hosts.count)
        write_hosts(group->hosts, out);
    if (group->count)
        buffer_printf(out, "    count: %d\n", group->count);
    // Other YAML tools would take 570.10 for a number, and save it as 570.1.
    if (group->driver.count)
        buffer_printf(out, "    driver: %s\n",
                      group->driver.count == 2 ? text_double_quoted(group->driver.text)
                                               : group->driver.text);
    if (version_known(group->cuda))
        buffer_printf(out, "    cuda: \"%s\"\n", version_text(group->cuda));
    Buffer tags = {0};
    FOR_EACH (tag, group->tags)
        buffer_add_item(&tags, ", ", yaml_text(*tag, true));
    if (tags.size)
        buffer_printf(out, "    tags: [%s]\n", tags.data);
}

void inventory_write(Fleet fleet, const Aliases *aliases, Buffer *out) {
    buffer_printf(out, "# Written by `gpuarch import`.\nversion: %d\ngroups:\n", INVENTORY_VERSION);
    Strings used = {0};
    FOR_EACH (group, fleet) {
        write_group(group, out);
        const Alias *alias = group->gpu ? aliases_find(aliases, group->gpu) : NULL;
        if (!alias)
            continue;
        // YAML takes a key longer than 1024 characters only after a question mark.
        const char *word = yaml_text(alias->word, false),
                   *meaning = yaml_text(alias->meaning, false);
        VEC_PUSH(used, strlen(word) < 1000 ? text_format("  %s: %s\n", word, meaning)
                                           : text_format("  ? %s\n  : %s\n", word, meaning));
    }
    strings_sort_unique(&used);
    if (used.count)
        buffer_printf(out, "aliases:\n%s", strings_join(used, ""));
}
