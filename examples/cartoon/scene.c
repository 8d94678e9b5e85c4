// Renders the picture that the demo filters when it is given none: three balls on a chequered floor, by ray tracing.
#include "pixel.h"

#include <math.h>
#include <stddef.h>
#include <twill/kernel.h>

typedef struct {
    float x, y, z;
} vector;

static const struct ball {
    vector centre, colour;
    float radius;
} balls[] = {
    {{0.1f, 1, 6}, {0.95f, 0.25f, 0.2f}, 1},
    {{-1.7f, 0.65f, 5}, {0.2f, 0.55f, 0.95f}, 0.65f},
    {{1.55f, 0.5f, 4.4f}, {1, 0.8f, 0.2f}, 0.5f},
};
static const vector sun = {-0.48f, 0.8f, -0.36f};

static float dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector scaled(vector v, float factor)
{
    return (vector){v.x * factor, v.y * factor, v.z * factor};
}

static vector along(vector from, vector direction, float distance)
{
    return (vector){from.x + distance * direction.x, from.y + distance * direction.y, from.z + distance * direction.z};
}

// The first ball that a ray hits within `*distance`, which it then shortens; or NULL.
static const struct ball *nearest_ball(vector from, vector direction, float *distance)
{
    const struct ball *nearest = NULL;
    for (size_t i = 0; i < sizeof balls / sizeof *balls; i++) {
        vector to_centre = along(balls[i].centre, from, -1);
        float middle = dot(to_centre, direction);
        float hit = middle - sqrtf(balls[i].radius * balls[i].radius - dot(to_centre, to_centre) + middle * middle);
        if (hit > 0.001f && hit < *distance) { // a miss is NaN
            *distance = hit;
            nearest = &balls[i];
        }
    }
    return nearest;
}

static vector trace(vector eye, vector direction)
{
    const vector sky = {0.8f - 1.2f * direction.y, 0.88f - 0.8f * direction.y, 1};
    float distance = direction.y < 0 ? -eye.y / direction.y : INFINITY;
    const struct ball *ball = nearest_ball(eye, direction, &distance);
    if (isinf(distance))
        return sky;

    vector point = along(eye, direction, distance), normal = {0, 1, 0};
    vector colour =
        ((int)floorf(point.x) + (int)floorf(point.z)) & 1 ? (vector){1, 0.97f, 0.88f} : (vector){0.45f, 0.7f, 0.5f};
    if (ball) {
        normal = scaled(along(point, ball->centre, -1), 1 / ball->radius);
        colour = ball->colour;
    }
    float to_sun = INFINITY, light = nearest_ball(point, sun, &to_sun) ? 0 : fmaxf(0, dot(normal, sun));
    vector reflected = along(direction, normal, -2 * dot(direction, normal));
    colour =
        ball && light > 0 && dot(reflected, sun) > 0.975f ? (vector){1, 1, 1} : scaled(colour, 0.4f + 0.65f * light);
    float haze = fminf(1, distance * distance / 600);
    return along(scaled(colour, 1 - haze), sky, haze);
}

TW_KERNEL void render(int height, int width, struct pixel image[height][width])
{
    int x = tw_global_id(0), y = tw_global_id(1);
    vector direction = {(x - 0.5f * width) / height, (0.33f * height - y) / height, 1.5f};
    vector colour = trace((vector){0, 1.45f, 0}, scaled(direction, tw_rsqrt(dot(direction, direction))));
    image[y][x] = (struct pixel){255 * colour.x, 255 * colour.y, 255 * colour.z, 255};
}
