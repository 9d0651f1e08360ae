"""Convert a SmolLM2 checkpoint to Q8_0 GGUF. conda-forge's llama.cpp comes without a converter."""

import json

import gguf
import numpy as np
from safetensors import safe_open

SETTINGS = {
    "max_position_embeddings": gguf.GGUFWriter.add_context_length,
    "hidden_size": gguf.GGUFWriter.add_embedding_length,
    "intermediate_size": gguf.GGUFWriter.add_feed_forward_length,
    "num_hidden_layers": gguf.GGUFWriter.add_block_count,
    "num_attention_heads": gguf.GGUFWriter.add_head_count,
    "num_key_value_heads": gguf.GGUFWriter.add_head_count_kv,
    "rms_norm_eps": gguf.GGUFWriter.add_layer_norm_rms_eps,
    "rope_theta": gguf.GGUFWriter.add_rope_freq_base,
}
QUANTISATION = gguf.GGMLQuantizationType.Q8_0


def convert(checkpoint, destination):
    config = json.loads((checkpoint / "config.json").read_bytes())
    writer = gguf.GGUFWriter(destination, gguf.MODEL_ARCH_NAMES[gguf.MODEL_ARCH.LLAMA])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    for key, add_setting in SETTINGS.items():
        add_setting(writer, config[key])
    _add_tokenizer(writer, checkpoint)
    _add_weights(writer, checkpoint, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer, checkpoint):
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    types = [gguf.TokenType.NORMAL] * len(tokens)
    for added in tokenizer["added_tokens"]:
        types[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens[number] for number in range(len(tokens))])
    writer.add_token_types(types)
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer)


def _add_weights(writer, checkpoint, config):
    gguf_names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    # NumPy has no bfloat16, so the weights are read through torch.
    with safe_open(checkpoint / "model.safetensors", framework="pt") as tensors:
        for name in tensors.offset_keys():
            weights = tensors.get_tensor(name).float().numpy()
            gguf_name = gguf_names[name.removesuffix(".weight")] + ".weight"
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                weights = _interleave_rotary_pairs(weights, head_size)
            if weights.ndim == 1:
                writer.add_tensor(gguf_name, weights)
            else:
                writer.add_tensor(gguf_name, gguf.quantize(weights, QUANTISATION), raw_dtype=QUANTISATION)


def _interleave_rotary_pairs(weights, head_size):
    """transformers rotates row i of a head with row i + head_size / 2; llama.cpp rotates neighbours."""
    head, row = np.divmod(np.arange(len(weights)), head_size)
    pair, member = np.divmod(row, 2)
    return weights[head * head_size + member * (head_size // 2) + pair]
