from pathlib import Path

from bot.cli import disk


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != disk.RECORD}


def test_only_our_own_unedited_files_are_replaced(tmp_path):
    (tmp_path / "prompt.txt").write_text("my seed")
    first = disk.write_all(tmp_path, {"prompt.txt": b"1", "classify.py": b"1", "corrections.csv": b"1"})
    assert first["prompt.txt"].name == "prompt-2.txt"
    (tmp_path / "classify.py").write_text("my edit")
    disk.write_all(tmp_path, {"prompt.txt": b"2", "classify.py": b"2"})
    assert contents(tmp_path) == {
        "prompt.txt": "my seed",
        "prompt-2.txt": "2",
        "classify.py": "my edit",
        "classify-2.py": "2",
    }


def test_a_file_of_the_persons_that_equals_ours_is_never_taken_for_ours(tmp_path):
    (tmp_path / "prompt.txt").write_text("my seed")
    disk.write_all(tmp_path, {"prompt.txt": b"my seed"})
    disk.write_all(tmp_path, {"prompt.txt": b"better"})
    assert contents(tmp_path) == {"prompt.txt": "my seed", "prompt-2.txt": "better"}


def test_a_prompt_file_is_read_in_the_encoding_that_it_was_saved_in():
    Path("seed.txt").write_text("Welches Team übernimmt das?", encoding="utf-16")
    assert disk.seed(None, Path("seed.txt")) == "Welches Team übernimmt das?"
