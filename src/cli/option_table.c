#include "cli/cli.h"

enum {
    FLAGS = 1 << COMMAND_FLAGS,
    EXPLAIN = 1 << COMMAND_EXPLAIN,
    CHECK = 1 << COMMAND_CHECK,
    IMPORT = 1 << COMMAND_IMPORT,
    DOCTOR = 1 << COMMAND_DOCTOR,
    EXEC = 1 << COMMAND_EXEC,
    SLIM = 1 << COMMAND_SLIM,
    BUILDING = FLAGS | EXPLAIN | EXEC,
    PLANNING = BUILDING | CHECK,
    TOOLKIT = PLANNING | DOCTOR,
    FLEET = TOOLKIT | SLIM,
    ALL = FLEET | IMPORT,
};

#define SWITCH(field) STORE_SWITCH, offsetof(Options, field)
#define TEXT(field) STORE_TEXT, offsetof(Options, field)
#define ONLY_TEXT(field) STORE_ONLY_TEXT, offsetof(Options, field)
#define LIST(field) STORE_LIST, offsetof(Options, field)
#define POLICY STORE_POLICY, 0

static const Option OPTIONS[] = {
    {"inventory", 'i', "FILE", ALL, LIST(inventories),
     "an inventory; repeatable; - is standard input"},
    {"gpu", 'g', "LIST", FLEET, LIST(gpus),
     "names, capabilities, instance types, or ranges such as 7.5+"},
    {"driver", 0, "VERSION", FLEET, STORE_DRIVER, 0,
     "the driver of the --gpu before it; a single one covers them all"},
    {"select", 0, "LIST", FLEET, LIST(select),
     "only the inventory's groups with one of these names or tags"},
    {"local", 0, NULL, ALL, SWITCH(local), "add this machine's GPUs"},
    {"fallback", 0, "LIST", PLANNING, TEXT(fallback),
     "the GPUs to take when none is named or visible"},
    {"nvcc", 0, "PATH", TOOLKIT, TEXT(nvcc), "the compiler to ask"},
    {"cuda", 0, "X.Y", TOOLKIT, POLICY, "plan for a toolkit that is not installed"},
    {"torch", 0, "X.Y", TOOLKIT, POLICY, "the PyTorch release that will read the list"},
    {"python", 0, "PATH", TOOLKIT, TEXT(python), "the interpreter whose PyTorch is meant"},
    {"for", 0, "PROJECT", PLANNING, ONLY_TEXT(project),
     "a project (`--for list` names them), or pip, uv or conda"},
    {"ptx", 0, "WHICH", PLANNING | SLIM, POLICY,
     "PTX for future GPUs: highest (default), none or capabilities"},
    {"minimal", 0, NULL, PLANNING, POLICY, "the fewest cubins that give every group one"},
    {"require", 0, "LIST", PLANNING, POLICY, "features that the code needs, such as bf16,fp8"},
    {"variant", 0, "KIND", PLANNING, POLICY,
     "plain, family (sm_100f) or specific (sm_90a) targets"},
    {"verify", 0, "HOW", BUILDING, POLICY, "none, compile (default) or run"},
    {"kernel", 0, "FILE", BUILDING, ONLY_TEXT(kernel),
     "also compile this device code for each target"},
    {"include", 'I', "DIR", BUILDING, STORE_KERNEL_OPTION, 0, "a header folder for --kernel"},
    {"define", 'D', "MACRO", BUILDING, STORE_KERNEL_OPTION, 0, "a macro for --kernel"},
    {"features", 0, NULL, EXPLAIN, SWITCH(features), "show which group has which feature"},
    {"archs", 0, "LIST", CHECK, ONLY_TEXT(archs), "check a typed list in place of files"},
    {"kernels", 0, NULL, CHECK, SWITCH(kernels), "list the empty and absent kernels of every file"},
    {"no-libraries", 0, NULL, CHECK, SWITCH(no_libraries),
     "do not follow the libraries that a file needs"},
    {"platform", 0, "NAME", PLANNING | SLIM, ONLY_TEXT(platform),
     "such as linux/arm64: the hosts of a range, or the image to take"},
    {"force", 0, NULL, EXEC, STORE_FORCE, 0,
     "replace the architectures in every nvcc call; =narrow only drops some"},
    {"built", 0, "PATH", EXEC, LIST(built),
     "also judge this file or folder afterwards; repeatable"},
    {"no-check", 0, NULL, EXEC, SWITCH(no_check), "only set the environment, and judge nothing"},
    {"fail-fast", 0, NULL, EXEC, SWITCH(fail_fast),
     "stop the build at the first compile that loses a group"},
    {"replace", 0, NULL, IMPORT, SWITCH(replace), "let -o replace an inventory, whatever it holds"},
    {"dry-run", 0, NULL, SLIM, SWITCH(dry_run), "show what would be dropped, and change nothing"},
    {"allow-uncovered", 0, NULL, PLANNING | SLIM, POLICY, "go on when a group is not served"},
    {"allow-partial", 0, NULL, CHECK | EXEC | SLIM, POLICY,
     "pass a file in which only some kernels run"},
    {"strict", 0, NULL, ALL, POLICY, "treat warnings as failures"},
    {"format", 'f', "NAME", FLEET & ~EXEC, TEXT(format), "the output format"},
    {"separator", 0, "TEXT", FLAGS, TEXT(separator),
     "what stands between the entries of numbers and dotted"},
    {"output", 'o', "FILE", ALL & ~EXEC, TEXT(output), "write the result here, atomically"},
    {"quiet", 'q', NULL, ALL, SWITCH(quiet), "print no notes"},
    {"help", 'h', NULL, ALL, SWITCH(help), "show this help"},
    {"version", 'V', NULL, ALL, SWITCH(version), "show the version"},
};

OptionTable options_table(void) {
    return (OptionTable){OPTIONS, COUNT_OF(OPTIONS)};
}

bool option_is_for(const Option *option, Command command) {
    return (option->commands & (1U << command)) != 0;
}
