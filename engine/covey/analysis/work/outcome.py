"""From the user's work to the result and the answer that it stands for."""

import numpy as np

from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import Result, run
from covey.analysis.work.answer import Answer
from covey.analysis.work.names import names_by_number, names_of_examples
from covey.analysis.work.numbering import Numbering, matched_numbers, numbering_by
from covey.analysis.work.work import Work


def result_for(work: Work, recipe: Recipe | None = None) -> Result:
    """Of the work's own recipe, or of one of its pins."""
    result = run(work.source, recipe or work.recipe)
    if work.saved and work.saved.recipe == result.recipe:
        return work.saved.in_place_of(result)
    return result


def answer_for(work: Work, result: Result, earlier: Answer | None = None) -> Answer:
    """A result that is new to the work takes its colours from `earlier`, an answer about the same table."""
    numbering = work.numbering
    if numbering is None or len(numbering.colours) != result.k:
        numbering = numbering_after(result, earlier)
    unnamed = Answer.numbered(result, numbering)
    names = names_by_number(work.names, unnamed.all_labels()) if work.names else {}
    examples = names_of_examples(result.recipe.links, unnamed.labels)
    names = {number: name for number, name in names.items() if name not in examples.values()} | examples
    return Answer.numbered(result, numbering, names) if names else unnamed


def numbering_after(result: Result, earlier: Answer | None) -> Numbering:
    if earlier is None or len(earlier.result.prepared.whole) != len(result.prepared.whole):
        return numbering_by(np.arange(result.k))
    colours = np.full(len(result.prepared.whole), -1)
    colours[earlier.result.prepared.rows] = earlier.colour_labels
    return numbering_by(matched_numbers(result.labels, colours[result.prepared.rows]))
