"""The messages between the engine and a worker."""

import os
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any

# A tag, a function's number and a count of parts; then the length of each part, and the parts.
_HEAD = struct.Struct("<cII")


class BadResult(Exception):
    """A value that Spark rejects in the JVM, and so not with a PythonException."""

    def __init__(self, condition: str, message: str) -> None:
        super().__init__(f"[{condition}] {message}")
        self.condition, self.message = condition, message


class Wire:
    def __init__(self, incoming: int, outgoing: int) -> None:
        for descriptor in (incoming, outgoing):
            os.set_inheritable(descriptor, False)
        self._in = os.fdopen(incoming, "rb")
        self._out = os.fdopen(outgoing, "wb")

    def receive(self) -> tuple[bytes, int, list[bytes]] | None:
        head = self._in.read(_HEAD.size)
        if len(head) < _HEAD.size:
            return None
        tag, number, count = _HEAD.unpack(head)
        sizes = struct.unpack(f"<{count}Q", self._in.read(8 * count))
        return tag, number, [self._in.read(size) for size in sizes]

    def send(self, tag: bytes, *parts: Any) -> None:
        self._out.write(_HEAD.pack(tag, 0, len(parts)) + struct.pack(f"<{len(parts)}Q", *map(len, parts)))
        for part in parts:
            self._out.write(part)
        self._out.flush()

    @staticmethod
    def read_batch(stream: bytes) -> Any:
        import pyarrow as pa

        return pa.ipc.open_stream(stream).read_next_batch()

    @staticmethod
    def write_batch(batch: Any) -> Any:
        import pyarrow as pa

        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        return sink.getvalue()

    def send_batches(self, batches: Iterable[Any]) -> None:
        for batch in batches:
            if batch.num_rows:
                self.send(b"B", self.write_batch(batch))

    def stream(self, function: Callable[[Iterator[Any]], Iterable[Any]]) -> None:
        """Runs a function that pulls its own input, asking the engine for each batch."""

        def pull() -> Iterator[Any]:
            while True:
                self.send(b"N")
                message = self.receive()
                if message is None or message[0] == b"Q":
                    # The input is not complete, so the code after the function's loop must not run.
                    raise GeneratorExit
                if message[0] != b"B":
                    return
                yield self.read_batch(message[2][0])

        self.send_batches(function(pull()))
