#include "commands/import/reports/report.h"

#include "commands/import/clues.h"
#include "commands/import/gpu_signs.h"
#include "core/names/gpu_name.h"
#include "core/names/gpu_split.h"

enum { LONGEST_MODEL = 120, PCI_ID_DIGITS = 4, PCI_ID_BASE = 16 };

static const char *first_word_of_value(const char *value) {
    return text_until(value, BLANKS ",;");
}

static bool names_a_gpu(const char *value) {
    if (strlen(value) > LONGEST_MODEL)
        return false;
    return text_names_gpu_model(value) || catalogue_resolve_word(value).outcome != NAME_UNKNOWN;
}

// Grid Engine prints every number with six decimals.
static bool read_capability(const char *value, Capability *cc) {
    const char *word = first_word_of_value(value);
    if (text_ends(word, "00000") && strchr(word, '.'))
        word = text_slice(word, strlen(word) - strlen("00000"));
    return capability_parse(word, cc);
}

static bool lacks_a_name(const MachineReport *report) {
    Cards cards = report->node.cards;
    return cards.count && !VEC_LAST(cards)->name && !VEC_LAST(cards)->trouble;
}

// "NVIDIA Graphics Device" may be, but "out of memory" and "23% used" are not.
static bool may_be_a_name(const char *value) {
    if (!*value || names_a_gpu(value) || gpu_is_telling_number(value) ||
        text_is_of_other_maker(value))
        return true;
    Strings words = text_words(value, BLANKS);
    FOR_EACH (word, words)
        if (text_is_made_of(*word, "abcdefghijklmnopqrstuvwxyz"))
            return false;
    return !is_digit(*value);
}

static bool accepts_model(const MachineReport *report, const char *value) {
    // Far more people have Apple's M4 than the Tesla of that name.
    if (text_equal_nocase(first_word_of_value(value), "m4"))
        return gpu_name_parse(value).foreign;
    return names_a_gpu(value) || (*value && lacks_a_name(report) && !report->node.host);
}

static bool accepts_capture(const MachineReport *report, const Capture *capture) {
    const char *value = capture_text(capture);
    Driver driver;
    Capability cc;
    int number;
    if (capture_is(capture, "device"))
        return may_be_a_name(value);
    if (capture_is(capture, "card"))
        return text_is_gpu_name(value);
    if (capture_is(capture, "more"))
        return !*value || (*value == ',' && text_is_made_of(value, DIGITS ","));
    if (capture_is(capture, "model"))
        return accepts_model(report, value);
    if (capture_is(capture, "gpu"))
        return accepts_model(report, value) || gpu_is_telling_number(value);
    if (capture_is(capture, "driver"))
        return driver_parse(first_word_of_value(value), &driver);
    if (capture_is(capture, "capability"))
        return read_capability(value, &cc);
    if (capture_is(capture, "count") || capture_is(capture, "total"))
        return text_to_number(first_word_of_value(value), &number);
    if (capture_is(capture, "host"))
        return *value && !strpbrk(value, " \t:=,") && is_alphanumeric(*value);
    return true;
}

bool report_accepts(const MachineReport *report, const LineMatch *match) {
    for (size_t i = 0; i < match->count; i++)
        if (!accepts_capture(report, &match->captures[i]))
            return false;
    return true;
}

static Card *add_report_card(MachineReport *report, const char *name) {
    if (!report->node.cards.count && !report->node.host)
        report->remote = input_take_remote(report->input);
    // llama.cpp's SYCL build gives a "compute capability" even for a CPU.
    Card card = {.place = report->place, .count = 1, .foreign = text_is_of_other_maker(name)};
    if (*name)
        card.name = name;
    VEC_PUSH(report->node.cards, card);
    return VEC_LAST(report->node.cards);
}

static bool name_allows(const MachineReport *report, const char *name, Capability cc) {
    const Resolution *named = card_name_resolve(report->input->survey, name);
    return named->outcome == NAME_FOREIGN || !capability_valid(cc) || resolution_allows(named, cc);
}

// Finds "Tesla T4" in "TU104GL [Tesla T4] [10de:1eb8] (rev a1)".
static const char *product_name(const char *description) {
    const char *bracket = strchr(description, '[');
    if (bracket && !text_starts_nocase(bracket, "[10de") && strchr(bracket, ']'))
        return text_until(bracket + 1, "]");
    return NULL;
}

// A name comes before or after its card's capability, so it completes the last card if it can.
static void take_card_name(MachineReport *report, const char *value) {
    const char *name = value;
    if (product_name(value) && names_a_gpu(product_name(value)))
        name = product_name(value);
    if (lacks_a_name(report) && name_allows(report, name, VEC_LAST(report->node.cards)->cc)) {
        VEC_LAST(report->node.cards)->name = name;
        VEC_LAST(report->node.cards)->place = report->place;
    } else {
        add_report_card(report, name)->count = 0;
    }
}

// A site may give several spellings of one model, as in "a100,a100_80gb,cc80".
static void take_type(MachineReport *report, const char *value) {
    if (!*value || text_is_among(text_lower(value), "none n/a undefined false"))
        return;
    if (strchr(value, ',') && !strchr(value, ' ')) {
        report->has_gpu = true;
        strings_add_all(&report->clues, text_words(value, ","));
    } else {
        take_card_name(report, value);
    }
}

static void take_capability(MachineReport *report, const char *value) {
    Capability cc;
    read_capability(value, &cc);
    Cards cards = report->node.cards;
    bool completes_last =
        cards.count && !capability_valid(VEC_LAST(cards)->cc) &&
        (VEC_LAST(cards)->count || name_allows(report, VEC_LAST(cards)->name, cc));
    if (completes_last)
        VEC_LAST(cards)->cc = cc;
    else
        add_report_card(report, "")->cc = cc;
}

