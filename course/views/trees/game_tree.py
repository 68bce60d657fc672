"""Game trees: unfolded into a networkx graph, laid out and drawn."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import networkx as nx

from course.games import CHANCE, MAX, MIN, Position, Tree, game_tree
from course.games.checks import check_interface
from course.games.interface import move_name, odds, options
from course.support.errors import CourseError, whole
from course.tracing import Path
from course.views.labels import Writer, number_writer
from course.views.palette import CARD, FAINT, GREEN, GREY, INK, PALE, PLAYER, TINT, YELLOW
from course.views.svg import Picture, arrowhead, drawing, label, tag

MAX_DRAWN_LEAVES, MAX_DRAWN_PLIES = 128, 16
PAGE, MARGIN, LEVEL, RADIUS = 820, 56, 68, 15  # pixels
SMALLEST_TEXT, LARGEST_TEXT, NOTE_TEXT = 10, 14, 12  # font sizes; a node widens to fit its text
LETTER = 0.645  # a digit's width in the widest of the usual fonts, as a share of the font's size


@dataclasses.dataclass
class NodeStyle:
    """How one node, and the branch above it, are drawn."""

    player: int | None = None  # None for a leaf
    text: str = ""
    note: str = ""  # beside an inner node, or under a leaf
    branch: str = ""  # written on the branch
    bold: bool = False
    faded: bool = False
    cut: bool = False  # the branch was pruned
    current: bool = False  # the node is highlighted


def unfold(position: Position, depth: int | None = None) -> nx.DiGraph:
    """Expand a game into a tree whose nodes are paths of moves, each with its "position"."""
    check_interface(position)
    graph, waiting, leaves = nx.DiGraph(), [()], 1
    graph.add_node((), position=position)
    while waiting:
        path: Path = waiting.pop()
        here = graph.nodes[path]["position"]
        if here.is_over() or len(path) == depth:
            continue
        for count, move in enumerate(options(here)):
            leaves += count > 0
            if leaves > MAX_DRAWN_LEAVES or len(path) == MAX_DRAWN_PLIES:
                raise CourseError(
                    f"this tree is too big to draw: over {MAX_DRAWN_LEAVES} leaves or "
                    f"{MAX_DRAWN_PLIES} moves deep; take a smaller one, or draw its top with "
                    "draw_tree(..., depth=2)"
                )
            graph.add_node((*path, move), position=here.play(move))
            graph.add_edge(path, (*path, move))
            waiting.append((*path, move))
    return graph


def results(graph: nx.DiGraph) -> list[float]:
    return [position.result() for _, position in graph.nodes(data="position") if position.is_over()]


def default_styles(graph: nx.DiGraph, write: Writer) -> dict[Path, NodeStyle]:
    """Style each node plainly, with results on the leaves and moves' names on the branches."""
    styles, chances = {}, {}
    for path, position in graph.nodes(data="position"):
        over = position.is_over()
        styles[path] = (
            NodeStyle(None, write(position.result())) if over else NodeStyle(position.player)
        )
        parent = graph.nodes[path[:-1]]["position"]
        if path and not isinstance(position, Tree):
            styles[path].branch = move_name(parent, path[-1])
        elif path and parent.player == CHANCE:
            chances[path] = odds(parent)[path[-1]]
    write_chance = number_writer((), chances.values(), places=2)
    for path, chance in chances.items():
        styles[path].branch = write_chance(chance)
    return styles


def _columns(graph: nx.DiGraph) -> dict[Path, float]:
    """Lay the tree out: leaves in order, a column apart, and a parent midway over its children."""
    columns: dict[Path, float] = {}
    leaves = 0
    for node in nx.dfs_postorder_nodes(graph, ()):
        below = [columns[child] for child in graph.successors(node)]
        columns[node] = (below[0] + below[-1]) / 2 if below else leaves
        leaves += not below
    return columns


def _half_width(text: str, radius: float = 0) -> float:
    """Give half the width of a node that holds this text."""
    return max(radius, SMALLEST_TEXT * LETTER * len(text) / 2)


def gap_for(texts: Iterable[str]) -> float:
    """Give the least distance between columns at which nodes can hold these texts."""
    return max([22, *(2 * _half_width(text) + 3 for text in texts)])


def _node(style: NodeStyle, x: float, y: float, radius: float) -> str:
    fill = CARD if style.faded else PALE if style.player is None else TINT[style.player]
    stroke = FAINT if style.faded else FAINT if style.player is None else PLAYER[style.player]
    pen = {"fill": YELLOW if style.current else fill, "stroke": stroke, "stroke_width": 1.5}
    half = _half_width(style.text, radius)
    if style.player == MIN:
        shape = tag("ellipse", cx=x, cy=y, rx=half + 1, ry=radius + 1, **pen)
    elif style.player == CHANCE:
        w, h = round(1.4 * half, 1), round(1.4 * radius, 1)
        shape = tag("path", d=f"M{x - w:.1f} {y:.1f}l{w} {-h}l{w} {h}l{-w} {h}z", **pen)
    else:
        tall = radius if style.player else 0.8 * radius
        shape = tag("rect", x=x - half, y=y - tall, width=2 * half, height=2 * tall, rx=3, **pen)
    size = min(LARGEST_TEXT, 2 * half / LETTER / max(len(style.text), 2))
    return shape + label(x, y, style.text, size, "#999999" if style.faded else INK)


