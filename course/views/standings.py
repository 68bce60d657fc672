"""A tournament's cross table, and ratings with their intervals."""

from collections.abc import Mapping

from course.arena import Standings
from course.support.text import printable
from course.views.palette import GREY, RED, SERIES
from course.views.plots import new_axes, to_picture
from course.views.svg import Picture, joined, table

LARGEST_CROSS_TABLE = 20  # agents
LONGEST_LABEL = 50  # characters beside a plot


def _label(text: object) -> str:
    shown = printable(str(text))
    return shown if len(shown) <= LONGEST_LABEL else f"{shown[: LONGEST_LABEL - 1]}…"


def plot_intervals(
    rows: Mapping[str, tuple[float, float, float]],
    xlabel: str,
    title: str = "",
    warnings: Mapping[str, str] | None = None,
) -> Picture:
    """Plot a dot and a bar for each name's (estimate, low, high), with any warning above it."""
    axes = new_axes(xlabel, "", title)
    axes.figure.set_figheight(1.2 + 0.32 * len(rows))
    axes.axvline(0, color=GREY, lw=1)
    for place, (name, (middle, low, high)) in enumerate(rows.items()):
        warning = (warnings or {}).get(name)
        colour = RED if warning else SERIES[0]
        axes.plot([low, high], [place, place], color=colour, lw=2)
        axes.plot(middle, place, "o", color=colour)
        if warning:
            style = {"color": RED, "fontsize": 8, "parse_math": False, "in_layout": False}
            across = axes.get_yaxis_transform()
            axes.text(1, place - 0.25, warning, ha="right", transform=across, **style)
    axes.set_yticks(range(len(rows)), list(map(_label, rows)), parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    return to_picture(axes)


def _cross_table(standings: Standings) -> Picture:
    ratings = standings.ratings()
    rows = [
        [
            printable(str(name)),
            *("" if name == other else f"{standings.share(name, other):.0%}" for other in ratings),
            round(rating),
        ]
        for name, (rating, _, _) in ratings.items()
    ]
    sizes = "/".join(map(str, sorted({score.games for score in standings.scores.values()})))
    return table(rows, f"{sizes} games a match", *(str(row[0]) for row in rows), "Elo")


def draw_standings(standings: Standings) -> Picture:
    """Draw a tournament's ratings and forfeits, with a cross table if it is a small round robin."""
    ratings, games = standings.ratings(), standings.games
    if not ratings:
        return table([[repr(standings)]])
    if standings.is_round_robin and len(ratings) <= LARGEST_CROSS_TABLE:
        tables = [_cross_table(standings)]
    else:
        rows = [[printable(str(name)), games[name], round(r[0])] for name, r in ratings.items()]
        tables = [table(rows, "agent", "games", "Elo")]
    faults = {name: found for name in ratings if (found := standings.forfeits[name])}
    counts = {name: f"{len(found)} of {games[name]}" for name, found in faults.items()}
    if faults:
        rows = [[printable(str(name)), counts[name], f[0].detail] for name, f in faults.items()]
        tables.append(table(rows, "agent", "forfeited", "first cause"))
    warnings = {
        name: f"forfeited {counts[name]}: {_label(f[0].cause)}" for name, f in faults.items()
    }
    return joined([*tables, plot_intervals(ratings, "Elo, with 95% intervals", "", warnings)])
