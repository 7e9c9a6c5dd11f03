start_from: refined
seed: 0
data:
  stage: facets
  pun_gate: true
  passage_words: 96
teachers:
  large:
    encoder: FacebookAI/roberta-large
    encoder_layers: 20
    frozen_layers: 6
    seed: 0
    epochs: 2
    batch_tokens: 384
    learning_rate: 0.00035
    head_learning_rate: 0.0005
    dropout: 0.0
    lora_rank: 32
    lora_scale: 2.0
    data:
      corpus: vua20
      dev_share: 0.1
  taught-large:
    encoder: FacebookAI/roberta-large
    encoder_layers: 0
    frozen_layers: 6
    seed: 0
    epochs: 3
    batch_tokens: 384
    learning_rate: 0.0003
    head_learning_rate: 0.0005
    dropout: 0.1
    lora_rank: 24
    lora_scale: 2.0
    precision: int8
    data:
      corpus: vua20
      dev_share: 0.1
      teacher: large
      taught_sentences: 15000
  taught-base:
    encoder: FacebookAI/roberta-base
    seed: 0
    epochs: 3
    batch_tokens: 384
    learning_rate: 0.0005
    head_learning_rate: 0.0005
    dropout: 0.1
    lora_rank: 16
    lora_scale: 2.0
    precision: int8
    data:
      corpus: vua20
      dev_share: 0.1
      teacher: large
      taught_sentences: 15000
  base:
    encoder: FacebookAI/roberta-base
    seed: 0
    epochs: 3
    batch_tokens: 384
    learning_rate: 0.0005
    head_learning_rate: 0.0005
    dropout: 0.1
    lora_rank: 16
    lora_scale: 2.0
    precision: int8
    data:
      corpus: vua20
      dev_share: 0.1
      teacher: taught-large
      second_teacher: taught-base
      taught_sentences: 30000
  student:
    encoder: FacebookAI/roberta-base
    encoder_layers: 6
    seed: 0
    epochs: 3
    batch_tokens: 512
    learning_rate: 0.0007
    head_learning_rate: 0.0007
    dropout: 0.0
    lora_rank: 32
    lora_scale: 2.0
    model:
      use_basic_mip: false
      use_amip: false
    precision: int8
    data:
      corpus: vua20
      dev_share: 0.1
      teacher: large
      taught_sentences: 15000
  refined:
    start_from: student
    seed: 0
    epochs: 2
    batch_tokens: 512
    learning_rate: 0.0003
    head_learning_rate: 0.0001
    dropout: 0.0
    lora_rank: 8
    lora_scale: 4.0
    frozen_layers: 0
    precision: int8
    data:
      stage: refine
      passage_words: 96
      teacher: taught-large
      taught_sentences: 5000
      second_teacher: base
