"""Which inventory applies when the command line names no GPU."""

PLACES = [
    ("gpuarch.yml", "A100"),
    ("../home/.config/gpuarch/gpuarch.yaml", "L4"),
    ("../sysroot/etc/gpuarch/gpuarch.yaml", "H100"),
]


def explain(machine, *words, **env):
    return machine.run("explain", "--cuda", "13.0", *words, **env)


def gpus(machine, *words, **env):
    return [group["gpu"] for group in explain(machine, "-f", "json", *words, **env).json["groups"]]


def test_the_nearest_wins_and_is_named(machine):
    files = [machine.write(path, f"groups: [{{gpu: {gpu}}}]") for path, gpu in PLACES]
    machine.write("chosen.yaml", "groups: [{gpu: T4}]")
    assert gpus(machine, GPUARCH_INVENTORY="chosen.yaml") == ["T4"]
    assert gpus(machine, "-g", "B200") == ["B200"]
    for file, (path, gpu) in zip(files, PLACES):
        assert gpus(machine) == [gpu]
        assert path.removeprefix("..") in "".join(explain(machine).stdout.split())
        file.unlink()
    explain(machine).expect(3, "no GPU is visible")


def test_xdg_config_home_moves_the_users_inventory(machine):
    machine.write(PLACES[1][0], "groups: [{gpu: L4}]")
    machine.write("settings/gpuarch/gpuarch.yaml", "groups: [{gpu: T4}]")
    assert gpus(machine, XDG_CONFIG_HOME=machine.work / "settings") == ["T4"]
    assert gpus(machine, XDG_CONFIG_HOME="settings") == ["L4"]


def test_a_second_spelling_in_one_folder_is_a_warning(machine):
    machine.write("gpuarch.yaml", "groups: [{gpu: A100}]")
    machine.write("gpuarch.yml", "groups: [{gpu: T4}]")
    assert gpus(machine) == ["A100"]
    explain(machine, "--strict").expect(1, "read gpuarch.yaml, and not gpuarch.yml beside it")


def test_a_site_needs_no_root_and_hides_no_project(machine):
    machine.write(PLACES[2][0], "groups: [{gpu: H100}]")
    machine.write("site/gpuarch/gpuarch.yaml", "groups: [{gpu: T4}]")
    folders = f"/nowhere:{machine.work / 'site'}"
    assert gpus(machine, XDG_CONFIG_DIRS=folders) == ["T4"]
    assert gpus(machine, XDG_CONFIG_DIRS="site") == ["H100"]
    machine.write("gpuarch.yaml", "groups: [{gpu: A100}]")
    assert gpus(machine, XDG_CONFIG_DIRS=folders) == ["A100"]


def test_a_note_names_the_project_file_that_the_variable_hides(machine):
    machine.write("site.yaml", "groups: [{gpu: T4}]")
    machine.write("gpuarch.yaml", "groups: [{gpu: A100}]")
    explain(machine, GPUARCH_INVENTORY="site.yaml").expect(0, "and not ./gpuarch.yaml")
    assert "and not" not in explain(machine, GPUARCH_INVENTORY="./gpuarch.yaml").said
