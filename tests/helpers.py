import base64
import doctest
import io
import json
import zlib
from contextlib import chdir

import numpy as np
import pandas as pd

import covey
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.data.sources.catalogue import File
from covey.home import APP_FOLDER

SAMPLES = APP_FOLDER / "sample_data"
FIXTURES = APP_FOLDER / "tests" / "fixtures"
INPUTS = FIXTURES / "inputs"
SUBJECTS = [
    "card blocked pin unlock forgot attempts machine locked wrong digits reset wallet",
    "refund order returned money waiting seller credited receipt cancelled owed repay invoice",
    "parcel delivery courier late tracking address driver depot shipped doorstep box postman",
]


def read(text, **reading):
    return covey.read_table(io.BytesIO(text.encode() if isinstance(text, str) else text), **reading)


def column(*cells, **reading):
    """The cells as read from a file with semicolons."""
    frame = read("name;value\n" + "".join(f"r{place};{cell}\n" for place, cell in enumerate(cells)), **reading)
    return [None if is_blank else value for value, is_blank in zip(frame["value"], frame["value"].isna(), strict=True)]


def file_of(table):
    return File(
        "table.csv",
        pd.DataFrame(table)
        .rename(columns=lambda name: f"x{name}" if isinstance(name, int) else name)
        .to_csv(index=False)
        .encode(),
    )


def cluster(table, method, **settings):
    """Through the reader and the default preparation."""
    return run(file_of(table), Recipe(method=method, settings=settings))


def blobs(centres, size=100, spread=1.0, seed=0):
    centres = np.asarray(centres, dtype=float)
    labels = np.repeat(np.arange(len(centres)), size)
    noise = np.random.default_rng(seed).standard_normal((len(labels), centres.shape[1]))
    return centres[labels] + noise * np.broadcast_to(spread, len(centres))[labels, None], labels


def ari(first, second):
    return covey.metrics.agreement(first, second)["ARI"]


def packed(plain):
    """As the text of a link."""
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(plain).encode())).decode()


def run_examples(documented, **names):
    """The examples of a docstring, from the repository's folder. Returns how many lines ran."""
    examples = doctest.DocTestParser().get_doctest(documented.__doc__, {"covey": covey, **names}, "example", None, 0)
    with chdir(APP_FOLDER):
        failed, attempted = doctest.DocTestRunner().run(examples)
    assert not failed
    return attempted
