"""Finds text in photographs, screenshots and scans.

>>> found = scenetext.Detector().detect("street.jpg")
>>> for word in found.words:
...     print(word.polygon, word.score, word.angle)
"""

from ._detector import Detector, Options
from ._images import ImageLike, Picture
from ._outputs import crops, draw, redact
from ._results import Detections, Region

__all__ = ["Detections", "Detector", "ImageLike", "Options", "Picture", "Region", "crops", "draw", "redact"]
