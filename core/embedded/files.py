"""Finds a model's GGUF file: at a path, in the cache, or by way of the Hugging Face hub."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout
from httpx2 import HTTPError
from huggingface_hub import RepoFile, constants, hf_hub_download, list_repo_tree
from huggingface_hub.errors import LocalEntryNotFoundError, RepositoryNotFoundError
from rich.filesize import decimal

from core.embedded.convert import convert, read_config
from core.errors import ProviderError

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(:.+)?")
SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
QUANTS = ("Q4_K_M", "Q4_0", "Q8_0")


def gguf_file(model: str, say: Callable[[str], None]) -> Path:
    path = Path(os.path.expanduser(model))  # noqa: PTH111  # Path's own raises on an unknown user.
    if os.path.isfile(path):  # noqa: PTH113  # Path's own raises on a name that is too long.
        return path
    if not HUB_NAME.fullmatch(model) or model.partition(":")[0].endswith(".gguf"):
        raise ProviderError(
            f"There is no file {model}. Give a GGUF file's path, or a hub repository as owner/name. "
            "For a hosted model, set OPENAI_API_KEY or OPENAI_BASE_URL."
        )
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "promptjury" / "models"
    target = folder / f"{quote(model.replace('/', '--'), safe='')}.gguf"
    try:
        if not target.exists():
            _fetch_once(model, target, say)
    except RepositoryNotFoundError as error:
        raise ProviderError(
            f"The Hugging Face hub has no model {model} open to you. Check the name; if it is gated, set HF_TOKEN."
        ) from error
    except (HTTPError, ConnectionError, LocalEntryNotFoundError) as error:
        raise ProviderError(
            f"Could not download {model} from the Hugging Face hub. Check the name and the network and try again, "
            f"or give the path of a GGUF file. ({error})"
        ) from error
    except OSError as error:
        raise ProviderError(
            f"Could not store {model} in {folder} and {constants.HF_HUB_CACHE}. Free some space, "
            f"or set XDG_CACHE_HOME to a writable folder that has room. ({error})"
        ) from error
    return target


def choose_gguf(names: list[str], wanted: str) -> str:
    """The file that a name or a quantization means. With neither, the only file or a small, sound one."""
    whole = [name for name in names if not re.search(r"mmproj|-\d{5}-of-\d{5}", name)]
    for hint in [wanted] if wanted else QUANTS:
        pattern = rf"(^|[-_./]){re.escape(hint)}(\.gguf)?$"
        if matches := [name for name in whole if re.search(pattern, name, re.IGNORECASE)]:
            return min(matches, key=len)
    if len(whole) == 1 and not wanted:
        return whole[0]
    if not whole:
        raise ProviderError("The repository has no model in one GGUF file. Download its parts and name the first.")
    raise ProviderError(f"Choose a file by writing the model as owner/name:file, with one of: {', '.join(whole)}.")


def _fetch_once(model: str, target: Path, say: Callable[[str], None]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    lock, partial = FileLock(target.with_suffix(".lock")), target.with_suffix(".partial")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f"Waiting for another process that is preparing {model}.")
        lock.acquire()
    try:
        if not target.exists():
            partial.unlink(missing_ok=True)
            _fetch(model, partial, say)
            partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
        lock.release()


def _fetch(model: str, target: Path, say: Callable[[str], None]) -> None:
    repo, _, wanted = model.partition(":")
    sizes = {file.path: file.size for file in list_repo_tree(repo, recursive=True) if isinstance(file, RepoFile)}
    weights = [name for name in sizes if fnmatch(name, "model*.safetensors")]
    ggufs = [name for name in sizes if name.endswith(".gguf")]

    def announce(names: list[str]) -> None:
        size = decimal(sum(sizes[name] for name in names))
        say(f"First use of the embedded model {model}: a download of {size}, kept in {constants.HF_HUB_CACHE}.")

    if ggufs:
        name = choose_gguf(ggufs, wanted)
        announce([name])
        _link(Path(hf_hub_download(repo, name)), target)
    elif weights and not wanted and sizes.keys() >= {"config.json", "tokenizer.json"}:
        settings = [name for name in SETTINGS if name in sizes]
        announce(settings + weights)
        folder = _download(repo, settings)
        read_config(folder)
        _download(repo, weights)
        say(f"Converting {model} to a smaller form, kept in {target.parent}. Later starts need no network.")
        convert(folder, target)
    else:
        raise ProviderError(f"Found no usable weights for {model}. Name a repository that has GGUF files.")


def _download(repo: str, names: list[str]) -> Path:
    paths = [hf_hub_download(repo, name) for name in names]
    return Path(paths[0]).parent


def _link(source: Path, target: Path) -> None:
    try:
        target.symlink_to(source)
    except OSError:  # Windows keeps symbolic links for administrators.
        target.hardlink_to(source.resolve())
