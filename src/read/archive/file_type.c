#include "read/archive/file_type.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "os/bytes.h"
#include "os/path.h"
#include "read/archive/zip_layout.h"
#include "read/binary/kind.h"

enum { ENDING_COLUMN_ROLE, ENDING_COLUMN_ENDINGS, ENDING_COLUMNS };

static const char *const ENDING_ROLES[ENDING_COUNT] = {
    [ENDING_SOURCE] = "source",     [ENDING_DATA] = "data",
    [ENDING_ZIP] = "zip",           [ENDING_PACKAGE] = "package",
    [ENDING_TAR] = "tar",           [ENDING_COMPRESSION] = "compression",
    [ENDING_CODE] = "code",         [ENDING_LIBRARY] = "library",
    [ENDING_GPU_CODE] = "gpu-code",
};

static Strings endings_by_role[ENDING_COUNT];

static void load_endings(void) {
    Rows rows = embedded_table("data/file-endings.tsv", ENDING_COLUMNS);
    FOR_EACH (row, rows) {
        for (Ending role = 0; role < ENDING_COUNT; role++) {
            if (text_equal(row->items[ENDING_COLUMN_ROLE], ENDING_ROLES[role]))
                strings_add_all(&endings_by_role[role],
                                text_words(row->items[ENDING_COLUMN_ENDINGS], " "));
        }
    }
}

static bool has_ending(const char *name, Ending role) {
    static bool loaded;
    arena_load_once(&loaded, load_endings);
    const char *dot = strrchr(name, '.');
    if (!dot)
        return false;
    FOR_EACH (ending, endings_by_role[role])
        if (text_equal_nocase(dot, *ending))
            return true;
    return false;
}

Ending ending_of(const char *name) {
    for (Ending role = 0; role < ENDING_COUNT; role++)
        if (has_ending(name, role))
            return role;
    return ENDING_UNKNOWN;
}

bool name_is_of_source(const char *name) {
    return has_ending(name, ENDING_SOURCE);
}

bool name_is_of_library(const char *name) {
    const char *version = strstr(path_name(name), ".so.");
    return has_ending(name, ENDING_LIBRARY) ||
           (version && text_is_made_of(version + strlen(".so"), DIGITS "."));
}

const char *name_without_compression(const char *name) {
    if (!has_ending(name, ENDING_COMPRESSION))
        return name;
    return text_slice(name, (size_t)(strrchr(name, '.') - name));
}

bool name_is_of_archive(const char *name) {
    const char *inner = name_without_compression(name);
    return has_ending(inner, ENDING_TAR) || has_ending(inner, ENDING_PACKAGE);
}

// Whether it is the name of a library, an object or an archive, compressed or not.
static bool name_promises_code(const char *name) {
    const char *inner = name_without_compression(name);
    return name_is_of_archive(inner) || has_ending(inner, ENDING_CODE) ||
           has_ending(inner, ENDING_LIBRARY) || has_ending(inner, ENDING_GPU_CODE) ||
           has_ending(inner, ENDING_ZIP) || strstr(path_name(inner), ".so.");
}

bool name_is_of_packed_code(const char *name) {
    if (!has_ending(name, ENDING_COMPRESSION))
        return has_ending(name, ENDING_TAR) && !text_ends_nocase(name, ".tar");
    return name_promises_code(name);
}

// Such as app.gz and image-1.2.gz, which may hold anything.
static bool name_tells_only_compression(const char *name) {
    if (!has_ending(name, ENDING_COMPRESSION))
        return false;
    const char *dot = strrchr(path_name(name_without_compression(name)), '.');
    return !dot || is_digit(dot[1]);
}

typedef struct {
    size_t offset;
    const char *bytes;
    size_t size;
} FileMagic;

#define FILE_MAGIC(offset, bytes)                                                                  \
    { offset, bytes, sizeof(bytes) - 1 }

typedef struct {
    FileMagic magic;
    const char *what;
    const char *fix;
} ClosedFormat;

