// The texts that `exec` reads to find what was built: nvcc's rows, makefiles and scripts.
#include "harness.h"

#include "commands/exec/evidence/makefile.h"
#include "commands/exec/watch.h"
#include "read/compiles/shell_script.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *text = text_slice((const char *)bytes, size);
    WatchedCompiles compiles = watch_read(text);
    FOR_EACH (compile, compiles)
        REQUIRE(compile->targets.count > 0);
    Strings outputs = makefile_read(text, "no-such-folder", (Strings){0}, (Strings){0}).outputs;
    FOR_EACH (output, outputs)
        REQUIRE(**output);
    ScriptPrograms programs = shell_script_read(text, "/no-such-folder");
    FOR_EACH (program, programs)
        REQUIRE(program->words.count > 0);
}
