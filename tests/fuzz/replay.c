// Runs a fuzz target on files, for builds without libFuzzer.
#include "harness.h"

#include "os/file.h"

#include <stdio.h>

int main(int argc, char **argv) {
    LLVMFuzzerTestOneInput((const uint8_t *)"", 0);
    for (int i = 1; i < argc; i++) {
        Buffer contents = {0};
        REQUIRE(file_read(argv[i], 1 << 20, &contents));
        LLVMFuzzerTestOneInput((const uint8_t *)buffer_text(&contents), contents.size);
    }
    printf("replayed %d inputs\n", argc - 1);
    return argc < 2;
}
