// Cloud configuration: Karpenter, Ray, SkyPilot, Terraform and their like. It is read by the keys
// of data/cloud-keys.tsv and the words under them, whether the syntax is YAML, JSON or HCL.
#include "base/arena.h"
#include "base/embedded.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/readers.h"
#include "commands/import/unused_lines.h"
#include "core/names/cloud.h"

enum { LONGEST_CLOUD_KEY = 80 };

// The order of those after CLOUD_KEY_OTHER is that of CLOUD_KEY_NAMES.
typedef enum {
    CLOUD_KEY_OTHER,
    CLOUD_KEY_INNER,
    CLOUD_KEY_MACHINE,
    CLOUD_KEY_ACCELERATOR,
    CLOUD_KEY_ANY,
    CLOUD_KEY_EXCLUDED, // its values are what is not wanted
} CloudKey;

static const char *const CLOUD_KEY_NAMES[] = {"", "inner", "machine", "accelerator", "any"};

// A setting whose words are being read.
typedef struct {
    Input *input;
    size_t index;        // of the line at hand
    CloudKey outer;      // of the last key that chooses a GPU
    CloudKey inner;      // of the value at hand
    bool key_follows;    // the last key was a requirement's "key"
    bool is_requirement; // it starts with such a key
    bool has_value;
    bool is_template; // the line has a ${} or a {{ }}
    Buffer unread;    // the words of the line that say nothing to this reader
} CloudSetting;

static Strings cloud_key_endings[COUNT_OF(CLOUD_KEY_NAMES)];

static void load_cloud_keys(void) {
    Rows rows = embedded_table("data/cloud-keys.tsv", 2);
    FOR_EACH (row, rows)
        for (size_t key = 0; key < COUNT_OF(CLOUD_KEY_NAMES); key++)
            if (text_equal(row->items[0], CLOUD_KEY_NAMES[key]))
                strings_add_all(&cloud_key_endings[key], text_words(row->items[1], " "));
}

static CloudKey cloud_key_of(const char *text, size_t size) {
    static bool loaded;
    arena_load_once(&loaded, load_cloud_keys);
    char key[LONGEST_CLOUD_KEY + 1] = "";
    for (size_t i = 0, kept = 0; i < size && size <= LONGEST_CLOUD_KEY; i++)
        if (is_alphanumeric(text[i]))
            key[kept++] = (char)(text[i] | ('a' - 'A'));
    if (strings_contain(cloud_key_endings[CLOUD_KEY_INNER], key))
        return CLOUD_KEY_INNER;
    for (CloudKey meaning = CLOUD_KEY_MACHINE; meaning <= CLOUD_KEY_ANY; meaning++)
        FOR_EACH (ending, cloud_key_endings[meaning])
            if (text_ends(key, *ending))
                return strstr(key, "exclude") ? CLOUD_KEY_EXCLUDED : meaning;
    return CLOUD_KEY_OTHER;
}

static size_t cloud_word_size(const char *text) {
    size_t size = 0;
    while (is_alphanumeric(text[size]) || (size && is_one_of(text[size], "._-/")))
        size++;
    return size;
}

static bool has_sign_of_key(const char *past_word) {
    return is_one_of(past_word[strspn(past_word, "\"' ")], ":={");
}

// Whether a key that chooses a GPU is the first word of the text, or is named by that word, as in
// `key: instance-type` and `variable "machine_type" {`.
static bool starts_with_cloud_key(const char *text) {
    size_t size = cloud_word_size(text);
    bool is_requirement = text_starts(text, "key") && size == strlen("key");
    if (is_requirement || text_starts(text, "variable ") || text_starts(text, "dynamic ")) {
        text += size + strspn(text + size, "\"' :=");
        size = cloud_word_size(text);
    }
    return (is_requirement || has_sign_of_key(text + size)) &&
           cloud_key_of(text, size) > CLOUD_KEY_INNER;
}

// Where the line's setting starts: at its first word, or at an entry between braces. Else NULL.
static const char *find_cloud_key(const char *line) {
    const char *entry = line;
    bool has_braces = strchr(line, '{') != NULL;
    while (entry) {
        entry += strspn(entry, " \t-{[,\"'");
        if (starts_with_cloud_key(entry))
            return entry;
        entry = has_braces ? strpbrk(entry, "{,") : NULL;
    }
    return NULL;
}

