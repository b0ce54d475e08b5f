import errno
import json
import signal
import socket
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import openai
import pytest

from core.embedded import serve, server
from core.errors import ProviderError
from tests.waiting import until

for package in ("gguf", "huggingface_hub", "ml_dtypes", "safetensors", "xllamacpp"):
    pytest.importorskip(package, reason="needs the extra `local`")

import gguf  # noqa: E402
import ml_dtypes  # noqa: E402
from huggingface_hub import RepoFile  # noqa: E402
from safetensors.numpy import save_file  # noqa: E402

from core.embedded import files  # noqa: E402
from core.embedded.convert import convert  # noqa: E402

ROOT = Path(__file__).parents[2]
HELLO = [{"role": "user", "content": "hello"}]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A one-layer SmolLM3 with random weights and a token for each byte."""
    folder = tmp_path_factory.mktemp("source")
    vocab = [*gguf.vocab.bytes_to_unicode().values(), "he"]
    special = {"<|im_start|>": 257, "<|im_end|>": 258}
    settings = {
        "config.json": {
            "model_type": "smollm3",
            "vocab_size": 260,
            "hidden_size": 64,
            "intermediate_size": 64,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "max_position_embeddings": 8192,
            "rms_norm_eps": 1e-6,
            "rope_theta": 10000.0,
            "eos_token_id": 258,
        },
        "tokenizer.json": {
            "pre_tokenizer": {"pretokenizers": [{"type": "Split"}, {"type": "ByteLevel"}]},
            "model": {"vocab": {text: index for index, text in enumerate(vocab)}, "merges": ["h e"]},
            "added_tokens": [{"id": index, "content": text, "special": True} for text, index in special.items()],
        },
    }
    for name, content in settings.items():
        (folder / name).write_text(json.dumps(content))
    matrices = [f"self_attn.{part}_proj" for part in "qkvo"] + [f"mlp.{part}_proj" for part in ("up", "gate", "down")]
    shapes = {"embed_tokens": (260, 64), "norm": (64,)}
    shapes |= {f"layers.0.{name}": (64, 64) for name in matrices}
    shapes |= {f"layers.0.{name}_layernorm": (64,) for name in ("input", "post_attention")}
    random = np.random.default_rng(0)
    weights = {f"model.{name}.weight": random.normal(0, 0.1, shape) for name, shape in shapes.items()}
    weights["model.layers.0.self_attn.q_proj.weight"] = np.arange(64).repeat(64).reshape(64, 64)
    save_file({name: value.astype(ml_dtypes.bfloat16) for name, value in weights.items()}, folder / "model.safetensors")
    return folder


@pytest.fixture(scope="module")
def model(source, tmp_path_factory):
    path = tmp_path_factory.mktemp("converted") / "tiny.gguf"
    convert(source, path)
    return str(path)


@pytest.fixture
def hub(source, tmp_path, monkeypatch):
    """Every repository holds the tiny model. Gives the names of the files downloaded."""
    downloaded = []

    def download(repo, name):
        downloaded.append(name)
        return str(source / name)

    listing = [RepoFile(path=path.name, size=1_000_000, oid="") for path in source.iterdir()]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(files, "list_repo_tree", lambda repo, recursive: listing)
    monkeypatch.setattr(files, "hf_hub_download", download)
    return downloaded


def chat(served, key=None):
    return openai.OpenAI(base_url=served.base_url, api_key=key or served.api_key, max_retries=0).chat.completions


def offline(*args, **kwargs):
    raise ConnectionError("no route")


def test_conversion_puts_rotary_pairs_side_by_side(model):
    tensor = next(tensor for tensor in gguf.GGUFReader(model).tensors if tensor.name == "blk.0.attn_q.weight")
    rows = gguf.dequantize(tensor.data, tensor.tensor_type)[:, 0].round().tolist()
    assert (rows[:4], rows[32:36]) == ([0, 16, 1, 17], [32, 48, 33, 49])


def test_many_requests_queue_and_keep_to_their_grammar(model):
    completions = chat(serve(model, print))

    def ask(_):
        reply = completions.create(model="any", messages=HELLO, extra_body={"grammar": 'root ::= "yes" | "no"'})
        return reply.choices[0].message.content

    with ThreadPoolExecutor(32) as pool:
        assert set(pool.map(ask, range(32))) <= {"yes", "no"}


def test_a_model_starts_once_and_needs_its_key(model):
    assert serve(model, print) is serve(model, print)
    with pytest.raises(openai.AuthenticationError):
        chat(serve(model, print), key="wrong").create(model="any", messages=HELLO)


def test_smollm3_gets_the_system_message_as_written_with_no_date_and_no_thinking(model):
    served = serve(model, print)
    request = urllib.request.Request(
        served.base_url.removesuffix("/v1") + "/apply-template",
        json.dumps({"messages": [{"role": "system", "content": "Say /think."}, *HELLO]}).encode(),
        {"Authorization": f"Bearer {served.api_key}"},
    )
    with urllib.request.urlopen(request) as reply:
        assert json.load(reply)["prompt"] == (
            "<|im_start|>system\nSay /think.<|im_end|>\n<|im_start|>user\nhello<|im_end|>\n"
            "<|im_start|>assistant\n<think>\n\n</think>\n"
        )


BUSY_PROCESS = """
import http.client, json, signal, sys
from core.embedded import serve
for stop in (signal.SIGINT, signal.SIGTERM):
    signal.signal(stop, lambda *_: sys.exit(7))
