"""What every command on real models asks for."""

from argparse import ArgumentParser
from pathlib import Path


def parser_for(module: str, description: str | None, *, needs_server: bool = True) -> ArgumentParser:
    parser = ArgumentParser(prog=f"python -m {module}", description=description)
    parser.add_argument("--data", type=Path, required=True, help="folder with TASK.csv files and seeds.json")
    parser.add_argument("--server", required=needs_server, help="the model server's base URL, ending in /v1")
    return parser
