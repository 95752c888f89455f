// Each line of the input is an entry of a layer: a letter for its kind, its name, and a link's
// target. Any other line starts the next layer.
#include "base/arena.h"
#include "harness.h"
#include "read/scan/image/tree.h"

static ExaminedMember *read_entry(const char *line) {
    static const char letters[] = "fdlh";
    static const MemberKind kinds[] = {MEMBER_FILE, MEMBER_FOLDER, MEMBER_LINK, MEMBER_HARD_LINK};
    Strings words = text_words(line, " ");
    if (words.count < 2 || !is_one_of(line[0], letters))
        return NULL;
    ExaminedMember *entry = arena_alloc(sizeof *entry);
    entry->kind = kinds[strchr(letters, line[0]) - letters];
    entry->name = words.items[1];
    entry->target = *VEC_LAST(words);
    return entry;
}

// Whatever is left can be found again by its own path, and is no whiteout.
static void check_tree(ImageTree *tree) {
    ImageNodes nodes = node_children(&tree->top);
    for (size_t i = 0; i < nodes.count; i++) {
        const ImageNode *node = nodes.items[i];
        REQUIRE(node->kind != MEMBER_HARD_LINK);
        REQUIRE(node->kind == MEMBER_FOLDER || !text_starts(node->name, ".wh."));
        const ImageNode *found = tree_find(tree, node_path(node));
        REQUIRE(node->kind == MEMBER_LINK || found == node);
        ImageNodes children = node_children(node);
        FOR_EACH (child, children)
            VEC_PUSH(nodes, *child);
    }
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    enum { LONGEST_INPUT = 4096 }; // the readers of archives refuse a longer name
    const char *text = text_slice((const char *)bytes, size_min(size, LONGEST_INPUT));
    Strings lines = text_words(text, "\n");
    VEC_PUSH(lines, "end");
    ImageTree *tree = tree_create();
    ExaminedMember *first = NULL;
    ExaminedMember **last = &first;
    FOR_EACH (line, lines) {
        *last = read_entry(*line);
        if (*last) {
            last = &(*last)->next;
            continue;
        }
        Fault fault = {0};
        if (!tree_add_layer(tree, first, &fault))
            return;
        first = NULL;
        last = &first;
    }
    check_tree(tree);
}
