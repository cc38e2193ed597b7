"""Times plain DQN's update of the Nature CNN in PyTorch, with its batches already drawn.

On a GPU it tries eager PyTorch, a CUDA graph of that, and a CUDA graph of the compiled loss.
Prints microseconds an update, as JSON.
"""

import argparse
import copy
import ctypes
import json
import statistics
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

ACTIONS = 6


def nature_cnn() -> nn.Module:
    layers: list[nn.Module] = []
    for shape in ((4, 32, 8, 4), (32, 64, 4, 2), (64, 64, 3, 1)):
        layers += [nn.Conv2d(*shape), nn.ReLU(inplace=True)]
    dense = [nn.Linear(3136, 512), nn.ReLU(inplace=True), nn.Linear(512, ACTIONS)]
    return nn.Sequential(*layers, nn.Flatten(), *dense)


def make_update(device: str, dtype: torch.dtype, batch: int, mode: str) -> Callable[[], object]:
    online = nature_cnn().to(device, memory_format=torch.channels_last)
    target = copy.deepcopy(online).to(dtype).requires_grad_(False)
    adam = torch.optim.Adam(online.parameters(), 1e-4, fused=True, capturable=mode != "eager")
    pixels = torch.randint(256, (2, batch, 84, 84, 4), dtype=torch.uint8, device=device)
    before, after = pixels.permute(0, 1, 4, 2, 3)
    taken = torch.randint(ACTIONS, (batch, 1), device=device)
    rewards = torch.randn(batch, device=device)

    def loss() -> Tensor:
        goal = rewards + 0.99 * target(after.to(dtype).div_(255)).amax(1)
        with torch.autocast(device, dtype, enabled=dtype != torch.float32, cache_enabled=False):
            q = online(before.to(dtype).div_(255))
        return nn.functional.mse_loss(q.gather(1, taken)[:, 0].float(), goal)

    find_loss = torch.compile(loss) if mode == "compiled" else loss

    def update() -> None:
        adam.zero_grad()
        find_loss().backward()
        adam.step()

    return update if mode == "eager" else as_graph(update)


def as_graph(update: Callable[[], None]) -> Callable[[], object]:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            update()
    with torch.cuda.graph(graph, stream=stream):
        update()
    return lambda: (graph.replay(), update)  # The graph needs the update's tensors to live.


def microseconds(update: Callable[[], object], device: str) -> float:
    count = 200 if device == "cuda" else 8
    times = []
    for _ in range(8):
        start = time.perf_counter()
        for _ in range(count):
            update()
        getattr(torch, device).synchronize()
        times.append((time.perf_counter() - start) / count)
    return 1e6 * statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", choices=["f32", "bf16"], default="f32")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--threads", type=int, default=1)
    asked = parser.parse_args()

    for keep_freed_pages in ((-1, 1 << 30), (-3, 1 << 25)):  # M_TRIM_ and M_MMAP_THRESHOLD
        ctypes.CDLL(None).mallopt(*keep_freed_pages)
    torch.set_num_threads(asked.threads)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = asked.precision != "f32"
    dtype = torch.bfloat16 if asked.precision == "bf16" else torch.float32
    modes = ["eager", "graph", "compiled"] if asked.device == "cuda" else ["eager"]
    times = {
        mode: microseconds(make_update(asked.device, dtype, asked.batch, mode), asked.device)
        for mode in modes
    }
    print(json.dumps(times))


if __name__ == "__main__":
    main()
