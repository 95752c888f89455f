// Finds the word that a user meant to type.
#include "base/text.h"

enum { LONGEST_COMPARED = 47, LONGEST_SHORT_WORD = 4, SLIPS_IN_SHORT_WORD = 1, SLIPS_IN_WORD = 2 };

// Edits that turn one word into the other, a swap of neighbours counting as one.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a);
    size_t columns = strlen(b);
    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return LONGEST_COMPARED;
    // cost[i][j] is the distance between the first i letters of a and the first j of b.
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        cost[i][0] = i;
    for (size_t j = 0; j <= columns; j++)
        cost[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            size_t best = size_min(cost[i - 1][j], cost[i][j - 1]) + 1;
            if (a[i - 1] == b[j - 1])
                best = size_min(best, cost[i - 1][j - 1]);
            else
                best = size_min(best, cost[i - 1][j - 1] + 1);
            bool is_swap = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (is_swap)
                best = size_min(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_closest(const char *word, Strings choices) {
    size_t most_slips = SLIPS_IN_WORD;
    if (strlen(word) <= LONGEST_SHORT_WORD)
        most_slips = SLIPS_IN_SHORT_WORD;
    const char *lower = text_lower(word);
    const char *best = NULL;
    size_t best_distance = most_slips + 1;
    FOR_EACH (choice, choices) {
        size_t distance = edit_distance(lower, *choice);
        if (distance < best_distance) {
            best = *choice;
            best_distance = distance;
        }
    }
    return best;
}
