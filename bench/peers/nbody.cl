typedef struct {
    float x, y, z, mass;
} body;

typedef struct {
    float x, y, z;
} vector;

KERNEL void nbody(int n, IN(body) bodies, OUT(vector) pull, GRID)
{
    ITEM(i, x);
    float x = bodies[i].x, y = bodies[i].y, z = bodies[i].z;
    float sum_x = 0, sum_y = 0, sum_z = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : sum_x, sum_y, sum_z)
#endif
    for (int j = 0; j < n; j++) {
        float dx = bodies[j].x - x, dy = bodies[j].y - y, dz = bodies[j].z - z;
        float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float strength = bodies[j].mass * inverse * inverse * inverse;
        sum_x += dx * strength;
        sum_y += dy * strength;
        sum_z += dz * strength;
    }
    pull[i].x = sum_x;
    pull[i].y = sum_y;
    pull[i].z = sum_z;
}

#ifdef OPENMP
OPENMP(nbody, INT(0), BUFFER(1), BUFFER(2))
#endif
