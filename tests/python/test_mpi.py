import os
import subprocess
import sys
from pathlib import Path

import pytest

# Open MPI otherwise refuses root and more ranks than cores. The ranks talk through shared memory alone.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_btl": "self,vader",
}


@pytest.mark.parametrize("ranks", [1, 3])
def test_any_number_of_ranks_gives_the_same_bits_and_fails_together(ranks):
    script = Path(__file__).with_name("ranks.py")
    command = ["mpirun", "-n", str(ranks), sys.executable, "-B", "-m", "mpi4py", script]
    printed = subprocess.check_output(command, env=os.environ | SETTINGS, text=True, timeout=500)
    assert printed == f"{ranks} finished\n"