served = serve(sys.argv[1], print)
print(served.base_url, flush=True)
body = {"messages": [{"role": "user", "content": "hello"}], "ignore_eos": True, "grammar": 'root ::= "a"+'}
connections = [http.client.HTTPConnection(served.base_url.split("/")[2]) for _ in range(8)]
for connection in connections:
    headers = {"Authorization": "Bearer " + served.api_key}
    connection.request("POST", "/v1/chat/completions", json.dumps(body | {"stream": True}), headers)
    if connection is connections[0]:  # It takes the one slot, and the others wait.
        assert (streaming := connection.getresponse()).status == 200
signal.raise_signal(signal.Signals[sys.argv[2]])
"""

needs_signals = pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")


def listens(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


@needs_signals
@pytest.mark.parametrize(("stop", "code"), [("SIGINT", 7), ("SIGTERM", 7), ("SIGKILL", -9)])
def test_a_busy_process_exits_silently_and_takes_its_server_with_it(model, stop, code):
    command = [sys.executable, "-c", BUSY_PROCESS, model, stop]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (code, "")
    (url,) = done.stdout.splitlines()
    until(lambda: not listens(url))


@needs_signals
def test_the_server_outlasts_a_signal_to_the_whole_group_and_starts_again_if_killed(model):
    def answer():
        only_yes = {"grammar": 'root ::= "yes"'}
        return chat(serve(model, print)).create(model="any", messages=HELLO, extra_body=only_yes).choices[0].message

    first = serve(model, print)
    child, _ = server._running[model]
    child.send_signal(signal.SIGINT)
    child.terminate()
    assert (answer().content, serve(model, print)) == ("yes", first)
    child.kill()
    child.wait()
    assert answer().content == "yes" and serve(model, print) != first


def test_two_first_uses_download_once_and_later_ones_need_no_network(hub, monkeypatch):
    said = []
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: files.gguf_file("some/tiny", said.append), range(2))
    monkeypatch.setattr(files, "list_repo_tree", offline)
    assert first == second == files.gguf_file("some/tiny", said.append)
    assert hub.count("model.safetensors") == 1
    assert sum("some/tiny: a download of 3.0 MB" in line for line in said) == 1


def test_a_full_disk_leaves_no_half_written_model(hub, tmp_path, monkeypatch):
    def fill_disk(folder, target):
        target.write_bytes(b"GGUF")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "convert", fill_disk)
    with pytest.raises(ProviderError, match="Free some space"):
        serve("some/tiny", print)
    assert not {path.suffix for path in tmp_path.rglob("*")} & {".gguf", ".partial"}


def test_no_network_is_explained(hub, monkeypatch):
    monkeypatch.setattr(files, "list_repo_tree", offline)
    with pytest.raises(ProviderError, match="network"):
        serve("some/tiny", print)


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(ProviderError, match="extra `local`"):
        serve("some/tiny", print)


def test_a_missing_or_broken_file_is_explained(tmp_path):
    path = tmp_path / "broken.gguf"
    with pytest.raises(ProviderError, match="no file"):
        serve(str(path), print)
    path.write_text("not a model")
    with pytest.raises(ProviderError, match="whole GGUF file"):
        serve(str(path), print)


def test_a_gguf_repository_is_served_from_the_hub_cache(hub, model, monkeypatch):
    monkeypatch.setattr(files, "list_repo_tree", lambda repo, recursive: [RepoFile(path="m.gguf", size=1, oid="")])
    monkeypatch.setattr(files, "hf_hub_download", lambda repo, name: model)
    assert files.gguf_file("some/tiny-GGUF:m.gguf", print).samefile(model)


def test_a_gguf_file_is_chosen_by_name_or_quantization():
    names = ["mmproj-F16.gguf", "m-BF16.gguf", "m-F16.gguf", "m-Q4_K_M.gguf", "m-Q8_0-00001-of-00002.gguf"]
    chosen = [files.choose_gguf(names, wanted) for wanted in ("", "f16", "m-BF16.gguf")]
    assert chosen == ["m-Q4_K_M.gguf", "m-F16.gguf", "m-BF16.gguf"]
    with pytest.raises(ProviderError, match="m-Q4_K_M"):
        files.choose_gguf(names, "Q8_0")
