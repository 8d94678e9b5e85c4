typedef struct {
    float x, y, z;
} point;

HELPER point along(point from, point direction, float t)
{
    point p = {from.x + t * direction.x, from.y + t * direction.y, from.z + t * direction.z};
    return p;
}

HELPER float clearance(point p)
{
    float x = p.x - 4 * floorf(p.x * 0.25f) - 2, y = p.y - 1, z = p.z - 4 * floorf(p.z * 0.25f) - 2;
    return fminf(p.y, sqrtf(x * x + y * y + z * z) - 1);
}

HELPER float march(point from, point direction, float range)
{
    float t = 0.05f;
    for (int step = 0; step < 96 && t < range; step++) {
        float gap = clearance(along(from, direction, t));
        if (gap < 0.002f)
            return t;
        t += gap;
    }
    return -1;
}

KERNEL void raymarch(int height, int width, OUT(float) image, GRID)
{
    ITEM(column, x);
    ITEM(row, y);
    int x = column, y = row;
    float u = (x - 0.5f * width) / height, v = (0.3f * height - y) / height;
    float scale = 1 / sqrtf(u * u + v * v + 1);
    point eye = {0.3f, 3.5f, 0}, ray = {u * scale, v * scale, scale}, sun = {0.48f, 0.8f, -0.36f};
    float t = march(eye, ray, 60), light = 0.8f;
    if (t >= 0) {
        point hit = along(eye, ray, t);
        light = 0.1f;
        if (march(hit, sun, 4) < 0)
            light += fmaxf(0, clearance(along(hit, sun, 0.1f)) * 9);
    }
    image[row * width + column] = light;
}

#ifdef OPENMP
OPENMP(raymarch, INT(0), INT(1), BUFFER(2))
#endif
