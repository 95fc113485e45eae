"""Neo4j Browser, with this project's captions, colours and guide."""

from pathlib import Path


def with_guide(jars: list[Path], copy: Path) -> list[Path]:
    return jars
