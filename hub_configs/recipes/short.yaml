precision: int8
epochs: 2
dropout: 0.0
frozen_layers: 4