static void add_cloud_card(Input *input, size_t index, Card card) {
    SurveyNode node = {.place = input_place(input, index), .cards = {&card, 1, 0}};
    survey_add(input->survey, NULL, &node);
    input->lines[index].names_gpu = true;
}

// Returns false for a word that is no instance type and no family with a GPU.
static bool take_machine(CloudSetting *setting, const char *word) {
    const char *gpu = cloud_gpu_of(word);
    bool is_gpu_family = (is_one_of(*word, "gp") && is_digit(word[1]) && !strchr(word, '-')) ||
                         text_equal(word, "a2");
    if ((gpu && *gpu) || cloud_may_have_gpu(word) || (!gpu && text_names_gpu_model(word))) {
        add_cloud_card(setting->input, setting->index, (Card){.name = word});
    } else if (!gpu && is_gpu_family) {
        // As a name, "a2" or "p4" would be read as another GPU.
        const char *trouble =
            text_format("the family '%s' has no one known GPU", text_excerpt(word));
        add_cloud_card(setting->input, setting->index, (Card){.trouble = trouble});
    } else {
        setting->has_value |= gpu != NULL;
        return false;
    }
    return true;
}

// A name that the catalogue lacks is kept too, and will be unresolved.
static bool take_accelerator(CloudSetting *setting, const char *word) {
    // Google's names may be paths: zones/us-west1-a/acceleratorTypes/nvidia-l4.
    const char *name = strrchr(word, '/') ? strrchr(word, '/') + 1 : word;
    // SkyPilot's 80GB+ takes any GPU with that much memory.
    bool is_memory = is_digit(*name) && text_ends_nocase(name, "gb");
    if (!(is_letter(*name) || is_memory) || (!strpbrk(name, DIGITS) && !text_names_gpu_model(name)))
        return false;
    add_cloud_card(setting->input, setting->index, (Card){.name = name});
    return true;
}

// The name by which a reference such as var.size or each.value.size is defined, or NULL.
static const char *variable_in(const char *word, bool is_in_template) {
    if (text_starts(word, "var."))
        return text_format("var.%s", text_until(word + strlen("var."), "."));
    if (text_is_among(text_until(word, "."), "local each module") && strchr(word, '.'))
        return strrchr(word, '.') + 1;
    return is_in_template ? "${}" : NULL;
}

static bool take_cloud_value(CloudSetting *setting, const char *word) {
    if (text_is_among(word, "NotIn DoesNotExist"))
        setting->outer = setting->inner = CLOUD_KEY_EXCLUDED;
    if (setting->inner == CLOUD_KEY_OTHER || setting->inner == CLOUD_KEY_EXCLUDED)
        return setting->inner == CLOUD_KEY_EXCLUDED;
    Line *line = &setting->input->lines[setting->index];
    bool admits_gpus = text_is_among(text_lower(word), "g gr p n nvidia");
    bool asks_for_some =
        text_equal(word, "Exists") || (setting->inner == CLOUD_KEY_ACCELERATOR &&
                                       text_is_made_of(word, DIGITS) && setting->is_requirement);
    if (setting->inner == CLOUD_KEY_ANY ? admits_gpus : asks_for_some)
        line->allows_any_gpu = true;
    if (setting->inner == CLOUD_KEY_ANY)
        return true;
    bool is_reference = text_starts(word, "var.") || text_starts(word, "local.");
    if (!is_reference && (setting->inner == CLOUD_KEY_MACHINE ? take_machine(setting, word)
                                                              : take_accelerator(setting, word))) {
        setting->has_value = true;
        return true;
    }
    const char *variable = cloud_gpu_of(word) ? NULL : variable_in(word, setting->is_template);
    if (variable)
        unused_variable_enter(setting->input, setting->index, variable);
    return variable != NULL;
}

static void take_cloud_key(CloudSetting *setting, const char *word) {
    CloudKey key = cloud_key_of(word, strlen(word));
    // A new requirement ends the last, whatever it is about.
    if (key > CLOUD_KEY_INNER || setting->key_follows)
        setting->outer = key == CLOUD_KEY_INNER ? CLOUD_KEY_OTHER : key;
    setting->inner = key == CLOUD_KEY_OTHER ? CLOUD_KEY_OTHER : setting->outer;
    setting->key_follows = text_equal(word, "key");
}

