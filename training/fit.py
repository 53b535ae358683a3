"""Fit the burn network to tensors built by `burnscar train`, fold its linear layers, export ONNX.

usage: fit.py WORK_DIR

WORK_DIR holds plan.json and, per split and series length, a file such as train-08.f32: float32
values shaped (series, dates, 7), the five features and then the two targets. Each network of the
plan is written to WORK_DIR twice, folded as FILE and layer by layer as unfolded-FILE.
"""

import copy
import json
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

FEATURES, TARGETS = 5, 2


@dataclass(frozen=True)
class Recipe:
    spectral_filters: list[int]
    temporal_filters: list[int]
    temporal_kernel: int
    units: int
    dropout: float
    loss: str
    learning_rate: float
    one_cycle: bool
    batch: int
    epochs: int
    patience: int
    min_improvement: float


def pad_dates(series: Tensor, span: int) -> Tensor:
    """Repeat the first and last date, so that a window of `span` dates fits around each one."""
    return torch.cat([series[:1]] * (span // 2) + [series] + [series[-1:]] * ((span - 1) // 2))


def windows(series: Tensor, span: int) -> Tensor:
    """Give each date the features of the `span` dates around it."""
    padded = pad_dates(series, span)
    return torch.cat([padded[first : first + 1 - span or None] for first in range(span)], dim=2)


class Unfolded(nn.Module):
    """The paper's figure 5: (dates, pixels, features) in, (dates, pixels, targets) out."""

    centre: Tensor
    spread: Tensor

    def __init__(self, recipe: Recipe, kernel: int, sample: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", sample.mean(dim=0))
        self.register_buffer("spread", sample.std(dim=0))
        spectral = [1, *recipe.spectral_filters]
        temporal = [spectral[-1], *recipe.temporal_filters]
        self.spectral = nn.ModuleList(nn.Conv1d(a, b, 5, padding=2) for a, b in pairwise(spectral))
        self.temporal = nn.ModuleList(nn.Conv1d(a, b, kernel) for a, b in pairwise(temporal))
        self.lstm = nn.LSTM(temporal[-1], recipe.units, bidirectional=True)
        self.dense = nn.Linear(2 * recipe.units, TARGETS)
        self.dropout = nn.Dropout(recipe.dropout)
        self.span = 1 + len(self.temporal) * (kernel - 1)
        for parameter in self.parameters():
            (nn.init.xavier_uniform_ if parameter.dim() > 1 else nn.init.zeros_)(parameter)

    def convolve(self, padded: Tensor) -> Tensor:
        x = ((padded - self.centre) / self.spread).reshape(-1, 1, FEATURES)
        for layer in self.spectral:
            x = self.dropout(layer(x))
        x = x.sum(dim=2).reshape(padded.shape[0], padded.shape[1], -1).permute(1, 2, 0)
        for layer in self.temporal:
            x = self.dropout(layer(x))
        return x.permute(2, 0, 1)

    def affine(self) -> tuple[Tensor, Tensor]:
        """The convolutions as one matrix and bias, found by probing them with unit impulses."""
        inputs = self.span * FEATURES
        probes = torch.cat([torch.zeros(1, inputs), torch.eye(inputs)])
        response = self.convolve(probes.reshape(-1, self.span, FEATURES).transpose(0, 1))[0]
        return (response[1:] - response[0]).T, response[0]

    def logits(self, series: Tensor) -> Tensor:
        if self.training and self.dropout.p == 0:  # the same numbers for a fraction of the work
            x = functional.linear(windows(series, self.span), *self.affine())
        else:
            x = self.convolve(pad_dates(series, self.span))
        logits: Tensor = self.dense(self.dropout(self.lstm(x)[0]))
        return logits

    def forward(self, series: Tensor) -> Tensor:
        return self.logits(series).sigmoid()


class Folded(nn.Module):
    """The same function, with every linear layer multiplied into the LSTM's input weights."""

    def __init__(self, network: Unfolded) -> None:
        super().__init__()
        self.span, self.dense = network.span, network.dense
        self.lstm = nn.LSTM(self.span * FEATURES, network.lstm.hidden_size, bidirectional=True)
        matrix, bias = network.eval().affine()
        state = dict(network.lstm.state_dict())
        for layer in ("l0", "l0_reverse"):
            weight = state[f"weight_ih_{layer}"]
            state[f"weight_ih_{layer}"] = weight @ matrix
            state[f"bias_ih_{layer}"] = state[f"bias_ih_{layer}"] + weight @ bias
        self.lstm.load_state_dict(state)

    def forward(self, series: Tensor) -> Tensor:
        return torch.sigmoid(self.dense(self.lstm(windows(series, self.span))[0]))


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "mse": lambda logits, targets: functional.mse_loss(logits.sigmoid(), targets),
    "cross-entropy": functional.binary_cross_entropy_with_logits,
}


def load(work: Path, split: str, lengths: range) -> list[Tensor]:
    files = ((work / f"{split}-{length:02}.f32", length) for length in lengths)
    return [
        torch.from_numpy(np.fromfile(file, "<f4")).reshape(-1, length, FEATURES + TARGETS)
        for file, length in files
        if file.exists()
    ]


def batches(tensors: list[Tensor], size: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Shuffled batches of features and targets, each of one series length."""
    picks = [(tensor, rows) for tensor in tensors for rows in torch.randperm(len(tensor)).split(size)]  # type: ignore[no-untyped-call]
    for index in torch.randperm(len(picks)).tolist():
        tensor, rows = picks[index]
        batch = tensor[rows].transpose(0, 1)
        yield batch[..., :FEATURES], batch[..., FEATURES:]


def fit(network: Unfolded, recipe: Recipe, train: list[Tensor], validation: list[Tensor]) -> None:
    """Train with Adam, and keep the weights of the best epoch on the validation split."""
    loss = LOSSES[recipe.loss]
    optimiser = torch.optim.Adam(network.parameters(), recipe.learning_rate, fused=True)
    schedule = None
    if recipe.one_cycle:
        steps = recipe.epochs * sum(-(-len(tensor) // recipe.batch) for tensor in train)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, steps, pct_start=0.1)
    best, best_epoch, best_state = float("inf"), 0, network.state_dict()
    for epoch in range(1, recipe.epochs + 1):
        network.train()
        for features, targets in batches(train, recipe.batch):
            optimiser.zero_grad()
            loss(network.logits(features), targets).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            if schedule:
                schedule.step()
        network.eval()
        with torch.no_grad():
            parts = [(loss(network.logits(x), y).item(), y.numel()) for x, y in batches(validation, 512)]
        error = sum(value * count for value, count in parts) / sum(count for _, count in parts)
        print(f"epoch {epoch}: validation {recipe.loss} {error:.6f}", file=sys.stderr, flush=True)
        if error < best - recipe.min_improvement:
            best, best_epoch, best_state = error, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= recipe.patience:
            break
    network.load_state_dict(best_state)


def export(network: nn.Module, dates: int, path: Path) -> None:
    axes = {0: "dates", 1: "pixels"}
    with warnings.catch_warnings(action="ignore"):  # about batch sizes, which our tests vary
        torch.onnx.export(
            network.eval(),
            (torch.zeros(dates, 1, FEATURES),),
            path,
            input_names=["series"],
            output_names=["burn"],
            dynamic_axes={"series": axes, "burn": axes},
            dynamo=False,
        )


def main(work: Path) -> None:
    plan = json.loads((work / "plan.json").read_text())
    recipe = Recipe(**plan["recipe"])
    torch.set_num_threads(1)  # the same weights on any number of cores
    for part in plan["networks"]:
        print(f"fitting {part['file']}", file=sys.stderr, flush=True)
        torch.manual_seed(plan["seed"])
        lengths = range(part["shortest"], part["longest"] + 1)
        train = load(work, "train", lengths)
        sample = torch.cat([tensor[:1000, :, :FEATURES].reshape(-1, FEATURES) for tensor in train])
        network = Unfolded(recipe, min(recipe.temporal_kernel, lengths[-1]), sample)
        fit(network, recipe, train, load(work, "validation", lengths))
        export(network, lengths[-1], work / f"unfolded-{part['file']}")
        export(Folded(network), lengths[-1], work / part["file"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
