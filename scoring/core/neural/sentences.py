"""Texts as vectors from a pretrained sentence encoder, on the CPU.

An encoder is named `sentences:SOURCE#FINGERPRINT`, so that other weights under the same source
can pass neither for it nor for its kept vectors.
"""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from accounts.core.errors import Refused
from scoring.core.neural import require_extra

PREFIX = "sentences:"
MOST_TOKENS = 256
BATCH = 64


def name_encoder(source: str) -> str:
    """`source` is a model's name on the Hugging Face Hub, or a folder."""
    folder = Path(source).expanduser()
    source = str(folder.resolve()) if folder.is_dir() else source
    return f"{PREFIX}{source}#{_load(source)[2]}"


def encode_sentences(encoder: str, texts: Sequence[str]) -> np.ndarray:
    """Each text's mean token vector, at length 1."""
    source, _, fingerprint = encoder.removeprefix(PREFIX).rpartition("#")
    tokenizer, model, found = _load(source)
    if found != fingerprint:
        raise Refused(
            f"The weights of the sentence encoder {source} have changed since the model was "
            "trained. Restore them, or train it again."
        )
    import torch

    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    order = np.argsort([len(text) for text in texts], kind="stable")  # Alike, they need no padding.
    longest = min(MOST_TOKENS, tokenizer.model_max_length)
    for start in range(0, len(texts), BATCH):
        places = order[start : start + BATCH]
        batch = [texts[place] for place in places]
        tokens = tokenizer(
            batch, padding=True, truncation=True, max_length=longest, return_tensors="pt"
        )
        with torch.no_grad():
            states = model(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
        vectors[places] = torch.nn.functional.normalize(states.sum(1)).numpy()
    return vectors


@cache
def _load(source: str) -> tuple[Any, Any, str]:
    """The tokenizer, the model and its fingerprint. Only safetensors, and none of its own code."""
    require_extra("torch", "transformers")
    from transformers import AutoModel, AutoTokenizer, logging

    logging.disable_progress_bar()
    # Once it is downloaded, a Monday's run needs no network and gets no newer weights.
    for local in (True, False):
        options = {"local_files_only": local, "trust_remote_code": False}
        try:
            model = AutoModel.from_pretrained(
                source, use_safetensors=True, dtype="float32", **options
            )
            tokenizer = AutoTokenizer.from_pretrained(source, **options)
            break
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
    else:
        raise Refused(
            f"Cannot load the sentence encoder {source}. Give a model's name on the Hugging Face "
            f"Hub, or a folder with its safetensors weights. {cause}"
        )
    digest = hashlib.sha256()
    for name, tensor in sorted(model.state_dict().items()):
        if not name.startswith("pooler."):  # Unused, and drawn at random where a file lacks it.
            digest.update(tensor.numpy().tobytes())
    return tokenizer, model.eval(), digest.hexdigest()[:12]
