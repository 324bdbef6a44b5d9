"""Prints the text of a picture, by giving scenetext's crops to RapidOCR's recogniser.

pip install rapidocr onnxruntime
python read.py IMAGE
"""

import sys

import scenetext
from rapidocr import RapidOCR

image = sys.argv[1]
found = scenetext.Detector().detect(image)
recogniser = RapidOCR(params={"Global.log_level": "error"})
for crop in scenetext.crops(image, found.lines, bgr=True):
    print(*recogniser(crop, use_det=False, use_cls=False).txts or ())
