// A consumer is whatever reads a list of architectures: nvcc, CMake, PyTorch, or one project.
// Each has a file here with its reader, its writer, what it accepts and which nvcc it takes.
#pragma once

#include "model/toolkit.h"

// The two orders in which builds look for nvcc.
typedef enum { SEARCH_AS_CMAKE, SEARCH_AS_TORCH } NvccSearch;

// How much say a list has over PTX.
typedef enum {
    PTX_RULE_FREE,       // Any PTX can be asked for.
    PTX_RULE_WITH_CUBIN, // PTX comes only with the cubin of the same target.
} PtxRule;

// What a consumer makes of a typed list.
typedef struct {
    Targets targets;
    Strings faults;      // What the consumer would reject, or what makes the list unfit.
    const char *keyword; // A word such as native or all that stands for targets, or NULL.
} ArchList;

// A zeroed one accepts every target, and can neither read nor write.
typedef struct Consumer Consumer;
struct Consumer {
    const char *id;   // On the command line, in JSON and in data/: "cudaarchs".
    const char *name; // In messages: "CMake".
    NvccSearch nvcc;
    PtxRule ptx;

    // The Python package whose release decides what is accepted, or NULL; and that release.
    const char *package;
    Version release;

    void (*read)(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                 ArchList *list);
    // The writer drops and changes no target that the consumer accepts.
    const char *(*write)(const Consumer *consumer, Targets targets);
    // Optional: without it, every target is accepted.
    bool (*accepts)(const Consumer *consumer, const Toolkit *toolkit, Target target);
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

ArchList consumer_read(const Consumer *consumer, const char *text, const Toolkit *toolkit);
const char *consumer_write(const Consumer *consumer, Targets targets);
// Whether the consumer takes the target when it builds with this toolkit.
bool consumer_accepts(const Consumer *consumer, const Toolkit *toolkit, Target target);
// Whether some plan for nvcc would not suit this consumer.
bool consumer_has_limits(const Consumer *consumer);
// What to tell someone who needs a target that the consumer refuses.
const char *consumer_remedy(const Consumer *consumer, Target refused);
// The consumer as this release of its package has it. An unknown release stands for any.
Consumer consumer_at_release(const Consumer *consumer, Version release);
