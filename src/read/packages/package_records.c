#include "read/packages/package_records.h"

#include "core/inventory/yaml_events.h"
#include "read/packages/library.h"

#define DIST_INFO ".dist-info/"
#define CONDA_META "conda-meta/"
#define CONDA_INDEX "info/index.json"
#define DPKG_INFO "var/lib/dpkg/info/"
#define TORCH_VERSION "torch/version.py"

enum { MOST_PATHS_SEARCHED_FOR = 16 };

typedef struct {
    const char *path;
    const char *text;
    size_t size;
} Record;

PackageRecords records_begin(void) {
    return (PackageRecords){.arena = arena_current()};
}

void records_expect(PackageRecords *records, const char *path) {
    Arena *outer = arena_use(records->arena);
    VEC_PUSH(records->paths, path);
    map_set(&records->owners, path, arena_alloc(sizeof(FileOwner)));
    arena_use(outer);
}

// Whether the first `length` bytes of the path end with these whole parts.
static bool parts_end_at(const char *path, size_t length, const char *parts) {
    size_t size = strlen(parts);
    if (length < size || strncmp(path + length - size, parts, size) != 0)
        return false;
    return length == size || is_one_of(path[length - size - 1], "/!");
}

static size_t folder_length(const char *path) {
    return (size_t)(reported_file_name(path) - path);
}

static bool ends_with_parts(const char *path, const char *parts) {
    return parts_end_at(path, strlen(path), parts);
}

static bool is_in_folder(const char *path, const char *folder, const char *ending) {
    return text_ends(path, ending) && parts_end_at(path, folder_length(path), folder);
}

static bool is_pip_record(const char *path) {
    return text_ends(path, DIST_INFO "RECORD") || text_ends(path, DIST_INFO "WHEEL") ||
           text_ends(path, DIST_INFO "direct_url.json");
}

bool records_want(const char *path) {
    return is_pip_record(path) || is_in_folder(path, CONDA_META, ".json") ||
           is_in_folder(path, DPKG_INFO, ".list") || ends_with_parts(path, CONDA_INDEX) ||
           ends_with_parts(path, TORCH_VERSION);
}

static const char *keep_text(const PackageRecords *records, const char *text) {
    Arena *outer = arena_use(records->arena);
    const char *kept = text_copy(text);
    arena_use(outer);
    return kept;
}

// The package that `key` stands for. It is made when it is first met.
static Package *package_at(PackageRecords *records, const char *key, const char *root,
                           PackageManager manager) {
    Package *package = map_get(&records->packages, key);
    if (package)
        return package;
    Arena *outer = arena_use(records->arena);
    package = arena_alloc(sizeof *package);
    package->manager = manager;
    package->root = text_copy(root);
    map_set(&records->packages, text_copy(key), package);
    arena_use(outer);
    return package;
}

// Takes "." and ".." out of the entry, as in the ../../../bin/tool of a RECORD.
static const char *resolve_entry(const char *root, const char *entry) {
    Buffer path = {0};
    buffer_add(&path, root);
    for (;;) {
        if (text_starts(entry, "./")) {
            entry += strlen("./");
        } else if (text_starts(entry, "../") && text_ends(path.data, "/")) {
            entry += strlen("../");
            path.data[path.size - 1] = '\0';
            path.size = folder_length(path.data);
            path.data[path.size] = '\0';
        } else {
            buffer_add(&path, entry);
            return path.data;
        }
    }
}

// conda and dpkg also install the RECORD of a Python package, but it is they who manage it.
static void set_owner(FileOwner *owner, const Package *package) {
    if (owner && (!owner->package || owner->package->manager == MANAGER_PIP))
        owner->package = package;
}

static void claim(PackageRecords *records, const Package *package, const char *entry) {
    set_owner(map_get(&records->owners, resolve_entry(package->root, entry)), package);
}

