#include "read/packages/compilers.h"

#include "base/arena.h"
#include "os/bytes.h"
#include "os/path.h"
#include "read/binary/host/elf_file.h"
#include "read/binary/host/pe_file.h"
#include "read/packages/library.h"

// Every one of NVIDIA's compilers holds this, and PTX repeats it in a comment.
#define RELEASE_BANNER "Cuda compilation tools, release "
#define NVRTC_OWN_TEXT "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"

enum { CONSTANTS_BLOCK = 64 << 10, LONGEST_CONSTANT = 64 };
enum { FIRST_MAJOR_IN_NAMES = 9, LAST_MAJOR_IN_NAMES = 89 };

// The others, such as cuFFT and cuSOLVER, are numbered in ways of their own.
static const char *const LIBRARIES_NAMED_BY_MAJOR[] = {"cudart", "cublas", "cublasLt", "nvrtc",
                                                       "nvJitLink"};

static const char *const COMPILER_TITLES[] = {
    [CUDA_TOOL_NVRTC] = "NVRTC",
    [CUDA_TOOL_NVJITLINK] = "nvJitLink",
    [CUDA_TOOL_PTXAS] = "ptxas",
    [CUDA_TOOL_NVCC] = "nvcc",
};

const char *compiler_title(CudaTool kind) {
    return COMPILER_TITLES[kind];
}

CudaTool compiler_titled(const char *title) {
    for (size_t kind = CUDA_TOOL_NVRTC; kind < COUNT_OF(COMPILER_TITLES); kind++)
        if (text_equal_nocase(title, COMPILER_TITLES[kind]))
            return (CudaTool)kind;
    return CUDA_TOOL_NONE;
}

// Whether this is how auditwheel and delvewheel end the names of their copies: "-8e20a9c9".
static bool is_hash_of_copy(const char *text) {
    return text[0] == '-' && strspn(text + 1, DIGITS "abcdef") >= 8;
}

// Reads libnvrtc.so.12, libnvrtc-8e20a9c9.so.12.9.86, nvrtc64_120_0.dll and nvJitLink_120_0.dll.
static bool read_major_after(const char *rest, int *major) {
    if (is_hash_of_copy(rest))
        rest = text_find_or_end(rest, '.');
    const char *number = text_after(rest, ".so.");
    if (!number && strstr(rest, ".dll"))
        number = text_or(text_after(rest, "64_"), text_after(rest, "_"));
    if (!number || !text_scan_number(&number, major))
        return false;
    if (*major > LAST_MAJOR_IN_NAMES)
        *major /= 10;
    return *major >= FIRST_MAJOR_IN_NAMES && *major <= LAST_MAJOR_IN_NAMES;
}

// The name of the result is NULL for any other file.
static VersionedLibrary versioned_library_of(const char *file_name) {
    const char *stem = text_or(text_after(file_name, "lib"), file_name);
    for (size_t i = 0; i < COUNT_OF(LIBRARIES_NAMED_BY_MAJOR); i++) {
        VersionedLibrary library = {.name = LIBRARIES_NAMED_BY_MAJOR[i]};
        const char *rest = text_after(stem, library.name);
        if (rest && read_major_after(rest, &library.major))
            return library;
    }
    return (VersionedLibrary){0};
}

static void add_wanted_library(CudaTies *ties, const char *file_name) {
    VersionedLibrary library = versioned_library_of(file_name);
    if (!library.name)
        return;
    FOR_EACH (known, ties->wanted)
        if (known->major == library.major && text_equal(known->name, library.name))
            return;
    VEC_PUSH(ties->wanted, library);
}

static CudaTool compiler_by_name(const char *name, VersionedLibrary identity) {
    if (identity.name)
        return compiler_titled(identity.name);
    if (text_is_among(name, "nvcc nvcc.exe"))
        return CUDA_TOOL_NVCC;
    if (text_is_among(name, "ptxas ptxas.exe ptxas-blackwell ptxas-blackwell.exe"))
        return CUDA_TOOL_PTXAS;
    return CUDA_TOOL_NONE;
}

// `text` is one of the file's constants, from the start of the mark that was looked for.
typedef void ConstantReader(CudaTies *ties, const char *text);

static void read_release_banner(CudaTies *ties, const char *text) {
    const char *number = text + strlen(RELEASE_BANNER);
    if (!version_known(ties->release))
        version_scan(&number, &ties->release);
}

static void read_nvrtc_call(CudaTies *ties, const char *text) {
    ties->takes_ptx |= text_equal(text, "nvrtcGetPTX");
    ties->takes_cubins |= text_is_among(text, "nvrtcGetCUBIN nvrtcGetLTOIR");
}

static void read_nvrtc_inside(CudaTies *ties, const char *text) {
    (void)text;
    ties->compiler = CUDA_TOOL_NVRTC;
}

typedef struct {
    const char *text;
    ConstantReader *read;
} ConstantMark;

