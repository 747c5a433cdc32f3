"""The drivers of tests/mocks, in a folder that also says how they behave."""

import json

from outcomes import succeeds


class MockDrivers:
    def __init__(self, prefix, folder):
        self.prefix, self.folder = prefix, folder
        (folder / "vendors").mkdir()
        (folder / "lib").mkdir()
        self.variables = {
            "OPENCL_MOCK": str(folder),
            "OCL_ICD_VENDORS": str(folder / "vendors"),
            "OCL_ICD_FILENAMES": "",
            "LD_LIBRARY_PATH": str(folder / "lib"),
            "CUDA_VISIBLE_DEVICES": "",
        }

    def install_pocl(self):
        (self.folder / "vendors/pocl.icd").symlink_to("/etc/OpenCL/vendors/pocl.icd")

    def install_icd(self):
        (self.folder / "vendors/mock.icd").write_text(f"{self.prefix}/lib/libmock_icd.so\n")

    def install_cuda(self):
        (self.folder / "lib/libcuda.so.1").symlink_to(self.prefix / "lib/libmock_cuda.so")

    def set(self, **words):
        for name, word in words.items():
            (self.folder / name.replace("_", ".")).write_text(word)

    def starts_of(self, kind):
        log = self.folder / f"{kind}.starts"
        return [int(pid) for pid in log.read_text().split()] if log.exists() else []


def states(result):
    """From the output of `lull status --json`, the state of each device and all that is said of problems."""
    told = json.loads(succeeds(result))
    return {each["id"]: each["state"] for each in told["devices"]}, "\n".join(told["problems"])
