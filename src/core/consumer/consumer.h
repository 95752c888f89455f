// A consumer is whatever reads a list of architectures: nvcc, CMake, PyTorch, or one project.
// Each has a file here with its reader, its writer, what it accepts and which nvcc it takes.
#pragma once

#include "core/model/toolkit.h"

// The orders in which builds look for nvcc. SEARCH_ON_PATH is that of a plain `nvcc` in a shell.
typedef enum { SEARCH_AS_CMAKE, SEARCH_AS_TORCH, SEARCH_ON_PATH } NvccSearch;

// How much say a list has over PTX.
typedef enum {
    PTX_RULE_FREE,       // Any PTX can be asked for.
    PTX_RULE_WITH_CUBIN, // PTX comes only with the cubin of the same target.

    // Under the other rules a list has no say. It is written as cubins, and the build makes ...
    PTX_RULE_EACH,    // ... PTX as well, for each entry.
    PTX_RULE_HIGHEST, // ... PTX as well, for the highest entry.
    PTX_RULE_NONE,    // ... no PTX that can be counted on.
    PTX_RULE_ONLY,    // ... PTX in place of the cubins.
    PTX_RULE_SPLIT,   // ... only PTX for some kernels, and only cubins for the rest.
} PtxRule;

// A list that is written as one entry for each architecture; see entry_list.h.
typedef struct Notation Notation;

// The consumer builds the target `to` when its list says `from`.
typedef struct {
    Target from;
    Target to;
} Promotion;

typedef VEC(Promotion) Promotions;

// A target is compiled from a virtual architecture, which decides the features that it has.
typedef struct {
    Target target;
    Target from;
} Origin;

typedef VEC(Origin) Origins;

// What a consumer makes of a typed list.
typedef struct {
    Targets targets;
    Origins origins;     // For the targets whose virtual architecture the list names.
    Strings faults;      // What the consumer would reject, or what makes the list unfit.
    const char *keyword; // A word such as native or all that stands for targets, or NULL.
} ArchList;

// Most spellings have one entry for the cubin and the PTX of an architecture together.
typedef struct {
    Target target; // As a cubin.
    bool has_cubin;
    bool has_ptx;
} Entry;

// A zeroed one accepts every target, and can neither read nor write.
typedef struct Consumer Consumer;
struct Consumer {
    const char *id;   // On the command line, in JSON and in data/: "cudaarchs".
    const char *name; // In messages: "CMake".
    NvccSearch nvcc;
    PtxRule ptx;
    bool takes_one;           // A list has a single entry.
    bool needs_own_cubin;     // Its code is tuned to that entry, so PTX does not count.
    bool builds_alternatives; // It may build a module for each entry, and load the one that suits.
    Targets lone_targets;     // Its build fails where a list has one of these beside another entry.
    Variant preferred;        // The variant to plan for where the user has not chosen one.
    Promotions promotions;    // Each holds where the toolkit can build its result.
    Version builds_all_from;  // From this toolkit on, it builds nvcc's `all` whatever the list is.
    const Notation *notation;

    // The Python package whose release decides what is accepted, or NULL; and that release.
    const char *package;
    Version release;

    void (*read)(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                 ArchList *list);
    // A list is its spelled entries between separators, unless the consumer has a writer. Neither
    // way drops or changes a target that the consumer accepts.
    const char *(*spell)(Entry entry);
    const char *separator;
    const char *(*write)(const Consumer *consumer, Targets targets);
    // Optional: without it, every target is accepted.
    bool (*accepts)(const Consumer *consumer, Target target);
    // Optional: what would make a refused target acceptable, or NULL where nothing would.
    const char *(*remedy)(const Consumer *consumer, Target refused);
};

extern const Consumer CONSUMER_NVCC;
extern const Consumer CONSUMER_CMAKE;
extern const Consumer CONSUMER_TORCH_EXTENSION;
extern const Consumer CONSUMER_TORCH_CMAKE;
extern const Consumer CONSUMER_CLANG;
extern const Consumer CONSUMER_BAZEL;
extern const Consumer CONSUMER_XLA;
extern const Consumer CONSUMER_CUPY;
extern const Consumer CONSUMER_NAMES;
extern const Consumer CONSUMER_NUMBERS;
extern const Consumer CONSUMER_DOTTED;

// The targets of the result are those that the consumer would build.
ArchList consumer_read(const Consumer *consumer, const char *text, const Toolkit *toolkit);
const char *consumer_write(const Consumer *consumer, Targets targets);
bool consumer_accepts(const Consumer *consumer, Target target);
// The target that the consumer builds for this entry.
Target consumer_promote(const Consumer *consumer, const Toolkit *toolkit, Target entry);
// All that the consumer builds from a list, with the PTX that it adds by itself.
Targets consumer_builds(const Consumer *consumer, const Toolkit *toolkit, Targets listed);
// Whether the consumer, and not its list, decides which PTX is built.
bool consumer_decides_ptx(const Consumer *consumer);
// Whether the compiler builds no PTX for this consumer, whatever the list says.
bool consumer_loses_ptx(const Consumer *consumer, const Toolkit *toolkit);
// Whether some of its kernels never get a cubin.
bool consumer_needs_ptx(const Consumer *consumer);
// Whether some plan for nvcc would not suit this consumer.
bool consumer_has_limits(const Consumer *consumer);
// What to tell someone who needs a target that the consumer refuses.
const char *consumer_remedy(const Consumer *consumer, Target refused);
// The consumer as this release of its package has it. An unknown release stands for any.
Consumer consumer_at_release(const Consumer *consumer, Version release);

// Whether the tables under data/ cover this release of PyTorch.
bool torch_is_known(Version release);

typedef VEC(const Consumer *) Consumers;

// The general ones, and then the projects that can be given a list.
Consumers consumers_all(void);
// Returns NULL where no consumer or project has this id.
const Consumer *consumer_find(const char *id);
