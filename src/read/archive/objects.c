#include "read/archive/objects.h"

#include "read/archive/members.h"

#define ARCHIVE_MAGIC "!<arch>\n"

enum { ELF_TYPE_FIELD = 16, ELF_TYPE_UNLINKED = 1 };

static Object object_of(Blob bytes, const char *name) {
    unsigned char start[BINARY_START_SIZE] = {0};
    size_t size = blob_read_some(bytes, 0, start, sizeof start);
    Object object = {.bytes = bytes, .kind = binary_kind(start, size, name)};
    if (object.kind == BINARY_ELF)
        object.is_unlinked = read_u16(start + ELF_TYPE_FIELD) == ELF_TYPE_UNLINKED;
    else
        object.is_unlinked = object.kind == BINARY_COFF;
    return object;
}

static bool is_static_archive(Blob file) {
    char start[sizeof ARCHIVE_MAGIC] = "";
    return blob_read(file, 0, start, strlen(ARCHIVE_MAGIC)) && text_equal(start, ARCHIVE_MAGIC);
}

// No link takes a bare fat binary out of an archive.
static Objects objects_in_archive(Blob archive, Fault *fault) {
    Objects objects = {0};
    Members *members = members_of_ar(archive);
    Member member;
    while (members_next(members, &member)) {
        Object object = object_of(member.stored, "");
        if (object.kind == BINARY_NONE || object.kind == BINARY_FATBIN)
            continue;
        object.name = text_copy(member.name);
        VEC_PUSH(objects, object);
    }
    *fault = members_close(members);
    return objects;
}

Objects objects_of(Blob file, const char *name, Fault *fault) {
    if (is_static_archive(file))
        return objects_in_archive(file, fault);
    Objects objects = {0};
    Object object = object_of(file, name);
    if (object.kind != BINARY_NONE)
        VEC_PUSH(objects, object);
    return objects;
}

void objects_read(Objects objects, Reading *reading) {
    FOR_EACH (object, objects) {
        reading->object_name = object->name;
        if (!binary_read(reading, object->bytes, object->kind))
            break;
    }
    reading->object_name = NULL;
}
