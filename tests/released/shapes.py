"""The members of a JSON value and their types, for answers whose values are new each time."""

# Null or not as the game happens to go.
_BY_CHANCE = {"winner", "seconds_left"}


def shape_of(value):
    """{"a": [{"b": 1}, {"b": None}]} has the types ["NoneType", "int"] at the path ".a[].b"."""
    types = {}
    for path, found in _walk(value, ""):
        types.setdefault(path, set()).add(type(found).__name__)
    return {path: sorted(names) for path, names in types.items() if path}


def _walk(value, path):
    yield path, value
    if isinstance(value, dict):
        for key, member in value.items():
            # Other keys are data: ids, the indices of actions, and the names of protections.
            yield from _walk(member, f"{path}.{key if key.isidentifier() else '*'}")
    elif isinstance(value, list):
        for item in value:
            yield from _walk(item, f"{path}[]")


def shape_differences(then, now, label):
    for path, types in then.items():
        allowed = {*types, *(["int"] if "float" in types else [])}
        if path.rpartition(".")[2] in _BY_CHANCE:
            allowed |= {"NoneType", "int", "float"}
        if path not in now:
            yield f"{label}: {path} is gone"
        elif not allowed >= set(now[path]):
            yield f"{label}: {path} was {types}, and is {now[path]}"
