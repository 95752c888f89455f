#include "read/binary/fatbin/code_facts.h"

#include "base/text.h"
#include "os/bytes.h"
#include "read/binary/fatbin/unpack.h"

// Both lists of names start with an empty one, and then this.
#define FIRST_SECTION_NAME ".shstrtab"

enum { SYMBOL_ALIGNMENT = 8 };
// A kernel without a body takes a few hundred bytes, with its padding and any message.
enum { SHORTEST_LONG_KERNEL = 2 << 10 };

enum { REMEMBERED_PIECES = 32, PTX_START_SIZE = 4 << 20 };
// The ELF header of a cubin has had two layouts.
enum { OLD_LAYOUT_LAST_ABI = 7, OLD_LAYOUT_SPECIFIC = 0x800, NEW_LAYOUT_SHIFT = 8 };
enum { ARCHITECTURE_MASK = 0xff, OLD_LAYOUT_VIRTUAL_SHIFT = 16, NOTE_VIRTUAL_FIELD = 26 };
// The old layout gives the toolkit as 10 * major + minor.
enum { OLD_LAYOUT_FIRST_TOOLKIT = 90, OLD_LAYOUT_LAST_TOOLKIT = 129 };
enum { TOOLKIT_NOTE_SIZE = 1024 };

// Each of the readers takes one item, and is false when the bytes end within it.
static bool read_cubin_start_header(CubinStart *start, const unsigned char *bytes, size_t size) {
    static const char FIRST_NAMES[] = "\0" FIRST_SECTION_NAME;
    if (size < ELF_HEADER_SIZE + sizeof FIRST_NAMES)
        return false;
    start->is_unfamiliar = memcmp(bytes + ELF_HEADER_SIZE, FIRST_NAMES, sizeof FIRST_NAMES) != 0;
    start->at = ELF_HEADER_SIZE + sizeof FIRST_NAMES;
    start->part = PART_SECTION_NAMES;
    return true;
}

// The names of the symbols end where the zeros of the first symbol begin.
static bool read_cubin_start_name(CubinStart *start, const unsigned char *bytes, size_t size) {
    const char *name = (const char *)bytes + start->at;
    const char *end = memchr(name, '\0', size - start->at);
    if (!end)
        return false;
    if (start->part == PART_SYMBOL_NAMES && name == end) {
        start->symbol_names_end = start->at;
        start->at = (start->at + SYMBOL_ALIGNMENT - 1) / SYMBOL_ALIGNMENT * SYMBOL_ALIGNMENT;
        start->part = PART_SYMBOLS;
        return true;
    }
    if (start->part == PART_SECTION_NAMES && text_starts(name, ".text."))
        VEC_PUSH(start->functions, start->at + strlen(".text."));
    if (start->part == PART_SECTION_NAMES && text_equal(name, FIRST_SECTION_NAME)) {
        start->symbol_names = start->at - 1;
        start->part = PART_SYMBOL_NAMES;
    }
    start->at += (size_t)(end - name) + 1;
    return true;
}

static bool is_long_kernel(const unsigned char *symbol) {
    return (symbol[SYMBOL_INFO] & SYMBOL_TYPE_MASK) == SYMBOL_TYPE_FUNCTION &&
           (symbol[SYMBOL_OTHER] & SYMBOL_IS_KERNEL) &&
           read_u64(symbol + SYMBOL_BYTE_COUNT) >= SHORTEST_LONG_KERNEL;
}

// Nothing gives the count of the symbols, so they end at what does not point to a name's start.
static bool read_cubin_start_symbol(CubinStart *start, const unsigned char *bytes, size_t size) {
    if (start->at + SYMBOL_SIZE > size)
        return false;
    const unsigned char *symbol = bytes + start->at;
    size_t name = start->symbol_names + read_u32(symbol + SYMBOL_NAME);
    if (name >= start->symbol_names_end || (name > start->symbol_names && bytes[name - 1]))
        start->part = PART_REST;
    else if (is_long_kernel(symbol))
        VEC_PUSH(start->long_kernels, name);
    if (start->long_kernels.count > start->functions.count)
        start->is_unfamiliar = true;
    start->at += SYMBOL_SIZE;
    return true;
}

static bool read_cubin_start_item(CubinStart *start, const unsigned char *bytes, size_t size) {
    if (start->part == PART_HEADER)
        return read_cubin_start_header(start, bytes, size);
    if (start->part == PART_SYMBOLS)
        return read_cubin_start_symbol(start, bytes, size);
    return read_cubin_start_name(start, bytes, size);
}

