"""A plugin for pytest. What a test prints goes to a file with no limit, and one that never stops would fill the disk."""

import io

from _pytest.capture import EncodedFile

MOST_CHARACTERS = 512 << 10
written = 0


def write(self: EncodedFile, text: str) -> int:
    global written
    written += len(text)
    if written > MOST_CHARACTERS:
        written = 0
        if self.tell() > MOST_CHARACTERS and not is_read_by_test:
            self.seek(0)
            self.truncate()
    return io.TextIOWrapper.write(self, text)


def pytest_runtest_setup(item: object) -> None:
    global is_read_by_test
    is_read_by_test = any(name.startswith("capfd") for name in getattr(item, "fixturenames", ()))


is_read_by_test = False
EncodedFile.write = write
