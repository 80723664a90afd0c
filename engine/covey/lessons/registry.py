"""Every lesson by its name, in teaching order."""

from covey.lessons.agreement import Agreement
from covey.lessons.base import Lesson
from covey.lessons.constraints import Constraints
from covey.lessons.covering import Covering
from covey.lessons.densities import Densities
from covey.lessons.kmeans import KMeansSteps
from covey.lessons.samples import SmallSamples
from covey.lessons.why_k import WhyK

LESSONS: dict[str, type[Lesson]] = {
    "kmeans": KMeansSteps,
    "why-k": WhyK,
    "samples": SmallSamples,
    "agreement": Agreement,
    "covering": Covering,
    "densities": Densities,
    "constraints": Constraints,
}
