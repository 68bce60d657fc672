"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.

Every picture has its own white card, so it reads the same in light and dark themes.
"""

from course.games import CHANCE, MAX, MIN

RED, BLUE, GREEN, ORANGE = "#D55E00", "#0072B2", "#009E73", "#E69F00"
PINK, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY, FAINT, PALE, CARD = "#222222", "#6B6B6B", "#C8C8C8", "#F1F1F1", "#FFFFFF"

SERIES = (BLUE, RED, GREEN, ORANGE, PINK, SKY, INK, GREY)
PLAYER = {MAX: RED, MIN: BLUE, CHANCE: GREEN}
TINT = {MAX: "#FBE3D0", MIN: "#D5E9F6", CHANCE: "#D2F0E6"}
