"""A BERT from the hub, with its adapter if it has one, as a CTranslate2 model."""

from pathlib import Path

import numpy as np
import torch
from peft import LoraConfig, PeftModel, get_peft_model, set_peft_model_state_dict
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from whyso.models.downloads import save_int8


def tunable_reranker(base: Path) -> PeftModel:
    model = AutoModelForSequenceClassification.from_pretrained(base, use_safetensors=True)
    config = LoraConfig(
        task_type="SEQ_CLS", r=8, lora_alpha=16, target_modules=["query", "key", "value", "dense"]
    )
    tunable = get_peft_model(model, config)
    assert isinstance(tunable, PeftModel)
    return tunable


def convert_bert(base: Path, adapter: Path | None, folder: Path) -> None:
    if "Classification" not in AutoConfig.from_pretrained(base).architectures[0]:
        save_int8(AutoModel.from_pretrained(base, use_safetensors=True), base, folder)
        return
    tunable = tunable_reranker(base)
    if adapter:
        set_peft_model_state_dict(tunable, load_file(adapter))
    model = tunable.merge_and_unload()
    save_int8(model.bert, base, folder)
    head = torch.cat([model.classifier.weight[0], model.classifier.bias])
    np.save(folder / "head.npy", head.detach().numpy())
