#include "read/packages/package_records.h"

#include "core/inventory/yaml_tree.h"
#include "core/probe/python_sites.h"
#include "os/file.h"
#include "read/archive/file_type.h"
#include "read/packages/wheel_record.h"

#define DIST_INFO ".dist-info/"
#define CONDA_META "conda-meta/"
#define CONDA_INDEX "info/index.json"
#define DPKG_INFO "var/lib/dpkg/info/"
#define TORCH_VERSION "torch/version.py"

enum { LARGEST_PACKAGE_RECORD = 64 << 20 };

typedef enum {
    RECORD_NONE,
    RECORD_PIP,
    RECORD_CONDA_META,
    RECORD_CONDA_INDEX,
    RECORD_DPKG,
    RECORD_TORCH_VERSION,
} RecordKind;

const char *package_title(const Package *package) {
    return package->version ? text_format("%s %s", package->name, package->version) : package->name;
}

bool package_is_torch(const Package *package) {
    return text_is_among(package->name, "torch pytorch libtorch");
}

// An index takes only manylinux wheels, so one that is named plain linux was built from source. The
// tag inside tells nothing, since projects rename their wheels to publish them.
bool names_own_wheel(const char *text) {
    return strstr(text, "-linux_x86_64.whl") || strstr(text, "-linux_aarch64.whl");
}

// Whether the first `length` bytes of the path end with these whole parts.
static bool parts_end_at(const char *path, size_t length, const char *parts) {
    size_t size = strlen(parts);
    if (length < size || strncmp(path + length - size, parts, size) != 0)
        return false;
    return length == size || path[length - size - 1] == '/';
}

static bool ends_with_parts(const char *path, const char *parts) {
    return parts_end_at(path, strlen(path), parts);
}

static bool is_in_record_folder(const char *path, const char *folder, const char *ending) {
    return text_ends(path, ending) && parts_end_at(path, (size_t)(path_name(path) - path), folder);
}

static RecordKind record_kind(const char *path) {
    if (text_ends(path, DIST_INFO "RECORD") || text_ends(path, DIST_INFO "WHEEL") ||
        text_ends(path, DIST_INFO "direct_url.json"))
        return RECORD_PIP;
    if (is_in_record_folder(path, CONDA_META, ".json"))
        return RECORD_CONDA_META;
    if (is_in_record_folder(path, DPKG_INFO, ".list"))
        return RECORD_DPKG;
    if (ends_with_parts(path, CONDA_INDEX))
        return RECORD_CONDA_INDEX;
    if (ends_with_parts(path, TORCH_VERSION))
        return RECORD_TORCH_VERSION;
    return RECORD_NONE;
}

bool path_is_package_record(const char *path) {
    return record_kind(path) != RECORD_NONE;
}

// For the caller to free. NULL when it cannot be read.
static char *load_record(const char *path) {
    File *file = file_open(path);
    FileInfo info;
    unsigned char *text = NULL;
    if (file && file_info(file, &info) && info.size <= LARGEST_PACKAGE_RECORD)
        text = blob_load(blob_in_file(file, info.size));
    file_close(file);
    return (char *)text;
}

