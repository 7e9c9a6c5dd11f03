/* The int8 layers of a BERT-like encoder, on one thread. `compiled.py` lays out their weights and calls them.
 *
 * They compute what `EncoderLayer` does with the products of `fast_linear.py`. In torch, half of the time goes on
 * what lies between the products, and here a tenth. `setup.py` compiles this file once for each instruction set.
 * Only `dot` and the size of a tile differ: the compiler vectorises the rest.
 */

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__aarch64__)
#include <arm_neon.h>
#if defined(__linux__)
#include <sys/auxv.h>
#endif
enum { LANES = 4, ROWS = 5, VECTORS = 4, SHIFT = 128 }; /* ARM multiplies signed bytes, so levels are shifted. */
#elif defined(__AVX512BW__)
#include <immintrin.h>
enum { LANES = 16, ROWS = 6, VECTORS = 4, SHIFT = 0 };
#else
#include <immintrin.h>
enum { LANES = 8, ROWS = 5, VECTORS = 2, SHIFT = 0 };
#endif

enum { PANEL = LANES * VECTORS, FLOAT_ROWS = 6, FLOAT_COLUMNS = 2 * LANES, SPARE_ROWS = 6, CACHE_LINE = 64 };
enum { MIX_ZERO = 128, GELU_ZERO = 20 };
static const float GELU_FLOOR = 0.171f;

typedef int32_t Ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

#define UNROLLED(index, count) _Pragma("GCC unroll 8") for (int index = 0; index < (count); index++)

typedef struct {
    const int8_t *weight;  /* (outputs / PANEL, inputs / 4, PANEL, 4) */
    const int32_t *starts; /* What a sum starts from, so that an input of 0 adds nothing. */
    const float *scales, *bias;
    const float *factors, *offsets; /* Turn a channel into levels, if the product is calibrated. */
} Product;

typedef struct {
    const float *weight, *bias;
} Norm;

typedef struct {
    Product query_key_value, mix, widen, narrow;
    Norm first_norm, second_norm;
    int32_t width, inner_width, heads;
    float epsilon;
} Layer;

typedef struct {
    float *wide, *narrow, *steps, *keys, *weights;
    uint8_t *levels;
} Scratch;

/* The version of this interface, and what the layout of the weights depends on. */
const int32_t version = 1, panel = PANEL, shift = SHIFT;

#if defined(__aarch64__)
int is_supported(void) {
#if defined(__linux__)
    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
    return 1; /* All of Apple's. */
#endif
}
#else
int is_supported(void) {
#if defined(__AVX512VNNI__)
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni");
#elif defined(__AVX512BW__)
    return __builtin_cpu_supports("avx512bw") != 0;
#elif defined(__AVXVNNI__)
    return __builtin_cpu_supports("avxvnni") != 0;
#else
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
}
#endif

/* Add to each lane the products of its four levels and its four weights. */
static inline Ints dot(Ints sums, Ints levels, Ints weights) {
#if defined(__aarch64__)
    return (Ints)vdotq_s32((int32x4_t)sums, (int8x16_t)levels, (int8x16_t)weights);
#elif defined(__AVX512VNNI__)
    return (Ints)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)levels, (__m512i)weights);
#elif defined(__AVX512BW__)
    return sums + (Ints)_mm512_madd_epi16(_mm512_maddubs_epi16((__m512i)levels, (__m512i)weights), _mm512_set1_epi16(1));
#elif defined(__AVXVNNI__)
    return (Ints)_mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)levels, (__m256i)weights);
#else
    return sums + (Ints)_mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)levels, (__m256i)weights), _mm256_set1_epi16(1));
#endif
}

static inline float larger(float one, float other) { return one > other ? one : other; }

static inline float clamped(float value, float least, float most) { return larger(value < most ? value : most, least); }

static inline uint8_t as_level(float value) { return (uint8_t)((int32_t)clamped(value, 0, 255) - SHIFT); }

static inline long rounded_up(long count, long step) { return (count + step - 1) / step * step; }

/* Right to 0.0002, where the next product rounds to steps of 0.008 or more. */
static inline float gelu(float value) {
    static const float terms[] = {-1.25507624e-09f, 1.01284635e-07f, -3.58297467e-06f, 7.38784741e-05f,
                                  -9.99449815e-04f, 9.47842865e-03f, -6.58394856e-02f, 3.98644960e-01f};
    float near = clamped(value, -4, 4), sum = terms[0];
    UNROLLED(term, 7) sum = sum * (near * near) + terms[term + 1];
    return larger(value, -4) * (0.5f + near * sum);
}

/* The exponential of a number that is not positive, as a power of two times a series. */
static inline float exponential(float value) {
    float twos = larger(value, -50) * 1.44269504f;
    int32_t whole = (int32_t)(twos - 0.5f);
    float rest = (twos - whole) * 0.69314718f, sum = 1;
    UNROLLED(term, 6) sum = 1 + sum * rest * (1.0f / (6 - term));
    union { int32_t bits; float number; } power = {(whole + 127) << 23};
    return sum * power.number;
}

