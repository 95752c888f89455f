// The account of one input: what became of the lines that no reader used.
#pragma once

#include "commands/import/input.h"

typedef struct {
    const char *place;
    const char *text;
    bool is_failure; // it stands where a machine should have listed its GPUs
} UnreadLine;

typedef struct {
    size_t nodes_before; // that the survey had from earlier inputs
    bool has_content;
    bool has_used_line;
    VEC(UnreadLine) unread; // the first few that speak of a GPU, or of a failure
    size_t unread_count;
    size_t idle_count;
    const char *hint; // what is wrong with a known format that cannot be used; optional
    const char *hint_place;
} Books;

// Enters lines that the readers have finished with.
void books_enter(Books *books, const Input *input);
// Reports the lines that speak of a GPU, or that nothing in the input was recognised.
void books_close(const Books *books, Survey *survey, const char *input_name);
// Sums up the books of all inputs.
void books_summarise(Survey *survey);
