#include "consumer/typed_list.h"

#include "consumer/registry.h"

// One name may be read from the environment by one consumer, and from CMake's cache by another.
static bool find_assignment(const char *text, TypedList *typed) {
    bool is_for_cmake = text_starts(text, "-D");
    bool found = false;
    ListVariables variables = list_variables_all();
    FOR_EACH (variable, variables) {
        const char *list = assignment_read(variable, text);
        if (!list)
            continue;
        bool suits_better =
            is_for_cmake && variable->form == FORM_CACHE && typed->variable.form != FORM_CACHE;
        if (!found || suits_better)
            *typed = (TypedList){variable->consumer, list, *variable};
        found = true;
    }
    return found;
}

// Entries such as cc80 and Volta70 are written for one project alone.
static const Consumer *project_reading(const char *text) {
    Toolkit toolkit = toolkit_any();
    ListVariables variables = list_variables_for("distinct");
    FOR_EACH (variable, variables)
        if (consumer_read(variable->consumer, text, &toolkit).targets.count)
            return variable->consumer;
    return NULL;
}

static const Consumer *guess_from_names(const char *text) {
    if (strpbrk(text, ":;"))
        return &CONSUMER_BAZEL;
    if (strchr(text, ',') && !strpbrk(text, " ["))
        return &CONSUMER_XLA;
    return &CONSUMER_NAMES;
}

static bool starts_with_generation_name(const char *text) {
    return *text >= 'A' && *text <= 'Z' && !text_equal(text, "OFF");
}

static const Consumer *guess(const char *text) {
    if (strstr(text, "offload-arch") || strstr(text, "cuda-gpu-arch"))
        return &CONSUMER_CLANG;
    if (*text == '-' || strstr(text, "arch="))
        return &CONSUMER_NVCC;
    const char *first_word = text + strspn(text, "['\"");
    if (text_starts(first_word, "sm_") || text_starts(first_word, "compute_"))
        return guess_from_names(text);
    const Consumer *project = project_reading(text);
    if (project)
        return project;
    if (strchr(text, '+') || starts_with_generation_name(text))
        return &CONSUMER_TORCH_EXTENSION;
    if (!strchr(text, '.'))
        return &CONSUMER_CMAKE;
    // PyTorch takes no commas, while EasyBuild, OpenCV and TensorFlow do.
    if (strchr(text, ','))
        return &CONSUMER_DOTTED;
    return &CONSUMER_TORCH_EXTENSION;
}

TypedList typed_list_identify(const char *text) {
    TypedList typed = {.list = text};
    if (find_assignment(text_trim(text), &typed))
        return typed;
    typed.consumer = guess(text_trim(text));
    // CMake itself splits at ";" alone. The other separators spare a person the shell's quotes.
    if (typed.consumer == &CONSUMER_CMAKE)
        typed.list = strings_join(text_words(text, ";, "), ";");
    return typed;
}

TypedList typed_list_for(const Consumer *consumer, const char *text) {
    TypedList typed = {.list = text};
    find_assignment(text_trim(text), &typed);
    typed.consumer = consumer;
    return typed;
}
