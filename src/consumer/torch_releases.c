#include "consumer/torch_releases.h"

#include "base/embedded.h"

enum { RELEASE, ADDS, REMOVES, COLUMNS };

static Rows releases(void) {
    static Rows rows;
    if (!rows.count)
        rows = embedded_table("data/torch.tsv", COLUMNS);
    return rows;
}

static Version first_listing(int column, Target target) {
    const char *entry = target_dotted(target);
    Rows rows = releases();
    FOR_EACH (row, rows)
        if (text_is_among(entry, row->items[column]))
            return version_of(row->items[RELEASE]);
    return (Version){0};
}

Version torch_first_accepting(Target target) {
    return first_listing(ADDS, target);
}

bool torch_is_known(Version release) {
    Rows rows = releases();
    return version_known(release) &&
           version_compare(release, version_of(VEC_LAST(rows)->items[RELEASE])) <= 0;
}

bool torch_accepts(Version release, Target target) {
    Version added = first_listing(ADDS, target), removed = first_listing(REMOVES, target);
    // A release past the table may well know a GPU that the tables do not.
    if (!version_known(added))
        return !torch_is_known(release) && target.variant != VARIANT_FAMILY &&
               !version_known(architecture_of(target.cc)->first);
    if (!version_known(release))
        return true;
    return version_compare(release, added) >= 0 &&
           (!version_known(removed) || version_compare(release, removed) < 0);
}

const char *torch_expand_name(Version release, const char *name) {
    const char *entries = NULL;
    Rows rows = embedded_table("data/torch-names.tsv", 3);
    FOR_EACH (row, rows)
        if (text_equal(row->items[0], name) &&
            (!version_known(release) || version_compare(release, version_of(row->items[1])) >= 0))
            entries = row->items[2];
    return entries;
}
