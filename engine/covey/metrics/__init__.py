"""Scores of a given labelling. Rows labelled -1 are noise."""

from covey.metrics.agreement import agreement, matched_accuracy
from covey.metrics.centres import calinski_harabasz, davies_bouldin, inertia
from covey.metrics.pairs import dunn, silhouette, silhouette_samples

__all__ = [
    "agreement",
    "calinski_harabasz",
    "davies_bouldin",
    "dunn",
    "inertia",
    "matched_accuracy",
    "silhouette",
    "silhouette_samples",
]
