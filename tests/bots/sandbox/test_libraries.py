"""Which libraries a bot gets, and that trained models play with them."""

from contextlib import closing

import numpy as np
import pytest

from bots import libraries
from bots.bundle import Bundle
from bots.limits import Limits
from bots.sandbox.bot_process import BotProcess
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Kit, SandboxError
from tests.bots.uploads import as_bytes
from tests.sources import bot_source
from tests.trained_bots import BY_LIBRARY, require_library
from tournaments.play.check import check

FIRST = "return state.legal_actions()[0]"
WRAPPED_PICKLE = """
import pickle
try:
    pickle.loads(b"cdicebag\\nDie\\n.")
except Exception as error:
    raise RuntimeError("no model") from error
"""


@pytest.fixture
def checked(sandbox, bundles, offer):
    def checked(files, offered="dice_bag, NOSY", native_code=False):
        folder = bundles.add(Bundle(as_bytes({"mine.py": files} if isinstance(files, str) else files)))
        return check(folder, bundles.add, sandbox, Limits(native_code=native_code, libraries=offer(offered)))

    return checked


@pytest.fixture
def printed(sandbox, bundles):
    """Returns what a bot prints as it loads with these libraries."""

    def printed(top, *names, launcher=sandbox, seed=0, **limits):
        folder = bundles.add(Bundle({"mine.py": bot_source(top=top).encode()}))
        limits = Limits(**{"native_code": False} | limits)
        with closing(BotProcess(launcher, folder, limits, game="run", libraries=names, seed=seed)) as seat:
            seat.await_ready()
        return seat.log.text().strip()

    return printed


def test_a_library_comes_with_what_it_requires_but_never_with_the_arena(offer):
    assert offer("Dice.Bag,numpy bot-arena,nowhere") == (("dice-bag", "1.0", ("dicebag",), ("pips",)),)
    assert [problem.split("'")[1] for problem in libraries.problems()] == ["nowhere"]


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (bot_source(top="import dicebag.late; assert dicebag.VERSION == '1.0'"), ("dice-bag",)),
        (bot_source(f"from dicebag import late\n{FIRST}"), ("dice-bag",)),
        (bot_source(top="import pips, nosy"), ("dice-bag", "nosy")),
        (
            bot_source(top="try:\n    import nosy\nexcept ImportError:\n    __import__('os')._exit(1)"),
            ("nosy",),
        ),
        (
            bot_source(top="import pickle; assert pickle.loads(b'cdicebag\\nDie\\n.').faces == 6"),
            ("dice-bag",),
        ),
        ({"mine.py": bot_source(top="import helper"), "helper.py": "import nosy"}, ("nosy",)),
        (bot_source(top=WRAPPED_PICKLE), ("dice-bag",)),
        ({"mine.py": bot_source(f"import nosy\n{FIRST}"), "backends/nosy.py": ""}, ("nosy",)),
        (bot_source(top="try:\n    import pips\nexcept ImportError:\n    pass"), ()),
        ({"mine.py": bot_source(), "train.py": "import nosy"}, ()),
        ({"mine.py": bot_source(top="from nosy import OWN"), "nosy.py": "OWN = 1"}, ()),
    ],
    ids=[
        "at the top",
        "late",
        "required",
        "optional",
        "by a pickle",
        "by a helper",
        "by a wrapped error",
        "beside a namesake",
        "a requirement that it can do without",
        "by a trainer",
        "its own",
    ],
)
def test_the_check_finds_the_libraries_that_a_bot_uses(checked, files, found):
    result = checked(files)

    assert (result.fault, result.libraries) == (None, found)


def test_a_library_can_look_up_the_version_of_numpy(printed, offer):
    assert (
        printed("from importlib.metadata import version; print(version('numpy'))", "pips") == np.__version__
    )


def test_an_import_that_is_not_allowed_is_refused_with_those_that_are(checked):
    assert "numpy, dicebag, nosy, engines, bots.api" in checked(bot_source(top="import pytest")).detail


def test_a_library_that_the_check_could_not_see_gets_advice(checked):
    assert "Put the line import nosy at the top" in checked(bot_source(f"__import__('nosy')\n{FIRST}")).detail


def test_a_library_brings_nothing_optional_along_and_carries_no_notes(printed, offer):
    top = "import nosy; print(nosy.pips, nosy.NOTES[:2]); nosy.NOTES[:2] = b'no'"

    assert [printed(top, "nosy") for _ in range(2)] == ["None b'hi'"] * 2


def test_a_seat_cannot_read_a_library_that_it_does_not_have(checked, fake_library_folder):
    result = checked(bot_source(top=f"import nosy; open({str(fake_library_folder / 'pips.py')!r})"))

    assert "PermissionError" in result.detail


