// Output that came from other hosts: through pdsh, clush, dshbak or srun -l.
#pragma once

#include "commands/import/input.h"

typedef VEC(Remote *) Remotes;
typedef VEC(Input) Inputs;

// Takes the lines such as "gpu01: text" out of the input, and returns each host's as an input.
// A word before a colon is a host only where what follows shows that a GPU was asked about.
Inputs remote_outputs_take(Input *input, Remotes *remotes);
// Reads a host list between two rules, as clush -b and dshbak write it. Returns as a BlockReader.
size_t remote_heading_read(Input *input, size_t first, Remotes *remotes);
// A host that was asked and gave no report becomes an unresolved node.
void remotes_add_silent_hosts(Survey *survey, Remotes remotes);
