#include "archive/caches.h"

#include "base/embedded.h"

enum { COLUMN_PATH, COLUMN_COUNT };
enum { MOST_NAMED = 3 };

size_t cache_path_size(const char *path) {
    Rows rows = embedded_table("data/installer-caches.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        const char *part = row->items[COLUMN_PATH];
        const char *at = strstr(path, part);
        if (at)
            return (size_t)(text_find_or_end(at + strlen(part), '/') - path);
    }
    return 0;
}

void cache_leave_out(Scan *scan, const char *path) {
    strings_add_unique(&scan->state->caches, text_slice(path, cache_path_size(path)));
}

void caches_report(Scan *scan) {
    Strings *caches = &scan->state->caches;
    if (caches->count == 0)
        return;
    diag_note(scan->diags, "installer-cache",
              "assumed that nothing is loaded from an installer's cache, and left out %s",
              strings_sentence(*caches, "and", MOST_NAMED));
    *caches = (Strings){0};
}
