encoder: cross-encoder/ms-marco-MiniLM-L6-v2
seed: 0
epochs: 10
batch_tokens: 40000
learning_rate: 0.0005
head_learning_rate: 0.004
weight_decay: 0.1
dropout: 0.0
lora_rank: 16
lora_scale: 2.0
frozen_layers: 6
checkpoint_steps: 200
data:
  written_puns: 600
  sense_model: metaphor-senses
