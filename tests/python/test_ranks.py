from pathlib import Path

import pytest
from cases import write_families

SCRIPT = ("python", "-m", "mpi4py", Path(__file__).with_name("on_ranks.py"))

# NCCL takes two ranks on one GPU only if it believes that they are on different hosts.
AS_HOSTS = ("sh", "-c", 'NCCL_HOSTID=rank$OMPI_COMM_WORLD_RANK exec "$@"', "sh")


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_on_the_cpu(run, ranks):
    write_families()
    assert run("mpirun", "-np", ranks, *SCRIPT, "cpu", "auto").count("passed") == ranks


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("ranks", "exchange"), [(2, "nccl"), (3, "mpi")])
def test_on_the_gpu(run, ranks, exchange):
    write_families()
    output = run("mpirun", "-np", ranks, *AS_HOSTS, *SCRIPT, "cuda", exchange)
    assert output.count("passed") == ranks
