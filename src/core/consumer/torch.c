// PyTorch's two parsers of TORCH_CUDA_ARCH_LIST, which share its releases and one spelling.
#include "base/embedded.h"
#include "core/consumer/spelling.h"

enum { EXTENSION_NAME, EXTENSION_RELEASE, EXTENSION_ENTRIES, EXTENSION_COUNT };
enum { LOWEST_TWO_DIGIT_MAJOR = 10 };
enum {
    TORCH_CMAKE_NAME,
    TORCH_CMAKE_RELEASE,
    TORCH_CMAKE_TOOLKIT,
    TORCH_CMAKE_ENTRIES,
    TORCH_CMAKE_PTX,
    TORCH_CMAKE_COUNT
};

typedef enum { TORCH_RELEASE, TORCH_ADDS, TORCH_REMOVES, TORCH_COUNT } Column;

static Rows torch_releases(void) {
    return embedded_table("data/torch.tsv", TORCH_COUNT);
}

// The first release that has the target in this column; unknown where none has.
static Version first_listing(Column column, Target target) {
    const char *entry = target_dotted(target);
    Rows rows = torch_releases();
    FOR_EACH (row, rows)
        if (text_is_among(entry, row->items[column]))
            return version_of(row->items[TORCH_RELEASE]);
    return (Version){0};
}

bool torch_is_known(Version release) {
    Rows rows = torch_releases();
    Version newest = version_of(VEC_LAST(rows)->items[TORCH_RELEASE]);
    return version_known(release) && version_compare(release, newest) <= 0;
}

// Whether a release has come to know the target, and has not dropped it. An unknown release stands
// for any: it knows what one release or another does.
static bool torch_knows_target(Version release, Target target) {
    Version added = first_listing(TORCH_ADDS, target);
    if (!version_known(added)) {
        // A release past the table may well know a GPU that is newer than all of the tables.
        bool is_future_gpu = !version_known(architecture_of(target.cc)->first);
        return is_future_gpu && !torch_is_known(release);
    }
    if (!version_known(release))
        return true;
    Version removed = first_listing(TORCH_REMOVES, target);
    if (version_known(removed) && version_compare(release, removed) >= 0)
        return false;
    return version_compare(release, added) >= 0;
}

static const char *torch_remedy(const Consumer *consumer, Target refused) {
    Version added = first_listing(TORCH_ADDS, refused);
    if (!version_known(added))
        return NULL;
    if (version_compare(added, consumer->release) < 0)
        return text_format("PyTorch dropped %s; use CUDA 13.0 or newer", target_dotted(refused));
    return text_format("PyTorch %s is the first to accept %s", version_text(added),
                       target_dotted(refused));
}

static const char *spell_torch_entry(Entry entry) {
    if (entry.has_ptx)
        return text_format("%s+PTX", target_dotted(entry.target));
    return target_dotted(entry.target);
}

// torch.utils.cpp_extension, which takes a closed set of entries such as 8.0, 9.0a and 9.0+PTX.

static const Version FIRST_WITH_NATIVE = {2, 9};

static bool extension_accepts(const Consumer *consumer, Target target) {
    return target.variant != VARIANT_FAMILY && torch_knows_target(consumer->release, target);
}

// The entries that a name such as Ampere stands for. Any other word stands for itself.
static Strings expand_name(Version release, const char *word) {
    const char *entries = word;
    Rows rows = embedded_table("data/torch-names.tsv", EXTENSION_COUNT);
    FOR_EACH (row, rows) {
        Version since = version_of(row->items[EXTENSION_RELEASE]);
        if (version_reaches(release, since) && text_equal(row->items[EXTENSION_NAME], word))
            entries = row->items[EXTENSION_ENTRIES];
    }
    return text_words(entries, " ");
}

static void read_extension_entry(const Consumer *consumer, const char *entry, ArchList *list) {
    const char *suffix = entry;
    Target target;
    bool is_accepted = target_scan_dotted(&suffix, &target) && extension_accepts(consumer, target);
    if (is_accepted && text_equal(suffix, ""))
        targets_add(&list->targets, target);
    else if (is_accepted && text_equal(suffix, "+PTX"))
        list_add_with_ptx(list, target);
    else
        list_add_fault(list, entry,
                       text_format("makes %s stop with \"Unknown CUDA arch\"", consumer->name));
}

