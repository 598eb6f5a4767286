import re
import stat
from pathlib import Path

import pytest
from program import column, failure, miscompiling, output, run

ON_POCL = ["--device", "Portable Computing Language"]


def tune(folder):
    env = {"CLTALLY_TUNING_DIR": str(folder)}
    (file,) = output("tune", *ON_POCL, "--path", "cpu", "--elements", 20000, env=env)
    return Path(file)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    return tune(tmp_path_factory.mktemp("tuned") / "new folder")


@pytest.fixture
def store(tuned, tmp_path, monkeypatch):
    """Writes a file for the portable path, with `edit` applied to its text."""
    monkeypatch.setenv("CLTALLY_TUNING_DIR", str(tmp_path))
    heading = tuned.read_text().split("path: cpu\n")[0]

    def write(settings, edit=lambda text: text):
        file = tmp_path / tuned.name.replace(".cpu.", ".portable.")
        file.write_text(edit(f"{heading}path: portable\n{column(settings)}end\n"))
        file.chmod(0o600)
        return file

    return write


def select_group():
    """The size of the groups in which a select runs."""
    where = "x == get_local_size(0)"
    sizes = column([64, 128, 256, 512])
    return int(*output("select", "-", *ON_POCL, "--path", "portable", "--where", where, stdin=sizes))


def test_the_file_is_private_and_versioned(tuned):
    assert stat.S_IMODE(tuned.stat().st_mode) == 0o600
    assert stat.S_IMODE(tuned.parent.stat().st_mode) == 0o700
    assert re.fullmatch(r"cltally tuning 1\n(\w+: .*\n){4}([\w.]+=\d+\n)*end\n", tuned.read_text())


def test_the_default_folder_is_the_users_configuration(tmp_path, monkeypatch):
    monkeypatch.delenv("CLTALLY_TUNING_DIR")
    env = {"XDG_CONFIG_HOME": str(tmp_path)}
    (file,) = output("tune", *ON_POCL, "--path", "cpu", "--elements", 20000, env=env)
    assert Path(file).parent == tmp_path / "cltally"


def test_later_runs_load_it(store, monkeypatch):
    assert select_group() == 256
    store(["select_tiles.group=64"])
    assert select_group() == 64
    lines = output("selftest", *ON_POCL, "--path", "portable", "--quick", "--only", "sum of integers")
    assert "Tuning of the portable path: select_tiles.group=64" in lines
    monkeypatch.setenv("CLTALLY_TUNING", "defaults")
    assert select_group() == 256


def test_a_file_of_version_1_stays_readable(tmp_path, monkeypatch):
    """Its name and every entry, as that version wrote them."""
    kernels = [
        "reduce",
        "exact_sum",
        "scan",
        "scan_tiles",
        "exact_scan",
        "select",
        "select_tiles",
        "bincount",
    ]
    numbers = ["group=64", "rows=1", "groups_per_unit=16"]
    settings = [f"{kernel}.{number}" for kernel in kernels for number in numbers]
    settings += ["scan_passes=2", "select_passes=1", "look_back_window=16"]
    platform = ON_POCL[1]
    device = re.search(rf"^\d+: (.*)\n.*\n +{platform},", "\n".join(output("devices")), re.M)[1]
    file = tmp_path / (re.sub(r"[^A-Za-z0-9]", "-", f"{platform} {device}").rstrip("-") + ".portable.tuning")
    file.write_text(
        f"cltally tuning 1\nplatform: {platform}\ndevice: {device}\nmask: \npath: portable\n"
        f"{column(settings)}end\n"
    )
    file.chmod(0o600)
    monkeypatch.setenv("CLTALLY_TUNING_DIR", str(tmp_path))
    assert select_group() == 64


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tuning 1", "tuning 2"),
        ("device: ", "device: another "),
        ("path: portable", "path: cpu"),
        ("mask: ", "mask: fp64"),
        ("end\n", ""),
        ("end\n", "end\nmore\n"),
        ("end\n", "scan.rows=3\nend\n"),
        ("end\n", "scan.group=1048576\nend\n"),
        ("end\n", "scan.group=0\nend\n"),
        ("end\n", "scan.group=-64\nend\n"),
        ("end\n", "scan.group=18446744073709551680\nend\n"),
        ("end\n", "scan.group=64,tiny\nend\n"),
        ("end\n", "silent_tiles=1\nend\n"),
        ("end\n", "\0\x01\nend\n"),
        pytest.param("end\n", "scan.rows=2\n" * 9999 + "end\n", id="huge"),
    ],
)
def test_a_file_with_any_fault_is_ignored(store, old, new):
    store(["select_tiles.group=64"], lambda text: text.replace(old, new))
    assert select_group() == 256


def test_a_file_that_others_may_write_is_ignored(store):
    store(["select_tiles.group=64"]).chmod(0o666)
    assert select_group() == 256


@pytest.mark.parametrize(("group", "rows", "per_unit"), [(64, 2, 16), (512, 1, 1)])
def test_parameters_leave_exact_results_alone(store, group, rows, per_unit):
    arguments = ["selftest", *ON_POCL, "--path", "portable", "--only", "sum of floats"]
    usual = output(*arguments)
    store([f"exact_sum.group={group}", f"exact_sum.rows={rows}", f"exact_sum.groups_per_unit={per_unit}"])
    retuned = output(*arguments)
    assert [line for line in retuned if not line.startswith("Tuning of")] == usual != retuned


def test_nothing_is_stored_for_a_device_that_computes_wrongly(tmp_path):
    env = {"CLTALLY_TUNING_DIR": str(tmp_path), **miscompiling("-Dget_group_id=get_local_id")}
    status, _, messages = run("tune", *ON_POCL, "--path", "cpu", "--elements", 20000, env=env)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "gives a wrong" in messages


def test_a_place_that_cannot_be_written_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    for folder in ("", tmp_path / "file" / "folder"):
        messages = failure(2, "tune", env={"CLTALLY_TUNING_DIR": str(folder)})
        assert "CLTALLY_TUNING_DIR" in messages
        assert "sum of" not in messages


@pytest.mark.parametrize("elements", [0, 2**60])
def test_an_impossible_length_is_refused(tmp_path, elements):
    assert "elements" in failure(2, "tune", "--elements", elements, env={"CLTALLY_TUNING_DIR": str(tmp_path)})
