/* The structures of VK_KHR_cooperative_matrix and VK_NV_cooperative_matrix2, which Debian 12's
 * headers are too old to have. They go by names of our own, so that newer headers serve too. */
#pragma once

#include "engine/vulkan/functions.h"

#define MATRIX_EXTENSION "VK_KHR_cooperative_matrix"
#define SECOND_MATRIX_EXTENSION "VK_NV_cooperative_matrix2"

#define MATRIX_FEATURES ((VkStructureType)1000506000)
#define MATRIX_SHAPE ((VkStructureType)1000506001)
#define SECOND_MATRIX_FEATURES ((VkStructureType)1000593000)

enum { HALF_COMPONENTS = 0, FLOAT_COMPONENTS = 1, SUBGROUP_SCOPE = 3 };

/* VkPhysicalDeviceCooperativeMatrixFeaturesKHR */
typedef struct matrix_features {
    VkStructureType type;
    void *next;
    VkBool32 matrices, robust_access;
} matrix_features;

/* VkPhysicalDeviceCooperativeMatrix2FeaturesNV */
typedef struct second_matrix_features {
    VkStructureType type;
    void *next;
    VkBool32 workgroup_scope, flexible_dimensions, reductions, conversions, per_element_operations,
        tensor_addressing, block_loads;
} second_matrix_features;

/* VkCooperativeMatrixPropertiesKHR */
typedef struct matrix_shape {
    VkStructureType type;
    void *next;
    uint32_t m, n, k;
    int32_t a_components, b_components, c_components, result_components;
    VkBool32 saturates;
    int32_t scope;
} matrix_shape;

#define LIST_MATRIX_SHAPES "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"
typedef VkResult(VKAPI_PTR *matrix_shape_lister)(VkPhysicalDevice, uint32_t *, matrix_shape *);
