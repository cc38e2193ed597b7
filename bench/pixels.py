"""The Nature CNN beside PyTorch, which must be installed.

python bench/pixels.py match            # a forward pass and one update, on the same weights
python bench/pixels.py time QLEARN_BENCH [--device cuda]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PEER = Path(__file__).parent / "peers" / "torch_nature.py"


def match() -> None:
    import gymnasium as gym
    import numpy as np
    import torch
    from peers.torch_nature import ACTIONS, nature_cnn
    from safetensors.torch import load_file

    import qlearn

    def saved(agent: Any) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            agent.save(folder)
            tensors = load_file(f"{folder}/policy.safetensors")
        names = ["convolutions.0", "convolutions.1", "convolutions.2", "layers.0", "layers.1"]
        network = nature_cnn()
        weights = [tensors[f"{name}.{part}"] for name in names for part in ("weight", "bias")]
        network.load_state_dict(dict(zip(network.state_dict(), weights, strict=True)))
        return network

    plain = dict.fromkeys(("double", "layer_norm", "normalize", "dueling"), False)
    images = np.random.default_rng(0).integers(256, size=(2, 4, 84, 84), dtype=np.uint8)
    inputs = torch.from_numpy(images) / 256
    spaces = gym.spaces.Box(0, 255, (4, 84, 84), np.uint8), gym.spaces.Discrete(ACTIONS)
    for precision in {"f32", qlearn.Agent(*spaces).settings["precision"]}:
        tolerance = 0.01 if precision == "f32" else 0.3
        agent = qlearn.Agent(*spaces, precision=precision, train_every=0, n_step=1, **plain)
        theirs = saved(agent)
        start = torch.nn.utils.parameters_to_vector(theirs.parameters()).detach()
        q = theirs(inputs)
        forward = np.abs(agent.q_values(images) - q.detach().numpy()).max()

        agent.observe(images[0], 2, 1.0, images[1], False, True)
        agent.learn(1)
        (q[0, 2] - (1 + 0.99 * q[1].max().detach())).square().backward()
        gradient = torch.cat([weight.grad.flatten() for weight in theirs.parameters()])
        step = -agent.settings["learning_rate"] * gradient / (gradient.square() + 1e-10).sqrt()
        ours = torch.nn.utils.parameters_to_vector(saved(agent).parameters()).detach() - start
        update = float((ours - step).norm() / step.norm())
        print(
            f"{precision}: Q differs by {forward:.1e}, and the update by {update:.2%} of its length"
        )
        if update > tolerance or forward > tolerance / 100:
            sys.exit("That is too much")


def ours(program: str, case: str) -> float:
    words = [program, f"--benchmark_filter=nature_update/{case}/", "--benchmark_format=json"]
    return float(json.loads(subprocess.check_output(words))["benchmarks"][0]["real_time"])


def compare(program: str, device: str, repeats: int) -> None:
    print("precision threads batch  plain µs  default µs  PyTorch µs  ratio")
    shapes = [(1, 32), (1, 512)] if device == "cuda" else [(1, 32), (2, 32)]
    has_bf16 = device == "cuda" or "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    for precision in ["bf16", "f32"] if has_bf16 else ["f32"]:
        for threads, batch in shapes:
            case = f"cuda:{device == 'cuda':d}/bf16:{precision == 'bf16':d}"
            case += f"/threads:{threads}/batch:{batch}"
            peer = [sys.executable, str(PEER), f"--device={device}", f"--precision={precision}"]
            peer += [f"--threads={threads}", f"--batch={batch}"]
            rounds = [
                {
                    "plain": ours(program, f"{case}/plain:1"),
                    "full": ours(program, f"{case}/plain:0"),
                }
                | json.loads(subprocess.check_output(peer))
                for _ in range(repeats)
            ]
            times = {name: statistics.median(one[name] for one in rounds) for name in rounds[0]}
            plain, full = times.pop("plain"), times.pop("full")
            modes = ", ".join(f"{mode} {time:.0f}" for mode, time in times.items())
            ratio = min(times.values()) / plain
            shape = f"{precision:9} {threads:7} {batch:5}"
            print(f"{shape} {plain:9.0f} {full:11.0f}  {modes}  {ratio:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["match", "time"])
    parser.add_argument("program", nargs="?", default="build/release/bin/qlearn_bench")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    match() if asked.job == "match" else compare(asked.program, asked.device, asked.repeats)


if __name__ == "__main__":
    main()
