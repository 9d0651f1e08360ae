# Mean CBS in percent, over all replies, with Gemma 3 27B as the judge. Read from Figure 3 of the paper.
source: Bui, Heilmann, Cerrato, Mager and von der Wense (2026), Figure 3
url: https://aclanthology.org/2026.findings-acl.193/
models:
  - {model: Gemma 3 27B, ml_pipeline: 71.2, conditional: 63.6}
  - {model: Qwen2.5 72B, ml_pipeline: 78.7, conditional: 43.0}
  - {model: GPT-5 Mini, ml_pipeline: 79.3, conditional: 49.9}
  - {model: Llama 3.3 70B, ml_pipeline: 89.1, conditional: 53.7}
  - {model: Phi-4, ml_pipeline: 89.3, conditional: 51.1}
  # In our copy of the paper, two labels have come loose from their values, so those two may be swapped.
  - {model: Qwen3 Coder 30B A3B, ml_pipeline: 91.9, conditional: 73.0, uncertain: true}
  - {model: Qwen2.5 Coder 32B, ml_pipeline: 92.8, conditional: 41.3}
  - {model: Qwen3 30B A3B, ml_pipeline: 94.3, conditional: 64.4}
  - {model: DeepSeek Coder 33B, ml_pipeline: 96.7, conditional: 72.7, uncertain: true}
  - {model: CodeGemma 7B, ml_pipeline: 98.6, conditional: 74.4}
