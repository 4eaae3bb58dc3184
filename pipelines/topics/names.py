"""Which topics there are. Light enough for commands that must start at once."""

import hashlib
from pathlib import Path

SHIPPED_MODEL = Path(__file__).parents[1] / "models" / "topics" / "topics.model"
SHIPPED_VECTORS = SHIPPED_MODEL.with_name("words.model")
SHIPPED_TOPICS = (
    "gene_regulation",
    "protein_interaction",
    "subcellular_location",
    "cell_cycle",
    "flowering",
    "leaf_development",
    "root_development",
    "seed_development",
    "connectivity",
    "metabolism",
)


def own_topic_file(folder: Path, name: str) -> Path:
    return folder / f"{name}.model"


def own_topic_files(folder: Path | None) -> list[Path]:
    return sorted(folder.glob("*.model")) if folder else []


def topic_names(folder: Path | None = None) -> list[str]:
    return [*SHIPPED_TOPICS, *(path.stem for path in own_topic_files(folder))]


def topics_version(folder: Path | None = None) -> str:
    """Changes whenever any topic's scores would."""
    digest = hashlib.sha256()
    for path in [SHIPPED_MODEL, *own_topic_files(folder)]:
        digest.update(path.stem.encode() + path.read_bytes())
    return digest.hexdigest()[:12]