const char RUN_INSIDE_SIF[] = "run gpuarch inside it with that line, naming your GPUs for GPUS";
static const char UNPACK_IT[] = "unpack it, and check the folder";
static const char INSTALL_IT[] = "install it into a folder, and check that";

static const ClosedFormat closed_formats[] = {
    {FILE_MAGIC(0, "!<thin>\n"), "a thin archive only names its objects", "check those objects"},
    {FILE_MAGIC(32, "SIF_MAGIC"), "it is a SIF image", RUN_INSIDE_SIF},
    {FILE_MAGIC(0, "hsqs"), "it is a squashfs image",
     "unpack it with unsquashfs, and check the folder"},
    {FILE_MAGIC(8, "AI\2"), "it is an AppImage",
     "unpack it with --appimage-extract, and check that"},
    {FILE_MAGIC(0, "7z\xbc\xaf\x27\x1c"), "it is a 7-Zip archive", UNPACK_IT},
    {FILE_MAGIC(0, "Rar!\x1a\7"), "it is a RAR archive", UNPACK_IT},
    {FILE_MAGIC(0, "MSCF\0\0\0\0"), "it is a cabinet file", UNPACK_IT},
    {FILE_MAGIC(0, "QFI\xfb"), "it is a QCOW disk image", "mount it, and check the folder"},
    {FILE_MAGIC(10, "# This script was generated using Makeself"), "it is a Makeself installer",
     INSTALL_IT},
    {FILE_MAGIC(12, "# Created by constructor"), "it is a conda installer", INSTALL_IT},
};

// These count only where a compressed file would be opened.
static const ClosedFormat closed_compressions[] = {
    {FILE_MAGIC(0, "\4\x22\x4d\x18"), "it is compressed with LZ4", UNPACK_IT},
    {FILE_MAGIC(0, "LZIP"), "it is compressed with lzip", UNPACK_IT},
    {FILE_MAGIC(0, "\x1f\x9d"), "it is compressed with compress", UNPACK_IT},
};

// This counts only under the name of a library or an archive, since most such files are data.
static const ClosedFormat LFS_POINTER = {FILE_MAGIC(0, "version https://git-lfs."),
                                         "it is a Git LFS pointer, and not the file itself",
                                         "fetch the file with `git lfs pull`"};

static const FileMagic compression_magics[] = {
    FILE_MAGIC(0, "\x1f\x8b\x08"),     // gzip
    FILE_MAGIC(0, "\x28\xb5\x2f\xfd"), // zstd
    FILE_MAGIC(1, "\x2a\x4d\x18"),     // zstd, starting with a frame to skip
    FILE_MAGIC(0, "\xfd\x37zXZ\0"),    // xz
    FILE_MAGIC(0, "\x5d\0\0\x80\0"),   // LZMA, as xz writes it by default
    FILE_MAGIC(4, "1AY&SY"),           // bzip2
};

static const FileMagic AR_START = FILE_MAGIC(0, "!<arch>\n");
static const FileMagic DEB_START = FILE_MAGIC(0, "!<arch>\ndebian-binary");
static const FileMagic RPM_START = FILE_MAGIC(0, "\xed\xab\xee\xdb");
static const FileMagic CPIO_START = FILE_MAGIC(0, "07070");
static const FileMagic SCRIPT_START = FILE_MAGIC(0, "#!");
static const FileMagic ZIP_MEMBER = FILE_MAGIC(0, LOCAL_SIGNATURE);

static bool has_magic(const Contents *contents, FileMagic magic) {
    return contents->start_size >= magic.offset + magic.size &&
           memcmp(contents->start + magic.offset, magic.bytes, magic.size) == 0;
}

static const ClosedFormat *find_closed_format(const Contents *contents, const ClosedFormat *formats,
                                              size_t count) {
    for (size_t i = 0; i < count; i++)
        if (has_magic(contents, formats[i].magic))
            return &formats[i];
    return NULL;
}

