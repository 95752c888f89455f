// Shared by the libraries that stand in for hardware and faults. They are loaded by the real
// loader. FAKE_GPUS lists the cards as "name|major.minor;...". Built with -DLACKING, each lacks a
// symbol.
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#endif

typedef struct {
    char name[96];
    int major, minor, index;
} Card;

enum { MOST_CARDS = 16 };

static inline const char *setting(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value ? value : fallback;
}

static inline int number_setting(const char *name, const char *fallback) {
    return (int)strtol(setting(name, fallback), NULL, 10);
}

static inline int is_set_to(const char *name, const char *value) {
    return strcmp(setting(name, ""), value) == 0;
}

static inline int read_cards(Card *cards) {
    int count = 0;
    for (const char *text = setting("FAKE_GPUS", ""); *text && count < MOST_CARDS; count++) {
        char *end;
        size_t size = strcspn(text, "|");
        cards[count] = (Card){.index = count};
        snprintf(cards[count].name, sizeof cards[count].name, "%.*s", (int)size, text);
        cards[count].major = (int)strtol(text + size + 1, &end, 10);
        cards[count].minor = (int)strtol(end + 1, &end, 10);
        text = end + (*end == ';');
    }
    return count;
}

// As CUDA numbers them: the fastest first, then only those of CUDA_VISIBLE_DEVICES.
static inline int read_visible_cards(Card *visible) {
    Card cards[MOST_CARDS];
    int total = read_cards(cards), count = 0;
    for (int i = 1; i < total && !is_set_to("CUDA_DEVICE_ORDER", "PCI_BUS_ID"); i++) {
        if (cards[i].major > cards[0].major) {
            Card slower = cards[0];
            cards[0] = cards[i];
            cards[i] = slower;
        }
    }
    for (const char *text = setting("CUDA_VISIBLE_DEVICES", "0123456789"); *text; text++)
        if (*text >= '0' && *text < '0' + total && count < MOST_CARDS)
            visible[count++] = cards[*text - '0'];
    return count;
}

#ifdef _WIN32
static inline void hang(void) {
    Sleep(INFINITE);
}

static inline void crash(void) {
    RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
}
#else
static inline void hang(void) {
    signal(SIGTERM, SIG_IGN);
    fork(); // a second process, which must not be left behind either
    for (;;)
        pause();
}

static inline void crash(void) {
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}
#endif

// Acts out the fault that the variable names. A number is an error code, which is returned.
static inline int act_out(const char *variable) {
    puts("ERROR: a library's chatter, sm_13");
    fflush(stdout);
    if (is_set_to(variable, "hang"))
        hang();
    if (is_set_to(variable, "crash"))
        crash();
    if (is_set_to(variable, "exit"))
        _exit(0);
    return number_setting(variable, "0");
}
