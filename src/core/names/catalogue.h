// From a GPU's name, cloud instance type or PCI id to its capability. It never guesses.
#pragma once

#include "base/text.h"
#include "core/model/capability.h"
#include "core/model/fleet.h"
#include "core/names/gpu_name.h"

// What `import` calls a GPU that its input does not name. A host list follows, and never resolves.
#define UNKNOWN_GPU_PREFIX "unknown@"

typedef struct {
    const char *name;
    Capability cc;
} Model;

typedef VEC(Model) Models;

typedef enum { NAME_UNKNOWN, NAME_RESOLVED, NAME_AMBIGUOUS, NAME_FOREIGN } NameOutcome;

typedef struct {
    NameOutcome outcome;
    Capability cc;     // when resolved
    Models candidates; // one for each capability that the name may mean; none when it may mean any
    bool vague;        // it names a generation, not a model
} Resolution;

// Takes a name that is known to mean a GPU.
Resolution catalogue_resolve(const char *name);
// Takes a word that may mean anything, such as a Slurm feature: only a plain model name counts.
Resolution catalogue_resolve_word(const char *word);
// Adds a model that the name may mean, unless one of that capability is there already.
void resolution_add(Resolution *resolution, Model model);
// Whether the name could mean a GPU of this capability.
bool resolution_allows(const Resolution *resolution, Capability cc);
// Whether its candidates are few enough to list.
bool resolution_is_narrow(const Resolution *resolution);
// "Quadro RTX 6000 (7.5) or RTX 6000 Ada (8.9)"
const char *resolution_candidates_text(const Resolution *resolution);
// The model that is a typing slip away, or NULL.
const char *catalogue_suggest(const char *name);
bool catalogue_find_pci(unsigned device_id, Model *model);
// Whether both name a known model number, and not the same one.
bool catalogue_names_differ(const char *a, const char *b);

// A row of data/gpus.tsv with its name taken apart. That is done only for the rows that a lookup
// considers, which keeps a run short.
typedef struct {
    Model model;
    GpuName name;
} Match;

typedef VEC(Match) Matches;

Matches catalogue_rows_all_parsed(void);

// Which of NVIDIA's product lines a GPU is of: the rows of data/product-lines.tsv.

typedef struct {
    Strings brands; // none where the line is not known
    bool takes_forward_driver;
    const char *processor; // such as "arm64"; NULL where machines of any kind have the card
} ProductLine;

// A group that names no model has a zeroed one.
ProductLine product_line_of(const Group *group);
