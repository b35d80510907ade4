"""What a command hands back, and the exit codes that all commands share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

SUCCESS = 0
FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130


@dataclass(frozen=True)
class Report:
    """A result as text for people, and as data for `--json`."""

    text: str
    data: Mapping[str, Any]
    exit_code: int = SUCCESS

    def json(self) -> str:
        """Strict JSON: arrays become lists, and NaN and infinity become null."""
        import msgspec

        encoded = msgspec.json.encode(self.data, enc_hook=lambda value: value.tolist())
        return msgspec.json.format(encoded).decode()
