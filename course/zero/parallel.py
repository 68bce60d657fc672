"""The expert's search, in which any number of threads share one graph (tree parallelism).

A thread takes a lock, backs up its last leaf and selects its next. It runs the network, which is
nearly all of the work, after it has released the lock.

Against a clock there is one lock, and whichever thread is ready takes it. Without a clock each has
its own, and releases the next thread's. They then take strict turns, so a seeded search repeats.
"""

from course.compiling import COUNT, STOP, Array, Kernel, borrowed, compiled, integer, seed_kernel
from course.compiling.locks import acquire, new_locks, release
from course.games import Hex
from course.search.budget import Budget
from course.zero.graph import NO_NODE, Graph, is_full
from course.zero.puct import ANY_MOVE, Searcher, ask_prover, descend, evaluate, finish, root_node


@compiled
def _is_done(control: Array, graph: Graph, root: int, simulations: int) -> bool:
    """Tell whether the budget or the graph is used up, or the move is clear."""
    if control[COUNT] and (control[STOP] or graph.allowed[root].sum() == 1):
        return True
    return bool(control[COUNT] >= simulations or graph.proof[root] or is_full(graph))


def _run_puct(
    control: Array,
    searcher: Searcher,
    position: Hex,
    simulations: int,
    seed: int,
    locks: Array,
    thread: int,
) -> int:
    """Do one thread's part of a search, and return the root."""
    searcher = borrowed(searcher)
    seed_kernel(seed)
    own, following = locks[thread % len(locks)], locks[(thread + 1) % len(locks)]
    reached, leaf, depth, value = position, integer(NO_NODE), integer(0), 0.0
    while True:
        while not acquire(own):
            if control[STOP] and own != following:  # the thread before may have gone
                return NO_NODE
        root = root_node(searcher, position)
        finish(searcher, reached, leaf, depth, value)
        ask_prover(searcher, position, root)
        if _is_done(control, searcher.graph, root, simulations):
            release(following)
            return root
        reached, leaf, depth = descend(searcher, position, root, integer(ANY_MOVE))
        searcher.graph.visits[root] += 1
        release(following)
        value = evaluate(searcher, reached, leaf)
        control[COUNT] += 1


SEARCH = Kernel(_run_puct, "PUCT", "simulations")


def search(
    searchers: list[Searcher], position: Hex, budget: Budget, seeds: list[int]
) -> tuple[int, int]:
    """Search with a thread for each searcher. Return the root, and the simulations made."""
    locks = new_locks(1 if budget.seconds else len(searchers))
    parts = zip(searchers, budget.shares(len(searchers)), seeds, strict=True)
    jobs = [
        (searcher, position, simulations, seed, locks, thread)
        for thread, (searcher, simulations, seed) in enumerate(parts)
    ]
    roots, counts = zip(*SEARCH.side_by_side(jobs, budget.seconds), strict=True)
    return roots[0], sum(counts)
