#include "core/consumer/consumer.h"

#include "core/consumer/nvcc.h"
#include "core/consumer/projects.h"
#include "core/consumer/spelling.h"

ArchList consumer_read(const Consumer *consumer, const char *text, const Toolkit *toolkit) {
    ArchList list = {0};
    consumer->read(consumer, text, toolkit, &list);
    if (consumer->takes_one && list.targets.count > 1)
        list_add_fault(
            &list, text,
            text_format("names several architectures, but %s takes one", consumer->name));
    list.targets = consumer_builds(consumer, toolkit, list.targets);
    return list;
}

const char *consumer_write(const Consumer *consumer, Targets targets) {
    if (consumer->write)
        return consumer->write(consumer, targets);
    Buffer list = {0};
    Targets cubins = targets_as(targets, CODE_CUBIN);
    FOR_EACH (cubin, cubins) {
        Entry entry = {*cubin, targets_contain(targets, *cubin),
                       targets_contain(targets, target_as(*cubin, CODE_PTX))};
        buffer_add_item(&list, consumer->separator, consumer->spell(entry));
    }
    return buffer_text(&list);
}

bool consumer_accepts(const Consumer *consumer, Target target) {
    return !consumer->accepts || consumer->accepts(consumer, target);
}

Target consumer_promote(const Consumer *consumer, const Toolkit *toolkit, Target entry) {
    Target cubin = target_as(entry, CODE_CUBIN);
    FOR_EACH (promotion, consumer->promotions)
        if (target_compare(promotion->from, cubin) == 0 && toolkit_builds(toolkit, promotion->to))
            return target_as(promotion->to, entry.kind);
    return entry;
}

static bool builds_through_cmake_with_clang(const Consumer *consumer, const Toolkit *toolkit) {
    return consumer->nvcc == SEARCH_AS_CMAKE && toolkit->clang;
}

bool consumer_loses_ptx(const Consumer *consumer, const Toolkit *toolkit) {
    return builds_through_cmake_with_clang(consumer, toolkit) && !toolkit->clang_adds_ptx;
}

Targets consumer_builds(const Consumer *consumer, const Toolkit *toolkit, Targets listed) {
    if (!listed.count)
        return listed;
    if (version_known(consumer->builds_all_from) &&
        version_compare(toolkit->version, consumer->builds_all_from) >= 0) {
        ArchList all = {0};
        gencode_read_keyword("all", toolkit, &all);
        return all.targets;
    }
    Targets built = {0};
    FOR_EACH (entry, listed) {
        Target target = consumer_promote(consumer, toolkit, *entry);
        if (consumer->ptx != PTX_RULE_ONLY)
            targets_add(&built, target);
        if (consumer->ptx == PTX_RULE_EACH || consumer_needs_ptx(consumer))
            targets_add(&built, target_as(target, CODE_PTX));
    }
    // This PTX is for future GPUs, so it keeps the variant that the list gives, without promotion.
    if (consumer->ptx == PTX_RULE_HIGHEST)
        targets_add(&built, target_as(*VEC_LAST(listed), CODE_PTX));
    // CMake gives clang a cubin for every entry. It can turn PTX off, but never asks for it.
    if (consumer_loses_ptx(consumer, toolkit))
        return targets_as(built, CODE_CUBIN);
    if (builds_through_cmake_with_clang(consumer, toolkit))
        targets_add_all(&built, targets_as(built, CODE_CUBIN));
    return built;
}

bool consumer_decides_ptx(const Consumer *consumer) {
    return consumer->ptx != PTX_RULE_FREE && consumer->ptx != PTX_RULE_WITH_CUBIN;
}

bool consumer_needs_ptx(const Consumer *consumer) {
    return consumer->ptx == PTX_RULE_ONLY || consumer->ptx == PTX_RULE_SPLIT;
}

bool consumer_has_limits(const Consumer *consumer) {
    return consumer->accepts || consumer->ptx != PTX_RULE_FREE;
}

const char *consumer_remedy(const Consumer *consumer, Target refused) {
    const char *remedy = NULL;
    if (consumer->remedy)
        remedy = consumer->remedy(consumer, refused);
    if (remedy)
        return remedy;
    return text_format("%s has no spelling for %s", consumer->name, target_name(refused));
}

Consumer consumer_at_release(const Consumer *consumer, Version release) {
    Consumer released = *consumer;
    if (consumer->package && version_known(release)) {
        released.release = release;
        released.name = text_format("%s %s", consumer->name, version_text(release));
    }
    return released;
}

static const Consumer *const GENERAL[] = {
    &CONSUMER_NVCC,        &CONSUMER_CMAKE,  &CONSUMER_TORCH_EXTENSION,
    &CONSUMER_TORCH_CMAKE, &CONSUMER_CLANG,  &CONSUMER_BAZEL,
    &CONSUMER_XLA,         &CONSUMER_CUPY,   &CONSUMER_NAMES,
    &CONSUMER_NUMBERS,     &CONSUMER_DOTTED,
};

Consumers consumers_all(void) {
    Consumers all = {0};
    for (size_t i = 0; i < COUNT_OF(GENERAL); i++)
        VEC_PUSH(all, GENERAL[i]);
    ListVariables variables = list_variables_for("for");
    FOR_EACH (variable, variables)
        VEC_PUSH(all, variable->consumer);
    return all;
}

const Consumer *consumer_find(const char *id) {
    for (size_t i = 0; i < COUNT_OF(GENERAL); i++)
        if (text_equal(GENERAL[i]->id, id))
            return GENERAL[i];
    const Project *project = project_find(id);
    if (!project)
        return NULL;
    return &project->consumer;
}
