#include "read/scan/image/manifest.h"

#include "core/inventory/yaml_tree.h"
#include "os/digest.h"
#include "os/machine.h"
#include "os/path.h"

enum { MOST_DESCRIPTORS = 1024, MOST_LAYERS = 1024, MOST_JSON_BYTES = 8 << 20 };

enum { MOST_PLATFORMS_NAMED = 8 };

typedef struct {
    const ImageParts *parts;
    ImageManifests *manifests;
    Fault *fault;
    uint64_t json_bytes;
} ManifestReader;

// An entry of an index, with what the indexes above it said.
typedef struct {
    const char *digest;
    const char *tag;
    const char *platform;
} OciDescriptor;

typedef VEC(OciDescriptor) OciDescriptors;

static const char *text_of_part(const ImageParts *parts, const char *name) {
    const ExaminedFile *part = parts->find(parts->state, name);
    return part ? part->text : NULL;
}

const char *digest_in_blob_name(const char *path) {
    const char *name = path_name(path);

    if (strlen(name) == DIGEST_SIZE * (size_t)2 && text_is_made_of(name, DIGITS "abcdef"))
        return name;
    return NULL;
}

bool manifests_exist(const ImageParts *parts) {
    if (text_of_part(parts, "oci-layout"))
        return true;
    const char *index = text_or(text_of_part(parts, "index.json"), "");
    if (strstr(index, "\"schemaVersion\"") && strstr(index, "\"manifests\""))
        return true;
    const char *manifest = text_or(text_of_part(parts, "manifest.json"), "");
    if (strstr(manifest, "\"Config\"") && strstr(manifest, "\"Layers\""))
        return true;
    return strstr(manifest, "\"schemaVersion\"") && strstr(manifest, "\"layers\"");
}

// NULL when it cannot be read, with the reason in *lack.
static const YamlNode *read_image_json(ManifestReader *reader, const char *name,
                                       const char **lack) {
    const char *text = text_of_part(reader->parts, name);
    if (!text) {
        *lack = text_format("%s is missing, or is not JSON of at most 4 MiB", text_excerpt(name));
        return NULL;
    }
    reader->json_bytes += strlen(text);
    if (reader->json_bytes > MOST_JSON_BYTES) {
        fault_past_limit(reader->fault, "its manifests take more than 8 MiB");
        *lack = "too large";
        return NULL;
    }
    return json_text_read(name, text, lack);
}

// A layout keeps a blob under blobs/ALGORITHM, and skopeo's `dir:` beside the manifest.
static const char *blob_name(const ManifestReader *reader, const char *digest) {
    const char *algorithm = text_until(text_or(digest, ""), ":");
    const char *hash = text_or(text_past(text_or(digest, ""), ":"), "");
    if (!text_is_made_of(algorithm, DIGITS "abcdefghijklmnopqrstuvwxyz") ||
        !text_is_made_of(hash, DIGITS "abcdef"))
        return "(a blob without a valid digest)";
    if (text_of_part(reader->parts, "index.json"))
        return text_format("blobs/%s/%s", algorithm, hash);
    return hash;
}

static const char *platform_in(const YamlNode *object) {
    const char *system = yaml_get_text(object, "os");
    const char *processor = yaml_get_text(object, "architecture");
    const char *variant = yaml_get_text(object, "variant");
    if (!processor || processor[0] == '\0')
        return NULL;
    if (variant && variant[0] != '\0')
        return text_format("%s/%s/%s", text_or(system, "linux"), processor, variant);
    return text_format("%s/%s", text_or(system, "linux"), processor);
}

static void read_image_configuration(ManifestReader *reader, const char *name,
                                     ImageManifest *manifest) {
    const YamlNode *configuration = read_image_json(reader, name, &manifest->lack);
    manifest->platform = text_or(manifest->platform, platform_in(configuration));
    FOR_EACH (item, json_list(yaml_get(configuration, "config"), "Env")->entries)
        if (item->value->text)
            VEC_PUSH(manifest->environment, item->value->text);
    const YamlNode *digests = json_list(yaml_get(configuration, "rootfs"), "diff_ids");
    if (digests->entries.count > manifest->layers.count) {
        manifest->lack = text_format("its manifest lists %zu of its %zu layers",
                                     manifest->layers.count, digests->entries.count);
    }
    if (digests->entries.count != manifest->layers.count)
        return;
    for (size_t i = 0; i < digests->entries.count; i++) {
        const char *digest = text_or(digests->entries.items[i].value->text, "");
        manifest->layers.items[i].tar_digest = text_after(digest, "sha256:");
    }
}

