"""A diagram of EEGNet."""

from helpers.course.diagrams.canvas import CHOOSE, TEST, TRAIN, UNUSED, arrow, box, canvas, write
from helpers.presentation.style import show


def eegnet_shapes(n_chans: int, n_times: int) -> dict[str, tuple[int, ...]]:
    """The shape of one trial after each stage of braindecode's default EEGNet, for two classes."""
    # Each convolution in time has an even kernel and is padded by half of it, so adds a sample.
    pooled = (n_times + 1) // 4
    return {
        "One trial": (n_chans, n_times),
        "Temporal convolution": (8, n_chans, n_times + 1),
        "Spatial convolution": (16, n_times + 1),
        "ELU, average pooling": (16, pooled),
        "Separable convolution": (16, pooled + 1),
        "ELU, more pooling": (16, (pooled + 1) // 8),
        "Linear head": (2,),
    }


def eegnet_layers(n_chans: int = 64, n_times: int = 481) -> None:
    """EEGNet's stages, the shape that each gives, and what each does in a classical decoder's terms."""
    roles = [
        (UNUSED, "channels × times", "voltages"),
        (TRAIN, "bands × channels × times", "learns 8 frequency filters"),
        (TRAIN, "maps × times", "learns 2 spatial filters a band, as CSP would"),
        (CHOOSE, "maps × times", "rectifies and smooths, much like band power"),
        (TRAIN, "maps × times", "learns each map's time course, then mixes maps"),
        (CHOOSE, "the features", "keeps a coarse summary"),
        (TEST, "a score a class", "logistic regression on the features"),
    ]
    figure, ax = canvas(4.1, (0, 20), (6.6, -1.1))
    for x, heading in {0: "Stage", 6.1: "Shape after it", 11: "What it does"}.items():
        write(ax, x, -0.8, heading, ha="left", weight="bold", size=10)
    stages = eegnet_shapes(n_chans, n_times).items()
    for row, ((name, shape), (fill, axes, role)) in enumerate(zip(stages, roles, strict=True)):
        box(ax, 0, row, 5.6, 0.66, fill, name)
        if row:
            arrow(ax, (2.8, row - 0.67), (2.8, row - 0.33))
        write(ax, 6.1, row - 0.14, " × ".join(map(str, shape)), ha="left")
        write(ax, 6.1, row + 0.2, axes, ha="left", size=7.5, color="0.4")
        write(ax, 11, row, role, ha="left")
    alt = (
        "EEGNet from top to bottom: a temporal convolution learns frequency filters, a spatial one "
        "learns channel weights, pooling and a separable convolution summarise, a linear head decides."
    )
    show(figure, None, alt)
