// torch.utils.cpp_extension, which takes a closed set of entries such as 8.0, 9.0a and 9.0+PTX.
#include "base/embedded.h"
#include "consumer/spelling.h"
#include "consumer/torch_releases.h"

enum { COLUMN_NAME, COLUMN_RELEASE, COLUMN_ENTRIES, COLUMN_COUNT };

static const Version FIRST_WITH_NATIVE = {2, 9};

static bool accepts(const Consumer *consumer, const Toolkit *toolkit, Target target) {
    (void)toolkit;
    return target.variant != VARIANT_FAMILY && torch_knows_target(consumer->release, target);
}

// The entries that a name such as Ampere stands for. Any other word stands for itself.
static Strings expand_name(Version release, const char *word) {
    const char *entries = word;
    Rows rows = embedded_table("data/torch-names.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        Version since = version_of(row->items[COLUMN_RELEASE]);
        bool applies = !version_known(release) || version_compare(release, since) >= 0;
        if (applies && text_equal(row->items[COLUMN_NAME], word))
            entries = row->items[COLUMN_ENTRIES];
    }
    return text_words(entries, " ");
}

static void read_entry(const Consumer *consumer, const char *entry, const Toolkit *toolkit,
                       ArchList *list) {
    const char *suffix = entry;
    Target target;
    bool is_accepted = target_scan_dotted(&suffix, &target) && accepts(consumer, toolkit, target);
    if (is_accepted && text_equal(suffix, ""))
        targets_add(&list->targets, target);
    else if (is_accepted && text_equal(suffix, "+PTX"))
        list_add_with_ptx(list, target);
    else
        list_add_fault(list, entry,
                       text_format("makes %s stop with \"Unknown CUDA arch\"", consumer->name));
}

// PyTorch splits at every single space or semicolon, so a doubled or trailing one is an error.
static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    bool knows_native = !version_known(consumer->release) ||
                        version_compare(consumer->release, FIRST_WITH_NATIVE) >= 0;
    if (knows_native && text_equal(text, "native")) {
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
            read_entry(consumer, *entry, toolkit, list);
    }
}

const Consumer CONSUMER_TORCH_EXTENSION = {
    .id = "torch",
    .name = "PyTorch",
    .nvcc = SEARCH_AS_TORCH,
    .ptx = PTX_RULE_WITH_CUBIN,
    .package = "torch",
    .read = read_list,
    .write = torch_write,
    .accepts = accepts,
    .remedy = torch_remedy,
};
