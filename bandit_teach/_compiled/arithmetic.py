"""Quicker +, −, × and / between two tables of floats, such as arms × runs.

numba allows for broadcasting inside its loop, which then takes one number at a time. Here the
shapes are compared first, and the processor can take several numbers at once.
"""

import operator
from typing import Any

import numpy as np
from numba import njit, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonTypeInference

from .._support.arrays import Array
from .primitives import OPTIONS

TABLE = types.float64[:, ::1]


def _on_tables(operation: Any) -> Any:
    def apply(x: Array, y: Array) -> Array:
        if x.shape != y.shape:
            return operation(x, y)
        result = np.empty(x.shape)
        for k in range(len(x)):
            for r in range(x.shape[1]):
                result[k, r] = operation(x[k, r], y[k, r])
        return result

    # numba links by name, and only a counter tells closures apart. That starts again in every
    # process, so without a name of its own a loop from disk could call + in place of ×.
    apply.__qualname__ = operation.__name__
    return njit(apply, **OPTIONS["jit_options"])


QUICKER = {x: _on_tables(x) for x in (operator.add, operator.sub, operator.mul, operator.truediv)}


@register_pass(mutates_CFG=False, analysis_only=False)
class UseQuicker(FunctionPass):
    _name = "bandit_teach_arithmetic"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for expression in block.find_exprs("binop"):
                if expression.fn in QUICKER and state.calltypes[expression].args == (TABLE, TABLE):
                    expression.fn = QUICKER[expression.fn]
        return True


class Pipeline(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.add_pass_after(UseQuicker, NopythonTypeInference)
        manager.finalize()
        return [manager]
