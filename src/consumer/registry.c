#include "consumer/registry.h"

#include "consumer/projects.h"

static const Consumer *const GENERAL[] = {
    &CONSUMER_NVCC,        &CONSUMER_CMAKE,  &CONSUMER_TORCH_EXTENSION,
    &CONSUMER_TORCH_CMAKE, &CONSUMER_CLANG,  &CONSUMER_BAZEL,
    &CONSUMER_XLA,         &CONSUMER_CUPY,   &CONSUMER_NAMES,
    &CONSUMER_NUMBERS,     &CONSUMER_DOTTED,
};

Consumers consumers_all(void) {
    Consumers all = {0};
    for (size_t i = 0; i < COUNT_OF(GENERAL); i++)
        VEC_PUSH(all, GENERAL[i]);
    ListVariables variables = list_variables_for("for");
    FOR_EACH (variable, variables)
        VEC_PUSH(all, variable->consumer);
    return all;
}

const Consumer *consumer_find(const char *id) {
    for (size_t i = 0; i < COUNT_OF(GENERAL); i++)
        if (text_equal(GENERAL[i]->id, id))
            return GENERAL[i];
    const Project *project = project_find(id);
    if (!project)
        return NULL;
    return &project->consumer;
}
