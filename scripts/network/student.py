"""The student network, and the loop that teaches it."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from eigenfaces.support.cpus import cores

from . import winograd

# Faces in a step, in parts that threads share out. The sum does not depend on who took which.
PARTS, PART = 4, 64
# The highest learning rate, and the share of the steps at the end over which it falls to zero.
RATE, COOLING = 4e-3, 0.65
MOMENTUM, WEIGHT_DECAY = 0.95, 0.05
SAVE_EVERY = 100


def _layer(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, side, stride, (side - 1) // 2, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


class Residual(nn.Module):
    """Blocks that each add the output of `depth` layers to their input, at first only a little."""

    def __init__(self, channels: int, blocks: int, depth: int) -> None:
        super().__init__()
        self.depth, count = depth, blocks * depth
        self.layers = nn.ModuleList(
            nn.Sequential(*_layer(channels, channels)[:2]) for _ in range(count)
        )
        for _, norm in self.layers[depth - 1 :: depth]:
            nn.init.constant_(norm.weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        # With few channels, Winograd's transforms cost more than they save.
        fast = self.training and x.shape[1] >= 64
        x = start = x.permute(2, 3, 0, 1).contiguous() if fast else x
        for number, layer in enumerate(self.layers, 1):
            if fast:
                x = winograd.convolve(x, layer[0].weight)
                flat = x.view(-1, x.shape[-1])
                x = functional.batch_norm(flat, None, None, *layer[1].parameters(), True).view_as(x)
            else:
                x = layer(x)
            if number % self.depth:
                x = x.relu()
            else:
                x = start = (start + x).relu_()
        return x.permute(2, 3, 0, 1).contiguous(memory_format=torch.channels_last) if fast else x


class Student(nn.Module):
    """Grey levels (n, 1, 96, 80) to the teacher's embeddings (n, 128), as well as they can be told.

    It is trained by least squares on unit vectors, so its answer is shorter the less sure it is.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *_layer(2, 16, 4, stride=2),
            *_layer(16, 32, stride=2),
            Residual(32, blocks=1, depth=1),
            *_layer(32, 64, stride=2),
            Residual(64, blocks=2, depth=2),
            *_layer(64, 128, stride=2),
            Residual(128, blocks=2, depth=2),
            *_layer(128, 256, 1),
        )
        self.head = nn.Linear(6 * 5 * 256, 128)

    def forward(self, grey: Tensor) -> Tensor:
        # One channel keeps the broad light and shade. The other has the contrast of every part
        # evened out, so that a cheek in shadow looks like a cheek in the sun.
        level = grey - grey.mean((2, 3), keepdim=True)
        level = level / ((level * level).mean((2, 3), keepdim=True) + 4).sqrt()
        detail = (grey + 4).log()
        detail = detail - _smoothed(detail)
        detail = detail / (_smoothed(detail * detail) + 0.002).sqrt()
        both = torch.cat([level, detail], 1).contiguous(memory_format=torch.channels_last)
        return self.head(self.body(both).permute(0, 2, 3, 1).flatten(1)) / 32


def _smoothed(x: Tensor) -> Tensor:
    coarse = functional.avg_pool2d(functional.avg_pool2d(x, 4), 3, 1, 1, count_include_pad=False)
    return functional.interpolate(coarse, scale_factor=4.0, mode="bilinear")


class Muon(torch.optim.Optimizer):
    """Momentum whose steps are orthogonalised (Jordan et al., 2024), in float32.

    PyTorch's own works in bfloat16, which most processors have to emulate.
    """

    def __init__(self, kernels: list[Tensor]) -> None:
        super().__init__(kernels, {"lr": RATE})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for kernel in group["params"]:
            velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
            velocity.lerp_(kernel.grad, 1 - MOMENTUM)
            matrix = kernel.grad.lerp(velocity, MOMENTUM).flatten(1)
            values, vectors = torch.linalg.eigh(matrix @ matrix.T)
            orthogonal = (
                vectors * (values.clamp(0) + 1e-5 * values[-1]).rsqrt() @ vectors.T @ matrix
            )
            size = 0.2 * max(matrix.shape) ** 0.5  # Makes a step about as long as AdamW's.
            kernel.mul_(1 - group["lr"] * WEIGHT_DECAY)
            kernel.sub_(orthogonal.view(kernel.shape), alpha=group["lr"] * size)


def train(
    network: Student, batch: Callable[[int], tuple[Tensor, Tensor]], steps: int, checkpoint: Path
) -> None:
    """Teach a network, carrying on from the checkpoint if there is one.

    `batch(seed)` gives `PART` faces and their targets.
    """
    network.to(memory_format=torch.channels_last).train()
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.track_running_stats = False  # Threads would update them in any order.
    weights = list(network.parameters())
    optimisers = [
        Muon([w for w in weights if w.ndim > 1]),
        torch.optim.AdamW([w for w in weights if w.ndim == 1], RATE, weight_decay=0, fused=True),
    ]
    parts, done = [network, *optimisers], 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    def gradients(seed: int) -> tuple[Tensor, ...]:
        torch.set_num_threads(1)
        faces, targets = batch(seed)
        answers = network(faces)
        loss = (answers - targets).square().sum(1).mean()
        cosine = functional.cosine_similarity(answers.detach(), targets).mean()
        return cosine, *torch.autograd.grad(loss, weights)

    cosines, start = [], time.monotonic()
    with ThreadPoolExecutor(cores()) as threads:
        for step in range(done + 1, steps + 1):
            shares = threads.map(gradients, range(PARTS * step, PARTS * (step + 1)))
            cosine, *means = (sum(each) / PARTS for each in zip(*shares, strict=True))
            for weight, mean in zip(weights, means, strict=True):
                weight.grad = mean
            for optimiser in optimisers:
                left = (1 - step / steps) / COOLING
                optimiser.param_groups[0]["lr"] = RATE * min(step / 50, 1, left)
                optimiser.step()
            cosines.append(float(cosine))
            if step % SAVE_EVERY == 0 or step == steps:
                torch.save((step, [part.state_dict() for part in parts]), f"{checkpoint}.new")
                Path(f"{checkpoint}.new").replace(checkpoint)
                seconds, cosine = time.monotonic() - start, sum(cosines) / len(cosines)
                print(f"step {step} of {steps}, {seconds:.0f} s: cosine {cosine:.4f}", flush=True)
                cosines.clear()
