// Tells a container that holds kernels from a stub, and learns which toolkit built the file.
#pragma once

#include "binary/container.h"
#include "binary/content_notes.h"

typedef enum { CONTENT_NONE, CONTENT_SOME, CONTENT_DAMAGED } Content;

// What cannot be looked into counts as holding kernels.
Content container_content(const Container *container, ContentNotes *notes, Damage *damage);
