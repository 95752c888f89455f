#include "build/as_nvcc.h"
#include "cli/commands.h"
#include "cli/exec_start.h"
#include "cli/output.h"

int command_as_nvcc(Strings words) {
    const char *folder = words.items[0];
    Shim shim;
    if (!shim_load(folder, &shim)) {
        output_message(text_format("error: the stand-in nvcc in %s is damaged; run the build under "
                                   "`gpuarch exec --force` again",
                                   folder));
        return STATUS_MACHINE;
    }
    Strings arguments = {.items = words.items + 1, .count = words.count - 1};
    return exec_become(as_nvcc_command(shim, arguments));
}