// The length of a name of several words, such as RTX 6000 Ada, at the start of the text; or 0.
static size_t long_name_size(const char *text) {
    size_t size = 0;
    while (size < LONGEST_CLOUD_KEY && (is_alphanumeric(text[size]) || is_one_of(text[size], " -")))
        size++;
    const char *name = text_trim(text_slice(text, size));
    return strchr(name, ' ') && text_is_gpu_name(name) ? strlen(name) : 0;
}

static void read_cloud_words(CloudSetting *setting, const char *text) {
    buffer_clear(&setting->unread);
    setting->is_template = strchr(text, '$') || strstr(text, "{{");
    while (*text && *text != '#' && !text_starts(text, "// ")) {
        size_t size = cloud_word_size(text);
        if (size && text[size] == ' ' && setting->inner == CLOUD_KEY_ACCELERATOR)
            size = size_max(size, long_name_size(text));
        const char *word = text_slice(text, size);
        // SkyPilot writes a count after the name, as in A100:8.
        bool is_key = has_sign_of_key(text + size) &&
                      (!strpbrk(word, DIGITS) || cloud_key_of(word, size) != CLOUD_KEY_OTHER);
        if (size && (is_key || setting->key_follows))
            take_cloud_key(setting, word);
        else if (size && !take_cloud_value(setting, word))
            buffer_add_item(&setting->unread, " ", word);
        text += size ? size : 1;
    }
    setting->input->lines[setting->index].used = !text_shows_gpu(buffer_text(&setting->unread));
}

// Terraform takes a variable's value from its declaration, or from a line at the margin of a
// .tfvars.
static void define_variable(Input *input, size_t first, const char *key) {
    const char *declared = text_after(key, "variable ");
    const char *name = declared ? declared + strspn(declared, " \"") : key;
    name = text_slice(name, cloud_word_size(name));
    if (declared || key == input->lines[first].text)
        name = text_format("var.%s", name);
    map_set(&input->survey->variables, name, input->survey);
}

size_t cloud_setting_read(Input *input, size_t first) {
    const char *line = input->lines[first].text;
    const char *key = strpbrk(line, ":={") ? find_cloud_key(line) : NULL;
    if (!key)
        return first;
    size_t column = (size_t)(key - line) - (key > line && is_one_of(key[-1], "\"'"));
    CloudSetting setting = {
        .input = input, .index = first, .is_requirement = text_starts(key, "key")};
    read_cloud_words(&setting, key);
    if (text_shows_gpu(text_slice(line, column)))
        input->lines[first].used = false;
    size_t end = first + 1;
    for (size_t next = input_skip_comments(input, end); next < input->count;
         next = input_skip_comments(input, end)) {
        const char *text = input_text(input, next);
        size_t indentation = (size_t)(text - input->lines[next].text);
        // YAML need not indent a list, and a requirement's values stand beside its key.
        bool stands_beside = (setting.is_requirement && column) || text_starts(text, "- ");
        if (indentation < column || (indentation == column && !stands_beside))
            break;
        setting.index = next;
        read_cloud_words(&setting, text);
        end = next + 1;
    }
    if (setting.has_value)
        define_variable(input, first, key);
    return end;
}

static bool starts_cloud_document(const Input *input, size_t index) {
    const char *text = input_text(input, index);
    return text_starts(text, "---") || text_starts(text + strspn(text, "- \""), "apiVersion") ||
           text_starts(text, "resource \"") || text_starts(text, "module \"");
}

// Beside a named GPU, a taint or a limit of nvidia.com/gpu is about that GPU.
static void use_resource_lines(Input *input, size_t first, size_t end) {
    for (size_t index = first; index < end; index++) {
        Mentions mentions =
            input->lines[index].used ? (Mentions){0} : mentions_in(input_text(input, index));
        if (mentions.count && mentions.items[0].kind == MENTION_RESOURCE)
            input->lines[index].used = true;
    }
}

void cloud_documents_finish(Input *input) {
    for (size_t first = 0, end = 0; first < input->count; first = end) {
        bool names_gpu = false;
        size_t open_line = input->count;
        do {
            names_gpu |= input->lines[end].names_gpu;
            if (input->lines[end].allows_any_gpu)
                open_line = end;
        } while (++end < input->count && !starts_cloud_document(input, end));
        if (!names_gpu && open_line < input->count)
            add_cloud_card(
                input, open_line,
                (Card){.trouble = "it admits GPUs, but names no instance type, family or model"});
        if (names_gpu || open_line < input->count)
            use_resource_lines(input, first, end);
    }
}