PackageRecords records_begin(void) {
    return (PackageRecords){.arena = arena_current()};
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

// The folder is NAME-VERSION.dist-info, and NAME has underscores where people write dashes.
static void name_pip_package(Package *package, Location folder) {
    const char *title = location_below(folder, package->root);
    char *rest = text_slice(title, strlen(title) - strlen(DIST_INFO));
    char *name = text_cut(&rest, '-');
    for (char *letter = name; *letter; letter++)
        if (*letter == '_')
            *letter = '-';
    package->name = name;
    package->version = rest;
    package->is_own = names_own_wheel(package->root.text);
    if (package->root.archive && !*package->root.path)
        package->origin = ORIGIN_ARCHIVE;
}

// The file is NAME.list or NAME:ARCH.list.
static void name_dpkg_package(Package *package, Location record) {
    const char *file = location_name(record);
    package->name = text_until(text_slice(file, strlen(file) - strlen(".list")), ":");
}

// The package that a record describes, which is made when its first record is met. The current
// arena must be that of the records.
static Package *package_of_record(PackageRecords *records, Location record, RecordKind kind) {
    Location folder = location_folder(record);
    bool is_only_record = kind == RECORD_CONDA_META || kind == RECORD_DPKG;
    const char *key = is_only_record ? record.text : folder.text;
    Package *package = map_get(&records->by_record, key);
    if (package)
        return package;
    package = arena_alloc(sizeof *package);
    map_set(&records->by_record, key, package);
    package->root = location_join(folder, kind == RECORD_DPKG ? "../../../../" : "../");
    if (kind == RECORD_PIP) {
        package->manager = MANAGER_PIP;
        name_pip_package(package, folder);
    } else if (kind == RECORD_DPKG) {
        package->manager = MANAGER_DPKG;
        name_dpkg_package(package, record);
    } else {
        package->manager = MANAGER_CONDA;
        if (kind != RECORD_CONDA_META)
            return package;
        package->name = location_name(record);
    }
    VEC_PUSH(records->packages, package);
    return package;
}

// conda and dpkg also install the RECORD of a Python package, but it is they who manage it.
static void claim_file(PackageRecords *records, Package *package, const char *path) {
    if (name_is_of_source(path))
        return;
    const char *key = location_join(package->root, path).text;
    const Package *owner = map_get(&records->owners, key);
    if (owner && owner->manager != MANAGER_PIP)
        return;
    Arena *scratch = arena_use(records->arena);
    map_set(&records->owners, text_copy(key), package);
    arena_use(scratch);
}

// pip writes direct_url.json for a package that did not come from an index.
static void read_direct_url(Package *package, const char *text) {
    if (strstr(text, "\"dir_info\"") || strstr(text, "\"vcs_info\"")) {
        package->origin = ORIGIN_SOURCE;
        package->is_own = true;
    } else if (strstr(text, "\"file:")) {
        package->origin = ORIGIN_LOCAL_FILE;
        package->is_own = names_own_wheel(text);
    }
}

static void read_pip_record(PackageRecords *records, Package *package, const char *name,
                            const char *text) {
    if (text_equal(name, "RECORD")) {
        RecordRow row;
        while (wheel_record_next(&text, &row))
            claim_file(records, package, row.path);
    } else if (text_equal(name, "WHEEL")) {
        Strings lines = text_words(text, "\r\n");
        FOR_EACH (line, lines)
            if (text_starts(*line, "Tag:"))
                package->platform = platform_named_in(*line);
    } else {
        read_direct_url(package, text);
    }
}

static void read_conda_record(PackageRecords *records, Package *package, RecordKind kind,
                              const char *text) {
    const char *ignored;
    const YamlNode *record = json_text_read("record", text, &ignored);

    FOR_EACH (file, json_list(record, "files")->entries)
        if (file->value->text)
            claim_file(records, package, file->value->text);
    Arena *scratch = arena_use(records->arena);
    package->name = text_or(text_copy_optional(yaml_get_text(record, "name")), package->name);
    package->version = text_copy_optional(yaml_get_text(record, "version"));
    package->platform = platform_named_in(text_or(yaml_get_text(record, "subdir"), ""));
    if (kind == RECORD_CONDA_INDEX && package->name && package->version) {
        package->origin = ORIGIN_ARCHIVE;
        VEC_PUSH(records->packages, package);
        VEC_PUSH(records->unlisting, package);
    }
    arena_use(scratch);
}

// Each line is an absolute path.
static void read_dpkg_list(PackageRecords *records, Package *package, const char *text) {
    Strings paths = text_words(text, "\r\n");
    FOR_EACH (path, paths)
        claim_file(records, package, *path + strspn(*path, "/"));
}

// The line is `cuda: Optional[str] = '12.1'`, or has None for a build without CUDA.
static void read_torch_version(PackageRecords *records, Location record, const char *text) {
    TorchSite site = {0};
    Strings lines = text_words(text, "\r\n");
    FOR_EACH (line, lines) {
        if (!text_starts(*line, "cuda:") && !text_starts(*line, "cuda "))
            continue;
        const char *number = strpbrk(*line, DIGITS);
        if (number)
            version_scan(&number, &site.cuda);
        site.lacks_cuda = text_ends(*line, "None");
    }
    Arena *scratch = arena_use(records->arena);
    site.root = location_join(location_folder(record), "../");
    VEC_PUSH(records->torches, site);
    arena_use(scratch);
}

// Returns the record's package, if it has one.
static Package *read_package_record(PackageRecords *records, Location record,
                                    const char *packed_text) {
    RecordKind kind = record_kind(record.path);
    if (kind == RECORD_NONE)
        return NULL;
    Arena *callers = arena_use(records->arena);
    record = location_copy(record);
    bool is_new = !map_get(&records->visited, record.text);
    map_set(&records->visited, record.text, records);
    Package *package = NULL;
    if (kind != RECORD_TORCH_VERSION)
        package = package_of_record(records, record, kind);
    arena_use(callers);
    if (!is_new)
        return package;

    Arena *scratch = arena_mark();
    char *loaded = packed_text ? NULL : load_record(record.path);
    const char *text = text_or(packed_text, text_or(loaded, ""));
    if (kind == RECORD_TORCH_VERSION)
        read_torch_version(records, record, text);
    else if (kind == RECORD_PIP)
        read_pip_record(records, package, location_name(record), text);
    else if (kind == RECORD_DPKG)
        read_dpkg_list(records, package, text);
    else
        read_conda_record(records, package, kind, text);
    free(loaded);
    arena_release(scratch);
    return package;
}

void records_read(PackageRecords *records, Location record, const char *text) {
    Package *package = read_package_record(records, record, text);
    if (package)
        package->is_scanned = true;
}

static void read_records_in(PackageRecords *records, const char *folder) {
    Strings names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names) {
        const char *path = path_join(folder, *name);
        if (!map_get(&records->visited, path))
            read_package_record(records, location_on_disk(path), NULL);
    }
}