/* Sum ROWS tokens against one panel of weights. Inlined, it would have too few registers. */
__attribute__((noinline)) static void sum_tile(const uint8_t *levels, long inputs, const Ints *weights,
                                               const Ints *starts, const int8_t *ahead, Ints *result) {
    Ints sums[ROWS][VECTORS];
    UNROLLED(row, ROWS) UNROLLED(vector, VECTORS) sums[row][vector] = starts[vector];
    for (long input = 0; input < inputs; input += 4, weights += VECTORS) {
        __builtin_prefetch(ahead + input * 4, 0, 2);
        UNROLLED(row, ROWS) {
            int32_t four;
            memcpy(&four, levels + row * inputs + input, 4);
            UNROLLED(vector, VECTORS) sums[row][vector] = dot(sums[row][vector], (Ints){0} + four, weights[vector]);
        }
    }
    UNROLLED(row, ROWS) UNROLLED(vector, VECTORS) result[row * VECTORS + vector] = sums[row][vector];
}

/* Multiply the scratch's levels, each token by its step. Whole tiles are written, also past the last token. */
static void multiply(const Product *product, const Scratch *scratch, long tokens, long inputs, long outputs,
                     float *result) {
    for (long first = 0; first < outputs; first += PANEL) {
        const int8_t *weights = product->weight + first * inputs;
        const float *restrict scales = product->scales + first, *restrict bias = product->bias + first;
        for (long token = 0; token < tokens; token += ROWS) {
            /* Each tile fetches a part of the next panel, which would else keep the first one waiting for memory. */
            long part = token / ROWS % (PANEL / 4) * 4 + (first + PANEL < outputs ? PANEL : 0);
            int32_t sums[ROWS][PANEL] __attribute__((aligned(CACHE_LINE)));
            sum_tile(scratch->levels + token * inputs, inputs, (const Ints *)weights,
                     (const Ints *)(product->starts + first), weights + part * inputs, (Ints *)sums);
            for (long row = 0; row < ROWS; row++) {
                float *restrict own = result + (token + row) * outputs + first, step = scratch->steps[token + row];
                for (long column = 0; column < PANEL; column++)
                    own[column] = sums[row][column] * scales[column] * step + bias[column];
            }
        }
    }
}

static void round_channels(const Product *product, const float *restrict values, long tokens, long width,
                           const Scratch *scratch) {
    const float *restrict factors = product->factors, *restrict offsets = product->offsets;
    uint8_t *restrict levels = scratch->levels;
    for (long token = 0; token < tokens; token++, values += width, levels += width) {
        scratch->steps[token] = 1;
        for (long at = 0; at < width; at++) levels[at] = as_level(values[at] * factors[at] + offsets[at]);
    }
}

static void round_tokens(float *restrict values, long tokens, long width, int after_gelu, const Scratch *scratch) {
    float zero = after_gelu ? GELU_ZERO : MIX_ZERO, least = after_gelu ? GELU_FLOOR / GELU_ZERO : 1e-9f;
    uint8_t *restrict levels = scratch->levels;
    for (long token = 0; token < tokens; token++, values += width, levels += width) {
        float largest = 0;
        if (after_gelu)
            for (long at = 0; at < width; at++) values[at] = gelu(values[at]);
        for (long at = 0; at < width; at++) largest = fmaxf(largest, fabsf(values[at]));
        float factor = 1 / (scratch->steps[token] = larger(largest / (255 - zero), least));
        for (long at = 0; at < width; at++) levels[at] = as_level(values[at] * factor + (zero + 0.5f));
    }
}

/* A matrix of floats, whose rows are `stride` apart. */
typedef struct {
    float *values;
    long stride;
} Matrix;

/* Multiply FLOAT_ROWS rows by a matrix, whose columns are a multiple of FLOAT_COLUMNS. */
static void multiply_floats(Matrix left, Matrix right, long inner, long columns, Matrix result) {
    for (long first = 0; first < columns; first += FLOAT_COLUMNS) {
        Floats sums[FLOAT_ROWS][2];
        UNROLLED(row, FLOAT_ROWS) UNROLLED(half, 2) sums[row][half] = (Floats){0};
        for (long at = 0; at < inner; at++) {
            const Floats *own = (const Floats *)(right.values + at * right.stride + first);
            UNROLLED(row, FLOAT_ROWS) UNROLLED(half, 2)
                sums[row][half] += left.values[row * left.stride + at] * own[half];
        }
        UNROLLED(row, FLOAT_ROWS) UNROLLED(half, 2)
            ((Floats *)(result.values + row * result.stride + first))[half] = sums[row][half];
    }
}

