#include "slim/objects.h"

#include "archive/members.h"
#include "binary/reading.h"

#define ARCHIVE_MAGIC "!<arch>\n"

enum { ELF_TYPE_FIELD = 16, ELF_TYPE_UNLINKED = 1 };

static void add_object(Objects *objects, Blob bytes, const char *name) {
    unsigned char start[BINARY_START_SIZE] = {0};
    size_t size = blob_read_some(bytes, 0, start, sizeof start);
    BinaryKind kind = binary_kind(start, size, name);
    bool is_unlinked =
        kind == BINARY_COFF ||
        (kind == BINARY_ELF && read_u16(start + ELF_TYPE_FIELD) == ELF_TYPE_UNLINKED);
    if (kind != BINARY_NONE)
        VEC_PUSH(*objects, (Object){bytes, kind, is_unlinked});
}

static bool is_static_archive(Blob file) {
    char start[sizeof ARCHIVE_MAGIC] = "";
    return blob_read(file, 0, start, strlen(ARCHIVE_MAGIC)) && text_equal(start, ARCHIVE_MAGIC);
}

Objects objects_of(Blob file, const char *name) {
    Objects objects = {0};
    if (!is_static_archive(file)) {
        add_object(&objects, file, name);
        return objects;
    }
    Members *members = members_of_ar(file);
    Member member;
    while (members_next(members, &member))
        add_object(&objects, member.stored, "");
    if (members_close(members).kind != FAULT_NONE)
        return (Objects){0};
    return objects;
}

const char *objects_read(Objects objects, const char *path, Fleet fleet, CodeFile *code) {
    Reading reading = {.fleet = fleet};
    FOR_EACH (object, objects)
        if (!binary_read(&reading, object->bytes, object->kind))
            break;
    reading_finish(&reading);
    *code = reading.file;
    code->path = path;
    return reading.damage;
}

const Container *objects_next_container(Index *index, Reach reach) {
    Damage damage = {0};
    const Container *container = index_next(index, &damage);
    if (container || damage.what || reach == REACH_USUAL)
        return container;
    return index_next_in_data(index);
}
