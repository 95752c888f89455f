// The expected capabilities are model-labelled.
#include "unit.h"

#include "base/embedded.h"
#include "commands/import/gpu_signs.h"
#include "core/names/catalogue.h"
#include "core/names/gpu_split.h"

static const char *answer(Resolution resolution) {
    static const char *const words[] = {
        [NAME_UNKNOWN] = "unknown", [NAME_AMBIGUOUS] = "ambiguous", [NAME_FOREIGN] = "foreign"};
    return resolution.outcome == NAME_RESOLVED ? capability_text(resolution.cc)
                                               : words[resolution.outcome];
}

static void assert_all(Resolution (*resolve)(const char *), const char *expected,
                       const char *names) {
    Strings each = text_fields(names, '|');
    FOR_EACH (name, each)
        assert_case(*name, answer(resolve(*name)), expected);
}

TEST(spellings_resolve_by_rule) {
    assert_all(catalogue_resolve, "6.1",
               "gtx_1080_ti|1080Ti|TITAN Xp|titanxp|titan_x_pascal|P40-24Q|GeForce GTX 107...");
    assert_all(catalogue_resolve, "7.0",
               "V100|v100s|volta|tesla_v100-sxm2-32gb|v100-16|GRID V100DX-32Q|titanv|TITAN V "
               "12GB|v100nvl|V100SXM2|Tesla V100-SXM2...");
    assert_all(catalogue_resolve, "7.5",
               "T4|t4g|T4-16Q|T400|titan_rtx|RTX "
               "TITAN|rtx8000|quadro_rtx5000|rtx6000_turing|2080s|GRID RTX6000P-6Q|gtx2080");
    assert_all(catalogue_resolve, "8.0",
               "A100|a100_7g.80gb|8xA100|a100x4|A-100|A100D-80C|a30_2g.12gb|a100_amd|A800-SXM4|"
               "a100pcie40gb|a100_1c.3g.40gb|dgx-a100|A100_80G|a100mig");
    assert_all(catalogue_resolve, "8.6",
               "A10|A10-24Q|a10g|A2|rtx3090|rtx3090ti|RTX A1000|NVIDIA RTXA6000-48Q|Quadro RTX "
               "A6000|a4500|rtx3090_24gb|RTX 2050|a40_48gb");
    assert_all(catalogue_resolve, "8.7",
               "Orin|Jetson AGX Orin 64GB|orin-nano|Jetson Orin Nano Super");
    assert_all(catalogue_resolve, "8.9",
               "L4|l40s_48gb|L40S-48C|RTX6000-Ada-48Q|rtx4090d|ada6000|6000ada|A6000_ada|lovelace|"
               "RTX 4070 "
               "Ti SUPER|4070tis|RTX 5880|NVIDIA RTX 6000 Ada Gene...");
    assert_all(catalogue_resolve, "9.0",
               "H100|h100nvl|H100L-94C|H100XM-80C|hgx_h100|GH200 "
               "96GB|gh200_120gb|h200_sxm5_141gb|H20|h100-96|hopper90|NVIDIA H100 80GB HB...");
    assert_all(catalogue_resolve, "10.0", "B200|gb200_nvl72|b200_1g.23gb|HGX B200 180GB");
    assert_all(catalogue_resolve, "11.0", "Jetson AGX Thor|NVIDIA Thor|T4000");
    assert_all(catalogue_resolve, "12.0",
               "5090|rtx5070ti|pro6000|rtx6000pro|RTX 6000 Blackwell|rtx_pro_6000_bse|NVIDIA RTX "
               "PRO 6000 Blac...");
    assert_all(catalogue_resolve, "12.1", "GB10|DGX Spark");
    assert_all(catalogue_resolve, "5.3", "Jetson Nano|Jetson TX1");
}

TEST(doubtful_names_are_refused) {
    assert_all(
        catalogue_resolve, "ambiguous",
        "RTX 6000|rtx_5000|RTX 4000|rtx2000|6000|TITAN X|TITAN|Blackwell|ampere|tesla|Jetson "
        "NX|GTX 750|3g.40gb|a100_v100|NVIDIA A10...|GeForce GTX TIT...|NVIDIA GeForce ...");
    assert_all(
        catalogue_resolve, "unknown",
        "H10|A1000000|RTX 6090|A100 Ada|Quadro "
        "T4000|gpu|xeon|unknown@a100|m4.large|t4g.micro|n1-standard-8|Standard_D4s_v3|GTX 480");
    assert_all(catalogue_resolve, "foreign",
               "mi250x|AMD Instinct MI300A|gfx90a|Intel Arc Pro "
               "A40|rx7900xtx|g4ad.xlarge|Standard_NV8as_v4|Standard_ND96isr_MI300X_v5|Standard_"
               "NV24ads_V710_v5");
}