// RECORD is CSV, so a path with a comma or a quote stands in quotes.
static const char *first_field(const char *line) {
    if (*line != '"')
        return text_until(line, ",");
    Buffer field = {0};
    for (const char *cursor = line + 1; *cursor; cursor++) {
        if (*cursor == '"' && cursor[1] != '"')
            break;
        if (*cursor == '"')
            cursor++;
        buffer_add_char(&field, *cursor);
    }
    return buffer_text(&field);
}

static const char *platform_named_in(const char *tag) {
    if (strstr(tag, "win_amd64") || text_equal(tag, "win-64"))
        return "windows";
    if (strstr(tag, "aarch64"))
        return "aarch64";
    if (strstr(tag, "x86_64") || text_equal(tag, "linux-64"))
        return "x86_64";
    return NULL;
}

static void read_wheel_tags(Package *package, Strings lines) {
    FOR_EACH (line, lines)
        if (text_starts(*line, "Tag:"))
            package->platform = platform_named_in(*line);
}

// pip writes this record for a package that did not come from an index.
static bool tells_of_own_build(const char *direct_url) {
    if (strstr(direct_url, "\"dir_info\"") || strstr(direct_url, "\"vcs_info\""))
        return true;
    return strstr(direct_url, "\"file:") && names_own_wheel(direct_url);
}

// The folder is NAME-VERSION.dist-info, and NAME has underscores where people write dashes.
static Package *pip_package(PackageRecords *records, const char *path) {
    const char *folder = text_slice(path, folder_length(path) - strlen(DIST_INFO));
    const char *root = text_slice(folder, folder_length(folder));
    Package *package = package_at(records, folder, root, MANAGER_PIP);
    if (package->name)
        return package;
    char *rest = text_copy(reported_file_name(folder));
    char *name = text_cut(&rest, '-');
    for (char *letter = name; *letter; letter++)
        if (*letter == '_')
            *letter = '-';
    package->name = keep_text(records, name);
    if (rest)
        package->version = keep_text(records, rest);
    package->is_own = names_own_wheel(root);
    if (package_is_torch(package)) {
        Arena *outer = arena_use(records->arena);
        VEC_PUSH(records->torch_packages, package);
        arena_use(outer);
    }
    return package;
}

// Most of an environment's packages hold no GPU code, and searching is far quicker than parsing.
static bool mentions_any(const Record *record, Strings paths) {
    FOR_EACH (path, paths) {
        const char *name = reported_file_name(*path);
        if (strstr(record->text, name))
            return true;
    }
    return false;
}

// Searching for each of many files is no quicker, and CSV doubles a quote in a name.
static bool may_list_any(const Record *record, Strings paths) {
    if (paths.count > MOST_PATHS_SEARCHED_FOR || strstr(record->text, "\"\""))
        return true;
    return mentions_any(record, paths);
}

static void read_pip_files(PackageRecords *records, const Package *package, const Record *record) {
    if (!may_list_any(record, records->paths))
        return;
    Strings lines = text_words(record->text, "\r\n");
    FOR_EACH (line, lines)
        claim(records, package, first_field(*line));
}

static void read_pip(PackageRecords *records, const Record *record) {
    Package *package = pip_package(records, record->path);
    if (text_ends(record->path, "RECORD"))
        read_pip_files(records, package, record);
    else if (text_ends(record->path, "WHEEL"))
        read_wheel_tags(package, text_words(record->text, "\r\n"));
    else if (tells_of_own_build(record->text))
        package->is_own = true;
}

static void claim_listed(PackageRecords *records, const Package *package, YamlEvents *events) {
    while (yaml_events_next_inside(events)) {
        const char *entry = yaml_events_scalar(events);
        if (entry)
            claim(records, package, entry);
        yaml_events_skip(events);
    }
}