static FileType type_of_compression(const Contents *contents) {
    for (size_t i = 0; i < COUNT_OF(compression_magics); i++)
        if (has_magic(contents, compression_magics[i]))
            return TYPE_COMPRESSED;
    if (find_closed_format(contents, closed_compressions, COUNT_OF(closed_compressions)))
        return TYPE_CLOSED;
    return TYPE_OTHER;
}

// Every record of a ZIP archive starts with these letters and two control characters.
static bool starts_as_zip(const Contents *contents) {
    return contents->start_size > 2 && memcmp(contents->start, "PK", 2) == 0 &&
           contents->start[2] < ' ';
}

// A Python application in one file is a line for the shell and then a ZIP archive.
static bool is_zip_behind_script(const Contents *contents) {
    return has_magic(contents, SCRIPT_START) &&
           bytes_find(contents->start, contents->start_size, ZIP_MEMBER.bytes, ZIP_MEMBER.size);
}

// The oldest tar archives have no magic, but each header holds the sum of its bytes, in octal.
static bool starts_as_tar(const Contents *contents) {
    enum { HEADER_SIZE = 512, CHECKSUM_OFFSET = 148, CHECKSUM_SIZE = 8, OCTAL = 8 };
    static const FileMagic USTAR = FILE_MAGIC(257, "ustar");
    char field[CHECKSUM_SIZE + 1] = "";
    memcpy(field, contents->start + CHECKSUM_OFFSET, CHECKSUM_SIZE);
    if (!text_is_made_of(field, " 01234567"))
        return false;
    if (has_magic(contents, USTAR))
        return true;
    unsigned long sum = ' ' * CHECKSUM_SIZE;
    for (size_t i = 0; i < HEADER_SIZE; i++)
        if (i < CHECKSUM_OFFSET || i >= CHECKSUM_OFFSET + CHECKSUM_SIZE)
            sum += contents->start[i];
    return strtoul(field, NULL, OCTAL) == sum;
}

static bool starts_as_empty_tar(const Contents *contents) {
    return contents->start_size == CONTENTS_START_SIZE &&
           bytes_are_zeros(contents->start, CONTENTS_START_SIZE);
}

// PyTorch's checkpoints start with data.pkl and NumPy's with an array, whatever they are called.
static bool first_member_is_data(const Contents *contents) {
    size_t size = read_u16(contents->start + LOCAL_NAME_SIZE);
    size = size_min(size, sizeof contents->start - LOCAL_SIZE);
    return ending_of(text_slice((const char *)contents->start + LOCAL_SIZE, size)) == ENDING_DATA;
}

static FileType type_of_zip(const Contents *contents, const char *name) {
    if (text_ends(name, ".conda"))
        return TYPE_CONDA;
    Ending ending = ending_of(name);
    if (ending == ENDING_ZIP || ending == ENDING_PACKAGE)
        return TYPE_ZIP;
    if (ending == ENDING_DATA || !has_magic(contents, ZIP_MEMBER) || first_member_is_data(contents))
        return TYPE_OTHER;
    return TYPE_ZIP;
}

static FileType type_of_compressed_member(const Contents *contents, const char *name) {
    FileType type = type_of_compression(contents);
    if (type == TYPE_OTHER || name_is_of_packed_code(name) || ending_of(name) == ENDING_TAR)
        return type;
    if (type == TYPE_COMPRESSED && name_tells_only_compression(name))
        return TYPE_COMPRESSED_UNTOLD;
    return TYPE_OTHER;
}

FileType type_of_member(const Contents *contents, const char *name) {
    if (starts_as_tar(contents))
        return TYPE_TAR;
    if (has_magic(contents, DEB_START))
        return TYPE_DEB;
    if (has_magic(contents, AR_START))
        return TYPE_STATIC_ARCHIVE;
    if (has_magic(contents, RPM_START))
        return TYPE_COMPRESSED;
    if (find_closed_format(contents, closed_formats, COUNT_OF(closed_formats)))
        return TYPE_CLOSED;
    if (binary_kind(contents->start, contents->start_size, name) != BINARY_NONE)
        return TYPE_BINARY;
    if (text_ends(name, ".whl") || is_zip_behind_script(contents))
        return TYPE_ZIP;
    if (has_magic(contents, LFS_POINTER.magic) && name_promises_code(name))
        return TYPE_CLOSED;
    if (starts_as_zip(contents))
        return type_of_zip(contents, name);
    if (has_magic(contents, CPIO_START) && (text_ends(name, ".cpio") || text_ends(name, ".rpm")))
        return TYPE_CPIO;
    return type_of_compressed_member(contents, name);
}

