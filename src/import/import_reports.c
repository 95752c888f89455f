#include "import/csv_rows.h"
#include "import/host_lines.h"

#define QUERY_COMMAND "nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv"

// Reads what one host printed into a node of its own, which is then copied to each of its names.
typedef struct {
    Survey *survey;
    const Input *input;
    const HostOutput *output;
    Node node;
    const char *complaint; // the first line that made no sense
    bool lost_a_gpu;
} Reader;

static void add_card(Reader *reader, const char *name) {
    name = text_trim(name);
    bool unnamed = !*name || text_starts(name, "ERR!");
    node_count_card(reader->survey, &reader->node,
                    (Card){unnamed ? NULL : name, .count = 1, .from_driver = true});
}

static void read_driver_after(Reader *reader, const char *line, const char *marker) {
    const char *rest = text_past(line, marker);
    if (rest)
        node_set_driver(&reader->node, text_until(rest + strspn(rest, BLANKS), BLANKS "|"));
}

// What follows "GPU 0: " at the start of the text, or NULL.
static const char *after_gpu_index(const char *text) {
    int index;
    if (!text_starts_nocase(text, "gpu "))
        return NULL;
    text += strlen("GPU ");
    return text_scan_number(&text, &index) && *text == ':' ? text + 1 : NULL;
}

static const char *cut_at(const char *text, const char *marker) {
    const char *found = text_find_nocase(text, marker);
    return found ? text_slice(text, (size_t)(found - text)) : text;
}

// A paste may have lost its line ends, so the list is searched, not read by lines.
static void read_collect_env(Reader *reader, const char *whole) {
    read_driver_after(reader, whole, "Nvidia driver version:");
    const char *list =
        cut_at(text_past(whole, "GPU models and configuration:"), "Nvidia driver version");
    for (const char *gpu = text_find_nocase(list, "GPU "); gpu;
         gpu = text_find_nocase(gpu + 1, "GPU ")) {
        const char *name = after_gpu_index(gpu);
        if (!name)
            continue;
        const char *end = name;
        while (*end && *end != '\n' && !after_gpu_index(end))
            end++;
        add_card(reader, cut_at(cut_at(text_slice(name, (size_t)(end - name)), " MIG "), "(UUID"));
    }
    reader->complaint = text_excerpt(list);
}

// "|   0  Tesla V100-PCIE...  Off  | 00000000:3B:00.0 Off |". Only a GPU's row has a bus id.
static void read_table_line(Reader *reader, const char *line) {
    const char *level = text_past(line, "CUDA Version: ");
    level = level ? level : text_past(line, "CUDA UMD Version: ");
    read_driver_after(reader, line, "Driver Version:");
    read_driver_after(reader, line, "KMD Version:");
    if (level)
        version_scan(&level, &reader->node.cuda);
    Strings cells = text_fields(line, '|');
    if (cells.count < 3)
        return;
    Strings words = text_words(cells.items[1], BLANKS);
    const char *bus = text_until(cells.items[2], BLANKS);
    bool has_bus = text_fields(bus, ':').count == 3 ||
                   (text_starts(cells.items[2], "N/A") && text_ends(cells.items[1], "N/A"));
    if (words.count < 2 || !text_is_made_of(words.items[0], DIGITS) || !has_bus)
        return;
    size_t has_mode = text_is_among(text_lower(*VEC_LAST(words)), "on off n/a wddm tcc mcdm");
    add_card(reader, strings_join((Strings){words.items + 1, words.count - 1 - has_mode, 0}, " "));
}

static void read_list_line(Reader *reader, const HostLine *line, CsvHeading *heading) {
    const char *listed = after_gpu_index(line->text),
               *place = input_place(reader->input, line->index);
    CsvRow row;
    if (listed) {
        add_card(reader, cut_at(listed, "(UUID"));
        return;
    }
    if (text_starts(text_lower(line->text), "mig "))
        return;
    CsvLine kind = csv_read_line(line->text, heading, !reader->output->is_remote, &row);
    if (kind == CSV_IS_ROW)
        csv_add_row(reader->survey, &reader->node, &row, place);
    if (kind != CSV_IS_NEITHER)
        return;
    // A remote shell may print a banner, but a line about a GPU means that one is missing.
    reader->lost_a_gpu |=
        text_find_nocase(line->text, "GPU") || text_find_nocase(line->text, "NVIDIA");
    reader->complaint = reader->complaint ? reader->complaint : text_excerpt(line->text);
    if (!reader->output->hosts)
        diag_bad_input(
            reader->survey->diags, place, text_format("cannot read '%s'", text_excerpt(line->text)),
            strstr(line->text, "compute_cap")
                ? "this driver is too old for that field: leave compute_cap out of the query"
                : "give the output of sinfo, scontrol, kubectl, nvidia-smi or collect_env, or a "
                  "CSV of host,gpu[,driver] with no title above its heading");
}

static void read_output(Reader *reader) {
    Buffer whole = {0};
    FOR_EACH (line, reader->output->lines)
        buffer_printf(&whole, "%s\n", line->text);
    if (text_find_nocase(buffer_text(&whole), "GPU models and configuration:")) {
        read_collect_env(reader, buffer_text(&whole));
        return;
    }
    bool is_table = text_find_nocase(buffer_text(&whole), "| NVIDIA-SMI ");
    CsvHeading heading = {0};
    FOR_EACH (line, reader->output->lines) {
        if (survey_abandoned(reader->survey))
            return;
        if (is_table)
            read_table_line(reader, line->text);
        else
            read_list_line(reader, line, &heading);
        if (text_find_nocase(line->text, "Unable to determine the device handle")) {
            reader->lost_a_gpu = true;
            reader->complaint = text_excerpt(line->text);
        }
    }
}

static void copy_to(const Reader *reader, Node *node) {
    FOR_EACH (card, reader->node.cards)
        node_state_cards(reader->survey, node, *card);
    if (reader->node.driver.count)
        node_set_driver(node, reader->node.driver.text);
    if (version_known(reader->node.cuda))
        node->cuda = reader->node.cuda;
}

static void import_output(Survey *survey, const Input *input, const HostOutput *output) {
    Reader reader = {survey, input, output, .node = {0}};
    read_output(&reader);
    const char *trouble =
        reader.complaint && *reader.complaint ? reader.complaint : output->failure;
    if (reader.lost_a_gpu || (output->hosts && !reader.node.cards.count))
        VEC_PUSH(reader.node.cards,
                 (Card){.trouble = trouble ? trouble : "nothing", .from_driver = true});
    if (!output->hosts) {
        if (!reader.node.cards.count && reader.complaint &&
            diag_status(survey->diags) != STATUS_INPUT)
            diag_bad_input(survey->diags, input->name,
                           text_format("it lists no GPU, but says '%s'", reader.complaint),
                           "on a GPU node, run: " QUERY_COMMAND);
        if (reader.node.cards.count)
            copy_to(&reader, survey_unnamed_node(survey));
        return;
    }
    Nodes nodes = survey_nodes(survey, output->hosts, input->name);
    FOR_EACH (node, nodes)
        copy_to(&reader, *node);
}

void import_reports(Survey *survey, const Input *input) {
    HostOutputs outputs = host_lines_sort(input);
    FOR_EACH (output, outputs)
        if (!survey_abandoned(survey))
            import_output(survey, input, *output);
}
