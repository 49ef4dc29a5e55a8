// A convolution. A subgroup walks down a strip that is M pixels wide, and makes one slab of it.
// Where they fit, its weights are HELD in registers all the way, so that only pixels move. Otherwise
// it loads those of BATCH terms at a time.
//
// A group is TEAMS subgroups for different slabs, on each of STRIPS neighbouring strips. It stages
// ROWS rows of the input at a time, in one of STAGES places, and fetches the next while it multiplies.
// Each staged row goes into all the KERNEL rows of sums that it reaches, which makes KERNEL products of
// one load.
//
// With TAIL_SLABS, a 1x1 convolution follows. The teams then make all slabs between them, and pass
// those through shared memory. The tail's channels and matrices are stored after their own.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "launch.glsl"
#include "matrices.glsl"
#include "../step.glsl"

const int BLOCKS = SLAB / N; // of a subgroup's outputs
const int OPEN_ROWS = ROWS + KERNEL - 1;

// A term is K of the channels at one tap across. It has a matrix for each block and tap down.
const int TERMS = INPUT_SLABS * SLAB / K * TAPS_ACROSS;

const int COLUMNS = STRIPS * M + TAPS_ACROSS - 1;
const int PIXEL = INPUT_SLABS * PIECES + 1; // an odd stride spreads pixels over the banks
const int STAGE = ROWS * COLUMNS * PIXEL;
const int FETCHES = ROWS * INPUT_SLABS * COLUMNS * PIECES;
const int LAPS = (FETCHES + THREADS - 1) / THREADS;

const int TAIL_BLOCKS = TAIL_SLABS * BLOCKS, TAIL_TERMS = TEAMS * SLAB / K;
const int TAIL_MATRICES = TAIL_BLOCKS * TAIL_TERMS, FIRST_TAIL_MATRIX = TEAMS * BLOCKS * TERMS * KERNEL;
const int PASSED_PIXEL = TEAMS * PIECES + 1;

layout(std430, binding = 1) readonly restrict buffer Operand { uvec4 operand[]; };
layout(std430, binding = 2) writeonly restrict buffer Results { uvec4 results[]; };

shared uvec4 stages[STAGES * STAGE];
shared uvec4 passed[TAIL_SLABS > 0 ? ROWS * STRIPS * M * PASSED_PIXEL : 1];

Weights held[BATCH * BLOCKS * KERNEL];
Weights held_tail[HELD * TAIL_MATRICES + 1]; // as no array may be empty
Sums sums[OPEN_ROWS * BLOCKS];
uvec4 fetched[LAPS];

int strip, team, first_block;

struct Piece {
    ivec2 at;
    int slab, index;
    bool exists;
};

// Neighbouring threads take neighbouring pieces of memory.
Piece piece_for(int lap)
{
    uint number = uint(lap * THREADS + thread_index()), line = number / uint(COLUMNS * PIECES);
    return Piece(ivec2(number / PIECES % uint(COLUMNS), line / uint(INPUT_SLABS)),
                 int(line % uint(INPUT_SLABS)), int(number % PIECES),
                 (lap + 1) * THREADS <= FETCHES || number < FETCHES);
}

void fetch(ivec2 corner, int rows_left)
{
    UNROLLED(lap, LAPS) {
        Piece piece = piece_for(lap);
        ivec2 at = corner + piece.at;
        fetched[lap] = uvec4(0);
        if (piece.exists && piece.at.y < rows_left && !is_zeroed(at))
            fetched[lap] = operand[piece_at(piece.slab, at) + piece.index];
    }
}

void keep_fetched(int stage)
{
    UNROLLED(lap, LAPS) {
        Piece piece = piece_for(lap);
        int pixel = stage + (piece.at.y * COLUMNS + piece.at.x) * PIXEL;
        if (piece.exists)
            stages[pixel + piece.slab * PIECES + piece.index] = fetched[lap];
    }
}

void load_term(int term, int place)
{
    UNROLLED(block, BLOCKS)
        UNROLLED(down, KERNEL)
            held[(place * BLOCKS + block) * KERNEL + down] =
                stored_weights(((first_block + block) * TERMS + term) * KERNEL + down);
}

void add_term(int stage, int term, int place)
{
    int first = stage + (strip * M + term % TAPS_ACROSS) * PIXEL + term / TAPS_ACROSS * (K / 8);
    UNROLLED(row, ROWS) {
        Inputs pixels;
        coopMatLoad(pixels, stages, first + row * COLUMNS * PIXEL, PIXEL, BY_ROWS);
        UNROLLED(down, KERNEL) {
            UNROLLED(block, BLOCKS) {
                int sum = (row + KERNEL - 1 - down) * BLOCKS + block;
                sums[sum] = coopMatMulAdd(pixels, held[(place * BLOCKS + block) * KERNEL + down], sums[sum]);
            }
        }
    }
}