static void read_conda_json(PackageRecords *records, Package *package, const Record *record) {
    Diagnostics ignored = {0};
    Buffer key = {0};
    YamlEvents events;
    Source *source = source_from_memory(record->path, record->text, record->size);
    yaml_events_open(&events, source, &ignored);
    bool is_mapping = yaml_events_next_document(&events) && yaml_events_at_mapping(&events);
    while (is_mapping && yaml_events_next_value(&events, &key)) {
        const char *name = buffer_text(&key);
        const char *value = yaml_events_scalar(&events);
        if (text_equal(name, "files") && yaml_events_at_sequence(&events))
            claim_listed(records, package, &events);
        else if (value && text_equal(name, "name"))
            package->name = keep_text(records, value);
        else if (value && text_equal(name, "version"))
            package->version = keep_text(records, value);
        else if (value && text_equal(name, "subdir"))
            package->platform = platform_named_in(value);
        else
            yaml_events_skip(&events);
    }
    yaml_events_close(&events);
    source_close(source);
}

static void read_conda_meta(PackageRecords *records, const Record *record) {
    if (!mentions_any(record, records->paths))
        return;
    const char *root = text_slice(record->path, folder_length(record->path) - strlen(CONDA_META));
    Package *package = package_at(records, record->path, root, MANAGER_CONDA);
    package->name = keep_text(records, reported_file_name(record->path));
    read_conda_json(records, package, record);
}

// A conda package that is not installed owns all that lies beside its info folder.
static void read_conda_index(PackageRecords *records, const Record *record) {
    const char *root = text_slice(record->path, strlen(record->path) - strlen(CONDA_INDEX));
    Package *package = package_at(records, record->path, root, MANAGER_CONDA);
    read_conda_json(records, package, record);
    if (!package->name || !package->version)
        return;
    FOR_EACH (path, records->paths)
        if (text_starts(*path, root))
            set_owner(map_get(&records->owners, *path), package);
}

// The file is NAME.list or NAME:ARCH.list, with an absolute path on each line.
static void read_dpkg(PackageRecords *records, const Record *record) {
    const char *root = text_slice(record->path, folder_length(record->path) - strlen(DPKG_INFO));
    const char *file = reported_file_name(record->path);
    const char *name = text_slice(file, strlen(file) - strlen(".list"));
    Package *package = package_at(records, record->path, root, MANAGER_DPKG);
    package->name = keep_text(records, text_until(name, ":"));
    Strings lines = text_words(record->text, "\r\n");
    FOR_EACH (line, lines)
        claim(records, package, *line + strspn(*line, "/"));
}

// The line is `cuda: Optional[str] = '12.1'`, or has None for a build without CUDA.
static void read_torch_version(PackageRecords *records, const Record *record) {
    size_t root_length = strlen(record->path) - strlen(TORCH_VERSION);
    TorchSite site = {.root = keep_text(records, text_slice(record->path, root_length))};
    Strings lines = text_words(record->text, "\r\n");
    FOR_EACH (line, lines) {
        if (!text_starts(*line, "cuda:") && !text_starts(*line, "cuda "))
            continue;
        const char *number = strpbrk(*line, DIGITS);
        if (number)
            version_scan(&number, &site.cuda);
        site.lacks_cuda = text_ends(*line, "None");
    }
    Arena *outer = arena_use(records->arena);
    VEC_PUSH(records->torches, site);
    arena_use(outer);
}

void records_read(PackageRecords *records, const char *path, const char *text, size_t size) {
    Record record = {path, text, size};
    Arena *scratch = arena_mark();
    if (is_pip_record(path))
        read_pip(records, &record);
    else if (is_in_folder(path, CONDA_META, ".json"))
        read_conda_meta(records, &record);
    else if (is_in_folder(path, DPKG_INFO, ".list"))
        read_dpkg(records, &record);
    else if (ends_with_parts(path, CONDA_INDEX))
        read_conda_index(records, &record);
    else if (ends_with_parts(path, TORCH_VERSION))
        read_torch_version(records, &record);
    arena_release(scratch);
}
