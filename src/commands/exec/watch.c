#include "commands/exec/watch.h"

#include "base/arena.h"
#include "base/map.h"
#include "core/consumer/nvcc_args.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/compiles/options_files.h"

enum { LARGEST_LOG = 1 << 30 };
enum { SOURCE, PHASE, INPUTS, OUTPUT, ARCH, TOOL, MILLISECONDS, UNIT, COLUMN_COUNT };

static const char VARIABLE[] = "NVCC_APPEND_FLAGS";
static const char SEPARATOR[] = " , ";

static bool is_timed_already(void) {
    Arguments arguments = nvcc_args_split(options_files_expand_with_variables((Strings){0}, "."));
    FOR_EACH (argument, arguments)
        if (text_is_among(argument->name, "-time --time"))
            return true;
    return false;
}

// sccache does not cache a call with --time, and nvcc takes no quotes in the variable.
const char *watch_start(void) {
    const char *folder = path_absolute(folder_for_temporaries());
    if (is_timed_already() || path_find_program("sccache") || strpbrk(folder, BLANKS "\"'"))
        return NULL;
    const char *path = file_create_unique(path_join(folder, "gpuarch-watch-"));
    if (!path)
        return NULL;
    Buffer flags = {0};
    buffer_add(&flags, text_or(env_get(VARIABLE), ""));
    buffer_add_item(&flags, " ", text_format("--time=%s", path));
    env_set(VARIABLE, buffer_text(&flags));
    return path;
}

// A file that one step wrote, and that a later step may take in.
typedef struct {
    WatchedCompile compile;
    bool is_taken_in;
} Product;

typedef struct {
    VEC(Product *) products;
    Map by_output;
    Map awaiting_object; // a source -> its fat binary, which the host compiler is yet to take in
} Reader;

static Strings split_row(const char *line) {
    Strings cells = {0};
    for (const char *end = strstr(line, SEPARATOR); end; end = strstr(line, SEPARATOR)) {
        VEC_PUSH(cells, text_trim(text_slice(line, (size_t)(end - line))));
        line = end + strlen(SEPARATOR);
    }
    VEC_PUSH(cells, text_trim(line));
    return cells;
}

static Product *add_product(Reader *reader, const char *source, const char *output,
                            Targets targets) {
    Product *product = arena_alloc(sizeof *product);
    product->compile = (WatchedCompile){source, output, targets};
    VEC_PUSH(reader->products, product);
    map_set(&reader->by_output, output, product);
    return product;
}

// The products among a step's inputs, which are then no results in their own right.
static Targets take_in(Reader *reader, const char *inputs) {
    Targets targets = {0};
    Strings names = text_words(inputs, " ");
    VEC_PUSH(names, inputs);
    FOR_EACH (name, names) {
        Product *product = map_get(&reader->by_output, *name);
        if (!product)
            continue;
        product->is_taken_in = true;
        FOR_EACH (target, product->compile.targets)
            targets_add(&targets, *target);
    }
    return targets;
}

// An object that nvcc wrote for itself lives on in what the same call links.
static void follow_link(Reader *reader, Strings row) {
    Strings inputs = text_words(row.items[INPUTS], " ");
    FOR_EACH (input, inputs) {
        Product *product = map_get(&reader->by_output, *input);
        if (product && strstr(*input, "tmpxft_"))
            product->compile.output = row.items[OUTPUT];
    }
}

static void follow_host_compile(Reader *reader, Strings row) {
    Product *product = map_get(&reader->awaiting_object, row.items[SOURCE]);
    if (!product || !*row.items[ARCH])
        return;
    product->compile.output = row.items[OUTPUT];
    map_set(&reader->by_output, row.items[OUTPUT], product);
    map_set(&reader->awaiting_object, row.items[SOURCE], NULL);
}

static void read_row(Reader *reader, Strings row) {
    const char *phase = row.items[PHASE];
    Target target;
    if (text_is_among(phase, "cicc ptxas") && target_parse(row.items[ARCH], &target)) {
        take_in(reader, row.items[INPUTS]);
        Targets targets = {0};
        targets_add(&targets, target);
        add_product(reader, row.items[SOURCE], row.items[OUTPUT], targets);
    } else if (text_equal(phase, "fatbinary")) {
        Targets targets = take_in(reader, row.items[INPUTS]);
        if (!targets.count)
            return;
        Product *product = add_product(reader, row.items[SOURCE], row.items[OUTPUT], targets);
        // LTO code is not judged before its device link.
        product->is_taken_in = strstr(row.items[INPUTS], ".ltoir") != NULL;
        map_set(&reader->awaiting_object, row.items[SOURCE], product);
    } else if (strstr(phase, "(compiling)")) {
        follow_host_compile(reader, row);
    } else if (strstr(phase, "(linking)") || text_equal(phase, "ar")) {
        follow_link(reader, row);
    }
}

// A file of nvcc's own that nothing took in is what a failed compile leaves.
static bool is_result(const Product *product) {
    const WatchedCompile *compile = &product->compile;
    return !product->is_taken_in && !strstr(compile->output, "tmpxft_") &&
           !path_is_of_probe(compile->source) && !path_is_of_probe(compile->output);
}

WatchedCompiles watch_read(const char *text) {
    Reader reader = {0};
    Strings lines = text_words(text, "\r\n");
    FOR_EACH (line, lines) {
        Strings row = split_row(*line);
        // --dryrun writes the same rows, but its steps take no time.
        if (row.count == COLUMN_COUNT && !text_starts(row.items[MILLISECONDS], "0."))
            read_row(&reader, row);
    }
    WatchedCompiles compiles = {0};
    FOR_EACH (product, reader.products)
        if (is_result(*product))
            VEC_PUSH(compiles, (*product)->compile);
    return compiles;
}

WatchedCompiles watch_finish(const char *path) {
    Buffer text = {0};
    file_read(path, LARGEST_LOG, &text);
    path_remove(path);
    return watch_read(buffer_text(&text));
}
