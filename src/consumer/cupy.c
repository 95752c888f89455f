// CuPy's own build: the values of -gencode, joined with ";".
#include "consumer/nvcc.h"
#include "consumer/spelling.h"

static void read_list(const Consumer *consumer, const char *text, const Toolkit *toolkit,
                      ArchList *list) {
    (void)consumer;
    if (text_equal(text, "current")) {
        list_add_detection(list, text, "for a list of its own");
        return;
    }
    Strings words = {0};
    Strings values = text_words(text, ";");
    FOR_EACH (value, values)
        VEC_PUSH(words, text_format("-gencode=%s", *value));
    gencode_read_words(words, toolkit, list);
}

static const char *write_list(const Consumer *consumer, Targets targets) {
    (void)consumer;
    Buffer list = {0};
    FOR_EACH (target, targets)
        buffer_add_item(&list, ";", gencode_value(*target));
    return buffer_text(&list);
}

const Consumer CONSUMER_CUPY = {
    .id = "cupy",
    .name = "CuPy",
    .nvcc = SEARCH_ON_PATH,
    .ptx = PTX_RULE_FREE,
    .read = read_list,
    .write = write_list,
};