static void add_image_manifest(ManifestReader *reader, ImageManifest manifest) {
    if (manifest.layers.count > MOST_LAYERS)
        fault_past_limit(reader->fault, "it has more than 1,024 layers");
    // Attestations stand in an index as images for this platform.
    if (!text_equal(manifest.platform, "unknown/unknown"))
        VEC_PUSH(*reader->manifests, manifest);
}

static bool describes_image(const YamlNode *document) {
    const char *type = yaml_get_text(yaml_get(document, "config"), "mediaType");
    if (yaml_get(document, "subject"))
        return false;
    return !type || text_ends(type, "image.config.v1+json") ||
           text_ends(type, "container.image.v1+json");
}

static uint64_t size_in(const YamlNode *descriptor) {
    enum { DECIMAL = 10 };
    return strtoull(text_or(yaml_get_text(descriptor, "size"), "0"), NULL, DECIMAL);
}

static void read_oci_manifest(ManifestReader *reader, const YamlNode *document,
                              OciDescriptor descriptor) {
    if (!describes_image(document))
        return;
    ImageManifest manifest = {.tag = descriptor.tag, .platform = descriptor.platform};
    FOR_EACH (item, json_list(document, "layers")->entries) {
        const char *name = blob_name(reader, yaml_get_text(item->value, "digest"));
        VEC_PUSH(manifest.layers, (ImageLayer){name, size_in(item->value)});
    }
    const char *digest = yaml_get_text(yaml_get(document, "config"), "digest");
    read_image_configuration(reader, blob_name(reader, digest), &manifest);
    add_image_manifest(reader, manifest);
}

static bool is_descriptor_listed(OciDescriptors descriptors, const char *digest) {
    FOR_EACH (descriptor, descriptors)
        if (text_equal(descriptor->digest, digest))
            return true;
    return false;
}

static const char *tag_in(const YamlNode *descriptor) {
    const YamlNode *annotations = yaml_get(descriptor, "annotations");
    return text_or(yaml_get_text(annotations, "io.containerd.image.name"),
                   yaml_get_text(annotations, "org.opencontainers.image.ref.name"));
}

// The format asks a reader to pass over media types that it does not know.
static bool is_manifest_or_index(const YamlNode *descriptor) {
    const char *type = yaml_get_text(descriptor, "mediaType");
    return !type || strstr(type, ".manifest.") || strstr(type, ".index.");
}

static void add_descriptors(ManifestReader *reader, const YamlNode *index, OciDescriptor above,
                            OciDescriptors *descriptors) {
    FOR_EACH (item, json_list(index, "manifests")->entries) {
        OciDescriptor descriptor = {
            .digest = yaml_get_text(item->value, "digest"),
            .tag = text_or(above.tag, tag_in(item->value)),
            .platform = text_or(platform_in(yaml_get(item->value, "platform")), above.platform),
        };
        if (!is_manifest_or_index(item->value) ||
            is_descriptor_listed(*descriptors, descriptor.digest))
            continue;
        if (descriptors->count == MOST_DESCRIPTORS) {
            fault_past_limit(reader->fault, "it lists more than 1,024 manifests");
            return;
        }
        VEC_PUSH(*descriptors, descriptor);
    }
}

static void read_image_index(ManifestReader *reader, const YamlNode *index) {
    OciDescriptors descriptors = {0};
    add_descriptors(reader, index, (OciDescriptor){0}, &descriptors);
    for (size_t i = 0; i < descriptors.count; i++) {
        OciDescriptor descriptor = descriptors.items[i];
        ImageManifest lacking = {.tag = descriptor.tag, .platform = descriptor.platform};
        const YamlNode *document =
            read_image_json(reader, blob_name(reader, descriptor.digest), &lacking.lack);
        if (!document)
            add_image_manifest(reader, lacking);
        else if (yaml_get(document, "manifests"))
            add_descriptors(reader, document, descriptor, &descriptors);
        else
            read_oci_manifest(reader, document, descriptor);
    }
}

static void read_docker_manifest(ManifestReader *reader, const YamlNode *image) {
    ImageManifest manifest = {0};
    const YamlNode *tags = json_list(image, "RepoTags");
    if (tags->entries.count > 0)
        manifest.tag = tags->entries.items[0].value->text;
    FOR_EACH (item, json_list(image, "Layers")->entries)
        VEC_PUSH(manifest.layers, (ImageLayer){.name = text_or(item->value->text, "(no name)")});
    read_image_configuration(reader, text_or(yaml_get_text(image, "Config"), "(no name)"),
                             &manifest);
    add_image_manifest(reader, manifest);
}

static void read_top_document(ManifestReader *reader, const char *name) {
    const char *lack = NULL;
    const YamlNode *document = read_image_json(reader, name, &lack);
    if (!document) {
        fault_damaged(reader->fault, text_format("damaged: %s", lack));
    } else if (document->kind == NODE_SEQUENCE) {
        FOR_EACH (image, document->entries)
            read_docker_manifest(reader, image->value);
    } else if (yaml_get(document, "layers")) {
        read_oci_manifest(reader, document, (OciDescriptor){0});
    } else {
        read_image_index(reader, document);
    }
}

