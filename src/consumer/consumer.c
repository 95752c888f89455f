#include "consumer/consumer.h"

ArchList consumer_read(const Consumer *consumer, const char *text, const Toolkit *toolkit) {
    ArchList list = {0};
    consumer->read(consumer, text, toolkit, &list);
    return list;
}

const char *consumer_write(const Consumer *consumer, Targets targets) {
    return consumer->write(consumer, targets);
}

bool consumer_accepts(const Consumer *consumer, const Toolkit *toolkit, Target target) {
    if (!consumer->accepts)
        return true;
    return consumer->accepts(consumer, toolkit, target);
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
