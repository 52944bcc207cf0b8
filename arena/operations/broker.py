"""The broker of a site without Redis: Kombu's file transport, with messages that appear whole."""

import os
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads


class Channel(filesystem.Channel):  # type: ignore[misc]
    """A channel that writes messages whole. Kombu's own shows half-written messages, which crash a worker."""

    def _put(self, queue: str, payload: Any, **_: Any) -> None:
        folder = Path(self.data_folder_out)
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{time.time_ns()}_{uuid.uuid4()}.draft"
        draft.write_text(dumps(payload))
        draft.rename(draft.with_suffix(f".{queue}.msg"))

    def _get(self, queue: str) -> Any:
        for path in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                message = path.read_bytes()
                os.remove(path)  # Only one worker can remove the file, and so take the message.
                return loads(message)
            except (OSError, ValueError):
                continue
        raise Empty


class Transport(filesystem.Transport):  # type: ignore[misc]
    Channel = Channel
