"""Where a model's files lie on this machine. Nothing here uses the network."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from sv_gui.language import N_
from sv_gui.protocol.model_presets import preset_named
from sv_gui.protocol.models import HUB_NAME, ModelJob
from sv_gui.runtimes.models.base import UnusableModel

CONFIG, WEIGHTS, INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"
NO_SAFETENSORS = N_(
    "It has no weights in the safetensors format. Pickled weights can run code, so they are never read."
)
_MAX_JSON_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Located:
    name: str
    origin: Literal["hub", "folder", "preset"]
    revision: str | None
    config: dict[str, Any]
    # None for a preset's built-in architecture.
    folder: Path | None


def read_json(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file() or path.stat().st_size > _MAX_JSON_BYTES:
            raise UnusableModel(N_(f"It has no {path.name} of at most 32 MiB."))
        found = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise UnusableModel(N_(f"Its {path.name} cannot be read as JSON ({type(error).__name__}).")) from error
    if not isinstance(found, dict):
        raise UnusableModel(N_(f"Its {path.name} holds no JSON object."))
    return found


def shards_in(index: Path) -> list[str]:
    listed = read_json(index).get("weight_map")
    names = sorted(set(map(str, listed.values()))) if isinstance(listed, dict) else []
    if not names or not all(name.endswith(".safetensors") and Path(name).name == name for name in names):
        raise UnusableModel(N_(f"Its {index.name} must list safetensors files of the same folder, and nothing else."))
    return names


def weight_files(folder: Path) -> list[Path]:
    """Empty where there are none, or not yet all."""
    sharded = (folder / INDEX).is_file() and not (folder / WEIGHTS).is_file()
    paths = [folder / name for name in (shards_in(folder / INDEX) if sharded else [WEIGHTS])]
    return paths if all(path.is_file() for path in paths) else []


def hub_name(job: ModelJob) -> str | None:
    """None for a folder. A preset's name means the preset, even beside a folder of that name."""
    if preset := preset_named(job.model):
        return preset.hub_name
    return job.model if HUB_NAME.fullmatch(job.model) and not os.path.isdir(job.model) else None


def in_snapshot(name: str, folder: Path) -> Located:
    """The hub's cache names each folder after its commit."""
    return Located(name, "hub", folder.name, read_json(folder / CONFIG), folder)


def find_here(job: ModelJob) -> Located | None:
    """None if the model would have to be downloaded."""
    if (name := hub_name(job)) is None:
        return _in_folder(job)
    if (preset := preset_named(name)) and job.random_weights and not job.revision:
        return Located(name, "preset", None, preset.config, None)
    from huggingface_hub import constants, try_to_load_from_cache

    conversions = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "refs", "refs", "pr").glob("*")
    for revision in [job.revision] if job.revision else ["main", *(f"refs/pr/{ref.name}" for ref in conversions)]:
        config = try_to_load_from_cache(name, CONFIG, revision=revision)
        if isinstance(config, str) and (job.random_weights or weight_files(Path(config).parent)):
            return in_snapshot(name, Path(config).parent)
    return None


def _in_folder(job: ModelJob) -> Located:
    folder = Path(os.path.expanduser(job.model)).absolute()  # noqa: PTH111
    if not os.path.isdir(folder):
        raise UnusableModel(N_("There is no such folder, and the name is neither a preset nor of the form owner/name."))
    if job.revision:
        raise UnusableModel(N_("A folder has no revisions."))
    config = read_json(folder / CONFIG)
    if not (job.random_weights or weight_files(folder)):
        raise UnusableModel(
            N_("Some of its safetensors files are missing.") if (folder / INDEX).exists() else NO_SAFETENSORS
        )
    return Located(folder.resolve().name, "folder", None, config, folder)
