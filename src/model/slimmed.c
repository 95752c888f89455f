#include "model/slimmed.h"

#include "model/compat.h"

static bool are_same_targets(Targets a, Targets b) {
    FOR_EACH (target, a)
        if (!targets_contain(b, *target))
            return false;
    return a.count == b.count;
}

void slimmed_add(SlimRecords *records, SlimRecord record) {
    FOR_EACH (other, *records)
        if (are_same_targets(other->kept, record.kept) &&
            are_same_targets(other->dropped, record.dropped))
            return;
    VEC_PUSH(*records, record);
}

SlimRecords slimmed_copy(SlimRecords records) {
    SlimRecords copy = {0};
    FOR_EACH (record, records) {
        SlimRecord own = {0};
        targets_add_all(&own.kept, record->kept);
        targets_add_all(&own.dropped, record->dropped);
        VEC_PUSH(copy, own);
    }
    return copy;
}

Targets slimmed_targets_before(SlimRecords records, Targets held) {
    if (records.count == 0)
        return held;
    Targets before = {0};
    targets_add_all(&before, held);
    // A file that was slimmed twice has the earlier records first.
    for (size_t i = records.count; i > 0; i--) {
        const SlimRecord *record = &records.items[i - 1];
        if (are_same_targets(record->kept, held) || are_same_targets(record->kept, before))
            targets_add_all(&before, record->dropped);
    }
    return before;
}

bool slimmed_first_choice(Targets targets, Capability gpu, Target *chosen) {
    Judgement judgement = compat_judge_targets(targets, (Version){0}, &(Group){.cc = gpu});
    *chosen = judgement.code.target;
    return judgement.obstacle != OBSTACLE_NO_CODE;
}

bool slimmed_lost_code(SlimRecords records, Capability gpu, Target *lost) {
    FOR_EACH (record, records) {
        Targets before = {0};
        targets_add_all(&before, record->kept);
        targets_add_all(&before, record->dropped);
        if (slimmed_first_choice(before, gpu, lost) && !targets_contain(record->kept, *lost))
            return true;
    }
    return false;
}
