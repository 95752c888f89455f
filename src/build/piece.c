#include "build/piece.h"

Piece piece_of_compile(const char *source, PieceKind kind, Targets targets, const Toolkit *toolkit,
                       Fleet fleet) {
    Piece piece = {.name = source, .kind = kind, .targets = targets, .toolkit = toolkit->version};
    FOR_EACH (group, fleet)
        VEC_PUSH(piece.outcomes, outcome_of_targets(targets, toolkit->version, group));
    return piece;
}

// For each group, the best of the files counts.
static void add_alternative(Piece *all, const Piece *one) {
    FOR_EACH (target, one->targets)
        targets_add(&all->targets, *target);
    for (size_t g = 0; g < all->outcomes.count; g++)
        if (one->outcomes.items[g].judgement.verdict < all->outcomes.items[g].judgement.verdict)
            all->outcomes.items[g] = one->outcomes.items[g];
}

void pieces_add_all(Pieces *pieces, Pieces more) {
    Pieces alternatives = {0};
    FOR_EACH (piece, more) {
        if (piece->is_per_target)
            VEC_PUSH(alternatives, *piece);
        else
            VEC_PUSH(*pieces, *piece);
    }
    if (!alternatives.count)
        return;
    Piece all = alternatives.items[0];
    for (size_t i = 1; i < alternatives.count; i++)
        add_alternative(&all, &alternatives.items[i]);
    if (alternatives.count > 1)
        all.name = text_format("%s (with %s)", all.name,
                               text_counted(alternatives.count - 1, "alternative"));
    VEC_PUSH(*pieces, all);
}
