#include "unit.h"

#include "read/binary/blob.h"
#include "read/binary/kernels/names.h"

TEST(names_are_demangled) {
    static const char *const cases[][2] = {
        {"_Z5storePi", "store(int*)"},
        {"_ZN2ns4fillILi4EEEvPf", "void ns::fill<4>(float*)"},
        {"__nv_static_26__7b2857fc_5_gk_cu_e6fee164__Z5storePi", "store(int*)"},
        {"f", "f"}, // also the mangled form of `float`
        {"_Zwrong", "_Zwrong"},
        {"__nv_static_99__short", "__nv_static_99__short"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][0], demangle(cases[i][0]), cases[i][1]);
}

enum { FILE_SIZE = 600000, PIECE = 64 };

static unsigned char file_bytes[FILE_SIZE];
static ReadAhead ahead;

static Blob blob_that_reads_ahead(void) {
    for (size_t i = 0; i < FILE_SIZE; i++)
        file_bytes[i] = (unsigned char)(i * i * i >> 13);
    File *file = file_open_temporary();
    assert_true(file_write(file, file_bytes, FILE_SIZE));
    Blob blob = blob_in_file(file, FILE_SIZE);
    blob_start_reading_ahead(&blob, &ahead);
    return blob;
}

static void assert_piece(Blob blob, size_t offset, size_t size) {
    unsigned char piece[PIECE];
    assert_true(blob_read(blob, offset, piece, size));
    assert_memory_equal(piece, file_bytes + offset, size);
}

TEST(reading_ahead_gives_the_bytes_of_the_file) {
    enum { STEP = 61 };
    Blob blob = blob_that_reads_ahead();
    for (size_t offset = 0; offset + PIECE <= FILE_SIZE; offset += STEP)
        assert_piece(blob, offset, PIECE);
    for (size_t offset = 0; offset + PIECE <= FILE_SIZE; offset += STEP) {
        assert_piece(blob, offset, PIECE);
        assert_piece(blob, offset + 1, 2);
        assert_piece(blob, FILE_SIZE - PIECE - offset, PIECE);
    }
    unsigned char piece[2];
    assert_false(blob_read(blob, FILE_SIZE - 1, piece, sizeof piece));
    file_close(blob.file);
}

TEST(peeking_gives_the_bytes_of_a_slice_and_no_more) {
    enum { START = 1001, SIZE = 500000 };
    Blob slice;
    assert_true(blob_slice(blob_that_reads_ahead(), START, SIZE, &slice));
    size_t offset = 0;
    size_t size;
    const unsigned char *bytes;
    while ((bytes = blob_peek(slice, offset, PIECE, &size))) {
        assert_in_range(size, PIECE, SIZE - offset);
        assert_memory_equal(bytes, file_bytes + START + offset, size);
        offset += size - (PIECE - 1);
    }
    assert_int_equal(offset, SIZE - (PIECE - 1));
    file_close(slice.file);
}

RUN(cmocka_unit_test(names_are_demangled),
    cmocka_unit_test(reading_ahead_gives_the_bytes_of_the_file),
    cmocka_unit_test(peeking_gives_the_bytes_of_a_slice_and_no_more))
