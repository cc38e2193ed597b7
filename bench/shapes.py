"""The arithmetic that a DQN step does in a second, at odd shapes and at the nearest round one."""

import statistics
from collections.abc import Iterator

from measuring import ROOT, header, row, run

NEAREST = {
    "64x64_batch_50": "64x64",
    "64x64_3_actions": "64x64",
    "64x64_6_actions": "64x64",
    "64x64_18_actions": "64x64",
    "64x64_6_actions_masked": "64x64",
    "100x37": "64x64",
    "100x37_batch_50_18_actions": "64x64",
    "64x64_every_default": "64x64_double_layer_norm",
    "200x300_batch_50": "256x256_batch_64",
    "512x512_batch_256": "256x256_batch_64",
    "64x64_no_avx512": "64x64",
    "256x256_batch_64_no_avx512": "256x256_batch_64",
}


def gigaflops(case: str) -> float:
    options = "--benchmark_format=json --benchmark_min_time=0.3"
    found = run(f"qlearn_bench --benchmark_filter=dqn_step/{case}$ {options}", ROOT).json()
    return float(found["benchmarks"][0]["flops"]) / 1e9


def table(wanted: str, repeats: int) -> Iterator[str]:
    yield from header("shape", "GFLOP/s", "nearest round shape", "its GFLOP/s", "share")
    for odd, even in NEAREST.items():
        if wanted in odd:
            pairs = [(gigaflops(odd), gigaflops(even)) for _ in range(repeats)]
            ours, usual = map(statistics.median, zip(*pairs, strict=True))
            names = odd.replace("_", " "), even.replace("_", " ")
            yield row(names[0], f"{ours:.0f}", names[1], f"{usual:.0f}", f"{ours / usual:.0%}")