// Each list ends with a zeroed mark. Every mark costs a pass over the constants, and a short one
// costs most.
static const ConstantMark MARKS_OF_COMPILER[] = {{RELEASE_BANNER, read_release_banner}, {0}};
static const ConstantMark MARKS_OF_CALLS[] = {{"nvrtcGet", read_nvrtc_call}, {0}};
static const ConstantMark MARKS_OF_ELF_USER[] = {
    {NVRTC_OWN_TEXT, read_nvrtc_inside},
    {"nvrtcGet", read_nvrtc_call},
    {"libcublas", add_wanted_library},
    {"libnvrtc.so", add_wanted_library},
    {0},
};
static const ConstantMark MARKS_OF_PE_USER[] = {
    {NVRTC_OWN_TEXT, read_nvrtc_inside},
    {"nvrtcGet", read_nvrtc_call},
    {"cublas64_", add_wanted_library},
    {"nvrtc64_", add_wanted_library},
    {0},
};

// What starts past CONSTANTS_BLOCK is left for the next block, which overlaps this one.
static void search_block_for_mark(CudaTies *ties, const char *block, size_t size,
                                  const ConstantMark *mark) {
    for (size_t start = 0; start < size; start++) {
        const char *found = bytes_find(block + start, size - start, mark->text, strlen(mark->text));
        if (!found || found >= block + CONSTANTS_BLOCK)
            return;
        start = (size_t)(found - block);
        char text[LONGEST_CONSTANT + 1] = {0};
        memcpy(text, found, size_min(size - start, LONGEST_CONSTANT));
        bool is_inside_sentence = start > 0 && found[-1] == ' ';
        if (!is_inside_sentence)
            mark->read(ties, text);
    }
}

// The search ends once a compiler's release is known.
static void search_constants(CudaTies *ties, Blob constants, const ConstantMark *marks) {
    char block[CONSTANTS_BLOCK + LONGEST_CONSTANT];
    for (uint64_t offset = 0; offset < constants.size; offset += CONSTANTS_BLOCK) {
        uint64_t hole = blob_hole_at(constants, offset);
        if (hole >= constants.size - offset || version_known(ties->release))
            return;
        offset += hole;
        size_t size = blob_read_some(constants, offset, block, sizeof block);
        for (const ConstantMark *mark = marks; mark->text; mark++)
            search_block_for_mark(ties, block, size, mark);
    }
}

static void search_elf_section(CudaTies *ties, Blob file, const char *name,
                               const ConstantMark *marks) {
    ElfFile elf;
    Damage damage;
    if (elf_open(&elf, file, &damage) && elf.is_supported) {
        const ElfSection *section = elf_find_section(&elf, name);
        if (section)
            search_constants(ties, section->bytes, marks);
    }
    elf_close(&elf);
}

// The names of imported functions are among a PE file's constants.
static void search_pe_constants(CudaTies *ties, Blob file, const ConstantMark *marks) {
    PeFile pe;
    Damage damage;
    if (pe_open_image(&pe, file, &damage)) {
        FOR_EACH (section, pe.sections)
            if (text_is_among(section->name, ".rdata .idata"))
                search_constants(ties, section->bytes, marks);
    }
    pe_close(&pe);
}

static bool wants_nvrtc(const CudaTies *ties) {
    FOR_EACH (library, ties->wanted)
        if (text_equal(library->name, "nvrtc"))
            return true;
    return false;
}

// Only a file with GPU code is searched for what it opens by name. To search every file would take
// longer than all the rest of a scan.
static void read_use_of_cuda(CudaTies *ties, Blob file, BinaryKind kind, bool holds_gpu_code) {
    if (kind == BINARY_PE) {
        if (holds_gpu_code || wants_nvrtc(ties))
            search_pe_constants(ties, file, MARKS_OF_PE_USER);
        return;
    }
    if (wants_nvrtc(ties))
        search_elf_section(ties, file, ".dynstr", MARKS_OF_CALLS);
    if (holds_gpu_code)
        search_elf_section(ties, file, ".rodata", MARKS_OF_ELF_USER);
}

const CudaTies *cuda_ties_read(Blob file, BinaryKind kind, const char *name, const Linkage *linkage,
                               bool holds_gpu_code) {
    if (!linkage)
        return NULL;
    CudaTies ties = {.identity = versioned_library_of(text_or(linkage->soname, path_name(name)))};
    ties.compiler = compiler_by_name(path_name(name), ties.identity);
    FOR_EACH (needed, linkage->needed)
        add_wanted_library(&ties, *needed);

    // The constants of NVIDIA's and PyTorch's libraries are large, and hold nothing that is asked.
    if (!ties.compiler && !ties.identity.name && !library_find(name))
        read_use_of_cuda(&ties, file, kind, holds_gpu_code);
    if (ties.compiler && kind == BINARY_PE)
        search_pe_constants(&ties, file, MARKS_OF_COMPILER);
    else if (ties.compiler)
        search_elf_section(&ties, file, ".rodata", MARKS_OF_COMPILER);

    if (!ties.compiler && !ties.identity.name && !ties.wanted.count && !ties.takes_ptx &&
        !ties.takes_cubins)
        return NULL;
    CudaTies *kept = arena_alloc(sizeof *kept);
    *kept = ties;
    return kept;
}
