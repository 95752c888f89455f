"""A random fleet, in random formats and joined with noise, comes back or the status is not 0."""

import re
from random import Random

import pytest
from importing import groups, read
from random_fleets import NOISE, OF_CLOUDS, OF_CLUSTERS, OF_MACHINES, WITH_DRIVERS, random_host

PASTES = 60


def random_paste(random):
    """The text, and the (host, capability, count, driver) of each machine in it."""
    numbers = iter(range(100))
    text = ""
    expected = set()
    for format_name in random.choices(
        [*OF_CLUSTERS, *OF_MACHINES, *OF_CLOUDS], k=random.randint(1, 6)
    ):
        if format_name in OF_CLUSTERS:
            hosts = [random_host(random, next(numbers)) for _ in range(random.randint(1, 3))]
            text += OF_CLUSTERS[format_name](hosts)
        else:
            hosts = [random_host(random, 0)]
            hosts[0].name = None
            if format_name in OF_CLOUDS:
                text += OF_CLOUDS[format_name].format(h=hosts[0])
            else:
                text += OF_MACHINES[format_name](hosts[0])
        for host in hosts:
            driver = host.driver if format_name in WITH_DRIVERS else None
            expected.add((host.name, host.cc, host.count, driver))
        text += "".join(f"{line}\n" for line in random.sample(NOISE, random.randint(0, 3)))
    return text, expected


def expanded(hosts):
    if hosts is None:
        return [None]
    names = []
    for stem, ranges in re.findall(r"([\w-]+)(?:\[([^]]*)\])?", ",".join(as_list(hosts))):
        if not ranges:
            names.append(stem)
        for first, last in re.findall(r"(\d+)-?(\d*)", ranges):
            names += [f"{stem}{n:02}" for n in range(int(first), int(last or first) + 1)]
    return names


def as_list(hosts):
    return hosts if isinstance(hosts, list) else [hosts]


def machines_in(result):
    rows = groups(result, "hosts", "cc", "count", "driver")
    return {(name, *rest) for hosts, *rest in rows for name in expanded(hosts)}


def without_unnamed_counts(machines):
    """Nothing parts two runs of lspci, so the cards of machines without a name may add up."""
    return {(name, cc, name and count, driver) for name, cc, count, driver in machines}


@pytest.mark.parametrize("seed", range(5))
def test_the_fleet_comes_back_or_the_status_is_not_0(machine, seed):
    random = Random(seed)
    successes = 0
    for _ in range(PASTES):
        text, expected = random_paste(random)
        result = read(machine, text)
        assert result.status in (0, 1, 2), text
        if result.status == 0:
            found = machines_in(result)
            assert without_unnamed_counts(found) == without_unnamed_counts(expected), text
            successes += 1
    # Refusing everything would satisfy the rest.
    assert successes >= 0.9 * PASTES
