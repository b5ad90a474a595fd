import IPython.display
import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch

from helpers.course import diagrams
from helpers.course.diagrams import geometry
from helpers.course.diagrams.network import eegnet_shapes


@pytest.mark.parametrize("name", diagrams.__all__)
def test_one_call_displays_one_picture_with_alt_text(name, monkeypatch):
    shown, open_before = [], plt.get_fignums()
    monkeypatch.setattr(IPython.display, "display", lambda _, **options: shown.append(options))
    assert getattr(diagrams, name)() is None
    (options,) = shown
    assert len(options["metadata"]["image/png"]["alt"]) > 80
    assert plt.get_fignums() == open_before


@pytest.mark.parametrize("shape", [(64, 481), (15, 376), (3, 127)])
def test_the_drawn_shapes_are_braindecodes(shape):
    from braindecode.models import EEGNet

    net = EEGNet(n_chans=shape[0], n_times=shape[1], n_outputs=2).eval()
    ends = ["conv_temporal", "conv_spatial", "pool_1", "conv_separable_point", "pool_2"]
    x, seen = torch.zeros(1, *shape), [shape]
    for name, layer in net.named_children():
        x = layer(x)
        if name in [*ends, "final_layer"]:
            seen.append(tuple(x.squeeze().shape))
    assert seen == list(eegnet_shapes(*shape).values())


def test_recentring_shows_what_its_alt_text_says(monkeypatch):
    figures = []
    monkeypatch.setattr(geometry, "show", lambda figure, *_: figures.append(figure))
    diagrams.recentring("day")
    sides = []
    for ax in figures[0].axes:
        x, y = ax.lines[0].get_xy1()
        points = [np.asarray(group.get_offsets()) for group in ax.collections]
        sides.append([np.mean(p[:, 1] - y > p[:, 0] - x) for p in points])
    plt.close(figures[0])
    assert sides == [[1, 0, 1, 1], [1, 0, 1, 0]]
