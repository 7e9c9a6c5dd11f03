encoder: FacebookAI/roberta-base
seed: 0
epochs: 3
head_learning_rate: 0.001
weight_decay: 0.1
dropout: 0.1
data:
  detector: basicbert
  matcher: sentence-transformers/all-MiniLM-L6-v2
  semcor_words: 170000
  example_words: 90000
