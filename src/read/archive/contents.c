#include "read/archive/contents.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/text.h"
#include "os/digest.h"
#include "os/error.h"
#include "os/process.h"

enum { CONTENTS_BLOCK_SIZE = 128 << 10, LARGEST_IN_MEMORY = 16 << 20, MOST_DRAINED = 16 << 20 };

bool fault_set(Fault *fault, FaultKind kind, const char *message, const char *fix) {
    if (fault->kind != FAULT_NONE)
        return false;
    fault->kind = kind;
    fault->fix = fix;
    snprintf(fault->message, sizeof fault->message, "%s", message);
    return false;
}

bool fault_copy(Fault *fault, const Fault *cause) {
    return fault_set(fault, cause->kind, cause->message, cause->fix);
}

bool fault_damaged(Fault *fault, const char *message) {
    return fault_set(fault, FAULT_DAMAGED, message, "build or download it again");
}

bool fault_damaged_at(Fault *fault, Blob blob, uint64_t offset, const char *what) {
    return fault_damaged(fault, damage_text((Damage){what, blob.start + offset}));
}

bool fault_past_limit(Fault *fault, const char *what) {
    return fault_set(fault, FAULT_PAST_LIMIT,
                     text_format("not opened: %s, which is the limit", what),
                     "unpack it, and check the parts");
}

bool fault_denied(Fault *fault) {
    const char *message = text_format("cannot read it: %s", os_error_text());
    return fault_set(fault, FAULT_DENIED, message, "check the path and its permissions");
}

static size_t read_contents_source(Contents *contents, uint64_t offset, unsigned char *out,
                                   size_t size) {
    if (contents->stream.read && offset > LONGEST_STREAM) {
        fault_past_limit(&contents->fault, "it unpacks to more than 512 GiB");
        return 0;
    }
    if (contents->stream.read)
        return contents->stream.read(contents->stream.state, out, size, &contents->fault);
    size = size_at_most(contents->size - offset, size);
    if (blob_read(contents->blob, offset, out, size))
        return size;
    fault_damaged_at(&contents->fault, contents->blob, offset, "it cannot be read to its end");
    return 0;
}

static bool read_contents_start(Contents *contents) {
    contents->start_size =
        read_contents_source(contents, 0, contents->start, sizeof contents->start);
    return contents->fault.kind == FAULT_NONE;
}

bool contents_open_blob(Contents *contents, Blob blob) {
    *contents = (Contents){.size = blob.size, .blob = blob};
    return read_contents_start(contents);
}

bool contents_open_stream(Contents *contents, Stream stream, uint64_t size) {
    *contents = (Contents){.size = size, .stream = stream};
    return read_contents_start(contents);
}

bool contents_open_file(Contents *contents, const char *path) {
    *contents = (Contents){.own_file = file_open(path)};
    FileInfo info;
    if (!contents->own_file || !file_info(contents->own_file, &info))
        return fault_denied(&contents->fault);
    contents->size = info.size;
    contents->identity = info.identity;
    contents->blob = blob_in_file(contents->own_file, info.size);
    // The files of /sys and its like are shorter than they claim. They are no fault, and no code.
    size_t start_size = size_at_most(info.size, sizeof contents->start);
    if (blob_read(contents->blob, 0, contents->start, start_size))
        contents->start_size = start_size;
    return true;
}

static size_t read_input_pipe(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    size_t size = 0;
    if (!file_read_next(state, out, capacity, &size))
        fault_denied(fault);
    return size;
}

bool contents_open_standard_input(Contents *contents) {
    Stream stream = {.read = read_input_pipe, .state = file_standard_input()};
    return contents_open_stream(contents, stream, CONTENTS_SIZE_UNKNOWN);
}

static void close_stream(Contents *contents) {
    if (contents->stream.close)
        contents->stream.close(contents->stream.state);
    contents->stream = (Stream){0};
}

void contents_close(Contents *contents) {
    close_stream(contents);
    if (contents->digest)
        digest_finish(contents->digest, (unsigned char[DIGEST_SIZE]){0});
    file_close(contents->own_file);
    free(contents->own_memory);
}

size_t contents_read(Contents *contents, unsigned char *out, size_t capacity) {
    if (contents->fault.kind != FAULT_NONE)
        return 0;
    size_t size = 0;
    if (contents->position < contents->start_size) {
        size = size_at_most(contents->start_size - contents->position, capacity);
        memcpy(out, contents->start + contents->position, size);
    }
    if (size < capacity)
        size +=
            read_contents_source(contents, contents->position + size, out + size, capacity - size);
    if (contents->digest)
        digest_add(contents->digest, out, size);
    contents->position += size;
    return size;
}

static bool must_be_read_in_turn(const Contents *contents) {
    return contents->stream.read || contents->digest;
}

