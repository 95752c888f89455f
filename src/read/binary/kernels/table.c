#include "read/binary/kernels/table.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "read/binary/host/elf_file.h"

enum { SECTION_PLAIN_RELOCATIONS = 9, PLAIN_RELOCATION_SIZE = 16 };
enum { CALL_CALLER = 0, CALL_CALLEE = 4, CALL_SIZE = 8 };
#define ENTRY_DIRECTIVE ".entry"
enum { OPERATION_COLUMN_EFFECT, OPERATION_COLUMN_NAMES, OPERATION_COLUMNS };
enum { LONGEST_OPERATION = 31 };

void kernel_table_set(KernelTable *table, const char *name, size_t column, KernelBody body) {
    unsigned char *bodies = map_get(&table->bodies_by_name, name);
    if (!bodies) {
        bodies = arena_alloc(table->columns);
        KernelRow row = {text_copy(name), bodies};
        VEC_PUSH(table->rows, row);
        map_set(&table->bodies_by_name, row.name, bodies);
    }
    bodies[column] = (unsigned char)body;
}

// The kernels of a cubin. Each is a marked symbol, with a section of code to itself.

typedef struct {
    ElfFile elf;
    const unsigned char *symbols;
    size_t symbol_count;
    Blob names;
    KernelTraces *calls; // of what each section calls; NULL until they are needed
} OpenCubin;

static const char *symbol_name(const OpenCubin *cubin, size_t index) {
    if (index >= cubin->symbol_count)
        return "";
    uint32_t offset = read_u32(cubin->symbols + index * SYMBOL_SIZE + SYMBOL_NAME);
    return offset >= cubin->names.size ? "" : (const char *)blob_bytes(cubin->names) + offset;
}

static size_t symbol_section(const OpenCubin *cubin, size_t index) {
    if (index >= cubin->symbol_count)
        return 0;
    return read_u16(cubin->symbols + index * SYMBOL_SIZE + SYMBOL_SECTION);
}

static bool is_function(const OpenCubin *cubin, size_t index) {
    if (index >= cubin->symbol_count)
        return false;
    unsigned info = cubin->symbols[index * SYMBOL_SIZE + SYMBOL_INFO];
    return (info & SYMBOL_TYPE_MASK) == SYMBOL_TYPE_FUNCTION;
}

// A function in the caller's own section is read along with the caller.
static void note_call(OpenCubin *cubin, size_t caller_section, size_t callee) {
    if (caller_section >= cubin->elf.sections.count || !is_function(cubin, callee) ||
        symbol_section(cubin, callee) == caller_section)
        return;
    traces_add(&cubin->calls[caller_section], effect_of_calling(symbol_name(cubin, callee)));
}

static void note_relocations(OpenCubin *cubin, const ElfSection *section, size_t relocation_size) {
    const unsigned char *bytes = blob_bytes(section->bytes);
    for (size_t at = 0; at + relocation_size <= section->bytes.size; at += relocation_size)
        note_call(cubin, section->info, read_u32(bytes + at + RELOCATION_SYMBOL));
}

static void note_call_graph(OpenCubin *cubin, const ElfSection *section) {
    const unsigned char *bytes = blob_bytes(section->bytes);
    for (size_t at = 0; at + CALL_SIZE <= section->bytes.size; at += CALL_SIZE)
        note_call(cubin, symbol_section(cubin, read_u32(bytes + at + CALL_CALLER)),
                  read_u32(bytes + at + CALL_CALLEE));
}

// Some toolkits show a call as a relocation in the caller, and others in a table of all calls.
static void find_calls(OpenCubin *cubin) {
    cubin->calls = arena_array(cubin->elf.sections.count, sizeof(KernelTraces));
    uint64_t read = 0;
    FOR_EACH (section, cubin->elf.sections) {
        // Only sections that overlap could add up to more than the file.
        if (read > cubin->elf.file.size)
            return;
        if (section->type == SECTION_RELOCATIONS)
            note_relocations(cubin, section, RELOCATION_SIZE);
        else if (section->type == SECTION_PLAIN_RELOCATIONS)
            note_relocations(cubin, section, PLAIN_RELOCATION_SIZE);
        else if (text_equal(section->name, ".nv.callgraph"))
            note_call_graph(cubin, section);
        else
            continue;
        read += section->bytes.size;
    }
}

