#include "cli/cli.h"
#include "core/report/output.h"

// Each example must be safe to paste: where one of its commands fails, it changes no file. None
// has a comment, which an interactive zsh would take for arguments.
static const struct {
    const char *arguments;
    const char *summary;
    const char *examples;
    const char *more;
} COMMAND_HELP[COMMAND_COUNT] = {
    [COMMAND_FLAGS] =
        {"", "print the architecture flags (the default)",
         "  gpuarch\n"
         "  gpuarch --gpu A100,H100 -f cudaarchs\n"
         "  gpuarch --gpu 7.5+ -f torch\n"
         "  flags=$(gpuarch) && nvcc $flags -c kernel.cu\n",
         "The GPUs are those of -i and -g; else of $GPUARCH_INVENTORY; else of ./gpuarch.yaml; "
         "else of the user's or the site's gpuarch/gpuarch.yaml; else the visible ones; else those "
         "of --fallback. On failure, nothing goes to standard output."},
    [COMMAND_EXPLAIN] =
        {"", "show each group, the code that serves it, and why",
         "  gpuarch explain\n"
         "  gpuarch explain --gpu 7.5+ --minimal\n"
         "  gpuarch explain --gpu T4,H100,B200 --features\n",
         "It makes the same plan as `flags`, and gives one sentence for release notes."},
    [COMMAND_CHECK] =
        {" PATH... | --archs LIST", "will these binaries, or this list, run on the fleet?",
         "  gpuarch check build/app .venv\n"
         "  gpuarch check --gpu 7.5+ dist/*.whl\n"
         "  docker save myapp | gpuarch check -\n"
         "  gpuarch check --archs \"8.0;9.0+PTX\" --gpu \"RTX 5090\"\n",
         "It reads programs and the libraries that they need, objects, archives, wheels, folders, "
         "Python environments, packages, images and compile_commands.json, and runs none of them. "
         "A list may be in the spelling of nvcc, CMake, PyTorch or a known project."},
    [COMMAND_IMPORT] =
        {" [FILE...]", "write an inventory from a scheduler, a table or a bug report",
         "  sinfo -a -N -h -o '%N|%G|%f|%P' | gpuarch import -o gpuarch.yaml\n"
         "  kubectl get nodes -o json | gpuarch import -o gpuarch.yaml\n"
         "  gpuarch import --local\n",
         "It reads standard input when no file is named, and tells the formats by itself. Several "
         "inputs merge by host, and -i supplies aliases. An incomplete import has status 1, and "
         "writes what is missing into the inventory, which does not plan until that is settled."},
    [COMMAND_DOCTOR] =
        {" [LOG]", "what is wrong with this machine, or with the run that wrote a log",
         "  gpuarch doctor\n"
         "  gpuarch doctor --python .venv\n"
         "  make 2>&1 | gpuarch doctor -\n",
         "Without a log, it looks at every nvcc, the host compiler, the driver, the GPUs, PyTorch "
         "and inherited lists. Given a log or a pasted report, it says whether the error is one of "
         "architectures, why, and which command comes next."},
    [COMMAND_EXEC] =
        {" -- COMMAND...", "run a build with the plan, and judge what it built",
         "  gpuarch exec -- pip install --no-build-isolation .\n"
         "  gpuarch exec --gpu A100,H100 -- cmake -B build\n"
         "  gpuarch exec --force -- make\n",
         "It sets CUDAARCHS, TORCH_CUDA_ARCH_LIST and the project's own variable. With --force, it "
         "also stands in front of nvcc, for builds that ignore those. The status is that of the "
         "command if it fails, and otherwise that of `check` on what it built."},
    [COMMAND_SLIM] =
        {" PATH...", "drop the GPU code that the fleet cannot use",
         "  gpuarch slim --gpu A100,H100 --dry-run .venv\n"
         "  gpuarch slim --gpu H100 --ptx none dist/*.whl -o slimmed\n",
         "It changes libraries, programs, objects and archives in place, and writes a wheel to -o. "
         "It needs a named fleet, or --local. A file is replaced only if every group loads the "
         "same code from it as before."},
};

// Without a command, the examples show one use of each of the commonest.
static const char EXAMPLES_OF_OTHER_COMMANDS[] =
    "  gpuarch exec -- pip install --no-build-isolation .\n"
    "  gpuarch check build/app .venv\n"
    "  gpuarch doctor\n";

// The shells' completion reads these lines.
static void write_help_options(Command command, Buffer *out) {
    buffer_add(out, "\nOptions:\n");
    FOR_EACH (option, options_table()) {
        if (!option_is_for(option, command))
            continue;
        const char *letter = option->letter ? text_format("-%c,", option->letter) : "";
        const char *spelling = text_format("--%s %s", option->name, text_or(option->value, ""));
        buffer_printf(out, "  %-3s %-20s %s\n", letter, spelling, option->help);
    }
}

static void write_help_opening(const Options *options, Buffer *out) {
    Command command = options->command;
    if (options->command_named) {
        buffer_printf(out, "Usage: gpuarch %s [OPTION...]%s\n  %s\n\nExamples:\n%s\n",
                      command_name(command), COMMAND_HELP[command].arguments,
                      COMMAND_HELP[command].summary, COMMAND_HELP[command].examples);
        return;
    }
    buffer_printf(out,
                  "Usage: gpuarch [COMMAND] [OPTION...]\n"
                  "  the CUDA architecture flags for the GPUs that your code must run on\n\n"
                  "Examples:\n%s%s\n"
                  "Commands, each with its own --help:\n",
                  COMMAND_HELP[command].examples, EXAMPLES_OF_OTHER_COMMANDS);
    for (Command each = 0; each < COMMAND_COUNT; each++)
        buffer_printf(out, "  %-9s%s\n", command_name(each), COMMAND_HELP[each].summary);
    buffer_add_char(out, '\n');
}

void help_write(const Options *options, Buffer *out) {
    write_help_opening(options, out);
    Page page = {0};
    page_paragraph(&page, "", COMMAND_HELP[options->command].more);
    Strings formats = output_format_names(options->command);
    if (formats.count)
        page_paragraph(&page, "Formats: ", strings_join(formats, " "));
    buffer_add(out, buffer_text(&page.text));
    write_help_options(options->command, out);
    buffer_add(out,
               "\nExit status: 0 done, 1 a GPU is not served, 2 bad input, 3 the machine lacks "
               "something.\n");
}
