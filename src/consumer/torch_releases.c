#include "consumer/torch_releases.h"

#include "base/embedded.h"
#include "consumer/spelling.h"

typedef enum { COLUMN_RELEASE, COLUMN_ADDS, COLUMN_REMOVES, COLUMN_COUNT } Column;

static Rows releases(void) {
    return embedded_table("data/torch.tsv", COLUMN_COUNT);
}

// The first release that has the target in this column; unknown where none has.
static Version first_listing(Column column, Target target) {
    const char *entry = target_dotted(target);
    Rows rows = releases();
    FOR_EACH (row, rows)
        if (text_is_among(entry, row->items[column]))
            return version_of(row->items[COLUMN_RELEASE]);
    return (Version){0};
}

bool torch_is_known(Version release) {
    Rows rows = releases();
    Version newest = version_of(VEC_LAST(rows)->items[COLUMN_RELEASE]);
    return version_known(release) && version_compare(release, newest) <= 0;
}

bool torch_knows_target(Version release, Target target) {
    Version added = first_listing(COLUMN_ADDS, target);
    if (!version_known(added)) {
        // A release past the table may well know a GPU that is newer than all of the tables.
        bool is_future_gpu = !version_known(architecture_of(target.cc)->first);
        return is_future_gpu && !torch_is_known(release);
    }
    if (!version_known(release))
        return true;
    Version removed = first_listing(COLUMN_REMOVES, target);
    if (version_known(removed) && version_compare(release, removed) >= 0)
        return false;
    return version_compare(release, added) >= 0;
}

const char *torch_remedy(const Consumer *consumer, Target refused) {
    Version added = first_listing(COLUMN_ADDS, refused);
    if (!version_known(added))
        return NULL;
    if (version_compare(added, consumer->release) < 0)
        return text_format("PyTorch dropped %s; use CUDA 13.0 or newer", target_dotted(refused));
    return text_format("PyTorch %s is the first to accept %s", version_text(added),
                       target_dotted(refused));
}

static const char *spell_entry(Entry entry) {
    if (entry.has_ptx)
        return text_format("%s+PTX", target_dotted(entry.target));
    return target_dotted(entry.target);
}

const char *torch_write(const Consumer *consumer, Targets targets) {
    (void)consumer;
    return spell_entries(targets, ";", spell_entry);
}