static KernelBody body_in_section(OpenCubin *cubin, size_t section,
                                  const InstructionEncoding *encoding) {
    if (!encoding || section >= cubin->elf.sections.count)
        return BODY_UNKNOWN;
    Blob code = cubin->elf.sections.items[section].bytes;
    RunEnd end = machine_code_run(encoding, code);
    if (end == RUN_GOES_ON)
        return BODY_UNKNOWN;
    if (end == RUN_OTHER && machine_code_has_breakpoints(encoding, code))
        return BODY_TRAPS;
    KernelTraces traces = machine_code_traces(encoding, code);
    if (traces.stores && end != RUN_CALLS)
        return body_of(end, traces);

    if (!cubin->calls)
        find_calls(cubin);
    KernelTraces calls = cubin->calls[section];
    if (end == RUN_CALLS && calls.traps)
        return BODY_TRAPS;
    traces.prints |= calls.prints;
    traces.traps |= calls.traps;
    traces.hides_more |= calls.hides_more;
    return body_of(end, traces);
}

static bool find_symbols(OpenCubin *cubin) {
    Blob symbols;
    if (!elf_find_symbols(&cubin->elf, &symbols, &cubin->names))
        return false;
    cubin->symbols = blob_bytes(symbols);
    cubin->symbol_count = symbols.size / SYMBOL_SIZE;
    return cubin->names.size > 0 && blob_bytes(cubin->names)[cubin->names.size - 1] == '\0';
}

static bool add_kernels(KernelTable *table, size_t column, OpenCubin *cubin, Capability cc) {
    const InstructionEncoding *encoding = encoding_of(cc);
    uint64_t name_bytes = 0;
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        const unsigned char *symbol = cubin->symbols + i * SYMBOL_SIZE;
        size_t section = symbol_section(cubin, i);
        if (!is_function(cubin, i) || !(symbol[SYMBOL_OTHER] & SYMBOL_IS_KERNEL) || section == 0)
            continue;
        // Only names that overlap could add up to more than the file.
        const char *name = symbol_name(cubin, i);
        name_bytes += strlen(name);
        if (name_bytes > cubin->elf.file.size)
            return false;
        kernel_table_set(table, name, column, body_in_section(cubin, section, encoding));
    }
    return true;
}

bool kernel_table_add_cubin(KernelTable *table, size_t column, Blob cubin, Capability cc) {
    OpenCubin opened = {0};
    Damage damage;
    bool ok = elf_open(&opened.elf, cubin, &damage) && find_symbols(&opened) &&
              add_kernels(table, column, &opened, cc);
    elf_close(&opened.elf);
    return ok;
}

// The kernels of a piece of PTX: ".entry NAME (PARAMETERS) { STATEMENTS }".

static bool is_ptx_name_character(char c) {
    return is_alphanumeric(c) || is_one_of(c, "_$%");
}

static size_t ptx_name_length(const char *text) {
    size_t length = 0;
    while (is_ptx_name_character(text[length]))
        length++;
    return length;
}

static const char *end_of_ptx_line(const char *text) {
    return text_find_or_end(text, '\n');
}

static const char *end_of_comment(const char *text) {
    if (text_starts(text, "//"))
        return end_of_ptx_line(text);
    const char *end = strstr(text, "*/");
    return end ? end + strlen("*/") : text + strlen(text);
}

static bool starts_comment(const char *text) {
    return text[0] == '/' && is_one_of(text[1], "/*");
}

// Passes over blanks, comments, labels, the braces of inner blocks, and line information.
static const char *next_statement(const char *text) {
    while (true) {
        text += strspn(text, BLANKS "{");
        size_t name = ptx_name_length(text);
        if (starts_comment(text))
            text = end_of_comment(text);
        else if (text_starts(text, ".loc") && is_one_of(text[strlen(".loc")], BLANKS))
            text = end_of_ptx_line(text);
        else if (name && text[name] == ':')
            text += name + 1;
        else
            return text;
    }
}

static Map effects_by_operation;

static void load_operations(void) {
    Rows rows = embedded_table("data/ptx-operations.tsv", OPERATION_COLUMNS);
    FOR_EACH (row, rows) {
        InstructionEffect *effect = arena_alloc(sizeof *effect);
        *effect = effect_named(row->items[OPERATION_COLUMN_EFFECT]);
        Strings operations = text_words(row->items[OPERATION_COLUMN_NAMES], " ");
        FOR_EACH (operation, operations)
            map_set(&effects_by_operation, *operation, effect);
    }
}