FileType type_of_named_file(const Contents *contents, const char *name) {
    enum { CPIO_HEADER_DIGITS = 76 };
    FileType type = type_of_member(contents, name);
    if (type != TYPE_OTHER && type != TYPE_COMPRESSED_UNTOLD)
        return type;
    if (starts_as_zip(contents))
        return TYPE_ZIP;
    if (starts_as_empty_tar(contents) && name_is_of_archive(name))
        return TYPE_TAR;
    const char *header = text_slice((const char *)contents->start, CPIO_HEADER_DIGITS);
    if (has_magic(contents, CPIO_START) &&
        strspn(header, DIGITS "abcdefABCDEFX") > CPIO_START.size * 2)
        return TYPE_CPIO;
    return type_of_compression(contents);
}

FileType type_of_image_part(const Contents *contents, const char *name) {
    if (starts_as_empty_tar(contents))
        return TYPE_TAR;
    FileType type = type_of_member(contents, name);
    if (type != TYPE_OTHER && type != TYPE_COMPRESSED_UNTOLD)
        return type;
    return type_of_compression(contents);
}

bool member_is_plain_data(const Contents *contents, const char *name) {
    return type_of_member(contents, name) == TYPE_OTHER && !name_promises_code(name);
}

void explain_closed_file(const Contents *contents, Fault *fault) {
    const ClosedFormat *format =
        find_closed_format(contents, closed_formats, COUNT_OF(closed_formats));
    if (has_magic(contents, LFS_POINTER.magic))
        format = &LFS_POINTER;
    if (!format)
        format = find_closed_format(contents, closed_compressions, COUNT_OF(closed_compressions));
    fault_set(fault, FAULT_NOT_OPENED, text_format("not opened: %s", format->what), format->fix);
}

// These have the name of a library on purpose, and hold no GPU code.
static bool stands_for_library(const Contents *contents) {
    static const FileMagic marks[] = {
        FILE_MAGIC(0, "\xcf\xfa\xed\xfe"), // a library for macOS
        FILE_MAGIC(0, "\xca\xfe\xba\xbe"), // the same for several processors
        FILE_MAGIC(0, "\0\5\x16\7"),       // the attributes that macOS packs beside a file
        FILE_MAGIC(0, "/*"),               // a script for the linker
        FILE_MAGIC(0, "INPUT"),
        FILE_MAGIC(0, "GROUP"),
        FILE_MAGIC(0, "OUTPUT_FORMAT"),
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (has_magic(contents, marks[i]))
            return true;
    // A ZIP archive keeps a link as a file that holds the name of its target.
    const char *text = text_slice((const char *)contents->start, contents->start_size);
    return contents->size == strlen(text) && name_is_of_library(text);
}

void explain_misnamed_file(const Contents *contents, const char *name, Fault *fault) {
    bool is_library = name_is_of_library(name);
    if (!(is_library || has_ending(name, ENDING_GPU_CODE)) || stands_for_library(contents))
        return;
    const char *promised = is_library ? "a library" : "GPU code";
    if (contents->start_size > 0 && bytes_are_zeros(contents->start, contents->start_size)) {
        fault_damaged_at(fault, blob_in_memory("", 0), 0,
                         text_format("it is named as %s, but starts with zeros", promised));
        return;
    }
    const char *what = contents->start_size ? "is of no known kind" : "is empty";
    fault_set(fault, FAULT_NOT_OPENED,
              text_format("not opened: it is named as %s, but %s", promised, what),
              "if it should hold code, build or download it again");
}
