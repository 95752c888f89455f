#include "archive/disk_file.h"

#include "archive/examine.h"
#include "base/arena.h"

Finding *disk_file_examine(Scan *scan, const char *path, const Origin *origin) {
    Map *findings = &scan->state->findings;
    Arena *scratch = arena_mark();
    Contents contents;
    const char *identity = NULL;
    Finding *known = NULL;
    Finding *finding = NULL;
    if (contents_open_file(&contents, path)) {
        identity = file_identity_key(contents.identity);
        known = map_get(findings, identity);
    }
    if (!known)
        finding = examine_file(scan, &contents, path, origin);
    contents_close(&contents);
    if (!finding) {
        arena_release(scratch);
        return known;
    }
    arena_keep(scratch);
    if (identity)
        map_set(findings, identity, finding);
    return finding;
}