// Docker writes both formats side by side. Only the index tells every platform, but it is empty
// for an image without a tag.
bool manifests_read(const ImageParts *parts, ImageManifests *manifests, Fault *fault) {
    ManifestReader reader = {.parts = parts, .manifests = manifests, .fault = fault};
    bool has_docker_manifest = text_of_part(parts, "manifest.json") != NULL;
    if (text_of_part(parts, "index.json") || !has_docker_manifest)
        read_top_document(&reader, "index.json");
    if (manifests->count == 0 && has_docker_manifest)
        read_top_document(&reader, "manifest.json");
    if (manifests->count == 0)
        fault_damaged(fault, "damaged: its manifests name no container image");
    return fault->kind == FAULT_NONE;
}

static const char *docker_processor_name(const char *name) {
    if (text_is_among(name, "x86_64 x86-64"))
        return "amd64";
    if (text_equal(name, "aarch64"))
        return "arm64";
    return name;
}

// As Docker reads it: "arm64" is linux/arm64, and arm64's variant v8 goes without saying.
static const char *normal_platform(const char *platform) {
    Strings parts = text_words(text_lower(platform), "/");
    if (parts.count == 0)
        return platform;
    if (parts.count == 1)
        return text_format("linux/%s", docker_processor_name(parts.items[0]));
    parts.items[1] = docker_processor_name(parts.items[1]);
    const char *joined = strings_join(parts, "/");
    if (text_ends(joined, "/arm64/v8") || text_ends(joined, "/amd64/v1"))
        return text_slice(joined, (size_t)(strrchr(joined, '/') - joined));
    return joined;
}

// An exact match comes before the first variant of the wanted processor.
static const char *find_fitting_platform(Strings platforms, const char *wanted) {
    const char *normal = normal_platform(wanted);
    FOR_EACH (platform, platforms)
        if (text_equal(normal_platform(*platform), normal))
            return *platform;
    FOR_EACH (platform, platforms)
        if (text_starts(normal_platform(*platform), text_format("%s/", normal)))
            return *platform;
    return NULL;
}

// `docker save` lists every platform of an image, but holds only those that were pulled.
static const char *find_default_platform(ImageManifests manifests, Strings platforms) {
    Strings present = {0};
    FOR_EACH (manifest, manifests)
        if (manifest->platform && !manifest->lack)
            strings_add_unique(&present, manifest->platform);
    if (present.count == 1)
        return present.items[0];
    if (platforms.count == 1)
        return platforms.items[0];
    return find_fitting_platform(platforms, machine_cpu());
}

static void note_platform_choice(const char *chosen, Strings platforms, const char *path,
                                 Diagnostics *diags) {
    Strings others = {0};
    FOR_EACH (platform, platforms)
        if (!text_equal(normal_platform(*platform), normal_platform(chosen)))
            VEC_PUSH(others, *platform);
    Diagnostic *note = NULL;
    if (others.count > 0) {
        note = diag_add(diags, "image-platform", "judged for %s; it also lists %s", chosen,
                        strings_sentence(others, "and", MOST_PLATFORMS_NAMED));
        note->fix = "choose another with --platform";
    } else if (!find_fitting_platform(platforms, machine_cpu())) {
        note = diag_add(diags, "image-platform", "it is for %s, and this machine is %s", chosen,
                        normal_platform(machine_cpu()));
    }
    if (note)
        note->place = path;
}

ImageManifests platform_choose(ImageManifests manifests, const char *wanted, const char *path,
                               Diagnostics *diags) {
    Strings platforms = {0};
    FOR_EACH (manifest, manifests)
        if (manifest->platform)
            strings_add_unique(&platforms, manifest->platform);
    if (platforms.count == 0)
        return manifests;
    const char *chosen = wanted ? find_fitting_platform(platforms, wanted)
                                : find_default_platform(manifests, platforms);
    ImageManifests fitting = {0};
    if (!chosen) {
        const char *message = text_format("it has no image for %s, but for %s",
                                          normal_platform(text_or(wanted, machine_cpu())),
                                          strings_sentence(platforms, "and", MOST_PLATFORMS_NAMED));
        diag_bad_input(diags, path, message, "name one of those with --platform");
        return fitting;
    }
    note_platform_choice(chosen, platforms, path, diags);
    FOR_EACH (manifest, manifests) {
        if (!manifest->platform ||
            text_equal(normal_platform(manifest->platform), normal_platform(chosen)))
            VEC_PUSH(fitting, *manifest);
    }
    return fitting;
}
