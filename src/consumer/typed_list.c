#include "consumer/typed_list.h"

#include "consumer/pasted_line.h"
#include "consumer/registry.h"

// One name may be read from the environment by one consumer, and from CMake's cache by another.
static bool suits_better(const ListVariable *variable, const TypedList *typed, const char *text) {
    if (!typed->variable.name)
        return true;
    return variable->form == FORM_CACHE && typed->variable.form != FORM_CACHE &&
           strstr(text, text_format("-D%s", variable->name));
}

// Among a compiler's flags, -DGPU_ARCH=80 is only a macro.
static bool is_beside_flags(const char *list, const char *text) {
    return pasted_has_flags(text) && !pasted_has_flags(list);
}

static void find_known_variable(const char *text, TypedList *typed) {
    Strings assignments = {0};
    ListVariables variables = list_variables_all();
    FOR_EACH (variable, variables) {
        Strings lists = pasted_values(variable, text);
        FOR_EACH (list, lists) {
            if (variable->holds_ptx || is_beside_flags(*list, text))
                continue;
            if (suits_better(variable, typed, text))
                *typed = (TypedList){variable->consumer, *list, *variable};
            strings_add_unique(&assignments, text_format("%s=%s", variable->name, *list));
        }
    }
    if (assignments.count > 1)
        typed->rivals = assignments;
}

static void find_ptx_variable(const char *text, TypedList *typed) {
    ListVariables variables = list_variables_for("ptx");
    FOR_EACH (variable, variables) {
        Strings lists = pasted_values(variable, text);
        if (lists.count && !typed->consumer)
            *typed = (TypedList){variable->consumer, ""};
        if (lists.count && typed->consumer == variable->consumer)
            typed->ptx_list = lists.items[0];
    }
}

// Leaves the consumer NULL unless the text names a known variable.
static TypedList read_pasted(const char *pasted) {
    const char *text = pasted_plainly(pasted);
    TypedList typed = {.list = text};
    find_known_variable(text, &typed);
    find_ptx_variable(text, &typed);
    if (typed.consumer)
        return typed;
    const char *name;
    const char *list = pasted_first_value(text, &name);
    if (list && !is_beside_flags(list, text)) {
        typed.list = list;
        typed.unknown_name = name;
    }
    return typed;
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
    if (*text == '-' || strstr(text, "arch=") || pasted_has_flags(text))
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

// Nothing is known of the PTX that the reader of an unknown variable adds to bare numbers.
static const Consumer *guess_for_unknown_variable(const char *list) {
    if (text_is_made_of(list, DIGITS "af;, "))
        return &CONSUMER_NUMBERS;
    if (text_is_made_of(list, DIGITS ".af;, "))
        return &CONSUMER_DOTTED;
    return guess(list);
}

TypedList typed_list_identify(const char *text) {
    TypedList typed = read_pasted(text);
    if (typed.consumer)
        return typed;
    if (typed.unknown_name)
        typed.consumer = guess_for_unknown_variable(text_trim(typed.list));
    else
        typed.consumer = guess(text_trim(typed.list));
    // CMake itself splits at ";" alone. The other separators spare a person the shell's quotes.
    if (typed.consumer == &CONSUMER_CMAKE)
        typed.list = strings_join(text_words(typed.list, ";, "), ";");
    return typed;
}

TypedList typed_list_for(const Consumer *consumer, const char *text) {
    TypedList typed = read_pasted(text);
    typed.consumer = consumer;
    return typed;
}

ArchList typed_list_read(const TypedList *typed, const Consumer *consumer, const Toolkit *toolkit) {
    ArchList list = consumer_read(consumer, typed->list, toolkit);
    if (!typed->ptx_list)
        return list;
    ArchList ptx = consumer_read(consumer, typed->ptx_list, toolkit);
    FOR_EACH (target, ptx.targets)
        targets_add(&list.targets, target_as(*target, CODE_PTX));
    strings_add_all(&list.faults, ptx.faults);
    return list;
}