// PyTorch splits at every single space or semicolon, so a doubled or trailing one is an error.
static void read_extension_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                                ArchList *list) {
    (void)toolkit;
    if (version_reaches(consumer->release, FIRST_WITH_NATIVE) && text_equal(text, "native")) {
        list_add_detection(list, text, "for nothing");
        return;
    }
    char *joined = text_copy(text);
    for (char *character = joined; *character; character++)
        if (*character == ' ')
            *character = ';';
    Strings words = text_fields(joined, ';');
    FOR_EACH (word, words) {
        if (text_equal(*word, ""))
            list_add_fault(list, text,
                           "has a doubled or trailing separator, which makes PyTorch stop with "
                           "\"Unknown CUDA arch\"");
        Strings entries = expand_name(consumer->release, *word);
        FOR_EACH (entry, entries)
            read_extension_entry(consumer, *entry, list);
    }
}

const Consumer CONSUMER_TORCH_EXTENSION = {
    .id = "torch",
    .name = "PyTorch",
    .nvcc = SEARCH_AS_TORCH,
    .ptx = PTX_RULE_WITH_CUBIN,
    .package = "torch",
    .read = read_extension_list,
    .spell = spell_torch_entry,
    .separator = ";",
    .accepts = extension_accepts,
    .remedy = torch_remedy,
};

// The parser behind find_package(Torch). It reads the same variable as cpp_extension, but goes by a
// pattern and not by a closed set, takes more keywords, and gives names no PTX.

// The releases in which the pattern came to take 9.0a, 10.0 and 10.0f.
static const Version FIRST_WITH_SPECIFIC = {2, 4};
static const Version FIRST_WITH_TWO_DIGITS = {2, 6};
static const Version FIRST_WITH_FAMILY = {2, 9};

static Version first_release_parsing(Target target) {
    if (target.variant == VARIANT_FAMILY)
        return FIRST_WITH_FAMILY;
    if (target.cc.major >= LOWEST_TWO_DIGIT_MAJOR)
        return FIRST_WITH_TWO_DIGITS;
    if (target.variant == VARIANT_SPECIFIC)
        return FIRST_WITH_SPECIFIC;
    return (Version){0};
}

// A plan holds an `f` target only for a release that is known to take it.
static bool torch_cmake_accepts(const Consumer *consumer, Target target) {
    if (target.variant == VARIANT_FAMILY && !version_known(consumer->release))
        return false;
    return version_reaches(consumer->release, first_release_parsing(target));
}

static const char *remedy(const Consumer *consumer, Target refused) {
    (void)consumer;
    return text_format("PyTorch %s is the first whose CMake files accept %s",
                       version_text(first_release_parsing(refused)), target_dotted(refused));
}

// The row of a name or a keyword that holds for this release and toolkit, or NULL.
static const Strings *find_row(Version release, Version toolkit, const char *name) {
    const Strings *found = NULL;
    Rows rows = embedded_table("data/torch-cmake-names.tsv", TORCH_CMAKE_COUNT);
    FOR_EACH (row, rows)
        if (text_equal(row->items[TORCH_CMAKE_NAME], name) &&
            version_reaches(release, version_of(row->items[TORCH_CMAKE_RELEASE])) &&
            version_reaches(toolkit, version_of(row->items[TORCH_CMAKE_TOOLKIT])))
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
    return version_reaches(release, first_release_parsing(target));
}

static void read_torch_cmake_entry(const Consumer *consumer, const char *entry, ArchList *list) {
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
        cubins = row->items[TORCH_CMAKE_ENTRIES];
        ptx = row->items[TORCH_CMAKE_PTX];
    }
    add_numbers(cubins, CODE_CUBIN, list);
    if (wants_ptx)
        add_numbers(ptx, CODE_PTX, list);
}

static void read_torch_cmake_list(const Consumer *consumer, const char *text,
                                  const Toolkit *toolkit, ArchList *list) {
    if (text_equal(text, "Auto")) {
        list_add_detection(list, text, "for a list of its own");
        return;
    }
    if (text_is_among(text, "All Common")) {
        if (!list_can_expand(list, text, toolkit))
            return;
        text = find_row(consumer->release, toolkit->version, text)->items[TORCH_CMAKE_ENTRIES];
    }
    Strings entries = text_words(text, "; \t");
    FOR_EACH (entry, entries)
        read_torch_cmake_entry(consumer, *entry, list);
}

const Consumer CONSUMER_TORCH_CMAKE = {
    .id = "torch-cmake",
    .name = "PyTorch",
    .nvcc = SEARCH_AS_CMAKE,
    .ptx = PTX_RULE_WITH_CUBIN,
    .package = "torch",
    .read = read_torch_cmake_list,
    .spell = spell_torch_entry,
    .separator = ";",
    .accepts = torch_cmake_accepts,
    .remedy = remedy,
};
