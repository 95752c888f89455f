#include "unit.h"

#include "read/archive/contents.h"

static size_t read_zeros(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    (void)state;
    (void)fault;
    memset(out, 0, capacity);
    return capacity;
}

TEST(a_stream_without_end_is_refused_past_512_gibibytes) {
    Contents contents;
    unsigned char byte = 0;
    assert_true(
        contents_open_stream(&contents, (Stream){.read = read_zeros}, CONTENTS_SIZE_UNKNOWN));
    contents.position = (uint64_t)512 << 30;
    assert_int_equal(contents_read(&contents, &byte, 1), 1);
    assert_int_equal(contents_read(&contents, &byte, 1), 0);
    assert_int_equal(contents.fault.kind, FAULT_PAST_LIMIT);
    contents_close(&contents);
}

RUN(cmocka_unit_test(a_stream_without_end_is_refused_past_512_gibibytes))
