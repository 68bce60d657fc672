"""Pictures and widgets. Once this is imported, a position draws itself as a cell's result."""

from course.views.analysing import analyse
from course.views.boards import board
from course.views.explorer import explore
from course.views.growth import draw_counts, step_through_mcts
from course.views.pictures import Picture, table
from course.views.playing import play
from course.views.plots import plot_bars, plot_beliefs, plot_grid, plot_lines
from course.views.replaying import replay
from course.views.showing import draw_positions_in_cells, show
from course.views.standings import draw_standings, plot_intervals
from course.views.stepping import draw_visits, step_through
from course.views.trees import draw_tree

__all__ = [
    "Picture",
    "analyse",
    "board",
    "draw_counts",
    "draw_standings",
    "draw_tree",
    "draw_visits",
    "explore",
    "play",
    "plot_bars",
    "plot_beliefs",
    "plot_grid",
    "plot_intervals",
    "plot_lines",
    "replay",
    "show",
    "step_through",
    "step_through_mcts",
    "table",
]

draw_positions_in_cells()
