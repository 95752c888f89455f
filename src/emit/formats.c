#include "emit/formats.h"

#include "consumer/lists.h"
#include "emit/plan_json.h"

#define GENERATED "# Written by gpuarch. Change the inventory, not this file.\n"

static void write_cmake(const Report *report, Buffer *out) {
    Targets targets = report->plan.targets;
    buffer_printf(out, GENERATED "set(CMAKE_CUDA_ARCHITECTURES \"%s\")\n", list_cudaarchs(targets));
    buffer_printf(out, "set(GPUARCH_GENCODE \"%s\")\n",
                  strings_join(list_gencode_words(targets), ";"));
    buffer_printf(out, "set(TORCH_CUDA_ARCH_LIST \"%s\")\n", list_torch(report->torch_targets));
}

static void write_ninja(const Report *report, Buffer *out) {
    buffer_printf(out, GENERATED "cuda_gencode = %s\n", list_gencode(report->plan.targets));
}

static void write_make(const Report *report, Buffer *out) {
    buffer_printf(out, GENERATED "CUDA_GENCODE := %s\n", list_gencode(report->plan.targets));
}

Variables format_variables(const Report *report) {
    Variables variables = {0};
    VEC_PUSH(variables, (Variable){"CUDAARCHS", list_cudaarchs(report->plan.targets)});
    VEC_PUSH(variables, (Variable){"TORCH_CUDA_ARCH_LIST", list_torch(report->torch_targets)});
    VEC_PUSH(variables, (Variable){"NVCC_GENCODE", list_gencode(report->plan.targets)});
    return variables;
}

static void write_env(const Report *report, Buffer *out) {
    Variables variables = format_variables(report);
    FOR_EACH (variable, variables)
        buffer_printf(out, "export %s=%s\n", variable->name, text_shell_quoted(variable->value));
}

static const Format FORMATS[] = {
    {"gencode", .list = list_gencode},
    {"cudaarchs", .list = list_cudaarchs},
    {"torch", .list = list_torch, .consumer = {.is_torch = true}, .torch = TORCH_AS_INSTALLED},
    {"cmake", .write = write_cmake, .torch = TORCH_AS_STATED},
    {"ninja", .write = write_ninja},
    {"make", .write = write_make},
    {"env", .write = write_env, .torch = TORCH_AS_INSTALLED},
    {"json", .write = plan_json_write},
    {"clang", .list = list_clang, .consumer = {"clang", .lacks_lone_ptx = true}},
    {"bazel", .list = list_bazel},
    {"xla", .list = list_xla, .consumer = {"XLA", .lacks_family = true, .lacks_lone_ptx = true}},
};

const Format *format_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (text_equal(FORMATS[i].name, name))
            return &FORMATS[i];
    return NULL;
}

Strings format_names(void) {
    Strings names = {0};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        VEC_PUSH(names, FORMATS[i].name);
    return names;
}

void format_write(const Format *format, const Report *report, Buffer *out) {
    if (format->list)
        buffer_printf(out, "%s\n", format->list(report->plan.targets));
    else
        format->write(report, out);
}
