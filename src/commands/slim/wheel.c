#include "commands/slim/wheel.h"

#include "base/arena.h"
#include "change/record.h"
#include "read/archive/zip_writer.h"

#define RECORD_ENDING ".dist-info/RECORD"

enum { LARGEST_WHEEL_RECORD = 64 << 20, UNPACK_BLOCK_SIZE = 128 << 10 };

typedef struct {
    const char *name;
    const char *fields;
} NewRecordRow;

typedef struct {
    const Wheel *wheel;
    ZipWriter writer;
    VEC(NewRecordRow) rows;
    VEC(ZipMember) records; // they are written last, when all hashes are known
} WheelCopy;

bool wheel_is_signed(Blob archive) {
    bool is_signed = false;
    Members *members = members_of_zip(archive);
    Member member;
    while (!is_signed && members_next(members, &member))
        is_signed = text_ends(member.name, RECORD_ENDING ".jws") ||
                    text_ends(member.name, RECORD_ENDING ".p7s");
    members_close(members);
    return is_signed;
}

// Close the contents even after a failure.
static bool prepare_member(Task *task, const Wheel *wheel, Members *members, Contents *contents,
                           SlimResult *result) {
    Blob old;
    if (!members_open(members, contents) || !contents_as_blob(contents, &old))
        return result_left(result, SLIM_FAILED, contents->fault.message);
    return task_prepare(task, wheel->needs, old, result);
}

// The slimmed member in a temporary file, or NULL when it is to stay as it is.
static File *slim_member(const Wheel *wheel, Members *members, SlimResult *result, uint64_t *size) {
    Arena *scratch = arena_mark();
    Contents contents;
    Task task = {0};
    File *slimmed = NULL;
    if (prepare_member(&task, wheel, members, &contents, result)) {
        *size = task.new_size;
        slimmed = file_open_temporary();
        if (!slimmed) {
            result_failed(result, "make a temporary file");
        } else if (!task_write(&task, slimmed)) {
            file_close(slimmed);
            slimmed = NULL;
        }
    }
    contents_close(&contents);
    arena_release(scratch);
    return slimmed;
}

static bool copy_or_slim_member(WheelCopy *copy, Members *members, const char *name) {
    const ZipMember *member = zip_member(members);
    SlimResult *result = map_get(&copy->wheel->wanted, name);
    File *slimmed = NULL;
    uint64_t size = 0;
    if (result)
        slimmed = slim_member(copy->wheel, members, result, &size);
    if (!slimmed)
        return zip_writer_copy(&copy->writer, member);

    Blob contents = blob_in_file(slimmed, size);
    const char *trouble = NULL;
    const char *fields = record_fields_of(contents, &trouble);
    bool ok;
    if (fields) {
        VEC_PUSH(copy->rows, (NewRecordRow){text_copy(name), fields});
        ok = zip_writer_replace(&copy->writer, member, contents);
    } else {
        result_left(result, SLIM_FAILED, trouble);
        ok = zip_writer_copy(&copy->writer, member);
    }
    file_close(slimmed);
    return ok;
}

static char *load_member(const ZipMember *member) {
    if (member->size > LARGEST_WHEEL_RECORD)
        return NULL;
    Contents contents;
    Blob blob;
    char *text = NULL;
    if (zip_unpack(member, &contents) && contents_as_blob(&contents, &blob))
        text = (char *)blob_load(blob);
    contents_close(&contents);
    return text;
}

static bool add_record(WheelCopy *copy, const ZipMember *member) {
    if (copy->rows.count == 0)
        return zip_writer_copy(&copy->writer, member);
    char *old = load_member(member);
    if (!old)
        return false;
    const char *text = old;
    FOR_EACH (each, copy->rows)
        text = text_or(record_with_fields(text, each->name, each->fields), text);
    bool ok = zip_writer_replace(&copy->writer, member, blob_in_memory(text, strlen(text)));
    free(old);
    return ok;
}

// A RECORD further down is that of a bundled package, and is listed in the wheel's own as it is.
static bool is_own_record(const char *name) {
    return text_ends(name, RECORD_ENDING) && strchr(name, '/') == strrchr(name, '/');
}

// Unpacking a member to its end compares it with its checksum.
static bool unpacks(Members *members) {
    static unsigned char block[UNPACK_BLOCK_SIZE];
    Contents contents;
    if (members_open(members, &contents))
        while (contents_read(&contents, block, sizeof block) == sizeof block)
            continue;
    bool ok = contents.fault.kind == FAULT_NONE;
    contents_close(&contents);
    return ok;
}

static bool reads_back(const WheelCopy *copy) {
    Members *members = members_of_zip(blob_in_file(copy->writer.output, copy->writer.size));
    Member member;
    bool ok = true;
    while (ok && members_next(members, &member))
        if (map_get(&copy->wheel->wanted, member.name) || is_own_record(member.name))
            ok = unpacks(members);
    return members_close(members).kind == FAULT_NONE && ok;
}

// What stands before the first member, such as the #! line of a zipapp.
static Blob stub_of(Blob archive) {
    Blob stub = archive;
    Members *members = members_of_zip(archive);
    Member member;
    while (members_next(members, &member)) {
        uint64_t offset = zip_member(members)->record.start - archive.start;
        if (offset < stub.size)
            stub.size = offset;
    }
    members_close(members);
    if (stub.size == archive.size)
        stub.size = 0;
    return stub;
}

bool wheel_slim(const Wheel *wheel, File *output) {
    Blob stub = stub_of(wheel->archive);
    if (stub.size && !rewrite_with_edits(stub, (Edits){0}, output))
        return false;
    WheelCopy copy = {.wheel = wheel, .writer = {.output = output, .size = stub.size}};
    Members *members = members_of_zip(wheel->archive);
    Member member;
    bool ok = true;
    while (ok && members_next(members, &member)) {
        if (is_own_record(member.name))
            VEC_PUSH(copy.records, *zip_member(members));
        else
            ok = copy_or_slim_member(&copy, members, member.name);
    }
    if (members_close(members).kind != FAULT_NONE)
        return false;
    FOR_EACH (record, copy.records)
        ok = ok && add_record(&copy, record);
    return ok && zip_writer_finish(&copy.writer) && reads_back(&copy);
}

void wheel_foresee(const Wheel *wheel) {
    Members *members = members_of_zip(wheel->archive);
    Member member;
    while (members_next(members, &member)) {
        SlimResult *result = map_get(&wheel->wanted, member.name);
        if (!result)
            continue;
        Arena *scratch = arena_mark();
        Contents contents;
        Task task;
        prepare_member(&task, wheel, members, &contents, result);
        contents_close(&contents);
        arena_release(scratch);
    }
    members_close(members);
}
