"""Plans that draw out every target which a toolkit builds."""

NUMBERS = "35,37,50,52,53,60,61,62,70,72,75,80,86,87,88,89,90,100,101,103,107,110,120,121"
EVERY_GPU = ["explain", "-g", NUMBERS, "--verify", "none", "--ptx", "none"]
VARIANTS = ("plain", "family", "specific")


def planned(result):
    return " ".join(target["name"] for target in result.json["targets"])


def all_targets(machine, *toolkit):
    runs = [machine.run(*EVERY_GPU, "--variant", v, "-f", "json", *toolkit) for v in VARIANTS]
    return {target for run in runs for target in planned(run).split()}
