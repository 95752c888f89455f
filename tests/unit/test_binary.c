#include "unit.h"

#include "binary/blob.h"
#include "binary/demangle.h"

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

TEST(reading_ahead_gives_the_bytes_of_the_file) {
    enum { SIZE = 10000, STEP = 61, PIECE = 64 };
    unsigned char bytes[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (unsigned char)(i * i >> 3);
    File *file = file_open_temporary();
    assert_true(file_write(file, bytes, SIZE));
    ReadAhead ahead = {0};
    Blob blob = blob_in_file(file, SIZE);
    blob.read_ahead = &ahead;

    unsigned char piece[PIECE];
    for (size_t offset = 0; offset + PIECE <= SIZE; offset += STEP) {
        size_t mirrored = SIZE - PIECE - offset;
        assert_true(blob_read(blob, offset, piece, PIECE));
        assert_memory_equal(piece, bytes + offset, PIECE);
        assert_true(blob_read(blob, offset + 1, piece, 2));
        assert_memory_equal(piece, bytes + offset + 1, 2);
        assert_true(blob_read(blob, mirrored, piece, PIECE));
        assert_memory_equal(piece, bytes + mirrored, PIECE);
    }
    assert_false(blob_read(blob, SIZE - 1, piece, 2));
    file_close(file);
}

RUN(cmocka_unit_test(names_are_demangled),
    cmocka_unit_test(reading_ahead_gives_the_bytes_of_the_file))