TEST(instance_types_resolve) {
    assert_all(catalogue_resolve, "7.0", "p3.2xlarge|Standard_NC6s_v3|Standard_ND40rs_v2");
    assert_all(catalogue_resolve, "7.5",
               "g4dn.metal|g5g.xlarge|Standard_NC4as_T4_v3|n1-standard-8+nvidia-tesla-t4");
    assert_all(catalogue_resolve, "8.0",
               "p4d.24xlarge|ml.p4de.24xlarge|a2-highgpu-1g|Standard_ND96asr_v4|Standard_ND96amsr_"
               "A100_v4");
    assert_all(catalogue_resolve, "8.9", "g6e.12xlarge|g2-standard-4");
    assert_all(catalogue_resolve, "9.0",
               "p5.48xlarge|a3-ultragpu-8g|Standard_NCC40ads_H100_v5|ND96isr_H200_v5");
    assert_all(catalogue_resolve, "10.3",
               "p6-b300.48xlarge|a4x-maxgpu-4g-metal|Standard_ND128isr_GB300_v6");
    assert_all(catalogue_resolve, "10.0", "u-p6e-gb200x72|BM.GPU.GB200.4");
    assert_all(catalogue_resolve, "8.0", "BM.GPU4.8|BM.GPU.A100-v2.8|BM.GPU.GM4.8");
    assert_all(catalogue_resolve, "8.6", "VM.GPU.GU1.1|VM.GPU.A10.2");
    assert_all(catalogue_resolve, "unknown", "VM.Standard.A2.Flex");
    assert_all(catalogue_resolve, "foreign", "BM.GPU.MI300X.8");
    assert_all(catalogue_resolve, "12.0", "g7e.2xlarge|Standard_NC144ds_xl_RTXPRO6000BSE_v6");
}

TEST(a_feature_word_must_plainly_be_a_model) {
    assert_all(catalogue_resolve_word, "unknown",
               "k8s|spark|nano|intel|amd|1650|E5-1650|Xeon|X5550|cuda80gb|ib|48gb|nvlink|dgx|tesla|"
               "gold5120|m4x|flex|arc");
    assert_all(catalogue_resolve_word, "8.0", "a100|a100-80g|a100l|GPU_SKU:A100_SXM4|gpu_a30");
    assert_all(catalogue_resolve_word, "7.5", "2080ti|rtx2080|turing|GPU_GEN:TUR");
}

TEST(a_name_of_several_cards_is_split) {
    static const char *const cases[][2] = {
        {"RTX 3090 + RTX 4090", "RTX 3090|RTX 4090"},
        {"RTX 3090 Ti RTX 4090", "RTX 3090 Ti|RTX 4090"},
        {"3090/4090", "3090|4090"},
        {"2x A100 (80GB), 1x T4 and TITAN V", "2x A100 (80GB)|1x T4|TITAN V"},
        {"RX 6800 & RTX 3070", "RX 6800|RTX 3070"},
        {"A100 + H900", "A100|H900"},
        {"a100_v100", "a100|v100"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][0], strings_join(gpu_split(cases[i][0]), "|"), cases[i][1]);
    Strings whole =
        text_fields("A100 + NVLink|A100, 80GB|RTX 3090 + Xeon E5 1650|TU104 T4|P106-100|"
                    "Quadro RTX 6000/8000|n1-standard-8+nvidia-tesla-t4|Intel Arc Pro A40",
                    '|');
    FOR_EACH (name, whole)
        assert_case(*name, gpu_split(*name).items[0], *name);
}

TEST(no_row_is_split_and_each_shows_in_prose) {
    Rows rows = embedded_table("data/gpus.tsv", 3);
    FOR_EACH (row, rows) {
        const char *name = row->items[1];
        int count;
        assert_case(name, gpu_split(name).items[0], name);
        assert_case(name, gpu_without_count(name, &count), name);
        if (strpbrk(name, DIGITS) &&
            !text_names_gpu_model(text_format("It is an NVIDIA %s.", name)))
            fail_msg("'%s' does not show", name);
    }
}

TEST(every_row_resolves_to_its_own_capability) {
    Rows rows = embedded_table("data/gpus.tsv", 3);
    FOR_EACH (row, rows) {
        Resolution resolution = catalogue_resolve(row->items[1]);
        assert_true(resolution.candidates.count > 0);
        assert_true(resolution_allows(&resolution, capability_of(row->items[0])));
    }
    rows = embedded_table("data/cloud.tsv", 3);
    FOR_EACH (row, rows) {
        NameOutcome outcome = catalogue_resolve(row->items[2]).outcome;
        // A family that is named without its cloud may stand for two GPUs.
        bool may_be_two = text_equal(row->items[0], "any");
        assert_true(outcome == NAME_RESOLVED || outcome == NAME_FOREIGN ||
                    (may_be_two && outcome == NAME_AMBIGUOUS));
    }
}

TEST(pci_ids_identify_cards) {
    Model model;
    assert_true(catalogue_find_pci(0x2330, &model));
    assert_string_equal(model.name, "H100");
    assert_false(catalogue_find_pci(0xfffe, &model));
}

RUN(cmocka_unit_test(spellings_resolve_by_rule), cmocka_unit_test(doubtful_names_are_refused),
    cmocka_unit_test(instance_types_resolve),
    cmocka_unit_test(a_feature_word_must_plainly_be_a_model),
    cmocka_unit_test(a_name_of_several_cards_is_split),
    cmocka_unit_test(no_row_is_split_and_each_shows_in_prose),
    cmocka_unit_test(every_row_resolves_to_its_own_capability),
    cmocka_unit_test(pci_ids_identify_cards))
