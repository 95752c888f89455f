// The texts that `exec` reads to find what was built: the answers of make and ninja, and scripts.
#include "harness.h"

#include "commands/exec/evidence/answers.h"
#include "os/path.h"
#include "read/compiles/shell_script.h"

static void require_absolute(Strings outputs) {
    FOR_EACH (output, outputs)
        REQUIRE(path_is_absolute(*output));
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *text = text_slice((const char *)bytes, size);
    const char *folder = "/no-such-folder";
    ToolAnswer answer = {0};
    answer_of_make(text, folder, (Strings){0}, &answer);
    require_absolute(answer.outputs);
    require_absolute(answer_of_ninja(text, folder).outputs);
    for (ScriptKind kind = SCRIPT_TO_RUN; kind <= SCRIPT_RECORDED; kind++) {
        ScriptPrograms programs = shell_script_read(text, folder, kind);
        FOR_EACH (program, programs)
            REQUIRE(program->words.count > 0 && program->written.count == program->words.count);
    }
}
