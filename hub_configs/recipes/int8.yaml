precision: int8
