#include "cli/help.h"

#include "cli/option_table.h"
#include "core/report/formats.h"
#include "core/report/page.h"

static const struct {
    const char *arguments;
    const char *summary;
    const char *more;
    const char *examples;
} HELP[COMMAND_COUNT] = {
    [COMMAND_FLAGS] =
        {"", "print the architecture flags (the default)",
         "The GPUs are those of -i and -g; else of $GPUARCH_INVENTORY; else of ./gpuarch.yaml; "
         "else of the user's or the site's gpuarch/gpuarch.yaml; else the visible ones. On "
         "failure, nothing goes to standard output.",
         "  nvcc $(gpuarch) kernel.cu\n"
         "  gpuarch --gpu V100,\"TITAN RTX\" --cuda 12.4 -f cudaarchs\n"
         "  TORCH_CUDA_ARCH_LIST=$(gpuarch -f torch) pip install .\n"},
    [COMMAND_EXPLAIN] = {"", "show each group, the code that serves it, and why",
                         "Takes the options of `flags`. The formats are text and json.",
                         "  gpuarch explain -i cluster.yaml --minimal\n"
                         "  gpuarch explain --gpu T4,H100,B200 --features\n"},
    [COMMAND_CHECK] =
        {" PATH... | --archs LIST", "will these binaries, or this list, run on the fleet?",
         "Reads programs and the libraries that they need, objects, archives, wheels, folders, "
         "Python environments, packages, images and compile_commands.json, and runs none of them. "
         "A list may be in the "
         "spelling of nvcc, CMake, PyTorch or a known project. The formats are text and json.",
         "  gpuarch check build/app dist/*.whl .venv\n"
         "  docker save IMAGE | gpuarch check -\n"
         "  gpuarch check --archs \"8.0;9.0a+PTX\" --gpu \"RTX 5090\"\n"},
    [COMMAND_IMPORT] =
        {" [FILE...]", "write an inventory from a scheduler, a table or a bug report",
         "Reads standard input when no file is named, and tells the formats by itself. Several "
         "inputs merge by host. -i supplies aliases. The status is 1 for a node whose GPU cannot "
         "be told, which is written "
         "too, and for a line that names a GPU but was not understood.",
         "  sinfo -a -N -h -o '%N|%G|%f|%P' | gpuarch import > gpuarch.yaml\n"
         "  kubectl get nodes -o json | gpuarch import -i site.yaml -o gpuarch.yaml\n"
         "  gpuarch import --local\n"},
    [COMMAND_DOCTOR] =
        {"", "what is installed, what disagrees, and what to do",
         "Looks at every nvcc, the host compiler, the driver, the GPUs, PyTorch and inherited "
         "lists. The status is 1 only for a real conflict. The formats are text and json.",
         "  gpuarch doctor\n"
         "  gpuarch doctor --python .venv/bin/python -f json\n"},
    [COMMAND_EXEC] = {" -- COMMAND...", "run a build with the plan, and judge what it built",
                      "Sets CUDAARCHS, TORCH_CUDA_ARCH_LIST and the project's own variable. With "
                      "--force, it also stands in "
                      "front of nvcc, for builds that ignore those. The status is the command's, "
                      "or 1 if a group can run nothing of what it built.",
                      "  gpuarch exec -- pip install .\n"
                      "  gpuarch exec --force --gpu H100 -- make\n"},
    [COMMAND_SLIM] =
        {" PATH...", "drop the GPU code that the fleet cannot use",
         "Changes libraries, programs, objects and archives in place, and writes a wheel to -o. It "
         "needs a named fleet, or --local. A file is replaced only if every group loads the same "
         "code from it as before. The formats are text and json.",
         "  gpuarch slim --dry-run /opt/venv\n"
         "  gpuarch slim --gpu H100 --ptx none dist/demo.whl -o slimmed\n"},
};

static void write_option(const Option *option, Buffer *out) {
    const char *letter = "";
    if (option->letter)
        letter = text_format("-%c,", option->letter);
    const char *spelling = text_format("--%s", option->name);
    if (option->value)
        spelling = text_format("%s %s", spelling, option->value);
    buffer_printf(out, "  %-3s %-20s %s\n", letter, spelling, option->help);
}

// The shells' completion reads these lines.
static void write_options(Command command, Buffer *out) {
    buffer_add(out, "\nOptions:\n");
    FOR_EACH (option, options_table())
        if (option_is_for(option, command))
            write_option(option, out);
}

void help_write(const Options *options, Buffer *out) {
    Command command = options->command;
    Page page = {0};
    if (options->command_named) {
        buffer_printf(out, "Usage: gpuarch %s [OPTION...]%s\n  %s\n\n", command_name(command),
                      HELP[command].arguments, HELP[command].summary);
    } else {
        buffer_add(out, "Usage: gpuarch [COMMAND] [OPTION...]\n"
                        "  the CUDA architecture flags for the GPUs that your code must run on\n\n"
                        "Commands, each with its own --help:\n");
        for (Command each = 0; each < COMMAND_COUNT; each++)
            buffer_printf(out, "  %-9s%s\n", command_name(each), HELP[each].summary);
        buffer_add_char(out, '\n');
    }
    page_paragraph(&page, "", HELP[command].more);
    if (command == COMMAND_FLAGS)
        page_paragraph(&page, "Formats: ", strings_join(format_names(), " "));
    buffer_add(out, buffer_text(&page.text));
    write_options(command, out);
    buffer_printf(out, "\nExamples:\n%s\n", HELP[command].examples);
    buffer_add(out, "Exit status: 0 done, 1 a GPU is not served, 2 bad input, 3 the machine lacks "
                    "something.\n");
}