def test_a_library_that_does_not_load_is_the_platforms_failure(checked):
    with pytest.raises(SandboxError, match="could not load run with broken: OSError: no such device"):
        checked(bot_source(top="import broken"), "broken")


def test_a_late_import_of_numpy_works_and_is_seeded(printed):
    top = "import sys; name = 'num' + 'py'; print(name in sys.modules, __import__(name).random.rand())"

    assert printed(top, seed=2**32 + 5) == f"False {np.random.RandomState(5).rand()}"


def test_a_template_is_kept_while_one_of_its_seats_plays(bundles, offer, monkeypatch):
    from bots.sandbox import confined

    monkeypatch.setattr(confined, "_KEPT_TEMPLATES", 2)
    folder, launcher = (
        bundles.add(Bundle({"mine.py": bot_source().encode()})),
        confined.ConfinedLauncher(2**29),
    )
    with closing(launcher):
        seats = [
            BotProcess(launcher, folder, Limits(), game="run", libraries=one)
            for one in ([], ["pips"], ["nosy"])
        ]
        assert [seat.await_ready() for seat in seats] == ["run"] * 3
        for seat in seats:
            seat.close()
        BotProcess(launcher, folder, Limits(), game="run").close()

        assert list(launcher._templates) == [Kit("run", ("nosy",), True), Kit("run")]


@pytest.mark.slow
@pytest.mark.parametrize("name", BY_LIBRARY)
def test_a_trained_model_gives_the_answers_of_its_training_and_plays(checked, name):
    require_library(name)

    result = checked(BY_LIBRARY[name](), name, native_code=name == "numba")

    assert (result.message, result.libraries) == (
        "The bot played 2 trial games without an error. "
        f"The site uses your class Trained in bot.py. It uses {name}.",
        (name,),
    )


@pytest.mark.slow
def test_numba_is_refused_with_the_reason_on_a_site_for_python_only(checked):
    assert (
        "The bot imports numba, which compiles code"
        in checked(bot_source(top="import numba"), "numba").detail
    )


def test_a_bot_that_can_do_without_numba_plays_on_a_site_for_python_only(checked):
    result = checked(bot_source(top="try:\n    import numba\nexcept ImportError:\n    pass"), "numba")

    assert (result.fault, result.libraries) == (None, ())


IDIOMS = {
    "torch": """
        import io, torch
        nn, seen, saved = torch.nn, torch.ones(20, 3, 8, 8), io.BytesIO()
        model = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.GELU(), nn.Linear(6, 3))
        torch.compile(model)(seen).sum().backward()
        torch.optim.Adam(model.parameters()).step()
        nn.LSTM(8, 16)(seen[0])
        nn.EmbeddingBag(10, 16, mode="sum")(torch.tensor([[1, 2, 3]]))
        torch.ao.quantization.quantize_dynamic(model.eval())(seen)
        traced = torch.jit.optimize_for_inference(torch.jit.trace(model, seen))
        for _ in range(30):
            traced(seen)
        print(torch.rand(1).item())
        """,
    "scikit-learn": """
        import joblib, numpy, threadpoolctl
        from sklearn import cluster, neural_network
        threadpoolctl.threadpool_limits(2)
        joblib.Parallel(n_jobs=2)(joblib.delayed(abs)(one) for one in range(3))
        cluster.KMeans(2).fit(numpy.eye(4))
        print(neural_network.MLPRegressor(max_iter=2).fit(numpy.eye(4), [1, 2, 3, 4]).loss_)
        """,
    "numba": """
        import numba, numpy
        numba.vectorize(["f8(f8)"], cache=True)(lambda number: number)
        print(numba.njit(lambda: numpy.random.rand())())
        """,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", IDIOMS)
def test_a_librarys_usual_idioms_work_and_follow_the_seed(printed, name):
    require_library(name)

    drawn = [
        printed(IDIOMS[name], name, seed=seed, native_code=name == "numba").split()[-1] for seed in (1, 1, 2)
    ]

    assert float(drawn[0]) == float(drawn[1]) != float(drawn[2])


@pytest.mark.slow
def test_running_out_of_memory_in_pytorch_is_called_so(checked):
    require_library("torch")

    assert checked(bot_source(top="import torch; torch.ones(2**28)"), "torch").fault.kind == "memory"


@pytest.mark.slow
@pytest.mark.parametrize("is_confined", [True, False])
def test_loading_a_library_is_not_charged_to_the_bot(printed, sandbox, is_confined):
    top = "import sys; print('sklearn.ensemble' in sys.modules)"
    launcher = sandbox if is_confined else PortableLauncher(2**29)

    assert printed(top, "scikit-learn", launcher=launcher, load_seconds=0.3, memory_bytes=2**25) == "True"
