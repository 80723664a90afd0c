"""What a link holds: plain data, as text for a URL. An upload has no place in it."""

import base64
import json
import zlib
from dataclasses import asdict, dataclass
from itertools import accumulate, pairwise
from typing import Any

from covey.analysis.pipeline.recipe import MALFORMED, Recipe, plain_data, recipe_from
from covey.analysis.work.numbering import Numbering
from covey.data.sources.catalogue import SAMPLES, BuiltIn, Drawn, Generated, Sample, Source
from covey.data.sources.drawing import MOST_STROKES, stroke_along
from covey.errors import CoveyError
from covey.export.migration import recipe_from_1
from covey.lessons.base import Lesson
from covey.lessons.registry import LESSONS
from covey.methods.registry import METHODS
from covey.parameters import check_sliders

LONGEST = 30_000  # characters; the server takes a request of twice that
_MOST_JSON_BYTES = 1_000_000
_MOST_LINKS = 2000
_LARGE_CELLS = 250_000
_HEAVIEST = 100


@dataclass(frozen=True)
class Analysis:
    source: Source  # never an upload
    recipe: Recipe
    numbering: Numbering | None = None  # as the sender saw the clusters

    @property
    def is_large(self) -> bool:
        """Enough work that a link must not start it unasked."""
        return self.source.cells_to_generate() > _LARGE_CELLS


def to_text(shared: Analysis | Lesson) -> str:
    if isinstance(shared, Lesson):
        name = next(name for name, kind in LESSONS.items() if isinstance(shared, kind))
        plain: dict[str, Any] = {"lesson": name, "controls": _changed(shared)}
    else:
        # A lasso's rows are in order, and the steps between them pack far better.
        links = [([rows[0], *(b - a for a, b in pairwise(rows))], *rest) for rows, *rest in shared.recipe.links]
        recipe = _changed(shared.recipe) | ({"links": links} if links else {})
        plain = plain_source(shared.source) | {"recipe": recipe}
        if shared.numbering:
            plain["numbering"] = shared.numbering
    packed = zlib.compress(json.dumps(plain, separators=(",", ":"), default=int).encode(), 9)
    text = base64.urlsafe_b64encode(packed).decode().rstrip("=")
    if len(text) > LONGEST or (isinstance(shared, Analysis) and len(shared.recipe.links) > _MOST_LINKS):
        raise CoveyError("There is too much here for a link. Save a project on the Explain page, and send that.")
    return text


def from_text(text: str) -> Analysis | Lesson:
    """It allows no more than the dashboard's controls do."""
    try:
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(base64.urlsafe_b64decode(text[:LONGEST] + "=="), _MOST_JSON_BYTES)
        if not unpacker.eof:
            raise ValueError
        plain = plain_data(content)
        if "lesson" not in plain:
            return Analysis(source_from(plain), _recipe(plain["recipe"]), _numbering(plain))
        lesson = LESSONS[plain["lesson"]](**{name: _frozen(value) for name, value in plain["controls"].items()})
        lesson.check()
        return lesson
    except CoveyError as error:
        raise CoveyError(f"This link is out of range: {str(error)[:200]}") from None
    except MALFORMED:
        raise CoveyError("This link is damaged or cut short. Copy the whole of it, or ask for a new one.") from None


def _changed(value: Any) -> dict[str, Any]:
    defaults = asdict(type(value)())
    return {name: each for name, each in asdict(value).items() if each != defaults[name]}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _numbering(plain: dict[str, Any]) -> Numbering | None:
    if "numbering" not in plain:
        return None
    numbering = Numbering(*_frozen(plain["numbering"]))
    numbering.check()
    return numbering


def plain_source(source: Source) -> dict[str, Any]:
    if source.is_upload:
        raise CoveyError("A link never carries an upload. To pass this on, save a project on the Explain page.")
    return {type(source).__name__.lower(): asdict(source)}


def source_from(plain: dict[str, Any]) -> BuiltIn:
    if "generated" in plain:
        source = Generated(**plain["generated"])
        check_sliders(source)
        return source
    if "drawn" in plain:
        strokes = tuple(stroke_along(*each) for each in plain["drawn"]["strokes"])
        if len(strokes) > MOST_STROKES:
            raise ValueError
        return Drawn(strokes)
    sample = Sample(**plain["sample"])
    if sample.sample not in SAMPLES:
        raise ValueError
    return sample


def _recipe(plain: dict[str, Any]) -> Recipe:
    links = [(list(accumulate(steps)), *rest) for steps, *rest in plain.get("links", ())]
    recipe = recipe_from(recipe_from_1(plain) | {"links": links})
    check_sliders(METHODS[recipe.method](**recipe.settings))
    if (
        len(links) > _MOST_LINKS
        or recipe.seed > 2**31
        or not all(0 <= each <= _HEAVIEST for each in recipe.preparation.weights.values())
    ):
        raise CoveyError("it has too many links, or too large a seed or weight.")
    return recipe
