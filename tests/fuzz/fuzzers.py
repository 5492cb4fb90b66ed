"""How each language's target is built and run. Each gives its figures, or fails on a fault."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from pqlab_agent import messages
from tools.native import cpp, go, liboqs
from tools.native.cache import CHECKOUT, RUNNER_SOURCES, cache_root, output_of

HERE = Path(__file__).parent
_CLANG = "-g", "-O1", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"


def python(name, folder, seconds):
    environment = os.environ | {"PYTHONPATH": str(cache_root().absolute() / "fuzz-python")}
    command = [sys.executable, "-m", "tests.fuzz.python", name, folder / "corpus"]
    figures = _libfuzzer([*command, *_flags(folder, seconds)], folder, environment)
    lines = _logged(command, folder / "lines.txt", environment)
    return f"{figures}, {lines.split()[-1]} of its lines"


def rust(binary, folder, seconds):
    """Builds the crate's tests on the cached dependencies, and runs the one in driver.rs."""
    runtime = Path(output_of("clang", "--print-runtime-dir").strip())
    (library,) = runtime.glob(f"libclang_rt.fuzzer_no_main-{os.uname().machine}.a")
    environment = os.environ | {
        "RUSTC_WORKSPACE_WRAPPER": str(HERE / "instrument.sh"),
        "PQLAB_FUZZ_DRIVER": str(HERE / "driver.rs"),
        "PQLAB_FUZZ_LIBRARY": str(library),
    }
    # With --package, Cargo would choose other features and so compile the dependencies again.
    cargo = ["cargo", "test", "--release", "--locked", "--no-run", "--workspace", "--bin", binary]
    built = _logged(
        [sys.executable, "-m", "tools.native", *cargo], folder / "build.log", environment
    )
    shutil.copy(re.findall(r"Executable .*\((.+)\)", built)[-1], folder / "fuzzer")
    flags = [str(folder / "corpus"), *_flags(folder, seconds)]
    environment["PQLAB_FUZZ_ARGUMENTS"] = "\n".join(flags)
    figures = _libfuzzer([folder / "fuzzer", "libfuzzer", "--nocapture"], folder, environment)
    outcomes = (folder / "log").read_text(errors="replace").count("\noutcome: ")
    return f"{figures}, {outcomes} kinds of outcome"


def chain_cpp(folder, seconds):
    sources, openssl, oqs = RUNNER_SOURCES / "chain-cpp", cpp.library_prefix(), liboqs.build().build
    parts = ("bytes", "falcon", "formats", "keys", "process", "schemes")
    compiler = ["clang++", "-std=c++20", "-D_GLIBCXX_ASSERTIONS", HERE / "chain.cpp"]
    compiler += [sources / f"{part}.cpp" for part in parts]
    compiler += [f"-I{sources}", f"-I{openssl}/include", f"-I{oqs}/include", f"-L{openssl}/lib"]
    return _clang([*compiler, oqs / "lib/liboqs.a", "-l:libcrypto.a"], folder, seconds)


def frames_c(folder, seconds):
    run = {"algorithm": "ML-KEM-512", "implementation": "pqclean", "seed": 2**64 - 1}
    evaluate = messages.Evaluate(
        algorithm="a", implementation="b", operation="keygen", coins="0f" * 4
    )
    for number, request in enumerate(
        [messages.Hello(), messages.Measure(**run, reveal=True), evaluate]
    ):
        (folder / f"corpus/frame-{number}").write_bytes(request.frame())
        (folder / f"corpus/payload-{number}").write_text(request.model_dump_json())
    core = CHECKOUT / "firmware-agent/firmware/core"
    sources = HERE / "frames.c", core / "frames.c", core / "messages.c"
    return _clang(["clang", f"-I{core}", *sources], folder, seconds)


def chain_go(folder, seconds):
    """Runs in a copy, where Go leaves any input at fault."""
    for name in ("go.mod", "go.sum"):
        shutil.copy(RUNNER_SOURCES / name, folder)
    shutil.copytree(RUNNER_SOURCES / "harness-go", folder / "harness-go")
    shutil.copytree(RUNNER_SOURCES / "chain-go", folder, dirs_exist_ok=True)
    command = ["go", "-C", folder, "test", "-run=^$", "-fuzz=.", f"-fuzztime={seconds}s"]
    # Shortening each input that is found would take most of the time.
    command += ["-parallel=1", "-fuzzminimizetime=10x", f"-test.fuzzcachedir={folder}/corpus"]
    log = _logged(command, folder / "log", go.environment())
    runs, kept = re.findall(r"execs: (\d+) .*total: (\d+)", log)[-1]
    return f"{int(runs):,} executions, {kept} inputs kept"


def _clang(compiler, folder, seconds):
    _logged([*compiler, *_CLANG, "-o", folder / "fuzzer"], folder / "build.log")
    command = [folder / "fuzzer", folder / "corpus", *_flags(folder, seconds)]
    return _libfuzzer(command, folder)


def _flags(folder, seconds):
    limits = ["-max_len=20000", "-timeout=20", "-rss_limit_mb=1024", "-malloc_limit_mb=64"]
    return [f"-max_total_time={seconds}", f"-artifact_prefix={folder}/", *limits]


def _libfuzzer(command, folder, environment=None):
    log = _logged(command, folder / "log", environment)
    (_, seeded), (runs, edges) = re.findall(r"#(\d+)\s+(?:INITED|DONE) +cov: (\d+)", log)
    return f"{int(runs):,} executions, {edges} edges ({seeded} from the seeds)"


def _logged(command, file, environment=None):
    with file.open("w") as log:
        subprocess.run(command, env=environment, stdout=log, stderr=log, check=True)
    return file.read_text(errors="replace")
