"""These tests run on the installed package, from a folder outside the checkout."""

import os
import subprocess
import sys

import pytest
import spate

LAUNCH_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def gpu():
    try:
        return spate.Context(backend="cuda")
    except spate.DeviceError as error:
        pytest.skip(str(error))


@pytest.fixture
def run():
    """Runs a command, in which `python` is this one, and gives its standard output."""

    def run(*command, status=0, **settings):
        done = subprocess.run(
            [sys.executable if word == "python" else str(word) for word in command],
            env=os.environ | LAUNCH_SETTINGS | settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + (done.stderr if status else "")

    return run
