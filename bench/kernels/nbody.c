// Sums the pull of every body on each: arithmetic, with a square root and a division in the loop.
#include <math.h>
#include <twill/kernel.h>

typedef struct {
    float x, y, z, mass;
} body;

typedef struct {
    float x, y, z;
} vector;

TW_KERNEL void nbody(int n, const body *bodies, vector *pull)
{
    int64_t i = tw_global_id(0);
    body self = bodies[i];
    vector sum = {0, 0, 0};
    for (int j = 0; j < n; j++) {
        float dx = bodies[j].x - self.x, dy = bodies[j].y - self.y, dz = bodies[j].z - self.z;
        float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float strength = bodies[j].mass * inverse * inverse * inverse;
        sum.x += dx * strength;
        sum.y += dy * strength;
        sum.z += dz * strength;
    }
    pull[i] = sum;
}
