#include "consumer/typed_list.h"

#include "consumer/nvcc_args.h"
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

static const char *without_comments(const char *text) {
    Buffer kept = {0};
    for (const char *c = text; *c; c++) {
        if (*c == '#' && (c == text || is_one_of(c[-1], BLANKS)))
            c += strcspn(c, "\n") - 1;
        else
            buffer_add_char(&kept, *c);
    }
    return buffer_text(&kept);
}

// CMake joins the arguments of set() with ";".
static const char *option_of_set(const char *arguments) {
    Strings words = nvcc_words(text_until(arguments, ")"), NULL);
    if (!words.count)
        return "";
    Strings values = {0};
    for (size_t i = 1; i < words.count && !text_is_among(words.items[i], "CACHE PARENT_SCOPE"); i++)
        VEC_PUSH(values, words.items[i]);
    return text_format("-D%s=%s", words.items[0], strings_join(values, ";"));
}

// People paste a whole line of a Dockerfile, a makefile or a CMakeLists.txt.
static const char *from_pasted_line(const char *text) {
    if (strchr(text, '#'))
        text = text_trim(without_comments(text));
    const char *line = text_trim(text);
    if (text_starts_nocase(line, "set("))
        return option_of_set(line + strlen("set("));
    return text_or(text_after(line, "ENV "), text_or(text_after(line, "ARG "), text));
}

TypedList typed_list_identify(const char *text) {
    text = from_pasted_line(text);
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
    text = from_pasted_line(text);
    TypedList typed = {.list = text};
    find_assignment(text_trim(text), &typed);
    typed.consumer = consumer;
    return typed;
}
