import shutil
import subprocess

import pytest


@pytest.fixture(autouse=True)
def gpu(machine):
    """The first GPU's capability and driver, as nvidia-smi gives them."""
    query = ["nvidia-smi", "--query-gpu=compute_cap,driver_version,uuid", "--format=csv,noheader"]
    answer = subprocess.getoutput(" ".join(query)) if shutil.which("nvidia-smi") else ""
    if ", GPU-" not in answer:
        pytest.skip("needs a GPU")
    machine.use_real_tools().use_real_driver()
    cc, driver, uuid = answer.splitlines()[0].split(", ")
    machine.env["CUDA_VISIBLE_DEVICES"] = uuid
    return {"cc": cc, "number": cc.replace(".", ""), "driver": driver, "uuid": uuid}
