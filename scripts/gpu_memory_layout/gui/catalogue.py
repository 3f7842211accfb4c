"""What the window shows of a manifest."""

from dataclasses import dataclass
from pathlib import Path

from ..files import BUNDLED_EXPERIMENTS, DEFAULT_MANIFEST, Json, file_name
from ..manifest import load_manifest


@dataclass(frozen=True)
class Experiment:
    id: str
    track: str
    title: str
    question: str
    enabled: bool
    entry: Json

    def matches(self, search: str) -> bool:
        text = f"{self.id} {self.track} {self.title} {self.question}".casefold()
        return all(word in text for word in search.casefold().split())


@dataclass(frozen=True)
class Catalogue:
    manifest: Path
    shader_folder: Path
    experiments: list[Experiment]

    def folders(self, experiment: Experiment, root: Path) -> list[Path]:
        """Where its results may be: under the root, then among the bundled ones."""
        roots = [root, BUNDLED_EXPERIMENTS] if self.manifest == DEFAULT_MANIFEST else [root]
        return [each / file_name(experiment.id) for each in dict.fromkeys(roots)]


def load_catalogue(manifest: Path) -> Catalogue:
    loaded = load_manifest(manifest)
    experiments = [
        Experiment(
            id=identifier,
            track=entry.get("track") or "other",
            title=entry.get("title", ""),
            question=entry.get("question", ""),
            enabled=entry.get("enabled", True),
            entry=entry,
        )
        for identifier, entry in loaded.entries.items()
    ]
    return Catalogue(manifest.absolute(), loaded.shader_folder.absolute(), experiments)
