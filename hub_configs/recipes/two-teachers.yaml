precision: int8
data: {teacher: basicbert-large, second_teacher: basicbert, taught_sentences: 30000}
