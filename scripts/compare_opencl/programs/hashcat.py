"""Finds words of this file from their hashes. Each word is a test."""

import base64
import hashlib
from collections.abc import Callable
from pathlib import Path

from ..model import Case, Program, Results, passed_if

DICTIONARY = [f"word{number}" for number in range(5000)]


def digest(algorithm: str) -> Callable[[bytes], str]:
    return lambda word: hashlib.new(algorithm, word).hexdigest()


def pbkdf2(word: bytes) -> str:
    salt, rounds = b"lullsalt", 100
    key = hashlib.pbkdf2_hmac("sha256", word, salt, rounds)
    return f"sha256:{rounds}:{base64.b64encode(salt).decode()}:{base64.b64encode(key).decode()}"


def cases(work: Path) -> list[Case]:
    (work / "words").write_text("\n".join(DICTIONARY) + "\n")
    (work / "rules").write_text(":\nu\nr\n$!\n")

    def case(name: str, hash_of: Callable[[bytes], str], words: list[str], options: str) -> Case:
        (work / name).write_text("".join(hash_of(word.encode()) + "\n" for word in words))

        def read(output: str) -> Results:
            return {word: passed_if(f"{hash_of(word.encode())}:{word}" in output.split()) for word in words}

        leave_no_trace = ["--potfile-disable", "--restore-disable", "--logfile-disable"]
        only_opencl = ["--backend-ignore-cuda", "--opencl-device-types=1"]
        return Case(name, ["hashcat", "--quiet", *leave_no_trace, *only_opencl, name, *options.split()], read)

    return [
        case("md5-mask", digest("md5"), ["lull", "calm", "zzzz"], "-O -m 0 -a 3 ?l?l?l?l"),
        case("sha1-rules", digest("sha1"), ["WORD17", "24drow", "word4999!"], "-m 100 -a 0 words -r rules"),
        case("sha256-hybrid", digest("sha256"), ["word700", "word499942"], "-O -m 1400 -a 6 words ?d?d"),
        case("pbkdf2-words", pbkdf2, ["word3", "word4321"], "-m 10900 -a 0 words"),
    ]


PROGRAM = Program("hashcat", cases, seconds=1800)
