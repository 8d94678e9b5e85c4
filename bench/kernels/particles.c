// Moves an array of structs in place: particles that fall, and bounce on the floor.
#include <twill/kernel.h>

typedef struct {
    float x, y, z, vx, vy, vz;
} particle;

TW_KERNEL void particles(float dt, particle *all)
{
    particle *p = &all[tw_global_id(0)];
    p->vy -= 9.81f * dt;
    p->x += p->vx * dt;
    p->y += p->vy * dt;
    p->z += p->vz * dt;
    if (p->y < 0) {
        p->y = -p->y;
        p->vy = -p->vy;
    }
}