// The id is in "[10de:1eb8]", in "Device 1eb8" where lspci has no name for it, or stands alone.
static bool find_by_pci_id(const char *description, Model *model) {
    const char *id = text_or(text_past(description, "10de:"), text_past(description, "Device "));
    id = text_or(id, description);
    char *end;
    unsigned long number = strtoul(id, &end, PCI_ID_BASE);
    return end - id == PCI_ID_DIGITS && catalogue_find_pci((unsigned)number, model);
}

static void take_board(MachineReport *report, const char *description) {
    description = text_or(text_after(description, "[10de]"), description);
    const char *name =
        text_or(product_name(description), text_trim(text_until(description, "([\"")));
    Model model = {0};
    if (find_by_pci_id(description, &model) && !product_name(description))
        name = model.name;
    // The chip tells apart the cards that were sold under one name.
    if (!model.name && product_name(description))
        model.cc = catalogue_resolve(first_word_of_value(description)).cc;
    Card *card = add_report_card(report, name);
    if (name_allows(report, name, model.cc))
        card->cc = model.cc;
}

static void take_capture(MachineReport *report, const Capture *capture) {
    const char *value = capture_text(capture);
    if (capture_is(capture, "device") || capture_is(capture, "card")) {
        add_report_card(report, value)->count += report->more_devices;
        report->more_devices = 0;
    } else if (capture_is(capture, "more")) {
        report->more_devices = (int)text_words(value, ",").count;
    } else if (capture_is(capture, "model") || capture_is(capture, "gpu")) {
        take_card_name(report, value);
    } else if (capture_is(capture, "type")) {
        take_type(report, value);
    } else if (capture_is(capture, "board")) {
        take_board(report, value);
    } else if (capture_is(capture, "capability")) {
        take_capability(report, value);
    } else if (capture_is(capture, "clues")) {
        strings_add_all(&report->clues, text_words(value, ","));
    } else if (capture_is(capture, "count")) {
        report->has_count = text_to_number(first_word_of_value(value), &report->count);
    } else if (capture_is(capture, "total")) {
        text_to_number(first_word_of_value(value), &report->total);
    } else if (capture_is(capture, "present")) {
        report->has_gpu = true;
    } else if (capture_is(capture, "failure")) {
        add_report_card(report, "")->trouble = "nvidia-smi could not reach one of its GPUs";
    } else if (capture_is(capture, "driver")) {
        node_set_driver(&report->node, first_word_of_value(value), report->place);
    } else if (capture_is(capture, "level")) {
        version_parse(first_word_of_value(value), &report->node.cuda);
    } else if (capture_is(capture, "host")) {
        // PBS calls the parts of a host gpu01[0] and gpu01[1].
        report->node.host = text_until(value, "[");
    } else if (capture_is(capture, "tags")) {
        strings_add_all(&report->node.tags, text_words(value, ","));
    }
}

bool report_reads_whole(const Capture *capture) {
    return !text_is_among(text_until(capture->name, "}"),
                          "capability count total driver level present");
}

void report_take(MachineReport *report, const LineMatch *match) {
    for (size_t i = 0; i < match->count; i++)
        take_capture(report, &match->captures[i]);
}

static void add_missing_cards(MachineReport *report) {
    size_t listed = report->node.cards.count;
    if ((size_t)report->total > listed) {
        Card *missing = add_report_card(report, "");
        missing->count = 0;
        missing->trouble = text_format("its report counts %s, but lists %zu",
                                       text_counted((size_t)report->total, "GPU"), listed);
    } else if (!listed && (report->has_gpu || report->count)) {
        add_report_card(report, "")->count = 0;
    }
}

// The cards with equal ones added up.
static Cards summed_cards(const MachineReport *report) {
    SurveyNode sum = {.place = report->node.place};
    FOR_EACH (card, report->node.cards) {
        card->from_driver = !report->node.host && card->count;
        if (!card->trouble)
            card->clues = report->clues;
        node_count_card(report->input->survey, &sum, *card);
    }
    // A scheduler's count is of all the host's cards together.
    FOR_EACH (card, sum.cards)
        if (report->has_count && sum.cards.count == 1)
            card->count = report->count;
        else if (report->node.host)
            card->count = 0;
    return sum.cards;
}

// A slot without a GPU still counts those of its host, which an earlier slot has named.
static bool repeats_earlier_slot(const Survey *survey, const SurveyNode *slot) {
    const SurveyNode *node = map_get(&survey->by_host, slot->host);
    if (!node || !node->cards.count || slot->cards.count != 1)
        return false;
    const Card *card = slot->cards.items;
    return !card->name && !capability_valid(card->cc) &&
           VEC_LAST(node->cards)->view == survey->view &&
           card->count <= VEC_LAST(node->cards)->count;
}

// A scheduler lists its hosts without GPUs too, and may list a host once for each slot.
static void add_scheduled_host(MachineReport *report) {
    Survey *survey = report->input->survey;
    SurveyNode *said = &report->node;
    said->scheduled = true;
    if (repeats_earlier_slot(survey, said))
        said->cards.count = 0;
    const char *sign = clues_find_gpu_sign(survey, report->clues);
    if (sign && !report->has_count)
        said->gpu_sign =
            text_format("it has no count of GPUs, but is called '%s'", text_excerpt(sign));
    if (!report->has_count)
        node_suspect_by_name(said);
    survey_add(survey, said->host, said);
}

void report_add_to_survey(MachineReport *report) {
    add_missing_cards(report);
    report->node.cards = summed_cards(report);
    if (report->node.host)
        add_scheduled_host(report);
    else
        survey_add_report(report->input->survey, report->remote, &report->node);
}
