typedef struct {
    float x, y, z, vx, vy, vz;
} particle;

KERNEL void particles(float dt, OUT(particle) all, GRID)
{
    ITEM(i, x);
    GLOBAL particle *p = &all[i];
    p->vy -= 9.81f * dt;
    p->x += p->vx * dt;
    p->y += p->vy * dt;
    p->z += p->vz * dt;
    if (p->y < 0) {
        p->y = -p->y;
        p->vy = -p->vy;
    }
}

#ifdef OPENMP
OPENMP(particles, FLOAT(0), BUFFER(1))
#endif