bool cubin_start_read(CubinStart *start, const unsigned char *bytes, size_t size, CubinPart goal) {
    while (!start->is_unfamiliar && start->part < goal)
        if (!read_cubin_start_item(start, bytes, size))
            return false;
    return !start->is_unfamiliar;
}

// One code in an entry.
typedef struct {
    FatbinEntry entry;
    CodeSpan place;
    CodeKind kind;
} EntryPiece;

// A large library repeats a few small entries thousands of times, so their facts are kept.
typedef struct {
    EntryPiece piece;
    CodeFacts facts;
    unsigned char packed[LARGEST_STUB];
} RememberedFacts;

static RememberedFacts recent_facts[REMEMBERED_PIECES];

static bool facts_of_cubin(Blob image, CodeFacts *facts) {
    ElfFile cubin;
    Damage damage;
    bool ok = elf_open(&cubin, image, &damage);
    if (ok)
        *facts = cubin_facts(&cubin);
    elf_close(&cubin);
    return ok;
}

static bool facts_of_ptx(Blob image, CodeFacts *facts) {
    bool is_long = image.size > PTX_START_SIZE;
    if (is_long)
        image.size = PTX_START_SIZE;
    char *text = (char *)blob_load(image);
    bool ok = text && ptx_facts(text, facts);
    free(text);
    if (is_long)
        facts->has_content = true;
    return ok;
}

bool code_facts_of_image(Blob image, CodeKind kind, CodeFacts *facts) {
    return kind == CODE_PTX ? facts_of_ptx(image, facts) : facts_of_cubin(image, facts);
}

static bool is_same_piece(const EntryPiece *a, const EntryPiece *b) {
    if (a->kind != b->kind || a->entry.kind != b->entry.kind)
        return false;
    if (a->place.offset != b->place.offset || a->place.size != b->place.size)
        return false;
    return a->entry.packing == b->entry.packing && a->entry.packed.size == b->entry.packed.size &&
           a->entry.unpacked_size == b->entry.unpacked_size;
}

static bool recall_facts(const EntryPiece *piece, const unsigned char *packed, CodeFacts *facts) {
    for (size_t i = 0; i < REMEMBERED_PIECES; i++) {
        const RememberedFacts *seen = &recent_facts[i];
        if (is_same_piece(&seen->piece, piece) &&
            memcmp(seen->packed, packed, piece->entry.packed.size) == 0) {
            *facts = seen->facts;
            return true;
        }
    }
    return false;
}

static void remember_facts(const EntryPiece *piece, const unsigned char *packed, CodeFacts facts) {
    static size_t next;
    recent_facts[next].piece = *piece;
    recent_facts[next].facts = facts;
    memcpy(recent_facts[next].packed, packed, piece->entry.packed.size);
    next = (next + 1) % REMEMBERED_PIECES;
}

// Tile IR is not decoded, but the names of its kernels stand in it as plain text.
static CodeFacts facts_of_tile_ir(const unsigned char *bytes, size_t size) {
    bool has_kernel = !bytes_find(bytes, size, TILE_PLACEHOLDER, strlen(TILE_PLACEHOLDER));
    return (CodeFacts){.has_content = has_kernel, .has_kernel = has_kernel};
}

static bool facts_of_unpacked(const EntryPiece *piece, const unsigned char *bytes,
                              CodeFacts *facts) {
    if (piece->entry.kind == ENTRY_TILE_IR) {
        *facts = facts_of_tile_ir(bytes, piece->place.size);
        return true;
    }
    Blob image = blob_in_memory(bytes + piece->place.offset, piece->place.size);
    return code_facts_of_image(image, piece->kind, facts);
}

static bool read_piece_facts(const EntryPiece *piece, CodeFacts *facts) {
    Unpacker unpacker = {0};
    const unsigned char *bytes = unpack_whole(&unpacker, &piece->entry);
    bool ok = bytes && facts_of_unpacked(piece, bytes, facts);
    unpacker_release(&unpacker);
    return ok;
}

bool code_facts_in_container(const Container *container, size_t index, CodeFacts *facts) {
    EntryPiece piece = {*container_entry_of(container, index), container->places[index],
                        container->codes[index].target.kind};
    size_t size = piece.entry.packed.size;
    if (size == 0 || size > LARGEST_STUB)
        return read_piece_facts(&piece, facts);
    unsigned char packed[LARGEST_STUB];
    if (!blob_read(piece.entry.packed, 0, packed, size))
        return false;
    if (recall_facts(&piece, packed, facts))
        return true;
    piece.entry.packed = blob_in_memory(packed, size);
    if (!read_piece_facts(&piece, facts))
        return false;
    remember_facts(&piece, packed, *facts);
    return true;
}

