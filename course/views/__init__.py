"""Pictures and widgets. Once this is imported, a position draws itself as a cell's result."""

from course.views.analysing import analyse
from course.views.backups import draw_backup
from course.views.boards import board
from course.views.course_map import course_map
from course.views.explorer import explore
from course.views.growth import draw_counts, step_through_mcts
from course.views.hexes import draw_pattern
from course.views.matrices import draw_responses, draw_simplex
from course.views.payoff_editor import edit_payoffs
from course.views.pictures import Picture, table
from course.views.pitches import draw_pitch, draw_policy
from course.views.playing import play
from course.views.plots import plot_bars, plot_beliefs, plot_grid, plot_lines
from course.views.replaying import replay
from course.views.runs import plot_runs
from course.views.showing import draw_positions_in_cells, show
from course.views.simultaneous import play_matrix, play_soccer
from course.views.standings import draw_standings, plot_intervals
from course.views.stepping import draw_visits, step_through
from course.views.trees import draw_tree

__all__ = [
    "Picture",
    "analyse",
    "board",
    "course_map",
    "draw_backup",
    "draw_counts",
    "draw_pattern",
    "draw_pitch",
    "draw_policy",
    "draw_responses",
    "draw_simplex",
    "draw_standings",
    "draw_tree",
    "draw_visits",
    "edit_payoffs",
    "explore",
    "play",
    "play_matrix",
    "play_soccer",
    "plot_bars",
    "plot_beliefs",
    "plot_grid",
    "plot_intervals",
    "plot_lines",
    "plot_runs",
    "replay",
    "show",
    "step_through",
    "step_through_mcts",
    "table",
]

draw_positions_in_cells()
