"""Gradient descent on the network, in floats. Only this module needs JAX and optax."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from cfsim.arrays import Array
from cfsim.network.weights import ONE, OVERALL, PER_NUMBER, POOL_BITS, Shape
from cfsim.training.experience import Experience

BATCH = 1024
_OPTIMISER = optax.chain(optax.clip_by_global_norm(1.0), optax.contrib.muon(1.0, weight_decay=0.02))


def values_of(weights: Mapping[str, Any], inputs: Any) -> Any:
    """Compute in floats what `network.valuing` computes in integers."""
    inputs = inputs.astype(jnp.float32) / ONE
    overall = inputs[:, :OVERALL]
    rows = inputs[:, OVERALL:].reshape(-1, PER_NUMBER)
    context = overall @ weights["context"] + weights["context_bias"]
    numbers = (rows @ weights["number"]).reshape(len(inputs), -1, context.shape[1])
    pooled = jax.nn.relu(numbers + context[:, None]).sum(axis=1) / 2**POOL_BITS
    lower = pooled @ weights["lower"] + overall @ weights["direct"] + weights["lower_bias"]
    upper = jax.nn.relu(lower) @ weights["upper"] + weights["upper_bias"]
    return jax.nn.relu(upper) @ weights["last"]


@jax.jit
def _step(
    weights: Any, optimiser_state: Any, inputs: Any, targets: Any, rate: Any
) -> tuple[Any, Any]:
    gradients = jax.grad(lambda each: jnp.mean((values_of(each, inputs) - targets) ** 2))(weights)
    updates, optimiser_state = _OPTIMISER.update(gradients, optimiser_state, weights)
    return jax.tree.map(lambda old, change: old + rate * change, weights, updates), optimiser_state


def random_weights(shape: Shape, generator: np.random.Generator) -> dict[str, Array]:
    return {
        name: generator.normal(0, 0.7 / size[0] ** 0.5, size) * (not name.endswith("bias"))
        for name, size in shape.arrays.items()
    }


class Learner:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = {name: jnp.asarray(each, jnp.float32) for name, each in weights.items()}
        self._optimiser_state = _OPTIMISER.init(self._weights)

    @property
    def weights(self) -> dict[str, Array]:
        return {name: np.asarray(each) for name, each in self._weights.items()}

    def learn(
        self, experience: Sequence[Experience], rate: float, order: np.random.Generator
    ) -> int:
        """Train for one pass in whole batches, and return the number of positions used."""
        by_set: dict[int, list[Experience]] = {}
        for each in experience:
            by_set.setdefault(each.inputs.shape[1], []).append(each)
        batches = []
        for alike in by_set.values():
            inputs = np.concatenate([each.inputs for each in alike])
            targets = np.concatenate([each.targets for each in alike], dtype=np.float32)
            places = np.resize(order.permutation(len(targets)), (-(-len(targets) // BATCH), BATCH))
            batches += [(inputs, targets, each) for each in places]
        for index in order.permutation(len(batches)):
            inputs, targets, places = batches[index]
            self._weights, self._optimiser_state = _step(
                self._weights, self._optimiser_state, inputs[places], targets[places], rate
            )
        return len(batches) * BATCH
