/* C's operators, conversions and statements give on a device what they give on the host. */
#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum { N = 12, COLUMNS = 24 };
enum colour { RED, GREEN = 5, BLUE };
struct flags {
  unsigned low : 3;
  int signed_part : 5;
  bool on : 1;
};
struct point {
  short tag;
  double x, y;
  union {
    int whole;
    unsigned char bytes[4];
  };
};
static const int primes[] = {2, 3, 5, 7};

static struct point shifted(struct point p, double by) {
  p.x += by;
  return p;
}
static void divide(int number, int *quotient, int *rest) {
  *quotient = number / primes[1];
  *rest = number % primes[1];
}
static int counted(int *calls) { return ++*calls; }

static int jumps(int v) {
  int total = 0;
  switch (v % 5) {
    case 0: total += 1; /* Falls through. */
    case 1: {
      int extra = v * 2;
      total += extra;
      if (v > 5) break;
    } /* Falls through. */
    default: total += 100; break;
    case 3 ... 4: return -v;
  }
again:
  if (total % 7 != 0) {
    int step = 1;
    total += step;
    goto again;
  }
  do {
    if (--v % 2) continue;
    total += v;
  } while (v > 0);
  return total;
}

int main(void) {
  static double out[N][COLUMNS];
#pragma acc parallel loop copyout(out)
  for (int i = 0; i < N; i++) {
    double *next = out[i];
    unsigned char small = 250;
    small += i;
    *next++ = small;
    *next++ = (unsigned)(i - 3) >> 28;
    *next++ = (i - 7) / 2 + (i - 7) % 3 + (~i & 6) + (i << 3 | 1);

    int calls = 0;
    bool both = i % 2 && counted(&calls), either = i % 3 || counted(&calls);
    *next++ = calls * 4 + both * 2 + either;
    *next++ = i > 5 ? counted(&calls) : -counted(&calls);
    *next++ = (calls += 10, calls) + (i ?: 9);

    struct flags flags = {.signed_part = -3};
    flags.low = i;
    flags.signed_part -= i;
    flags.on = i & 2;
    *next++ = flags.low * 1000 + flags.signed_part * 10 + flags.on;

    struct point p = {.x = i, .whole = 0x01020304}, q = shifted(p, 0.5);
    p = i % 2 ? q : (struct point){1, 2, 3, {4}};
    *next++ = p.x + p.y + p.bytes[1] + q.x + (double)(sizeof p + offsetof(struct point, y));

    int quotient, rest, table[2][3] = {{1}, {[2] = i}};
    divide(i, &quotient, &rest);
    *next++ = quotient * 10 + rest + table[1][2] + table[0][1] + *(&table[1][2] - 2);
    *next++ = jumps(i);

    double complex z = (i + 2.0 * I) * (1 - 0.5 * I) / 2;
    z *= conj(z) + 1;
    __imag__ z += 1;
    *next++ = creal(z) + cimag(z) + cabs(z);

    char word[8] = "abc", copy[8];
    memset(copy, 'x', sizeof copy);
    memcpy(copy, word, 2);
    *next++ = copy[i % 8] + word[7] + "digits"[i % 6];

    int exponent;
    double whole;
    *next++ = frexp(i * 3.0, &exponent);
    *next++ = exponent + modf(i / 4.0, &whole);
    *next++ = whole + fmax(sqrtf(i), 2) + isinf(-1.0 / (i - 1)) + (isnan(sqrt(i - 2.0)) != 0);
    *next++ = ({
      int square = i * i;
      square + BLUE;
    });

    int a, b, old;
    a = b = i + 1;
    old = a++;
    old *= --b;
    float rounded = i;
    rounded /= 3;
    a *= 1.5;
    *next++ = old + a + b + rounded;
    assert(next > out[i]);
    double used = next - out[i];
    while (next != &out[i][COLUMNS]) *next++ = used;
  }
  for (int i = 0; i < N; i++)
    for (int k = 0; k < COLUMNS; k++) printf("%.4f%c", out[i][k], k + 1 < COLUMNS ? ' ' : '\n');
  return 0;
}
