// The shape of almost every NPP function: a size and a stream context, both by value.

typedef struct { int width, height; } Size;
typedef struct { long words[6]; } Context;

int nppiAdd_8u_C1RSfs_Ctx(const char *a, int a_step, const char *b, int b_step, char *sum, int sum_step, Size size,
                          int scale, Context context) {
    sum[0] += a[0] + b[0] + 1;
    return a_step + b_step + sum_step + size.width + scale + context.words[5] == 0;
}
