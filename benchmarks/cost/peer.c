/* One query of emlearn's k-NN. The sizes are known only at run time, as in its MicroPython module. */

#include <eml_neighbors.h>

int predict(int16_t *templates, int16_t *labels, const int16_t *query,
            EmlNeighborsDistanceItem *distances, const int16_t *sizes)
{
    const int16_t count = sizes[0], features = sizes[1], k = sizes[2];
    EmlNeighborsModel model = {features, count, count, templates, labels, k};
    int16_t label;
    return eml_neighbors_predict(&model, query, features, distances, count, &label) ? -1 : label;
}

/* The compilers come without a C library. Like a board's, these move whole words where they can. */

typedef uint32_t __attribute__((may_alias)) word;

void *memcpy(void *to, const void *from, size_t size)
{
    char *out = to, *end = out + size;
    const char *in = from;
    if (((uintptr_t)to | (uintptr_t)from | size) % 4 == 0)
        for (; out != end; out += 4, in += 4) *(word *)out = *(const word *)in;
    else
        while (out != end) *out++ = *in++;
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    char *out = to, *end = out + size;
    if (((uintptr_t)to | size) % 4 == 0)
        for (; out != end; out += 4) *(word *)out = (uint8_t)byte * 0x01010101u;
    else
        while (out != end) *out++ = byte;
    return to;
}
