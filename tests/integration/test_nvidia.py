"""What only an NVIDIA card can show."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from jobs import Jobs, array, outputs
from outcomes import fails, is_refused, succeeds

pytestmark = [pytest.mark.usefixtures("cuda"), pytest.mark.shared_daemon]


@pytest.fixture(scope="module")
def binaries(prefix, tmp_path_factory):
    """Compiles the saxpy sample with nvcc, to "ptx" or "cubin"."""
    folder = tmp_path_factory.mktemp("binaries")

    def make(kind):
        nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc") or pytest.skip("no nvcc")
        if not (file := folder / f"saxpy.{kind}").exists():
            source = prefix / "share/lull/kernels/saxpy.cu"
            subprocess.run([nvcc, f"--{kind}", "-arch=native", source, "-o", file], check=True)
        return file

    return make


@pytest.fixture
def gpus(lull, daemon):
    """The GPUs that a client with these variables sees, and without those that are None."""

    def listed(**variables):
        env = {name: value for name, value in (daemon.env | variables).items() if value is not None}
        devices = json.loads(succeeds(lull("devices", "--json", env=env)))["devices"]
        return {each["id"]: each for each in devices if each["kind"] == "gpu"}

    return listed


def saxpy(lull, tmp_path, file, **options):
    np.save(tmp_path / "x.npy", np.arange(1001, dtype=np.float32))
    result = lull("run", file, "--json", "--over=1001", 2.0, "in:x.npy", "inout:x.npy:y.npy", 1001, **options)
    device = json.loads(succeeds(result))["device"]
    assert np.array_equal(np.load(tmp_path / "y.npy"), 3 * np.arange(1001))
    return device


@pytest.mark.parametrize("kind", ["ptx", "cubin"])
def test_what_nvcc_made_runs_and_has_its_arguments_checked(lull, tmp_path, binaries, kind):
    assert saxpy(lull, tmp_path, binaries(kind))["id"].startswith("cuda:")
    is_refused(lull("run", binaries(kind), "--over=1", 2.0), "takes 4 arguments but got 1")


@pytest.mark.parametrize("kind", ["ptx", "cubin"])
def test_what_nvcc_made_is_refused_when_cut_short(lull, tmp_path, binaries, kind):
    whole = binaries(kind).read_bytes()
    (tmp_path / f"short.{kind}").write_bytes(whole[:-200])
    is_refused(lull("run", f"short.{kind}", "--over=1"), f"short.{kind}")


@pytest.mark.parametrize("kind", ["ptx", "cubin"])
def test_what_nvcc_made_runs_as_a_plain_job(connect, binaries, kind):
    x = array([1, 2], np.float32)
    arguments = [{"real": 2}, x, x, {"integer": 2}]
    job = {"source": {"text": binaries(kind).read_bytes()}, "over": [2], "arguments": arguments}
    assert outputs(connect().ask(submit=job), np.float32)[2].tolist() == [3, 6]


def test_one_connection_takes_jobs_for_both_back_ends(connect, samples):
    client = connect(device="gpu")
    devices = [Jobs(samples, language).check(client) for language in ("cu", "cl", "cu", "cl")]
    assert [device.split(":")[0] for device in devices] == ["cuda", "opencl", "cuda", "opencl"]


def test_nvidias_opencl_is_found_with_no_variable_that_names_it(lull, daemon, tmp_path, samples, gpus, cuda):
    unset = {"OCL_ICD_FILENAMES": None, "OCL_ICD_VENDORS": None}
    twins = [each["id"] for each in gpus(**unset).values() if each["uuid"] == cuda["uuid"]]
    assert sorted(twin.split(":")[0] for twin in twins) == ["cuda", "opencl"]
    env = {name: value for name, value in daemon.env.items() if name not in unset}
    assert saxpy(lull, tmp_path, samples / "saxpy.cl", env=env | {"LULL_DEVICE": cuda["id"]})["id"] in twins


@pytest.mark.parametrize("hidden", ["", "-1"])
def test_a_client_that_hides_the_cards_gets_no_warm_worker_either(
    lull, daemon, tmp_path, samples, gpus, hidden
):
    saxpy(lull, tmp_path, samples / "saxpy.cu")
    assert not [each for each in gpus(CUDA_VISIBLE_DEVICES=hidden).values() if "NVIDIA" in each["name"]]
    env = daemon.env | {"CUDA_VISIBLE_DEVICES": hidden}
    fails(
        lull("run", samples / "saxpy.cu", "--over=1", env=env), 1, "no device runs CUDA", "Nothing from cuda"
    )


@pytest.mark.parametrize("by", ["index", "uuid"])
def test_a_client_that_names_a_card_gets_that_one(lull, daemon, tmp_path, samples, gpus, by):
    uuid = gpus(CUDA_VISIBLE_DEVICES=None)["cuda:0"]["uuid"]
    visible = {"CUDA_VISIBLE_DEVICES": "0" if by == "index" else "GPU-" + uuid.removeprefix("GPU-")}
    seen = gpus(**visible)
    assert {each: seen[each]["uuid"] for each in seen if each.startswith("cuda:")} == {"cuda:0": uuid}
    assert saxpy(lull, tmp_path, samples / "saxpy.cu", env=daemon.env | visible)["id"] == "cuda:0"
