#include "core/consumer/spelling.h"

#include "base/embedded.h"

enum { SPELLING_COLUMN_CONSUMER, SPELLING_COLUMN_LACKS, SPELLING_COLUMNS };

bool closed_list_accepts(const Consumer *consumer, Target target) {
    Rows rows = embedded_table("data/closed-lists.tsv", SPELLING_COLUMNS);
    FOR_EACH (row, rows)
        if (text_equal(row->items[SPELLING_COLUMN_CONSUMER], consumer->id) &&
            text_is_among(capability_text(target.cc), row->items[SPELLING_COLUMN_LACKS]))
            return false;
    return true;
}

void list_drop_refused(ArchList *list, const Consumer *consumer) {
    Targets accepted = {0};
    FOR_EACH (target, list->targets) {
        bool cubin_was_reported = target->kind == CODE_PTX &&
                                  targets_contain(list->targets, target_as(*target, CODE_CUBIN));
        if (consumer->accepts(consumer, *target))
            targets_add(&accepted, *target);
        else if (!cubin_was_reported)
            list_add_fault(list, target_name(*target),
                           text_format("is not a target that %s knows", consumer->name));
    }
    list->targets = accepted;
}

void list_add_fault(ArchList *list, const char *entry, const char *complaint) {
    VEC_PUSH(list->faults, text_format("'%s' %s", text_excerpt(entry), complaint));
}

void list_add_with_ptx(ArchList *list, Target target) {
    targets_add(&list->targets, target_as(target, CODE_CUBIN));
    targets_add(&list->targets, target_as(target, CODE_PTX));
}

bool list_parse_name(ArchList *list, const char *name, Target *target) {
    if (target_parse(name, target))
        return true;
    list_add_fault(list, name, "is not a target such as sm_80 or compute_80");
    return false;
}

void list_add_detection(ArchList *list, const char *keyword, const char *fallback) {
    list->keyword = keyword;
    list_add_fault(
        list, keyword,
        text_format("builds for whatever GPU the build machine has, and %s where it has none",
                    fallback));
}

bool list_can_expand(ArchList *list, const char *keyword, const Toolkit *toolkit) {
    list->keyword = keyword;
    if (version_known(toolkit->version))
        return true;
    list_add_fault(list, keyword, "depends on the toolkit; name one with --cuda or --nvcc");
    return false;
}
