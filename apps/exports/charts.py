"""Charts for a paper: a column's width, legible in grey, and saying what they rest on."""

import textwrap
import threading
from collections.abc import Sequence
from typing import IO

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

from tropes_apps.exports.sentences import one_line
from tropes_apps.figures.contrasts import ALPHA, PER
from tropes_apps.figures.item_tables import FREQUENCIES, KEYNESS
from tropes_apps.figures.study_figures import Figures
from tropes_apps.figures.tally import Item

_INK, _BLUE, _PALE, _GREY = "#1f2933", "#1f5fa8", "#9db8d6", "#5f6b76"
_WIDTH, _ROW, _MARGIN = 6.5, 0.22, 1.0  # Inches.
_BARS, _DOTS, _NAME_CHARACTERS = 20, 300, 36
_DENSITY = "Metaphors per 1,000 words"
_WIDE_FONTS = ("Arial Unicode MS", "Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI")
_STYLE = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10.5,
    "grid.color": "#e4e7eb",
    "svg.fonttype": "none",
    "svg.hashsalt": "tropes",
} | dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _INK)
_DRAWING = threading.Lock()  # Matplotlib's settings are global.


def write_chart(figures: Figures, file: IO[bytes], *, chart: str | None, kind: str) -> None:
    """Draw one of `CHARTS` as `svg` or `png`.

    Raises:
        ValueError: The study has nothing to draw in it.
    """
    if not figures.groups:
        raise ValueError("Charts show metaphors, and no word of this study has been analysed for them.")
    has_few_groups = figures.over == figures.by and len(figures.groups) <= 12
    chart = chart or ("trend" if figures.over and not has_few_groups else "groups" if figures.by else "lemmas")
    fonts = ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in get_font_names()), "sans-serif"]
    with _DRAWING, style.context(_STYLE | {"font.family": fonts}, after_reset=True):
        figure = Figure(layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.08))
        axes = figure.subplots()
        if chart in FREQUENCIES:
            legend = _frequencies(axes, figures, chart)
        elif chart.startswith("key"):
            legend = _keyness(axes, figures, KEYNESS.get(chart.replace("-", "_"), "lemma"))
        else:
            legend = {"groups": _groups, "trend": _trend}[chart](axes, figures)
        caption = textwrap.wrap(one_line(f"{legend} {figures.basis}").replace("p = ", "p\xa0=\xa0"), 118)
        figure.supxlabel("\n".join(caption), x=0.01, ha="left", fontsize=7, color=_GREY, linespacing=1.4)
        figure.set_figheight(figure.get_figheight() + 0.15 * len(caption))
        figure.savefig(file, format=kind, dpi=300, metadata={"Date": None} if kind == "svg" else None)


def _groups(axes: Axes, figures: Figures) -> str:
    groups, tally, random = figures.groups, figures.tally, np.random.default_rng(0)
    _rows(axes, [f"{_name(row.group)} ({row.documents:,})" for row in groups], 2 * _ROW if len(groups) < 15 else _ROW)
    has_dots = max(row.documents for row in groups) <= _DOTS
    for place, row in enumerate(groups):
        if has_dots and len(own := figures.members[row.group]) > 1:
            heights = place + 0.24 + random.uniform(-0.08, 0.08, len(own))
            axes.plot(PER * tally.metaphors[own] / tally.words[own], heights, "o", color=_PALE, markersize=3, mew=0)
        if row.low is not None and row.high is not None:
            axes.plot([row.low, row.high], [place, place], "|-", color=_BLUE, linewidth=1.5, markersize=6)
        axes.plot(row.density, place, "o", color=_BLUE, markersize=6)
        axes.text(1.01, place, f"{row.density:.1f}", transform=axes.get_yaxis_transform(), va="center")
    axes.set(title=f"Metaphor density by {_name(figures.by)}" if figures.by else "Metaphor density", xlabel=_DENSITY)
    axes.set_xlim(left=0)
    alone = " (sentences, for a group of one)" * any(row.documents == 1 for row in groups)
    dots = ", and small dots show each" * (has_dots and any(row.documents > 1 for row in groups))
    return f"Brackets count the documents{dots}. Lines are 95% intervals from resampling documents{alone}."


