"""The routes that openapi.json describes, without the names of its schemas."""

import re

_LOWER_BOUNDS = ("minimum", "minLength", "minItems")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


def routes_of(openapi):
    def resolved(schema):
        name = schema.get("$ref", "").rpartition("/")[2]
        return openapi["components"]["schemas"][name] | schema if name else schema

    def accepted(schema):
        """Each kind of value that it takes, such as "array of integer"."""
        schema = resolved(schema)
        if "anyOf" in schema:
            return [kind for choice in schema["anyOf"] for kind in accepted(choice)]
        if "enum" in schema:
            return [f"string {choice}" for choice in schema["enum"]]
        if items := schema.get("prefixItems") or [schema.get("items")] * ("items" in schema):
            return [f"array of {kind}" for item in items for kind in accepted(item)]
        return [schema.get("type", "anything")]

    def described(schema, is_required):
        choices = [resolved(choice) for choice in (schema, *schema.get("anyOf", []))]
        bounds = {
            key: choice[key] for choice in choices for key in _LOWER_BOUNDS + _UPPER_BOUNDS if key in choice
        }
        default = {"default": schema["default"]} if "default" in schema else {}
        return {"required": is_required, "takes": sorted(set(accepted(schema)))} | bounds | default

    def inputs(operation):
        for parameter in operation.get("parameters", []):
            yield (
                f"{parameter['in']} {parameter['name']}",
                described(parameter["schema"], parameter["required"]),
            )
        for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
            body = resolved(content["schema"])
            for name, member in body["properties"].items():
                yield f"{media_type} {name}", described(member, name in body.get("required", []))

    return {
        f"{method.upper()} {path}": {
            "operationId": operation["operationId"],
            "inputs": dict(inputs(operation)),
        }
        for path, operations in openapi["paths"].items()
        for method, operation in operations.items()
    }


def route_differences(then, now):
    for route, old in then.items():
        if (new := now.get(route)) is None:
            yield f"{route} is gone"
            continue
        if new["operationId"] != old["operationId"]:
            yield f"{route} was {old['operationId']}, and is {new['operationId']}"
        for name, described in new["inputs"].items():
            if described["required"] and not old["inputs"].get(name, {}).get("required"):
                yield f"{route} now requires {name}"
        for name, described in old["inputs"].items():
            if not _takes_as_much(described, new["inputs"].get(name)):
                yield f"{route} took {name} as {described}, and takes {new['inputs'].get(name)}"


def _takes_as_much(old, new):
    return (
        new is not None
        and all({kind, re.sub("string .+", "string", kind)} & set(new["takes"]) for kind in old["takes"])
        and all(key in old and new[key] <= old[key] for key in _LOWER_BOUNDS if key in new)
        and all(key in old and new[key] >= old[key] for key in _UPPER_BOUNDS if key in new)
        # A default may move into the code, which the tour then holds to its meaning.
        and ("default" not in old or new.get("default") in (old["default"], None))
    )
