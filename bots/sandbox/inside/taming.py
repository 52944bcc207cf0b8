"""Fits well-known libraries to a seat: one thread, no files written, no new machine code, and a seed.

What a library would load or set up on its first use is done here, so that no bot pays for it.
"""

import io
import os
import random
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

_seed = 0
# Each of these seeds a library that is loaded.
_seeders: list[Callable[[int], object]] = []


def tame_libraries() -> None:
    for name, tame in _TAMERS.items():
        if name in sys.modules:
            tame(sys.modules[name])


def seed_libraries(seed: int) -> None:
    global _seed
    _seed = seed % 2**32
    random.seed(seed + 1)
    if "numpy" in sys.modules:
        seed_numpy()
    for seeder in _seeders:
        seeder(_seed)


def seed_numpy() -> None:
    sys.modules["numpy"].random.seed(_seed)


def _numpy(numpy: Any) -> None:
    import_module("numpy.random")
    # OpenBLAS reserves its buffer on first use, and exits if the memory limit refuses it then.
    numpy.ones((256, 256)) @ numpy.ones((256, 256))


def _scipy(scipy: Any) -> None:
    for part in set(scipy.submodules) - {"datasets", "odr"}:
        import_module(f"scipy.{part}")
    # SciPy has an OpenBLAS of its own.
    square = sys.modules["numpy"].ones((256, 256))
    scipy.linalg.blas.dgemm(1.0, square, square)


def _scikit_learn(sklearn: Any) -> None:
    for part in sklearn.__all__:
        getattr(sklearn, part)


def _thread_pools(pools: Any) -> None:
    # Every pool keeps its one thread. Listing them would take a callback, which is new machine code.
    pools.ThreadpoolController._load_libraries = lambda self: None


def _onnx_runtime(runtime: Any) -> None:
    start = runtime.InferenceSession.__init__

    def on_one_thread(
        self: Any, path_or_bytes: Any, sess_options: Any = None, *more: Any, **named: Any
    ) -> None:
        options = sess_options or runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        start(self, path_or_bytes, options, *more, **named)

    runtime.InferenceSession.__init__ = on_one_thread
    _seeders.append(runtime.set_seed)


def _torch(torch: Any) -> None:
    torch.set_num_interop_threads(1)
    torch.set_num_threads = torch.set_num_interop_threads = lambda count: None
    # These write machine code: oneDNN for convolutions, FBGEMM for some layers, and the compiler.
    torch.backends.mkldnn.enabled = False
    torch.jit.optimize_for_inference = lambda module, other_methods=None: module
    os.environ["FBGEMM_NO_ASMJIT"] = "1"
    if "qnnpack" in torch.backends.quantized.supported_engines:
        torch.backends.quantized.engine = "qnnpack"
    # The compiler loads with the first optimiser, and wants a folder that exists.
    os.environ.update(TORCHDYNAMO_DISABLE="1", TORCHINDUCTOR_CACHE_DIR=os.path.abspath(os.sep))
    model, saved = torch.nn.Sequential(torch.nn.Conv2d(1, 2, 3), torch.nn.Linear(6, 2)), io.BytesIO()
    torch.save(model.state_dict(), saved)
    model.load_state_dict(torch.load(io.BytesIO(saved.getvalue())))
    model(torch.ones(1, 1, 8, 8))
    torch.optim.Adam(model.parameters())
    _seeders.append(torch.default_generator.manual_seed)


def _numba(numba: Any) -> None:
    numpy = sys.modules["numpy"]
    # `cache=True` would write files.
    caching = numba.core.caching
    caching.Cache.__new__ = lambda *_: caching.NullCache()

    def seed(number: int) -> None:
        random.seed(number + 1)
        numpy.random.seed(number)

    # Compiled code has generators of its own, which only compiled code can seed.
    _seeders.append(compiled := numba.njit(seed))
    compiled(0)


_TAMERS: dict[str, Callable[[Any], None]] = {
    "numpy": _numpy,
    "sklearn": _scikit_learn,
    "threadpoolctl": _thread_pools,
    "scipy": _scipy,
    "onnxruntime": _onnx_runtime,
    "torch": _torch,
    "numba": _numba,
}