// pip keeps its records beside the packages, and conda at the top of the environment.
static void read_records_of_environment(PackageRecords *records, const char *folder) {
    read_records_in(records, path_join(folder, "conda-meta"));
    if (!python_is_site(folder))
        return;
    Strings names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names)
        if (text_ends(*name, ".dist-info") || text_equal(*name, "torch"))
            read_records_in(records, path_join(folder, *name));
}

void records_read_around(PackageRecords *records, const char *path) {
    Arena *scratch = arena_mark();
    for (const char *folder = path_parent(path); !map_get(&records->visited, folder);
         folder = path_parent(folder)) {
        arena_use(records->arena);
        map_set(&records->visited, text_copy(folder), records);
        arena_use(scratch);
        read_records_of_environment(records, folder);
    }
    arena_release(scratch);
}

const Package *records_package_of(const PackageRecords *records, Location file) {
    const Package *owner = map_get(&records->owners, file.text);
    if (owner && owner->manager != MANAGER_PIP)
        return owner;
    FOR_EACH (package, records->unlisting)
        if (location_lies_in(file, (*package)->root))
            return *package;
    return owner;
}

// A pip package shares its site-packages. A conda package's prefix holds that further down.
const TorchSite *records_torch_beside(const PackageRecords *records, const Package *package) {
    if (!package || package->manager == MANAGER_DPKG)
        return NULL;
    FOR_EACH (site, records->torches) {
        const char *rest = location_below(site->root, package->root);
        if (!rest)
            continue;
        if (!*rest || (package->manager == MANAGER_CONDA && text_starts_nocase(rest, "lib/")))
            return site;
    }
    return NULL;
}
