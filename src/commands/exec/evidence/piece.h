// One part of a build's GPU code, with its verdict for each group.
#pragma once

#include "core/model/toolkit.h"
#include "core/plan/outcome.h"

typedef enum {
    PIECE_WRITTEN,    // a file that the command wrote
    PIECE_INSTALLED,  // a file of a Python package that it installed
    PIECE_UP_TO_DATE, // a file that it left as it was
    PIECE_WATCHED,    // a compile whose output was not found
    PIECE_CONFIGURED, // a compile that is yet to run
} PieceKind;

typedef struct {
    const char *name; // for people
    PieceKind kind;
    Targets targets;
    Outcomes outcomes;      // in the fleet's order
    Version toolkit;        // the release that built it, where known
    const char *assumption; // on which the outcomes rest; optional
    bool is_per_target;     // cubins, PTX or modules, of which a program loads the one that fits
} Piece;

typedef VEC(Piece) Pieces;

// Judges a list of targets as the toolkit builds them.
Piece piece_of_compile(const char *source, PieceKind kind, Targets targets, const Toolkit *toolkit,
                       Fleet fleet);
// Those of `more` that are for one target each become one piece, since one of them that runs is
// enough.
void pieces_add_all(Pieces *pieces, Pieces more);
