"""What "still the same" means: a later release may add, and may reword its prose."""

import math

# Prose and measurements. They must still be there, and may say something else.
FREE = {"ladder_note", "note", "seconds_left", "sentence", "text", "tie_breaks", "used_at"}
# The ends of a rating's interval, in whatever is fitted afresh. They are corrected as the method improves.
INTERVALS = {"low of a rating", "high of a rating"}
# Lists that may grow at their ends: a file's columns, and the points of a rating's graph.
GROWING = {"columns", "ratings"}


def differences(then, now, free=FREE, path="", name=""):
    """A line for each thing that `then` holds and `now` does not."""
    if name in free:
        return
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key in now:
                is_free = "rating" in then and f"{key} of a rating" in free
                # An analysis's summary is our prose, but a bot's summary is its author's text.
                is_free |= key == "summary" and "queue" in then and bool(value) == bool(now[key])
                yield from () if is_free else differences(value, now[key], free, f"{path} > {key}", key)
            else:
                yield f"{path} > {key} is gone"
    elif isinstance(then, list) and isinstance(now, list):
        if len(now) < len(then) or (len(now) > len(then) and name not in GROWING):
            yield f"{path} had {len(then)} items, and has {len(now)}"
        for index, (old, new) in enumerate(zip(then, now, strict=False)):
            yield from differences(old, new, free, f"{path} > {index}")
    elif not _is_equal(then, now):
        yield f"{path} was {then!r:.200}, and is {now!r:.200}"


def _is_equal(then, now):
    if type(then) is float and type(now) in (int, float):
        return math.isclose(then, now, rel_tol=1e-5, abs_tol=1e-5)
    return type(then) is type(now) and then == now


def assert_none(lines):
    __tracebackhide__ = True
    if lines := list(lines):
        raise AssertionError("\n".join([f"{len(lines)} differences from the release:", *lines[:60]]))


def assert_kept(then, now, free=FREE):
    __tracebackhide__ = True
    assert_none(differences(then, now, free))
