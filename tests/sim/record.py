"""A small stand-in for dataclasses, whose import alone would double the cost of a tool call."""

_KINDS = {}


class Record:
    """Class attributes are the fields and their defaults. POSITIONAL names those that need no keyword."""

    POSITIONAL = ()

    def __init_subclass__(cls):
        _KINDS[cls.__name__] = cls
        cls.FIELDS = {
            name: value
            for base in reversed(cls.__mro__[:-2])
            for name, value in vars(base).items()
            if name.islower() and name[0] != "_" and not callable(value) and not isinstance(value, property)
        }

    def __init__(self, *values, **fields):
        if len(values) > len(self.POSITIONAL):
            raise TypeError(f"{type(self).__name__} takes only {self.POSITIONAL} without a keyword")
        given = dict(zip(self.POSITIONAL, values, strict=False), **fields)
        for name, value in {**self.FIELDS, **given}.items():
            setattr(self, name, clone(value))

    def __setattr__(self, name, value):
        if name not in self.FIELDS:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}; it has {', '.join(self.FIELDS)}")
        self.__dict__[name] = value

    def __eq__(self, other):
        return type(self) is type(other) and vars(self) == vars(other)

    __hash__ = None

    def __repr__(self):
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if value != self.FIELDS[name])
        return f"{type(self).__name__}({', '.join(shown)})"

    def but(self, **fields):
        """Return a copy with some fields changed."""
        return type(self)(**{**vars(self), **fields})


def flatten(value):
    """Turn records into data that marshal can store."""
    if isinstance(value, Record):
        return {"__kind__": type(value).__name__, **flatten(vars(value))}
    if isinstance(value, dict):
        return {key: flatten(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [flatten(item) for item in value]
    return value.__fspath__() if hasattr(value, "__fspath__") else value


def revive(value):
    if type(value) is list:
        return [revive(item) for item in value]
    if type(value) is not dict:
        return value
    fields = {key: revive(item) for key, item in value.items()}
    if "__kind__" not in fields:
        return fields
    record = object.__new__(_KINDS[fields.pop("__kind__")])
    record.__dict__.update(fields)
    return record


def clone(value):
    return revive(flatten(value))
