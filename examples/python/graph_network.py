"""A training step of PyTorch Geometric's GCN and GAT, whose gradients repeat under `cltally.torch.exact()`.

On a GPU, PyTorch adds each node's messages in whatever order they arrive, so no two runs agree.
"""

import argparse
import hashlib
from collections.abc import Callable

import cltally.torch
import torch
from torch_geometric.nn import GATConv, GCNConv

FEATURES, CLASSES = 128, 40
MODELS = {
    "GCN": lambda: [GCNConv(FEATURES, 128), GCNConv(128, CLASSES)],
    "GAT": lambda: [GATConv(FEATURES, 32, heads=4), GATConv(128, CLASSES)],
}
Step = Callable[[], list[torch.Tensor]]


def training_step(model: str, nodes: int, edges: int, is_skewed: bool) -> Step:
    """The step returns the gradients. In a skewed graph, the edges' targets follow Zipf's law."""
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    graph = torch.randint(nodes, (2, edges), device=device)
    if is_skewed:
        graph[1] = ((nodes + 1) ** torch.rand(edges, device=device) - 1).clamp(max=nodes - 1)
    features = torch.randn(nodes, FEATURES, device=device)
    labels = torch.randint(CLASSES, (nodes,), device=device)
    first, second = layers = torch.nn.ModuleList(MODELS[model]()).to(device)

    def step() -> list[torch.Tensor]:
        layers.zero_grad()
        scores = second(first(features, graph).relu(), graph)
        torch.nn.functional.cross_entropy(scores, labels).backward()
        return [parameter.grad for parameter in layers.parameters()]

    return step


def digest(gradients: list[torch.Tensor]) -> str:
    return hashlib.sha256(b"".join(each.cpu().numpy().tobytes() for each in gradients)).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=20_000)
    parser.add_argument("--edges", type=int, default=300_000)
    size = parser.parse_args()
    for model in MODELS:
        step = training_step(model, size.nodes, size.edges, is_skewed=True)
        usual = {digest(step()) for _ in range(5)}
        with cltally.torch.exact():
            exact = {digest(step()) for _ in range(5)}
        print(f"{model}, gradients of 5 runs: {len(usual)} distinct; under exact(): {len(exact)} distinct")


if __name__ == "__main__":
    main()
