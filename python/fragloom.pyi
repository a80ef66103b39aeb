from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import DTypeLike, NDArray

__all__ = ["Effect", "Error", "ShaderWarning"]

_Path: TypeAlias = str | PathLike[str]
_Value: TypeAlias = float | str | Sequence[float] | NDArray[Any]
_Picture: TypeAlias = NDArray[np.uint8 | np.uint16 | np.float32 | np.float64]

class Error(Exception): ...
class ShaderWarning(UserWarning): ...

@final
class Effect:
    def __new__(
        cls,
        path: _Path,
        *,
        source: str | None = None,
        defines: Mapping[str, _Value] | None = None,
        size: tuple[int, int] | None = None,
        fps: float | None = None,
        alpha: bool | None = None,
        then: Sequence[_Path] = ...,
        include: Sequence[_Path] = ...,
        samplers: Sequence[str] = ...,
        device: str | None = None,
    ) -> Effect: ...
    def __call__(
        self, *inputs: _Picture, time: float | None = None, dtype: DTypeLike | None = None, **named: _Picture
    ) -> NDArray[Any]: ...
    def define(self, **values: _Value) -> None: ...
    def set_state(self, **values: _Value) -> None: ...
    def restart(self) -> None: ...
    @property
    def device(self) -> str: ...
