#include "core/consumer/typed_list.h"

#include "core/consumer/nvcc_args.h"

#define QUOTES "\"'"
#define SPACES " \t"

// A text with two lists is refused, so the search stops at the second.
enum { MOST_VALUES = 2 };

static const char CMAKE_PROPERTY[] = "CUDA_ARCHITECTURES";
static const char LEADING_WORDS[] = "export set ENV ARG override";

static const char *past(const char *text, const char *characters) {
    return text + strspn(text, characters);
}

static const char *without_assignment_prefix(const char *text, const char *prefix) {
    return text_or(text_after(text, prefix), text);
}

static bool is_part_of_name(char c) {
    return is_alphanumeric(c) || c == '_';
}

static const char *without_comments(const char *text) {
    Buffer kept = {0};
    for (const char *c = text; *c; c++) {
        if (*c == '#' && (c == text || is_one_of(c[-1], BLANKS)))
            c += strcspn(c, "\n") - 1;
        else if (*c == '\\' && is_one_of(c[1], "\r\n"))
            c += strspn(c + 1, "\r\n");
        else
            buffer_add_char(&kept, *c);
    }
    return buffer_text(&kept);
}

// CMake joins the arguments of set() and set_property() with ";".
static const char *option_of_arguments(const char *name, Strings words, size_t first) {
    Strings values = {0};
    for (size_t i = first; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_next_property =
            i > first && strchr(word, '_') && text_equal(word, text_upper(word));
        if (is_next_property || text_is_among(word, "CACHE PARENT_SCOPE"))
            break;
        VEC_PUSH(values, word);
    }
    return text_format("-D%s=\"%s\"", name, strings_join(values, ";"));
}

// Returns NULL where the text is no call that sets a variable or the property of a target.
static const char *option_of_cmake_call(const char *text) {
    const char *command = text_lower(text_trim(text_until(text, "(")));
    const char *arguments = text_past(text, "(");
    if (!arguments || !text_is_among(command, "set set_property set_target_properties"))
        return NULL;
    Strings words = nvcc_words(text_until(arguments, ")"), NULL);
    if (words.count && text_equal(command, "set"))
        return option_of_arguments(words.items[0], words, 1);
    for (size_t i = 0; i < words.count; i++)
        if (text_equal(words.items[i], CMAKE_PROPERTY))
            return option_of_arguments("CMAKE_CUDA_ARCHITECTURES", words, i + 1);
    return NULL;
}

const char *pasted_plainly(const char *text) {
    const char *plain = without_comments(text);
    // A blank at the end of a bare list stays, since PyTorch stumbles over it.
    if (strchr(text, '#'))
        plain = text_trim(plain);
    return text_or(option_of_cmake_call(plain), plain);
}

bool pasted_has_flags(const char *text) {
    return strstr(text, "-arch") || strstr(text, "arch=compute_") || strstr(text, "-gencode");
}

// What follows the operator after a variable's name, or NULL where the name is only mentioned.
static const char *after_operator(const char *rest) {
    static const char *const operators[] = {":STRING=", ":=", "?=", "=", ": "};
    rest = past(rest, QUOTES "]" SPACES);
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (text_starts(rest, operators[i]))
            return past(rest + strlen(operators[i]), SPACES);
    return NULL;
}

// An entry starts with a digit or a capital, or is a target's name. A command or a path does not.
static bool looks_like_entry(const char *word) {
    if (strpbrk(word, "=/"))
        return false;
    return is_digit(*word) || (*word >= 'A' && *word <= 'Z') || text_starts(word, "sm_") ||
           text_starts(word, "compute_");
}

// A list may have lost its quotes to a shell, so it goes on for as long as its words are entries.
static const char *unquoted_list(const char *start) {
    static const char word_ends[] = BLANKS QUOTES;
    const char *end = start + strcspn(start, word_ends);
    while (is_one_of(*end, SPACES) && looks_like_entry(text_until(past(end, SPACES), word_ends))) {
        end = past(end, SPACES);
        end += strcspn(end, word_ends);
    }
    return text_slice(start, (size_t)(end - start));
}

