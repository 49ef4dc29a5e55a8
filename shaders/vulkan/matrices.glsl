// A product takes M pixels of a row from K of their channels to N others.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

#define Inputs coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define Weights coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define Outputs coopmat<float16_t, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

const int BY_ROWS = gl_CooperativeMatrixLayoutRowMajor;
const int BY_COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;

layout(local_size_x_id = 4) in;
layout(std430, binding = 3) readonly restrict buffer Stored {
    float biases[MAX_CHANNELS];
    float slopes[MAX_CHANNELS];
    float centres[MAX_CHANNELS];
    uvec4 matrices[];
};

Weights stored_weights(int index)
{
    Weights weights;
    coopMatLoad(weights, matrices, index * (N * K / 8), K / 8, BY_COLUMNS);
    return weights;
}

// With a stride of zero, every pixel gets the same row.
Sums stored_biases(int first_channel)
{
    Sums sums;
    coopMatLoad(sums, biases, first_channel, 0, BY_ROWS);
    return sums;
}

// Numbered so that a subgroup's threads are neighbours, which local IDs do not promise.
int thread_index() { return int(gl_SubgroupID) * LANES + int(gl_SubgroupInvocationID); }

void synchronise_subgroup()
{
    subgroupMemoryBarrierShared();
    subgroupBarrier();
}
