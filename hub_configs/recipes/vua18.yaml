precision: int8
data: {corpus: vua18}
