// Facts about this computer.
#pragma once

const char *machine_host_name(void);
// As Linux spells it: "x86_64" or "aarch64".
const char *machine_cpu(void);
// Readies the heap for a process that allocates much and then ends, where the system allows it.
void machine_expect_heavy_allocation(void);
