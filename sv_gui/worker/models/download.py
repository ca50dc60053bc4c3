"""Fetches a model from the hub, into the hub's usual cache. Only a user's own request leads here."""

import io
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from tqdm import tqdm  # type: ignore[import-untyped, unused-ignore]

from sv_gui.evidence.privacy import describe
from sv_gui.evidence.quantities import memory
from sv_gui.language import N_
from sv_gui.protocol.models import download_step
from sv_gui.runtimes.models.base import UnusableModel
from sv_gui.worker.channel import Cancelled, Channel
from sv_gui.worker.models.files import CONFIG, INDEX, NO_SAFETENSORS, WEIGHTS, Located, in_snapshot, shards_in

# Data only: no code, and nothing pickled.
_TOKENIZER_FILES = (
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.json", "vocab.txt", "merges.txt", "target_vocab.json"),
    *("spiece.model", "tokenizer.model", "sentencepiece.bpe.model", "source.spm", "target.spm"),
)
# The hub's own service, which offers older models' weights as safetensors in a pull request.
_CONVERTER = "SFconvertbot"
_REPORT_EVERY_S = 0.2
# With the supervisor's allowance, a download may stall for some minutes before it counts as hung.
_STALL_S = 30.0


@dataclass(frozen=True)
class Order:
    located: Located
    # The size of each file that is not here yet.
    missing: dict[str, int]

    @property
    def size_bytes(self) -> int:
        return sum(self.missing.values())


@contextmanager
def _asking(name: str) -> Iterator[None]:
    try:
        yield
    except (UnusableModel, Cancelled):
        raise
    except errors.GatedRepoError as error:
        text = N_(f"{name} is gated. Accept its terms on the hub, and log in with `hf auth login`.")
        raise UnusableModel(text) from error
    except errors.RepositoryNotFoundError as error:
        raise UnusableModel(N_(f"The hub has no public model named {name}.")) from error
    except errors.RevisionNotFoundError as error:
        raise UnusableModel(N_(f"The hub has no such revision of {name}.")) from error
    except Exception as error:
        cause = " ".join(describe(error).split())[:300]
        raise UnusableModel(N_(f"{name} could not be downloaded. {cause}")) from error


def order(name: str, revision: str | None, *, weights: bool) -> Order:
    """Fetches the model's configuration and its list of weight files, and asks for the sizes of the rest."""
    with _asking(name):
        listed = _files_at(name, revision)
        if weights and not listed & {WEIGHTS, INDEX}:
            if revision or not (revision := _conversion_of(name)):
                raise UnusableModel(NO_SAFETENSORS)
            listed = _files_at(name, revision)
        folder = Path(hub.hf_hub_download(name, CONFIG, revision=revision)).parent
        located, wanted = in_snapshot(name, folder), [file for file in _TOKENIZER_FILES if file in listed]
        if not weights:
            return Order(located, {})
        # The weights come last, so that a model whose weights are all here is whole.
        wanted += (
            [WEIGHTS] if WEIGHTS in listed else shards_in(Path(hub.hf_hub_download(name, INDEX, revision=folder.name)))
        )
        urls = {
            file: hub.hf_hub_url(name, file, revision=folder.name) for file in wanted if not (folder / file).exists()
        }
        return Order(located, {file: hub.get_hf_file_metadata(url).size or 0 for file, url in urls.items()})


def _files_at(name: str, revision: str | None) -> set[str]:
    return {file.rfilename for file in hub.model_info(name, revision=revision, timeout=_STALL_S).siblings or ()}


def _conversion_of(name: str) -> str | None:
    offered = hub.get_repo_discussions(
        name, author=_CONVERTER, discussion_type="pull_request", discussion_status="open"
    )
    return next((found.git_reference for found in offered if found.author == _CONVERTER), None)


def fetch(ordered: Order, channel: Channel) -> None:
    located, total, done, told_at = ordered.located, ordered.size_bytes, 0, 0.0
    assert located.folder is not None
    if total > (free := shutil.disk_usage(located.folder).free):
        raise UnusableModel(N_(f"The download needs {memory(total)} of disk space, and {memory(free)} is free."))

    class Reporting(tqdm):  # type: ignore[misc, type-arg, unused-ignore]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            nonlocal told_at
            if time.monotonic() - told_at > _REPORT_EVERY_S and not channel.cancelled:
                told_at = time.monotonic()
                channel.step(download_step(min(total, done + int(self.n)), total), _STALL_S)

    for file, size_bytes in ordered.missing.items():
        channel.step(download_step(done, total), _STALL_S)
        with _asking(located.name):
            hub.hf_hub_download(located.name, file, revision=located.revision, tqdm_class=Reporting)
        done += size_bytes
    if total:
        channel.step(download_step(total, total), _STALL_S)
