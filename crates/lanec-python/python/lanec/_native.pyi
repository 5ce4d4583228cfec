from typing import Any

VERSION: str

def compile(
    source: bytes, request: dict[str, object]
) -> tuple[bytes | None, list[dict[str, Any]]]: ...