static const char *list_at(const char *start) {
    if (is_one_of(*start, QUOTES))
        return text_until(start + 1, text_slice(start, 1));
    if (*start == '[')
        return text_trim(text_until(start + 1, "]"));
    // A consumer of flags passes over words that are not flags, so it can be given all the rest of
    // the text.
    if (*start != '-')
        return unquoted_list(start);
    char *flags = text_trim(start);
    char *last = flags + strlen(flags) - 1;
    bool closes_outer_quote = is_one_of(*last, QUOTES) && strchr(flags, *last) == last;
    if (closes_outer_quote)
        *last = '\0';
    return flags;
}

// The switches that are on, as one list. A build's other options may stand between them.
static Strings switch_values(const ListVariable *variable, const char *text) {
    Strings entries = {0};
    Strings words = text_words(text, BLANKS QUOTES);
    FOR_EACH (word, words) {
        const char *name = without_assignment_prefix(*word, "-D");
        if (!text_starts_nocase(name, variable->name))
            continue;
        const char *entry = text_until(name + strlen(variable->name), ":=");
        const char *state = text_upper(text_or(text_past(name, "="), "ON"));
        // The same prefix also names processors, as in ZEN3.
        bool names_gpu = consumer_read(variable->consumer, entry, &(Toolkit){0}).targets.count;
        if (names_gpu && text_is_among(state, "ON 1 TRUE YES"))
            VEC_PUSH(entries, entry);
    }
    Strings values = {0};
    if (entries.count)
        VEC_PUSH(values, strings_join(entries, " "));
    return values;
}

// A name after "$" or "${" is a use of the variable. After a letter or "-", it is only the end of a
// longer name.
static bool starts_a_name(const char *text, const char *name) {
    if (name - text >= 2 && text_starts(name - 2, "-D"))
        name -= 2;
    return name == text || !(is_part_of_name(name[-1]) || is_one_of(name[-1], "-${"));
}

// A Dockerfile may leave the "=" out.
static const char *start_of_assigned_list(const char *text, const char *name, const char *rest) {
    const char *start = after_operator(rest);
    bool follows_env = name == text_after(past(text, BLANKS), "ENV ");
    if (!start && follows_env && is_one_of(*rest, SPACES))
        return past(rest, SPACES);
    return start;
}

Strings pasted_values(const ListVariable *variable, const char *text) {
    if (variable->form == FORM_SWITCH)
        return switch_values(variable, text);
    Strings values = {0};
    size_t size = strlen(variable->name);
    const char *name = strstr(text, variable->name);
    for (; name && values.count < MOST_VALUES; name = strstr(name + size, variable->name)) {
        const char *start = start_of_assigned_list(text, name, name + size);
        if (start && starts_a_name(text, name))
            strings_add_unique(&values, list_at(start));
    }
    return values;
}

// Reads a text that starts by setting any variable. Returns its list and sets *name, or returns
// NULL.
static const char *pasted_first_value(const char *text, const char **name) {
    text = past(text, BLANKS);
    const char *first_word = text_until(text, SPACES);
    if (text_is_among(first_word, LEADING_WORDS))
        text = past(text + strlen(first_word), SPACES);
    text = without_assignment_prefix(text, "-D");
    size_t size = 0;
    while (is_part_of_name(text[size]))
        size++;
    *name = text_slice(text, size);
    const char *start = after_operator(text + size);
    // arch=compute_80,code=sm_80 is a value of -gencode.
    if (!start || !is_letter(*text) || text_equal(*name, "arch"))
        return NULL;
    return list_at(start);
}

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
    targets_add_all(&list.targets, targets_as(ptx.targets, CODE_PTX));
    strings_add_all(&list.faults, ptx.faults);
    return list;
}