void load_batch(int first_term)
{
    UNROLLED(place, BATCH)
        load_term(first_term + place, place);
}

void add_batch(int stage, int first_term)
{
    UNROLLED(place, BATCH)
        add_term(stage, first_term + place, place);
}

void add_stage(int stage)
{
    if (HELD == 1) {
        add_batch(stage, 0);
        return;
    }
    [[dont_unroll]] for (int term = 0; term < TERMS; term += BATCH) {
        load_batch(term);
        add_batch(stage, term);
    }
}

Outputs ended_block(Sums block, int channel)
{
    Sums factors = Sums(0.0);
    if (SLOPED == 1)
        coopMatLoad(factors, slopes, channel, 0, BY_ROWS);
    UNROLLED(i, block.length())
        block[i] = ended(vec4(block[i]), vec4(factors[i])).x;
    if (CENTRED == 1) { // see src/engine/vulkan/centres.h
        Sums centre;
        coopMatLoad(centre, centres, channel, 0, BY_ROWS);
        block -= centre;
    }
    return Outputs(block);
}

void write_block(Outputs block, int channel, ivec2 at)
{
    coopMatStore(block, results, piece_at(channel / SLAB, at) + channel % SLAB / 8, PIECES, BY_ROWS);
}

int passed_at(int row, int channel) { return (row * STRIPS + strip) * M * PASSED_PIXEL + channel / 8; }

Weights tail_weights(int index)
{
    if (HELD == 1)
        return held_tail[index];
    return stored_weights(FIRST_TAIL_MATRIX + index);
}

void write_tail(int row, ivec2 at)
{
    Inputs pixels[TAIL_TERMS];
    UNROLLED(term, TAIL_TERMS)
        coopMatLoad(pixels[term], passed, passed_at(row, term * K), PASSED_PIXEL, BY_ROWS);
    UNROLLED(block, TAIL_BLOCKS) {
        int stored_channel = TEAMS * SLAB + block * N;
        Sums sum = stored_biases(stored_channel);
        UNROLLED(term, TAIL_TERMS)
            sum = coopMatMulAdd(pixels[term], tail_weights(block * TAIL_TERMS + term), sum);
        write_block(ended_block(sum, stored_channel), block * N, at);
    }
}

// Of the ROWS rows of sums from `at` down, which are complete, those from `first` to before `end`.
void write_rows(ivec2 at, int first, int end)
{
    UNROLLED(i, ROWS * BLOCKS) {
        int row = i / BLOCKS, channel = (first_block + i % BLOCKS) * N;
        if (TAIL_SLABS > 0)
            coopMatStore(ended_block(sums[i], channel), passed, passed_at(row, channel), PASSED_PIXEL, BY_ROWS);
        else if (row >= first && row < end)
            write_block(ended_block(sums[i], channel), channel, at + ivec2(0, row));
    }
    if (STAGES == 1) // as with every tail
        barrier();
    if (TAIL_SLABS == 0)
        return;
    [[dont_unroll]] for (int row = max(first, 0) + team; row < min(end, ROWS); row += TEAMS)
        write_tail(row, at + ivec2(0, row));
}

void hold_weights()
{
    load_batch(0);
    UNROLLED(i, TAIL_MATRICES)
        held_tail[i] = stored_weights(FIRST_TAIL_MATRIX + i);
}

void main()
{
    strip = int(gl_SubgroupID) / TEAMS;
    team = int(gl_SubgroupID) % TEAMS;
    first_block = (int(gl_WorkGroupID.x) * TEAMS + team) * BLOCKS;
    ivec2 corner = ivec2(gl_WorkGroupID.yz) * ivec2(STRIPS * M, strip_rows);
    int left = corner.x + strip * M, height = min(strip_rows, size.y - corner.y);
    int input_rows = height + KERNEL - 1, wanted_rows = left < size.x ? height : 0;

    fetch(corner + offsets.x, input_rows);
    if (HELD == 1)
        hold_weights();
    UNROLLED(i, OPEN_ROWS * BLOCKS)
        sums[i] = stored_biases((first_block + i % BLOCKS) * N);

    [[dont_unroll]] for (int y = 0, stage = 0; y < input_rows; y += ROWS, stage = (STAGES - 1) * STAGE - stage) {
        keep_fetched(stage);
        barrier();
        fetch(corner + offsets.x + ivec2(0, y + ROWS), input_rows - y - ROWS);
        add_stage(stage);

        int top = y - (KERNEL - 1);
        write_rows(ivec2(left, corner.y + top), -top, wanted_rows - top);
        UNROLLED(i, (KERNEL - 1) * BLOCKS)
            sums[i] = sums[i + ROWS * BLOCKS];
        UNROLLED(i, ROWS * BLOCKS)
            sums[(KERNEL - 1) * BLOCKS + i] = stored_biases((first_block + i % BLOCKS) * N);
    }
}
