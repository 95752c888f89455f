#include "probe/compiler.h"

#include "base/arena.h"
#include "base/map.h"
#include "os/path.h"
#include "probe/nvcc.h"
#include "probe/nvcc_find.h"

typedef struct {
    Toolkit toolkit;
    bool works;
} Answer;

static const Answer *ask_once(const char *compiler) {
    static Map answers;
    Answer *answer = map_get(&answers, compiler);
    if (answer)
        return answer;
    Arena *outer = arena_use(arena_lasting());
    answer = arena_alloc(sizeof *answer);
    const char *name = text_copy(compiler);
    NvccLocation found = nvcc_find_named(name, "the command");
    Diagnostics ignored = {0};
    answer->works = !found.is_missing && nvcc_ask(found.path, &answer->toolkit, &ignored);
    map_set(&answers, name, answer);
    arena_use(outer);
    return answer;
}

const Toolkit *compiler_of_command(const char *compiler, const char *directory) {
    if (path_has_folder(compiler) && !path_is_absolute(compiler))
        compiler = path_join(directory, compiler);
    const Answer *answer = ask_once(compiler);
    if (!answer->works)
        return NULL;
    return &answer->toolkit;
}
