"""The PyTorch side of the transformer: the network, its fit, and integrated gradients."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scoring.core.neural.transformer import CLOCK_OWNERS, Inputs
from scoring.core.outlook import WEEKS
from scoring.core.panel.history import STEPS

WIDTH, HEADS, LAYERS = 32, 4, 2
BATCH, MOST_EPOCHS, PATIENCE = 256, 20, 2
WEEK_DECAY = 0.85
"""Each week ahead counts this much of the one before in the loss."""
PATH_POINTS = 32


class Network(nn.Module):
    """A token for each past week, and one for all of today's features, which the head reads."""

    def __init__(self, now_columns: int, step_columns: int) -> None:
        super().__init__()
        self.now, self.step = nn.Linear(now_columns, WIDTH), nn.Linear(step_columns, WIDTH)
        self.clock = nn.Linear(len(CLOCK_OWNERS), WIDTH)
        self.weeks_ago = nn.Parameter(0.1 * torch.randn(STEPS, WIDTH))
        self.weeks_ahead = nn.Parameter(0.1 * torch.randn(WEEKS, WIDTH))
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    WIDTH, HEADS, 2 * WIDTH, 0, "gelu", batch_first=True, norm_first=True
                )
                for _ in range(LAYERS)
            )
        )
        self.head = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, 1))
        self.calendar = nn.Linear(len(CLOCK_OWNERS), 1)
        # Leavers are few, and without this the network soon knows them one by one.
        self.drop = nn.Dropout(0.25)

    def forward(self, now: Tensor, past: Tensor, clocks: Tensor) -> Tensor:
        """The log-odds of each week's hazard."""
        tokens = self.now(self.drop(now))[:, None], self.step(self.drop(past)) + self.weeks_ago
        summary = self.drop(self.layers(torch.cat(tokens, 1))[:, :1])
        hidden = summary + self.weeks_ahead + self.clock(clocks)
        # A renewal multiplies the hazard many times over, further than small steps would go.
        return (self.head(hidden) + 4 * self.calendar(clocks))[..., 0]

    @torch.no_grad()
    def predict(self, inputs: Inputs) -> np.ndarray:
        return torch.cat([self(*batch) for batch in split_batches(inputs, 4096)]).numpy()

    def attribute(self, inputs: Inputs, exposure: np.ndarray) -> Inputs:
        """Integrated gradients (Sundararajan, Taly and Yan, 2017), by Gauss-Legendre quadrature.

        They add up to an account's log-odds of leaving less the average account's.
        """
        points, weights = np.polynomial.legendre.leggauss(PATH_POINTS)
        spanned, found = torch.tensor(exposure, dtype=torch.float32), []
        for batch in split_batches(inputs, 512):
            sums = [torch.zeros_like(part) for part in batch]
            for point, weight in zip((points + 1) / 2, weights / 2, strict=True):
                on_path = [(part * point).requires_grad_() for part in batch]
                total = functional.softplus(self(*on_path)) @ spanned
                log_odds = total + torch.log(-torch.expm1(-total))
                slopes = torch.autograd.grad(log_odds.sum(), on_path)
                for so_far, slope, part in zip(sums, slopes, batch, strict=True):
                    so_far += weight * slope * part
            found.append(sums)
        return Inputs(*(torch.cat(parts).numpy() for parts in zip(*found, strict=True)))


def split_batches(arrays: Sequence[np.ndarray], size: int) -> Iterator[tuple[Tensor, ...]]:
    tensors = (torch.tensor(np.ascontiguousarray(array), dtype=torch.float32) for array in arrays)
    return zip(*(tensor.split(size) for tensor in tensors), strict=True)


def load_network(
    now_columns: int, step_columns: int, weights: Mapping[str, list[float]]
) -> Network:
    network = Network(now_columns, step_columns)
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    network.load_state_dict(
        {name: torch.tensor(weights[name]).view(shapes[name]) for name in shapes}
    )
    return network.eval()


def fit_network(
    inputs: Inputs, events: np.ndarray, weights: np.ndarray, aside: np.ndarray
) -> dict[str, list[float]]:
    """The parameters from the epoch that did best on the rows kept `aside`.

    `events` and `weights` are by row and week ahead. A week after a row's last has no weight.
    """
    weights = weights * WEEK_DECAY ** np.arange(WEEKS)
    weights, random = weights / weights.mean(), np.random.default_rng(0)
    arrays = (*inputs, events, weights)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = Network(inputs.now.shape[1], inputs.past.shape[2])
        nn.init.zeros_(network.calendar.weight)
        nn.init.constant_(network.calendar.bias, np.log(np.average(events, weights=weights)) / 4)
        optimiser = torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.1)
        # The running mean of the parameters is steadier than those of any one step.
        mean = torch.optim.swa_utils.AveragedModel(
            network, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(0.95)
        ).eval()

        def measure(model: nn.Module, batch: Sequence[Tensor]) -> Tensor:
            return functional.binary_cross_entropy_with_logits(model(*batch[:3]), *batch[3:])

        [judged] = split_batches([array[aside] for array in arrays], len(aside))
        losses = []
        for epoch in range(MOST_EPOCHS):
            order = random.permutation(np.flatnonzero(~aside))
            for batch in split_batches([array[order] for array in arrays], BATCH):
                optimiser.zero_grad()
                measure(network, batch).backward()
                optimiser.step()
                mean.update_parameters(network)
            with torch.no_grad():
                losses.append(measure(mean, judged).item())
            if np.argmin(losses) == epoch:
                state = mean.module.state_dict()
                best = {name: tensor.flatten().tolist() for name, tensor in state.items()}
            elif np.argmin(losses) + PATIENCE <= epoch:
                break
    return best