// NULL when the table lacks it.
static const InstructionEffect *find_operation(const char *start, size_t length) {
    static bool loaded;
    arena_load_once(&loaded, load_operations);
    char operation[LONGEST_OPERATION + 1];
    if (length > LONGEST_OPERATION)
        return NULL;
    memcpy(operation, start, length);
    operation[length] = '\0';
    return map_get(&effects_by_operation, operation);
}

static const char *skip_ptx_blanks(const char *text) {
    return text + strspn(text, BLANKS);
}

// "call.uni (RESULT), NAME, (ARGUMENTS);", where the result is optional.
static InstructionEffect effect_of_call(const char *statement) {
    const char *callee = skip_ptx_blanks(statement + strcspn(statement, BLANKS "(;"));
    if (*callee == '(') {
        callee += strcspn(callee, ");");
        callee += strspn(callee, BLANKS "),");
    }
    return effect_of_calling(text_slice(callee, ptx_name_length(callee)));
}

static InstructionEffect effect_of_operation(const char *statement) {
    size_t length = ptx_name_length(statement);
    const InstructionEffect *effect = NULL;
    if (statement[length] == '.')
        effect = find_operation(statement, length + 1 + ptx_name_length(statement + length + 1));
    if (!effect)
        effect = find_operation(statement, length);
    if (!effect)
        return EFFECT_WORK;
    if (*effect == EFFECT_CALL)
        return effect_of_call(statement);
    return *effect;
}

static void add_statement(StraightRun *run, KernelTraces *traces, const char *statement) {
    if (*statement == '.')
        return; // a declaration
    if (*statement == '@') {
        run_step(run, EFFECT_BRANCH); // whatever it does, it may not happen
        statement = skip_ptx_blanks(statement + strcspn(statement, BLANKS ";"));
    }
    InstructionEffect effect = effect_of_operation(statement);
    run_step(run, effect);
    traces_add(traces, effect);
}

static size_t count_openings(const char *from, const char *to) {
    size_t count = 0;
    while (from < to) {
        if (starts_comment(from)) {
            from = end_of_comment(from);
            continue;
        }
        if (*from == '{')
            count++;
        from++;
    }
    return count;
}

// The cursor is at the body's opening brace, and is left where the walk stopped.
static KernelBody walk_body(const char **cursor) {
    StraightRun run = {0};
    KernelTraces traces = {0};
    size_t depth = 0;
    while (run.end == RUN_GOES_ON || !traces.stores) {
        const char *statement = next_statement(*cursor);
        depth += count_openings(*cursor, statement);
        *cursor = statement;
        if (*statement == '\0')
            return BODY_UNKNOWN;
        if (*statement == '}') {
            *cursor = statement + 1;
            if (--depth == 0)
                break;
            continue;
        }
        add_statement(&run, &traces, statement);
        *cursor = text_find_or_end(statement, ';');
        if (**cursor)
            (*cursor)++;
    }
    run_step(&run, EFFECT_EXIT);
    return body_of(run.end, traces);
}

// The cursor is just past the directive. A kernel that is only declared has no body.
static void add_kernel(KernelTable *table, size_t column, const char **cursor) {
    const char *name = skip_ptx_blanks(*cursor);
    size_t length = ptx_name_length(name);
    *cursor = name + strcspn(name, "{;");
    if (length && **cursor == '{')
        kernel_table_set(table, text_slice(name, length), column, walk_body(cursor));
}

// Whether only blanks and other directives, such as .visible, stand before it on its line.
static bool is_in_declaration(const char *directive, const char *earliest) {
    const char *start = directive;
    while (start > earliest && (is_letter(start[-1]) || is_one_of(start[-1], ". \t")))
        start--;
    return start == earliest || is_one_of(start[-1], "\n\r;}");
}

bool kernel_table_add_ptx(KernelTable *table, size_t column, Blob ptx) {
    char *text = (char *)blob_load(ptx);
    if (!text)
        return false;
    const char *cursor = text;
    const char *directive;
    while ((directive = strstr(cursor, ENTRY_DIRECTIVE))) {
        bool declares = is_in_declaration(directive, cursor);
        cursor = directive + strlen(ENTRY_DIRECTIVE);
        if (declares && is_one_of(*cursor, BLANKS))
            add_kernel(table, column, &cursor);
    }
    free(text);
    return true;
}