def _branch(style: NodeStyle, x0: float, y0: float, x1: float, y1: float) -> str:
    line = tag(
        "path",
        d=f"M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}",
        stroke=FAINT if style.faded and not style.cut else INK if style.bold else GREY,
        stroke_width=3.5 if style.bold else 1,
        stroke_dasharray="4 3" if style.cut else None,
    )
    x, y = x0 + 0.58 * (x1 - x0), y0 + 0.58 * (y1 - y0)
    if style.cut:
        return line + tag(
            "path", d=f"M{x - 5:.1f} {y - 5:.1f}l10 10m0 -10l-10 10", stroke=INK, stroke_width=2
        )
    return line + (_haloed_label(x, y, style.branch, GREY) if style.branch else "")


def _curved_arrow(x0: float, y0: float, x1: float, y1: float, gap: float) -> str:
    """Draw an arrow that bows away from the branches, and stops `gap` short of both ends."""
    x, y = (x0 + x1) / 2 + 0.42 * (y1 - y0), (y0 + y1) / 2 - 0.42 * (x1 - x0)
    short = gap / math.hypot(x1 - x, y1 - y)
    x0, y0 = x0 - short * (x0 - x), y0 - short * (y0 - y)
    x1, y1 = x1 - short * (x1 - x), y1 - short * (y1 - y)
    bow = f"M{x0:.1f} {y0:.1f}Q{x:.1f} {y:.1f} {x1:.1f} {y1:.1f}"
    line = tag("path", d=bow, fill="none", stroke=GREEN, stroke_width=2)
    return line + arrowhead(x1, y1, x1 - x, y1 - y, GREEN)


def _haloed_label(x: float, y: float, words: str, fill: str, **attributes: object) -> str:
    halo = {"stroke": CARD, "stroke_width": 7, "stroke_linejoin": "round", "paint_order": "stroke"}
    return label(x, y, words, NOTE_TEXT, fill, **halo, **attributes)


def _legend(players: set[int | None]) -> list[str]:
    names = [
        (player, name)
        for player, name in [(MAX, "Max"), (MIN, "Min"), (CHANCE, "Chance")]
        if player in players
    ]
    return [
        _node(NodeStyle(player), 16, 16 + 18 * row, 5)
        + label(28, 16 + 18 * row, name, 11, GREY, text_anchor="start")
        for row, (player, name) in enumerate(names)
    ]


def render(
    graph: nx.DiGraph,
    styles: Mapping[Path, NodeStyle],
    min_gap: float = 0,
    room: float = 0,
    title: str = "",
    arrows: Iterable[tuple[Path, Path]] = (),
    page: float = PAGE,
) -> Picture:
    """Draw a tree. Columns are at least `min_gap` apart, with `room` on the right for notes."""
    columns = _columns(graph)
    span = max(columns.values())
    min_gap = max(min_gap, gap_for(style.text for style in styles.values()))
    gap = min(max(page / (span + 1), min_gap), max(64, min_gap))
    radius = min(RADIUS, gap / 2 - 1.5)
    width = max(max(2 * MARGIN, min_gap) + gap * span, 180)
    left = (width - gap * span) / 2
    places = {
        path: (left + gap * column, 30 + LEVEL * len(path)) for path, column in columns.items()
    }
    shapes = _legend({style.player for style in styles.values()})
    shapes += [
        _branch(styles[child], *places[parent], *places[child]) for parent, child in graph.edges
    ]
    shapes += [_node(styles[path], x, y, radius) for path, (x, y) in places.items()]
    shapes += [_curved_arrow(*places[tail], *places[head], radius + 3) for tail, head in arrows]
    for path, (x, y) in places.items():
        for row, words in enumerate(lines := styles[path].note.splitlines()):
            if graph.out_degree(path):
                level = y + 13 * (row - (len(lines) - 1) / 2)
                start = x + _half_width(styles[path].text, radius) + 5
                shapes.append(_haloed_label(start, level, words, INK, text_anchor="start"))
                room = max(room, start + NOTE_TEXT * LETTER * len(words) - width)
            else:
                shapes.append(_haloed_label(x, y + radius + 10 + 13 * row, words, INK))
    under = max(len(styles[path].note.splitlines()) for path in graph if not graph.out_degree(path))
    height = max(y for _, y in places.values()) + 28 + 13 * under
    if title:
        shapes.append(label(width / 2, height + 4, title, 13))
        height += 22
    return drawing(round(width + room), height, shapes, f"a game tree of {len(graph)} nodes")


def as_position(source: Any) -> Position:
    """Return a position as it is, and turn lists, text or a graph into the game they describe."""
    return source if hasattr(source, "moves") else game_tree(source)


def draw_tree(
    position: Any,
    value: Callable[[Any], object] | None = None,
    *,
    depth: int | None = None,
    note: Callable[[Any], object] | None = None,
) -> Picture:
    """Draw the game from `position` on, to its end or for `depth` moves.

    Each node shows `value(position)`, with the moves that keep that value in bold, and has
    `note(position)` beside it.
    """
    graph = unfold(as_position(position), None if depth is None else whole("depth", depth, 0))
    positions = dict(graph.nodes(data="position"))
    values = {path: value(here) for path, here in positions.items()} if value else {}
    notes = {path: note(here) for path, here in positions.items() if note and not here.is_over()}
    write = number_writer(results(graph), [*values.values(), *notes.values()])
    styles = default_styles(graph, write)
    for path, worth in values.items():
        styles[path].text = write(worth)
        chosen = bool(path) and positions[path[:-1]].player != CHANCE
        styles[path].bold = chosen and worth == values[path[:-1]]
    for path, words in notes.items():
        styles[path].note = write(words)
    return render(graph, styles)
