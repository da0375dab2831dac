/* Particles in a trap, stored as an array of structs of 28 bytes. Arguments: count steps */
#include "workload.h"

typedef struct {
  float x, y, z, vx, vy, vz, charge;
} Particle;

int main(int argc, char **argv) {
  const int count = int_argument(argc, argv, 1, 12000000), steps = int_argument(argc, argv, 2, 100);
  const float dt = 0.01f;
  Particle *particles = calloc(count, sizeof *particles);
  for (int i = 0; i < count; i++) {
    particles[i].x = (float)next_random();
    particles[i].y = (float)next_random();
    particles[i].z = (float)next_random();
    particles[i].charge = 1.0f + i % 3;
  }

#pragma acc data copy(particles[0:count])
  {
    const double start = now_ms();
    for (int step = 0; step < steps; step++) {
#pragma acc parallel loop
      for (int i = 0; i < count; i++) {
        Particle *p = &particles[i];
        p->vx += dt * p->charge * (p->vy - p->x);
        p->vy -= dt * p->charge * (p->vx + p->y);
        p->vz -= dt * p->charge * p->z;
        p->x += dt * p->vx;
        p->y += dt * p->vy;
        p->z += dt * p->vz;
      }
    }
    report_ms(start);
  }
  double spread = 0.0;
  for (int i = 0; i < count; i++)
    spread += particles[i].x * particles[i].x + particles[i].y * particles[i].y + particles[i].z * particles[i].z;
  printf("spread %.4e\n", spread);
  return 0;
}