uint64_t contents_skip(Contents *contents, uint64_t size) {
    if (must_be_read_in_turn(contents))
        return 0;
    if (size > contents->size - contents->position)
        size = contents->size - contents->position;
    contents->position += size;
    return size;
}

void contents_drain(Contents *contents) {
    if (!must_be_read_in_turn(contents))
        return;
    unsigned char *block = heap_resize(NULL, CONTENTS_BLOCK_SIZE);
    for (size_t drained = 0; drained < MOST_DRAINED; drained += CONTENTS_BLOCK_SIZE)
        if (contents_read(contents, block, CONTENTS_BLOCK_SIZE) < CONTENTS_BLOCK_SIZE)
            break;
    free(block);
}

bool bytes_are_zeros(const unsigned char *bytes, size_t size) {
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

// No writer pads with as many zeros as are drained, so those stand where data was lost.
bool contents_expect_end(Contents *contents, const unsigned char *unused, size_t unused_size,
                         Fault *fault) {
    uint64_t end = contents->position - unused_size;
    bool is_padding = bytes_are_zeros(unused, unused_size);
    unsigned char *block = heap_resize(NULL, CONTENTS_BLOCK_SIZE);
    for (size_t size = CONTENTS_BLOCK_SIZE; is_padding && size == CONTENTS_BLOCK_SIZE;) {
        size = contents_read(contents, block, CONTENTS_BLOCK_SIZE);
        is_padding = bytes_are_zeros(block, size) && contents->position - end <= MOST_DRAINED;
    }
    free(block);
    if (contents->fault.kind != FAULT_NONE)
        return fault_copy(fault, &contents->fault);
    if (is_padding)
        return true;
    const char *message = text_format(
        "damaged at offset %" PRIu64 ": more data follows its end mark, and was not read", end);
    return fault_set(fault, FAULT_DAMAGED, message,
                     "download it again; if several archives were joined, check each by itself");
}

void contents_start_digest(Contents *contents) {
    contents->digest = digest_start();
}

const char *contents_finish_digest(Contents *contents) {
    if (!contents->digest)
        return NULL;
    contents_drain(contents);
    unsigned char sum[DIGEST_SIZE];
    digest_finish(contents->digest, sum);
    contents->digest = NULL;
    Buffer text = {0};
    for (size_t i = 0; i < sizeof sum; i++)
        buffer_printf(&text, "%02x", sum[i]);
    return buffer_text(&text);
}

char *contents_text(Contents *contents) {
    char *text = arena_alloc(contents->size + 1);
    if (contents_read(contents, (unsigned char *)text, contents->size) < contents->size)
        fault_damaged(&contents->fault, "damaged: it is shorter than it claims");
    return contents->fault.kind == FAULT_NONE ? text : NULL;
}

static bool report_packed_too_large(Contents *contents) {
    return fault_past_limit(&contents->fault, "it is a packed file of more than 16 GiB");
}

static bool report_no_room(Contents *contents) {
    const char *variable = system_kind() == SYSTEM_WINDOWS ? "TMP" : "TMPDIR";
    const char *message =
        text_format("cannot unpack it into a temporary file: %s; set %s to a folder with room",
                    os_error_text(), variable);
    return fault_set(&contents->fault, FAULT_MACHINE, message, NULL);
}

static bool unpack_to_memory(Contents *contents) {
    contents->own_memory = heap_resize(NULL, contents->size);
    size_t size = contents_read(contents, contents->own_memory, contents->size);
    contents->blob = blob_in_memory(contents->own_memory, size);
    return contents->fault.kind == FAULT_NONE;
}

static bool unpack_to_file(Contents *contents) {
    if (contents->size != CONTENTS_SIZE_UNKNOWN && contents->size > LARGEST_UNPACKED)
        return report_packed_too_large(contents);
    contents->own_file = file_open_temporary();
    if (!contents->own_file)
        return report_no_room(contents);
    unsigned char *block = heap_resize(NULL, CONTENTS_BLOCK_SIZE);
    size_t size = CONTENTS_BLOCK_SIZE;
    while (size == CONTENTS_BLOCK_SIZE) {
        size = contents_read(contents, block, CONTENTS_BLOCK_SIZE);
        if (!file_write(contents->own_file, block, size))
            report_no_room(contents);
        if (contents->position > LARGEST_UNPACKED)
            report_packed_too_large(contents);
    }
    free(block);
    contents->blob = blob_in_file(contents->own_file, contents->position);
    return contents->fault.kind == FAULT_NONE;
}

bool contents_as_blob(Contents *contents, Blob *blob) {
    if (contents->stream.read) {
        bool is_small = contents->size <= LARGEST_IN_MEMORY;
        if (!(is_small ? unpack_to_memory(contents) : unpack_to_file(contents)))
            return false;
        close_stream(contents);
        contents->size = contents->blob.size;
        contents->position = 0;
    }
    *blob = contents->blob;
    return true;
}
