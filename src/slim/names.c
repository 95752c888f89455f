#include "slim/names.h"

#include "archive/members.h"
#include "base/arena.h"
#include "os/path.h"

static Strings *list_for(const Names *names, const char *path) {
    FileInfo info;
    if (!path_info(path, &info))
        return NULL;
    Arena *scratch = arena_mark();
    Strings *list = map_get(&names->by_identity, file_identity_key(info.identity));
    arena_release(scratch);
    return list;
}

void names_want(Names *names, const char *path) {
    FileInfo info;
    if (path_info(path, &info))
        map_set(&names->by_identity, file_identity_key(info.identity),
                arena_alloc(sizeof(Strings)));
}

static void add_name(Names *names, const char *path) {
    Strings *list = list_for(names, path);
    if (!list)
        return;
    const char *real = path_real(path);
    if (real)
        strings_add_unique(list, real);
}

void names_search(Names *names, const char *path) {
    if (!path_is_folder(path)) {
        add_name(names, path);
        return;
    }
    Members *members = members_of_folder(path);
    Member member;
    while (members_next(members, &member))
        if (member.kind == MEMBER_FILE)
            add_name(names, member.name);
    members_close(members);
}

Strings names_of(const Names *names, const char *path) {
    const Strings *list = list_for(names, path);
    if (!list)
        return (Strings){0};
    return *list;
}
