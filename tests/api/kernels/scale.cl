// values[i] *= factor, for i below count.
__kernel void scale(int count, int factor, __global int *values)
{
    if (get_global_id(0) < count)
        values[get_global_id(0)] *= factor;
}
