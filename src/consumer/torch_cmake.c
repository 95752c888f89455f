// The parser behind find_package(Torch). It reads the same variable as cpp_extension, but goes by a
// pattern and not by a closed set, takes more keywords, and gives names no PTX.
#include "base/embedded.h"
#include "consumer/spelling.h"
#include "consumer/torch_releases.h"

// The releases in which the pattern came to take 9.0a, 10.0 and 10.0f.
static const Version FIRST_WITH_SPECIFIC = {2, 4};
static const Version FIRST_WITH_TWO_DIGITS = {2, 6};
static const Version FIRST_WITH_FAMILY = {2, 9};

enum { LOWEST_TWO_DIGIT_MAJOR = 10 };
enum { COLUMN_NAME, COLUMN_RELEASE, COLUMN_TOOLKIT, COLUMN_ENTRIES, COLUMN_PTX, COLUMN_COUNT };

static Version first_release_parsing(Target target) {
    if (target.variant == VARIANT_FAMILY)
        return FIRST_WITH_FAMILY;
    if (target.cc.major >= LOWEST_TWO_DIGIT_MAJOR)
        return FIRST_WITH_TWO_DIGITS;
    if (target.variant == VARIANT_SPECIFIC)
        return FIRST_WITH_SPECIFIC;
    return (Version){0};
}

// An unknown version stands for the newest.
static bool has_reached(Version version, Version first) {
    return !version_known(version) || version_compare(version, first) >= 0;
}

// A plan holds an `f` target only for a release that is known to take it.
static bool accepts(const Consumer *consumer, const Toolkit *toolkit, Target target) {
    (void)toolkit;
    if (target.variant == VARIANT_FAMILY && !version_known(consumer->release))
        return false;
    return has_reached(consumer->release, first_release_parsing(target));
}

static const char *remedy(const Consumer *consumer, Target refused) {
    (void)consumer;
    return text_format("PyTorch %s is the first whose CMake files accept %s",
                       version_text(first_release_parsing(refused)), target_dotted(refused));
}

// The row of a name or a keyword that holds for this release and toolkit, or NULL.
static const Strings *find_row(Version release, Version toolkit, const char *name) {
    const Strings *found = NULL;
    Rows rows = embedded_table("data/torch-cmake-names.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows)
        if (text_equal(row->items[COLUMN_NAME], name) &&
            has_reached(release, version_of(row->items[COLUMN_RELEASE])) &&
            has_reached(toolkit, version_of(row->items[COLUMN_TOOLKIT])))
            found = row;
    return found;
}

// 8.6(8.0) is the cubin of 8.6, compiled from the PTX of 8.0.
static bool parse_origin(const char *text, Target *from) {
    const char *rest = text_after(text, "(");
    return rest && target_scan_dotted(&rest, from) && text_equal(rest, ")");
}

static void add_numbers(const char *numbers, CodeKind kind, ArchList *list) {
    Strings entries = text_words(numbers, " ");
    FOR_EACH (entry, entries) {
        const char *rest = *entry;
        Target target;
        if (!target_scan_dotted(&rest, &target))
            continue;
        targets_add(&list->targets, target_as(target, kind));
        Target from;
        if (parse_origin(rest, &from))
            VEC_PUSH(list->origins, (Origin){target, target_as(from, CODE_PTX)});
    }
}

static bool parses_as_number(Version release, const char *entry) {
    Target target;
    if (!target_scan_dotted(&entry, &target))
        return false;
    Target from;
    if (*entry && !parse_origin(entry, &from))
        return false;
    return has_reached(release, first_release_parsing(target));
}

static void read_entry(const Consumer *consumer, const char *entry, ArchList *list) {
    bool wants_ptx = text_ends(entry, "+PTX");
    const char *cubins = entry;
    if (wants_ptx)
        cubins = text_slice(entry, strlen(entry) - strlen("+PTX"));
    const char *ptx = cubins;
    if (!parses_as_number(consumer->release, cubins)) {
        const Strings *row = find_row(consumer->release, (Version){0}, cubins);
        if (!row || text_is_among(cubins, "All Common")) {
            list_add_fault(list, entry,
                           text_format("makes the CMake files of %s stop with \"Unknown CUDA "
                                       "Architecture Name\"",
                                       consumer->name));
            return;
        }
        cubins = row->items[COLUMN_ENTRIES];
        ptx = row->items[COLUMN_PTX];
    }
    add_numbers(cubins, CODE_CUBIN, list);
    if (wants_ptx)
        add_numbers(ptx, CODE_PTX, list);
}

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    if (text_equal(text, "Auto")) {
        list_add_detection(list, text, "for a list of its own");
        return;
    }
    if (text_is_among(text, "All Common")) {
        if (!list_can_expand(list, text, toolkit))
            return;
        text = find_row(consumer->release, toolkit->version, text)->items[COLUMN_ENTRIES];
    }
    Strings entries = text_words(text, "; \t");
    FOR_EACH (entry, entries)
        read_entry(consumer, *entry, list);
}

const Consumer CONSUMER_TORCH_CMAKE = {
    .id = "torch-cmake",
    .name = "PyTorch",
    .nvcc = SEARCH_AS_CMAKE,
    .ptx = PTX_RULE_WITH_CUBIN,
    .package = "torch",
    .read = read_list,
    .write = torch_write,
    .accepts = accepts,
    .remedy = remedy,
};
