"""The encodings of a Hex board. Each exists because one job is much quicker in it.

Bitboards (`course.games.hex`, `course.games.cellsets`)
    The position itself: a set of cells for each colour, in two 63-bit words. It is cheap to copy
    and to hash, and a few shifts flood-fill it. All the others are built from it.
Bordered rows (`bordered`)
    Two bits a cell, inside a border of stones. A cell's neighbourhood is a 14-bit code that indexes
    a table, with no test for the edges. Pattern playouts and the search for inferior cells use it.
Rings (`course.hex.knowledge.bridge_playouts`)
    The same border, but each cell keeps its own neighbourhood up to date, so one read finds it.
Chain graph (`chains`)
    One player's view, in which a chain or an edge is a single node with a set of liberties.
    H-search and the network's distance features use it.
Lists of owners (`union_find`, `shortest_paths`)
    Plain Python, for what is asked once a move and is not worth compiling: who has won, which
    cells win at once, and which lie on a shortest path.
Padded grid (`course.zero.features`)
    A row of floats for each cell, with blanks around the board, so that a convolution is a matrix
    product over contiguous memory.

The protocols receive a board as text, and `course.hex.protocols.stones` makes a position of it.
"""
