#pragma once

#include "import/books.h"

// Gives each block of the lines to the reader that recognises it, and enters the rest in the books.
void blocks_read(Input *input, Books *books);
