// CMake's list of CUDA architectures: 80-real is a cubin, 80-virtual is PTX, and 80 is both.
#include "consumer/nvcc.h"
#include "consumer/spelling.h"

static void read_entry(const char *entry, ArchList *list) {
    const char *suffix = entry;
    Target target;
    bool has_number = target_scan(&suffix, &target);
    if (has_number && text_equal(suffix, ""))
        list_add_with_ptx(list, target);
    else if (has_number && text_equal(suffix, "-real"))
        targets_add(&list->targets, target);
    else if (has_number && text_equal(suffix, "-virtual"))
        targets_add(&list->targets, target_as(target, CODE_PTX));
    else
        list_add_fault(list, entry, "is not valid for CMake, whose lists look like 80-real;90");
}

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    (void)consumer;
    if (text_is_among(text_upper(text), "OFF NO FALSE 0")) {
        list->keyword = text;
        list_add_fault(list, text, "makes CMake pass no architecture, which leaves nvcc's default");
        return;
    }
    Strings entries = text_words(text, ";");
    if (entries.count == 1 && text_is_among(entries.items[0], NVCC_KEYWORDS)) {
        gencode_read_keyword(entries.items[0], toolkit, list);
        return;
    }
    FOR_EACH (entry, entries)
        read_entry(*entry, list);
}

static const char *spell_entry(Entry entry) {
    const char *number = target_number(entry.target);
    if (!entry.has_ptx)
        return text_format("%s-real", number);
    if (!entry.has_cubin)
        return text_format("%s-virtual", number);
    return number;
}

static const char *write_list(const Consumer *consumer, Targets targets) {
    (void)consumer;
    return spell_entries(targets, ";", spell_entry);
}

const Consumer CONSUMER_CMAKE = {
    .id = "cudaarchs",
    .name = "CMake",
    .nvcc = SEARCH_AS_CMAKE,
    .ptx = PTX_RULE_FREE,
    .read = read_list,
    .write = write_list,
};
