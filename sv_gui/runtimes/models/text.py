"""Between text and tokens."""

import zlib
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import transformers

from sv_gui.evidence.privacy import describe
from sv_gui.language import N_
from sv_gui.protocol.models import MAX_PROMPT_TOKENS
from sv_gui.runtimes.models.base import UnusableModel

_SENTENCE = "The test shows which processor did the work, and how long it took."


def usual_prompt(config: Any) -> str:
    if not config.is_encoder_decoder:
        return "A processor multiplies two matrices by"
    return f"translate English to German: {_SENTENCE}" if config.model_type == "t5" else _SENTENCE


class Wording:
    """With no folder there is no tokenizer, and each word of a prompt becomes one token, by its checksum."""

    def __init__(self, config: Any, folder: Path | None) -> None:
        self._config, self._tokenizer = config, None
        if folder is not None:
            try:
                self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                    folder, config=config, trust_remote_code=False, local_files_only=True
                )
            except Exception as error:
                raise UnusableModel(N_(f"Its tokenizer cannot be loaded. {describe(error)}")) from error
            # Given no files, transformers builds a tokenizer that knows its special tokens alone.
            if len(self._tokenizer) <= 2 * len(self._tokenizer.all_special_ids):
                raise UnusableModel(N_("Its folder holds no tokenizer."))

    def tokens(self, prompt: str, new_tokens: int) -> list[int]:
        text_config = self._config.get_text_config()
        if self._tokenizer is None:
            tokens = [zlib.crc32(word.encode()) % text_config.vocab_size for word in prompt.split()]
        else:
            tokens = list(self._tokenizer(prompt)["input_ids"])
        if not tokens or max(tokens) >= text_config.vocab_size:
            raise UnusableModel(N_("Its tokenizer turns the prompt into no tokens that the model has."))
        if len(tokens) > MAX_PROMPT_TOKENS:
            raise UnusableModel(N_(f"The prompt has {len(tokens):,} tokens, and the limit is {MAX_PROMPT_TOKENS:,}."))
        needed = max(len(tokens), new_tokens) if self._config.is_encoder_decoder else len(tokens) + new_tokens
        if needed > (positions := getattr(text_config, "max_position_embeddings", None) or needed):
            raise UnusableModel(
                N_(f"The prompt and the new tokens need {needed:,} positions; the model has {positions:,}.")
            )
        return tokens

    def text(self, tokens: Sequence[int]) -> str | None:
        if self._tokenizer is None:
            return None
        end = self._tokenizer.eos_token_id
        said = list(takewhile(lambda token: token != end, tokens))
        return str(self._tokenizer.decode(said, skip_special_tokens=True))