def _trend(axes: Axes, figures: Figures) -> str:
    if not figures.points:
        raise ValueError("A chart of a trend needs a column of dates or numbers. Name one with --over.")
    positions, densities, words = np.array([(row.position, row.density, row.words) for row in figures.points]).T
    sizes = np.maximum(words / words.max() * (90 if len(words) <= _DOTS else 20), 3)
    axes.scatter(positions, densities, sizes, _PALE, edgecolors=_BLUE, linewidths=0.5, rasterized=len(words) > 5000)
    legend = "A dot's area shows its number of words."
    for line in figures.trend:
        ends = positions[[0, -1]]
        axes.plot(ends, line.density + line.slope * (ends - line.centre), color=_INK, linewidth=1.3)
        p = "p < 0.001" if line.p < 0.001 else f"p = {line.p:.3f}"
        legend += (
            f" The line changes by {line.slope:+.3g} per {line.per} (95% interval {line.low:.3g} to {line.high:.3g}, "
            f"{p}, from resampling {line.documents:,} documents)."
        )
    if len(positions) <= 6 or (figures.order.are_dates and np.ptp(positions) < 4):
        nearest = np.unique(np.abs(positions[:, None] - np.linspace(positions[0], positions[-1], 5)).argmin(axis=0))
        shown = figures.points if len(positions) <= 6 else [figures.points[index] for index in nearest]
        axes.set_xticks([row.position for row in shown], [_name(row.value) for row in shown])
    elif figures.order.are_dates:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 2.5, 5, 10]))
    name = _name(figures.axis)
    axes.set(title=f"Metaphor density by {name}", xlabel=name[:1].upper() + name[1:], ylabel=_DENSITY)
    axes.set_ylim(0, 1.08 * densities.max() or 1)
    axes.grid(axis="y")
    _size(axes, 3.4)
    return legend


def _frequencies(axes: Axes, figures: Figures, name: str) -> str:
    if not (rows := figures.frequencies(FREQUENCIES[name])[:_BARS]):
        raise ValueError(f"There is nothing to draw. {figures.table(name).note}")
    _rows(axes, [_name(row.item) for row in rows], _ROW)
    axes.bar_label(
        axes.barh(range(len(rows)), [row.count for row in rows], 0.68, color=_BLUE),
        [f"{row.count:,}" for row in rows],
        padding=3,
    )
    for place, row in enumerate(rows):
        axes.text(1.01, place, f"DP {row.dp:.2f}", transform=axes.get_yaxis_transform(), va="center", color=_GREY)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.margins(x=0.09)
    axes.set(title=f"The commonest {name} of metaphors", xlabel="Metaphorical uses")
    return figures.table(name).note.replace("Range and DP are", "DP is")


def _keyness(axes: Axes, figures: Figures, item: Item) -> str:
    found = sorted(
        (row for row in figures.key_items(item) if row.log_ratio > 0), key=lambda row: row.p or float(row.p is None)
    )
    if not found:
        raise ValueError(
            f"There is nothing to draw. Keyness needs two groups, named with --by, and {item}s that recur."
        )
    order = list(figures.members)
    rows = sorted(found[:_BARS], key=lambda row: (order.index(row.group), -row.log_ratio))
    _rows(axes, [_name(row.item) for row in rows], _ROW)
    colours = [_BLUE if row.p_adjusted is not None and row.p_adjusted < ALPHA else "white" for row in rows]
    bars = axes.barh(range(len(rows)), [row.log_ratio for row in rows], 0.68, color=colours, edgecolor=_BLUE, lw=0.8)
    axes.bar_label(bars, [f"{row.count:,} : {row.other_count:,}" for row in rows], padding=3, color=_GREY, fontsize=8)
    for place, row in enumerate(rows):
        if not place or row.group != rows[place - 1].group:
            axes.text(1.01, place, _name(row.group), transform=axes.get_yaxis_transform(), va="center", weight="bold")
            axes.axhline(place - 0.5, color=_GREY, linewidth=0.5)
    axes.margins(x=0.16)
    axes.set(
        title=f"Key {item}s by {_name(figures.by or '')}", xlabel="Log ratio to the other groups (each step doubles)"
    )
    return (
        f"The {item}s with the lowest p, and their metaphorical uses in the group and elsewhere. A bar is filled if "
        f"p < {ALPHA} after allowing for clustering and for the number of tests."
    )


def _rows(axes: Axes, names: Sequence[str], height: float) -> None:
    """Set up a row for each name, from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    _size(axes, _MARGIN + height * len(names))


def _size(axes: Axes, height: float) -> None:
    axes.figure.figure.set_size_inches(_WIDTH, height)


def _name(text: str) -> str:
    """Shorten a name in its middle, since names often differ only at an end."""
    line, half = one_line(text), _NAME_CHARACTERS // 2
    return line if len(line) <= _NAME_CHARACTERS else f"{line[:half]}…{line[1 - half :]}"
