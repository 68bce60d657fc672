"""Weights on disk, as JSON. `docs/learning.md` gives the format."""

import json
import os
from pathlib import Path
from typing import Any

from course.games.checks import check_interface
from course.games.interface import Position
from course.learning import feature_digests
from course.learning.players import check_values
from course.search.evaluation import Features, Linear, Tabular
from course.support.errors import CourseError
from course.support.files import check_format, write_whole

FORMAT = 1
KINDS = {"Linear": Linear, "Tabular": Tabular}


def _name(features: Features) -> str:
    named: Any = features if hasattr(features, "__name__") else type(features)
    return f"{named.__module__}.{named.__name__}".removeprefix("__main__.")


def _digests(position: Position, features: Features) -> dict[str, Any]:
    """Give the keys of a file that describe its features in depth."""
    code = feature_digests.of_code(features)
    sample, is_whole_game = feature_digests.on_many_positions(position, features)
    # Numbers that change as the features run are their state, and no part of their meaning.
    is_telling = not is_whole_game and code == feature_digests.of_code(features)
    return {"sample": sample, "code": code if is_telling else None}


def save_weights(path: str | os.PathLike[str], position: Position, values: Linear) -> None:
    """Write `values`, for the game that starts at `position`. The file is never left half done."""
    check_interface(position)
    check_values(values)
    record = {
        "format": FORMAT,
        "game": type(position).__name__,
        "features": _name(values.features),
        "behaviour": feature_digests.along_short_games(position, values.features),
        **_digests(position, values.features),
        "kind": "Tabular" if isinstance(values, Tabular) else "Linear",
        "weights": Linear(values.features, values.weights).weights.tolist(),
    }
    write_whole(Path(path), json.dumps(record) + "\n")


def load_weights(
    path: str | os.PathLike[str], position: Position, features: Features, *, rewritten: bool = False
) -> Linear:
    """Read what `save_weights` wrote, if it was for this game and these features.

    With `rewritten=True` the features' code may differ in any way, so long as they give the same
    numbers on every position that is tried.
    """
    check_interface(position)
    text = Path(path).read_bytes()
    try:
        record = json.loads(text)
        check_format("it", record["format"], FORMAT)
        if record["game"] != type(position).__name__:
            raise CourseError(
                f"its weights are for {record['game']}, not {type(position).__name__}"
            )
        values = KINDS[record["kind"]](features, record["weights"])
        name, behaviour = record["features"], record["behaviour"]
        sample, code = record.get("sample"), dict(record.get("code") or {})
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise CourseError(f"{path} is not a file of weights, or is damaged") from None
    refusal = f"{path}: its weights are for the features {name}, as they were when it was saved; "
    agrees = behaviour == feature_digests.along_short_games(position, features)
    now = _digests(position, features) if agrees and sample else {}
    if not agrees or sample != now.get("sample"):
        raise CourseError(f"{refusal}from this start, {_name(features)} gives other numbers")
    if code and now.get("code") and not rewritten and feature_digests.is_edited(code, now["code"]):
        raise CourseError(
            f"{refusal}{_name(features)} has other constants or operators, so it may differ on "
            "rare positions. If you know that it does not, pass rewritten=True"
        )
    return values
