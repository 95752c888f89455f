// The manifests of a Docker archive or an OCI layout: which images it holds, and of which layers.
#pragma once

#include "base/diag.h"
#include "read/scan/examined.h"

// The files of the archive or the folder, by their paths in it.
typedef struct {
    // NULL for one that is not there, or is neither JSON nor an archive.
    ExaminedFile *(*find)(void *state, const char *name);
    void *state;
} ImageParts;

typedef struct {
    const char *name;       // of the part
    uint64_t size;          // 0 where the manifest does not say
    const char *tar_digest; // SHA-256 of the unpacked archive, from the configuration; optional
} ImageLayer;

typedef struct {
    const char *tag;      // optional
    const char *platform; // such as linux/arm64/v8; NULL where it does not say
    Strings environment;
    VEC(ImageLayer) layers; // the lowest first
    const char *lack;       // why it cannot be read, such as a missing manifest; else NULL
} ImageManifest;

typedef VEC(ImageManifest) ImageManifests;

// The SHA-256 that a blob is named for, or NULL.
const char *digest_in_blob_name(const char *path);
// Whether the parts are those of an image, sound or not.
bool manifests_exist(const ImageParts *parts);
// One for each platform of each image. Signatures and attestations are left out.
bool manifests_read(const ImageParts *parts, ImageManifests *manifests, Fault *fault);

// The manifests of the wanted platform or, when that is NULL, of this machine's. An image that has
// only one is taken wherever it is for. The choice is noted, and a failure reported, at the path.
ImageManifests platform_choose(ImageManifests manifests, const char *wanted, const char *path,
                               Diagnostics *diags);
