#pragma once

#include "import/table_rows.h"

// Tells the columns of sinfo's rows by what they hold. All kinds must be unknown at first.
void sinfo_tell_columns(Table *table);
