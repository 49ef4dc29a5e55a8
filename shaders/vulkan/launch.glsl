// What every shader here is told: see src/engine/vulkan/launch.h, which has the same two lists.
//
// A value's maps are halves, in slabs of SLAB channels. A piece is a uvec4 of eight halves.
#extension GL_EXT_control_flow_attributes : require

#define CONSTANT(id) layout(constant_id = id) const int
CONSTANT(0) M = 16;
CONSTANT(1) N = 16;
CONSTANT(2) K = 16;
CONSTANT(3) LANES = 32;
CONSTANT(4) THREADS = 32;
CONSTANT(5) CHANNELS = 3;
CONSTANT(6) COLOURS = 3;
CONSTANT(7) SCALE = 1;
CONSTANT(8) CELL = 1;
CONSTANT(9) BASE = 0;
CONSTANT(10) ZERO_BORDER = 0;
CONSTANT(11) SOURCE_BITS = 8;
CONSTANT(12) RESULT_BITS = 8;
CONSTANT(13) FLOAT_MAP = 0;
CONSTANT(14) CURVE = 0;
CONSTANT(15) SLOPED = 0;
CONSTANT(16) MULTIPLIES = 0;
CONSTANT(17) OPERANDS = 1;
CONSTANT(18) KERNEL = 1;
CONSTANT(19) TAPS_ACROSS = 1;
CONSTANT(20) INPUT_SLABS = 1;
CONSTANT(21) TEAMS = 1;
CONSTANT(22) STRIPS = 1;
CONSTANT(23) ROWS = 1;
CONSTANT(24) HELD = 1;
CONSTANT(25) CENTRED = 0;
CONSTANT(26) TAIL_SLABS = 0;
CONSTANT(27) BATCH = 1;
CONSTANT(28) STAGES = 2;
CONSTANT(29) SPLIT = 0;

layout(push_constant) uniform Parameters {
    ivec4 inside;
    ivec2 size;
    ivec2 origin;
    ivec2 offsets;
    ivec2 source_size;
    vec2 bounds;
    int source_pitch, result_pitch;
    int map_pitch, map_rows;
    int strip_rows;
};

#define RUN 128
const int SLAB = 16, PIECES = SLAB / 8, MAX_CHANNELS = 256;
const int NEAREST_BASE = 1, BILINEAR_BASE = 2, BICUBIC_BASE = 3;
const int SIGMOID = 1, SILU = 2, TANH = 3;
const int ZEROED = 1; // whatever lies beyond `inside` is read as zero

// Here barrier() orders shared memory itself, and this would do so for the whole device.
#define memoryBarrierShared()

// An array that a rolled loop indexes would leave the registers.
#define UNROLLED(i, count) [[unroll]] for (int i = 0; i < (count); i++)

// The nearest half. By its bits, since a compiler may take a conversion there and back for nothing.
float high_half(float value)
{
    return uintBitsToFloat((floatBitsToUint(value) + 0x1000u) & 0xFFFFE000u);
}

// A pixel's first piece in a slab.
int piece_at(int slab, ivec2 at) { return ((slab * map_rows + at.y) * map_pitch + at.x) * PIECES; }
