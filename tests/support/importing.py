"""What the tests of `gpuarch import` share."""

import yaml
from machine import FIXTURES

SAMPLES = FIXTURES / "import"


def groups(result, *keys):
    return [
        tuple(group.get(key) for key in keys) for group in yaml.safe_load(result.stdout)["groups"]
    ]


def read(machine, text, *arguments):
    return machine.run("import", *arguments, stdin=text)


def sample(name):
    return (SAMPLES / name).read_text()
