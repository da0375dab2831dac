struct system {
  int n;
  long *u, *f, norm;
};

struct system make_system(int n);
long relax(struct system *s);
