from pathlib import Path

import pytest


@pytest.fixture
def daemon(request):
    is_private = request.node.get_closest_marker("private_daemon")
    return request.getfixturevalue("daemon" if is_private else "shared_daemon")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cl", "cu"])
def language(request):
    if request.param == "cu":
        request.getfixturevalue("cuda")
    return request.param


@pytest.fixture
def run(lull, language, samples):
    """Runs `KERNEL void k(parameters) { body }` on PoCL or through CUDA, where `i` is the work-item."""

    def run_kernel(parameters, body, *arguments, **options):
        source = Path(f"k.{language}")
        start = f"KERNEL void k({parameters}) {{ size_t i = get_global_id(0); (void)i;"
        source.write_text(f'#include "portable.h"\n{start} {body} }}\n')
        shape = [] if {"--over", "--grid"} & set(arguments) else ["--over", 1]
        device = "cpu" if language == "cl" else "cuda"
        return lull("run", source, "--device", device, "-I", samples, *shape, *arguments, **options)

    return run_kernel
