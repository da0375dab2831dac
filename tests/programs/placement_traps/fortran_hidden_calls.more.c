void double_first(int* values) { values[0] *= 2; }
