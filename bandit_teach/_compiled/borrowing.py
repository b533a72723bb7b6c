"""Arrays whose references numba does not count, since Python holds them for the whole call.

Counting is atomic, and took a tenth of UCB's time.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic
def borrowed(typing_context: Any, values: Any) -> Any:
    """The same nested tuples, in which no array has an owner."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def unowned(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                owner = context.data_model_manager[kind].get_field_position("meminfo")
                return builder.insert_value(value, value.type.elements[owner](None), owner)
            if not isinstance(kind, types.BaseTuple):  # such as a generator
                context.nrt.incref(builder, kind, value)
                return value
            for i, each in enumerate(kind.types):  # type: ignore[attr-defined]
                value = builder.insert_value(
                    value, unowned(each, builder.extract_value(value, i)), i
                )
            return value

        return unowned(values, arguments[0])

    return values(values), generate