static void read_cubin_header(const ElfFile *cubin, CodeFacts *facts) {
    Target *target = &facts->code.target;
    if (cubin->abi_version > OLD_LAYOUT_LAST_ABI) {
        target->cc =
            capability_from_number((int)(cubin->flags >> NEW_LAYOUT_SHIFT & ARCHITECTURE_MASK));
        return;
    }
    target->cc = capability_from_number((int)(cubin->flags & ARCHITECTURE_MASK));
    facts->built_from =
        capability_from_number((int)(cubin->flags >> OLD_LAYOUT_VIRTUAL_SHIFT & ARCHITECTURE_MASK));
    if (cubin->flags & OLD_LAYOUT_SPECIFIC)
        target->variant = VARIANT_SPECIFIC;
    if (cubin->version >= OLD_LAYOUT_FIRST_TOOLKIT && cubin->version <= OLD_LAYOUT_LAST_TOOLKIT)
        facts->toolkit = (Version){(int)cubin->version / 10, (int)cubin->version % 10};
}

// The note holds ptxas's version and options. Since 13.0, nothing else in a cubin shows its suffix.
static void read_toolkit_note(Blob note, CodeFacts *facts) {
    char text[TOOLKIT_NOTE_SIZE + 1];
    size_t size = blob_read_some(note, 0, text, TOOLKIT_NOTE_SIZE);
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\0')
            text[i] = ' ';
    text[size] = '\0';

    const char *release = text_past(text, "release ");
    if (release)
        version_scan(&release, &facts->toolkit);
    const char *number = text_past(text, "-arch sm_");
    Target named;
    if (!number || !target_scan(&number, &named))
        return;
    if (capability_compare(named.cc, facts->code.target.cc) == 0)
        facts->code.target = named;
}

// In the new layout a note gives it, which CUDA 13 renamed.
static void read_virtual_architecture(const ElfFile *cubin, CodeFacts *facts) {
    const ElfSection *note = elf_find_section(cubin, ".note.nv.cuinfo");
    if (!note)
        note = elf_find_section(cubin, ".note.nv.cuver");
    unsigned char field[sizeof(uint16_t)];
    if (note && blob_read(note->bytes, NOTE_VIRTUAL_FIELD, field, sizeof field))
        facts->built_from = capability_from_number(read_u16(field));
}

static bool holds_variables(const char *section_name) {
    return text_starts(section_name, ".nv.global") || text_equal(section_name, ".nv.constant3");
}

CodeFacts cubin_facts(const ElfFile *cubin) {
    CodeFacts facts = {0};
    read_cubin_header(cubin, &facts);
    read_virtual_architecture(cubin, &facts);
    FOR_EACH (section, cubin->sections) {
        if (text_starts(section->name, ".text."))
            facts.has_kernel = true;
        if (facts.has_kernel || holds_variables(section->name))
            facts.has_content = true;
    }
    if (elf_find_section(cubin, ".text." TILE_PLACEHOLDER)) {
        facts.has_kernel = false;
        facts.has_content = false;
    }
    const ElfSection *note = elf_find_section(cubin, ".note.nv.tkinfo");
    if (note)
        read_toolkit_note(note->bytes, &facts);
    return facts;
}

// What follows the directive where a line starts with it, or NULL.
static const char *after_directive(const char *text, const char *directive) {
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, BLANKS);
        const char *rest = text_after(line, directive);
        if (rest)
            return rest + strspn(rest, " \t");
    }
    return NULL;
}

static bool declares_anything(const char *text) {
    static const char *const directives[] = {".entry", ".func", ".global", ".const"};
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (strstr(text, directives[i]))
            return true;
    return false;
}

bool ptx_facts(const char *text, CodeFacts *facts) {
    *facts = (CodeFacts){.has_content = declares_anything(text),
                         .has_kernel = strstr(text, ".entry") != NULL};
    const char *version = after_directive(text, ".version");
    if (!version || !version_scan(&version, &facts->code.ptx))
        return false;
    const char *target = after_directive(text, ".target");
    if (!target)
        return false;
    const char *number = text_after(target, "sm_");
    if (!number || !target_scan(&number, &facts->code.target))
        return false;
    facts->code.target.kind = CODE_PTX;
    return true;
}
