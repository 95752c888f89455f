#include "unit.h"

#include "core/probe/gpus/devices.h"

TEST(the_variable_is_read_as_the_driver_reads_it) {
    Device cards[] = {
        {.uuid = "GPU-aaaa1111", .index = 0},
        {.uuid = "GPU-aabb2222", .index = 1},
        {.uuid = "MIG-dddd4444", .index = 1, .is_instance = true},
        {.uuid = "GPU-cccc3333", .index = 2},
    };
    static const char *const cases[][2] = {
        {NULL, "012"},
        {"", ""},
        {"2,0", "20"},
        {" 1", "1"},
        {"0,", "0"},
        {"1gpu2", "1"},
        {"0,2,-1,1", "02"},
        {"0,7,1", "0"},
        {"-1", ""},
        {"all", ""},
        {"NoDevFiles", ""},
        {"0,0", ""},
        {"GPU-", ""},
        {"GPU-cc", "2"},
        {"GPU-aa", ""},
        {"GPU-aab,GPU-aaa", "10"},
        {"GPU-cc,0", "2"},
        {"GPU-cc,GPU-cccc3333", ""},
        {"MIG-dddd4444", "1"},
        {"MIG-GPU-cccc3333/1/0", "2"},
        {"MIG-eeee", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Devices visible =
            devices_visible((Devices){cards, COUNT_OF(cards), 0}, cases[i][0]).visible;
        Buffer indices = {0};
        FOR_EACH (device, visible)
            buffer_printf(&indices, "%d", device->index);
        assert_case(cases[i][0] ? cases[i][0] : "unset", buffer_text(&indices), cases[i][1]);
    }
}

RUN(cmocka_unit_test(the_variable_is_read_as_the_driver_reads_it))
