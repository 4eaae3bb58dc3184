"""Model files: zstd-compressed MessagePack, with arrays in NumPy's own format. Nothing is pickled."""

import io
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import zstandard
from scipy.sparse import csr_array

from pipelines.errors import SettingsError
from pipelines.saving import replace_file

FORMAT = 1
_Model = TypeVar("_Model")


def write_model(path: Path, model: Any, level: int = 3) -> None:
    replace_file(path, zstandard.compress(msgspec.msgpack.encode((FORMAT, model), enc_hook=_encode), level))


def read_model(path: Path, kind: type[_Model]) -> _Model:
    try:
        version, model = msgspec.msgpack.decode(zstandard.decompress(path.read_bytes()), type=tuple[int, msgspec.Raw])
        if version > FORMAT:
            raise SettingsError(f"{path} was written by a later litwatch. Upgrade litwatch to use it.")
        return msgspec.msgpack.decode(model, type=kind, dec_hook=_decode)
    except (OSError, zstandard.ZstdError, msgspec.DecodeError) as error:
        raise SettingsError(f"Cannot read the model {path}: {error}. Train it again, or restore a backup.") from error


def _encode(value: np.ndarray | csr_array) -> Any:
    if isinstance(value, csr_array):
        return value.data, value.indices, value.indptr, value.shape
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return buffer.getvalue()


def _decode(kind: type, value: Any) -> np.ndarray | csr_array:
    if kind is csr_array:
        return csr_array(tuple(_decode(np.ndarray, part) for part in value[:3]), tuple(value[3]))
    return np.load(io.BytesIO(value))