/* A softmax over the first `length` of some numbers. The rest fill whole vectors, and are overwritten. */
static void softmax(float *restrict values, int length, int padded) {
    float largest = -1e30f, sum = 0;
    for (int at = 0; at < padded; at++) values[at] = at < length ? values[at] : -1e30f;
    for (int at = 0; at < padded; at++) largest = fmaxf(largest, values[at]);
    for (int at = 0; at < padded; at++) sum += values[at] = exponential(values[at] - largest);
    for (int at = 0; at < padded; at++) values[at] *= 1 / sum;
}

/* One head on one sentence. It also writes a few rows past the sentence, which the next one overwrites. */
static void attend(float *queries, long length, long width, long head_width, float *result, const Scratch *scratch) {
    long padded = rounded_up(length, FLOAT_COLUMNS), stride = 3 * width;
    Matrix keys = {scratch->keys, padded}, weights = {scratch->weights, padded}, values = {queries + 2 * width, stride};
    float scale = 1 / sqrtf(head_width);
    for (long at = 0; at < head_width; at++)
        for (long token = 0; token < length; token++)
            keys.values[at * padded + token] = queries[token * stride + width + at] * scale;
    for (long token = 0; token < length; token += FLOAT_ROWS) {
        multiply_floats((Matrix){queries + token * stride, stride}, keys, head_width, padded, weights);
        for (long row = 0; row < FLOAT_ROWS; row++) softmax(weights.values + row * padded, length, padded);
        multiply_floats(weights, values, length, head_width, (Matrix){result + token * width, width});
    }
}

static void add_and_normalize(const Layer *layer, Norm norm, float *restrict hidden, const float *restrict update,
                              long tokens) {
    long width = layer->width;
    for (long token = 0; token < tokens; token++, hidden += width, update += width) {
        float sum = 0, squares = 0;
        for (long at = 0; at < width; at++) sum += hidden[at] += update[at];
        float mean = sum / width;
        for (long at = 0; at < width; at++) squares += (hidden[at] - mean) * (hidden[at] - mean);
        float factor = 1 / sqrtf(squares / width + layer->epsilon);
        for (long at = 0; at < width; at++) hidden[at] = (hidden[at] - mean) * factor * norm.weight[at] + norm.bias[at];
    }
}

static void run_layer(const Layer *layer, float *hidden, long tokens, const int32_t *lengths, const Scratch *scratch) {
    long width = layer->width, inner_width = layer->inner_width, head_width = width / layer->heads;
    float *wide = scratch->wide, *narrow = scratch->narrow;

    round_channels(&layer->query_key_value, hidden, tokens, width, scratch);
    multiply(&layer->query_key_value, scratch, tokens, width, 3 * width, wide);
    for (long first = 0; first < tokens; first += *lengths++)
        for (long at = 0; at < width; at += head_width)
            attend(wide + first * 3 * width + at, *lengths, width, head_width, narrow + first * width + at, scratch);
    round_tokens(narrow, tokens, width, 0, scratch);
    multiply(&layer->mix, scratch, tokens, width, width, narrow);
    add_and_normalize(layer, layer->first_norm, hidden, narrow, tokens);

    round_channels(&layer->widen, hidden, tokens, width, scratch);
    multiply(&layer->widen, scratch, tokens, width, inner_width, wide);
    round_tokens(wide, tokens, inner_width, 1, scratch);
    multiply(&layer->narrow, scratch, tokens, inner_width, width, narrow);
    add_and_normalize(layer, layer->second_norm, hidden, narrow, tokens);
}

/* Transform `hidden`, (tokens, width), which holds sentences of the given `lengths`, by layers of one shape.
 * What enters the layer number `tap` is copied to `tapped`. Return 0 if there is not enough memory. */
int run_layers(const Layer *layers, int32_t depth, float *hidden, int32_t tokens, const int32_t *lengths, int32_t tap,
               float *tapped) {
    long width = layers->width, widest = layers->inner_width > 3 * width ? layers->inner_width : 3 * width;
    long rows = rounded_up(tokens + SPARE_ROWS, FLOAT_COLUMNS);
    long floats_a_row = widest + width + 1 + width / layers->heads + FLOAT_ROWS;
    void *memory = calloc(rows * (floats_a_row * sizeof(float) + widest) + CACHE_LINE, 1);
    if (!memory) return 0;
    Scratch scratch = {.wide = (float *)rounded_up((intptr_t)memory, CACHE_LINE)};
    scratch.narrow = scratch.wide + rows * widest;
    scratch.steps = scratch.narrow + rows * width;
    scratch.keys = scratch.steps + rows;
    scratch.weights = scratch.keys + rows * (width / layers->heads);
    scratch.levels = (uint8_t *)(scratch.weights + rows * FLOAT_ROWS);
    for (int32_t number = 0; number < depth; number++) {
        if (number == tap) memcpy(tapped, hidden, tokens * width * sizeof(float));
        run_layer(layers + number, hidden, tokens, lengths, &scratch);
    }
    free(memory);
    return 1;
}
