import multiprocessing
import os
import pickle
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import scenetext
from PIL import Image

ASSETS = Path(__file__).resolve().parents[3] / "assets"
NOTICE, SHOP = ASSETS / "notice.png", ASSETS / "shop.jpg"
DETECTOR = scenetext.Detector()
RGB = np.asarray(Image.open(SHOP))
FOUND = DETECTOR.detect(RGB)


def test_every_level_is_there():
    found = DETECTOR.detect(str(NOTICE))
    assert 1 < len(found.blocks) < len(found.lines) < 85 < len(found.words) < 100
    word = found.words[0]
    assert word.polygon.shape == (4, 2) and word.score > 0.6 and abs(word.angle) < 5
    assert found.blocks[0].words[0] == word and found.orientation == 0
    assert scenetext.Detector("unet-gcn").detect(NOTICE).words[0].chars


def test_every_kind_of_input_gives_the_same():
    grey = Image.open(NOTICE).convert("L")
    assert (
        DETECTOR.detect(SHOP)
        == DETECTOR.detect(SHOP.read_bytes())
        == DETECTOR.detect(bytearray(SHOP.read_bytes()))
    )
    assert DETECTOR.detect(grey) == DETECTOR.detect(np.asarray(grey))
    assert len(DETECTOR.detect(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)).words) > 85
    assert len(DETECTOR.detect(grey.convert("P")).words) > 85
    bgr = np.ascontiguousarray(RGB[..., ::-1])
    padded = np.pad(RGB, ((3, 3), (5, 5), (0, 2)))[3:-3, 5:-5, :3]
    for view in Image.open(SHOP), bgr[..., ::-1], padded, np.asfortranarray(RGB), RGB[::-1].copy()[::-1]:
        assert DETECTOR.detect(view) == FOUND
    for view in bgr, RGB[..., ::-1], np.asfortranarray(bgr):
        assert DETECTOR.detect(view, bgr=True) == FOUND


def test_options_and_weights_reach_the_detector():
    left = scenetext.Detector(search=[(0, 0, RGB.shape[1] / 2, RGB.shape[0])], min_score=np.float32(0.6))
    assert 0 < len(left.detect(RGB).words) < len(FOUND.words)
    sigma = scenetext.Detector(weights=ASSETS / "sigma.safetensors")
    assert sigma.detect(RGB) == scenetext.Detector("sigma").detect(RGB) != FOUND


def test_crops_and_pictures(tmp_path):
    crops = scenetext.crops(RGB, FOUND.words, height=32)
    assert [crop.shape[::2] for crop in crops] == [(32, 3)] * len(FOUND.words)
    assert (scenetext.crops(RGB[..., ::-1], FOUND.words, height=32, bgr=True)[0] == crops[0][..., ::-1]).all()

    first, *_, last = FOUND.words
    hidden = scenetext.redact(RGB, FOUND.filter(lambda word: word == first), fill="#ff0080")
    (x, y), (u, v) = (word.polygon.mean(0).astype(int) for word in (first, last))
    assert list(np.asarray(hidden)[y, x]) == [255, 0, 128] and (hidden.array[v, u] == RGB[v, u]).all()
    scenetext.draw(RGB[..., ::-1], FOUND, bgr=True).save(tmp_path / "a.png")
    assert Image.open(tmp_path / "a.png").tobytes() == Image.fromarray(scenetext.draw(RGB, FOUND)).tobytes()


def test_a_missed_word_can_be_added():
    missed = scenetext.Region({"polygon": np.array([[1, 1], [40, 1], [40, 12], [1, 12]])})
    found = scenetext.Detections.from_words(FOUND.width, FOUND.height, [*FOUND.words, missed])
    assert len(found.words) == len(FOUND.words) + 1


@pytest.mark.parametrize(
    "kind, cause, call",
    [
        (FileNotFoundError, "nowhere.jpg", lambda: DETECTOR.detect("nowhere.jpg")),
        (ValueError, "not a JPEG", lambda: DETECTOR.detect(b"hello")),
        (ValueError, "1 to 4 channels", lambda: DETECTOR.detect(RGB.transpose(2, 0, 1))),
        (ValueError, "0×4", lambda: DETECTOR.detect(np.zeros((4, 0, 3), np.uint8))),
        (TypeError, "uint8", lambda: DETECTOR.detect(RGB / 255)),
        (TypeError, "NoneType", lambda: DETECTOR.detect(None)),
        (ValueError, "choose from pse", lambda: scenetext.Detector("east")),
        (ValueError, "from 0 to 1", lambda: scenetext.Detector(min_score=2)),
        (TypeError, "min_scor", lambda: scenetext.Detector(min_scor=0.5)),
        (ValueError, "the detections are for", lambda: scenetext.redact(NOTICE, FOUND)),
    ],
)
def test_errors_are_the_usual_kinds(kind, cause, call):
    with pytest.raises(kind, match=cause):
        call()


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_pool_of_processes(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map_async(DETECTOR.detect, [RGB] * 2).get(60) == [FOUND] * 2
    assert pickle.loads(pickle.dumps(FOUND.words)) == FOUND.words


def compare_in_child():
    sys.exit(DETECTOR.detect(RGB) != FOUND)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_detector_that_was_used_works_after_fork():
    child = multiprocessing.get_context("fork").Process(target=compare_in_child, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_the_gil_is_released(tmp_path):
    """The detector waits for a pipe that only another Python thread can fill."""
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[SHOP.read_bytes()]).start()
    assert DETECTOR.detect(pipe) == DETECTOR.detect(SHOP)
