#include "commands/exec/evidence/piece.h"

#include "base/map.h"
#include "os/path.h"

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

// What the files of one source have in common: "k_sm" for k_sm80.cubin and k_sm90a.ptx.
static const char *family_of(const Piece *piece) {
    char *name = text_copy(path_name(piece->name));
    char *ending = strrchr(name, '.');
    if (ending)
        *ending = '\0';
    Buffer family = {0};
    for (const char *c = name; *c; c++) {
        bool is_suffix = c > name && is_digit(c[-1]) && is_one_of(*c, "af");
        if (!is_digit(*c) && !is_suffix)
            buffer_add_char(&family, *c);
    }
    return buffer_text(&family);
}

// Files with unlike names may hold different kernels, and then each of them has to run.
static const char *assumption_on(Pieces alternatives, size_t group) {
    Map running = {0};
    FOR_EACH (piece, alternatives)
        if (outcome_runs(&piece->outcomes.items[group]))
            map_set(&running, family_of(piece), piece);
    FOR_EACH (piece, alternatives)
        if (running.count && !map_get(&running, family_of(piece)))
            return text_format("%s cannot run %s; assumed that the program loads one of the other "
                               "files in its place",
                               group_describe(piece->outcomes.items[group].group), piece->name);
    return NULL;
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
    for (size_t group = 0; group < all.outcomes.count && !all.assumption; group++)
        all.assumption = assumption_on(alternatives, group);
    for (size_t i = 1; i < alternatives.count; i++)
        add_alternative(&all, &alternatives.items[i]);
    if (alternatives.count > 1)
        all.name = text_format("%s (with %s)", all.name,
                               text_counted(alternatives.count - 1, "alternative"));
    VEC_PUSH(*pieces, all);
}
