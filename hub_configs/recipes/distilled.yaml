precision: int8
data: {teacher: basicbert-large, taught_sentences: 15000}
