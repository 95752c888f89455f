#pragma once

#include "binary/blob.h"
#include "binary/kind.h"

// Whether the file carries an Authenticode signature, which any change to it would break. The
// signature itself is not verified.
bool binary_is_signed(Blob file, BinaryKind kind);
