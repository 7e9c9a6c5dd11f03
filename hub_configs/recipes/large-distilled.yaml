precision: int8
encoder_layers: 0
frozen_layers: 6
epochs: 3
dropout: 0.1
lora_rank: 24
learning_rate: 0.0003
data: {teacher: basicbert-large, taught_sentences: 15000}
