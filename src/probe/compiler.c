#include "probe/compiler.h"

#include "base/arena.h"
#include "base/map.h"
#include "consumer/clang.h"
#include "os/path.h"
#include "probe/nvcc.h"
#include "probe/nvcc_find.h"

typedef struct {
    Toolkit toolkit;
    bool works;
} Answer;

static const Answer *ask_once(const char *compiler, const char *clang_root) {
    static Map answers;
    const char *key = text_format("%s\n%s", compiler, text_or(clang_root, ""));
    Answer *answer = map_get(&answers, key);
    if (answer)
        return answer;
    Arena *outer = arena_use(arena_lasting());
    answer = arena_alloc(sizeof *answer);
    NvccLocation found = nvcc_find_named(text_copy(compiler), "the command");
    Diagnostics ignored = {0};
    answer->works =
        !found.is_missing && nvcc_ask_with_root(found.path, clang_root, &answer->toolkit, &ignored);
    map_set(&answers, text_copy(key), answer);
    arena_use(outer);
    return answer;
}

const Toolkit *compiler_of_command(Strings command, const char *directory) {
    const char *compiler = command.items[0];
    if (path_has_folder(compiler) && !path_is_absolute(compiler))
        compiler = path_join(directory, compiler);
    const char *clang_root = clang_cuda_path(command);
    if (clang_root && !path_is_absolute(clang_root))
        clang_root = path_join(directory, clang_root);
    const Answer *answer = ask_once(compiler, clang_root);
    if (!answer->works)
        return NULL;
    return &answer->toolkit;
}
