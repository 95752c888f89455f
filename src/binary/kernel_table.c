#include "binary/kernel_table.h"

#include "base/arena.h"

void kernel_table_set(KernelTable *table, const char *name, size_t column, Body body) {
    unsigned char *bodies = map_get(&table->bodies_by_name, name);
    if (!bodies) {
        bodies = arena_alloc(table->columns);
        KernelRow row = {text_copy(name), bodies};
        VEC_PUSH(table->rows, row);
        map_set(&table->bodies_by_name, row.name, bodies);
    }
    bodies[column] = (unsigned char)body;
}
