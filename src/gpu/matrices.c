/* Whether a device lists the shapes and types of a shader's cooperative matrices. A driver need not check, and may
   crash on others. The structs are declared here, since they are newer than some distributions' headers. */
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

#define WORKGROUP_SCOPE 2
#define SUBGROUP_SCOPE 3

/* VkCooperativeMatrixPropertiesKHR. NVIDIA's struct for flexible sizes, which are multiples of these, adds a field. */
#define LISTED_FIELDS                                                                                                  \
    VkStructureType sType;                                                                                             \
    void *pNext;                                                                                                       \
    uint32_t m, n, k, types[4], saturates, scope

typedef struct listed_fixed {
    LISTED_FIELDS;
} listed_fixed;

typedef struct listed_flexible {
    LISTED_FIELDS, threads;
} listed_flexible;

typedef VkResult(VKAPI_PTR *list_fn)(VkPhysicalDevice device, uint32_t *count, void *items);

static const char *component_name(uint32_t type) {
    static const char *const names[] = {"f16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"};
    switch (type) {
    case 1000141000: return "bf16";
    case 1000491002: return "e4m3";
    case 1000491003: return "e5m2";
    default: return type < GML_COUNT(names) ? names[type] : "?";
    }
}

static void note_half_shape(gml_device *device, const listed_flexible *item) {
    static const uint32_t f16_into_f32[4] = {0, 0, 1, 1};
    if (item->scope == SUBGROUP_SCOPE && !item->saturates &&
        device->half_shape_count < GML_COUNT(device->half_shapes) &&
        memcmp(item->types, f16_into_f32, sizeof f16_into_f32) == 0)
        device->half_shapes[device->half_shape_count++] = (gml_matrix_shape){item->m, item->n, item->k};
}

static void add_listed(gml_adapter *adapter, const listed_flexible *item, bool is_flexible) {
    const uint32_t sizes[4][2] = {{item->m, item->k}, {item->k, item->n}, {item->m, item->n}, {item->m, item->n}};
    gml_listed_product *listed = &adapter->products[adapter->product_count++];
    *listed = (gml_listed_product){.product.saturates = item->saturates, .is_flexible = is_flexible};
    for (uint32_t i = 0; i < 4; i++)
        listed->product.operands[i] = (gml_matrix){component_name(item->types[i]), sizes[i][0], sizes[i][1],
                                                   GML_MIN(i, 2), item->scope == WORKGROUP_SCOPE};
    listed->threads = is_flexible && item->scope == WORKGROUP_SCOPE ? item->threads : 0;
    if (!is_flexible)
        note_half_shape(&adapter->facts, item);
}

static void list_products(gml_adapter *adapter, bool is_flexible) {
    const char *name = is_flexible ? "vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV"
                                   : "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
    list_fn list = (list_fn)vkGetInstanceProcAddr(volkGetLoadedInstance(), name);
    size_t stride = is_flexible ? sizeof(listed_flexible) : sizeof(listed_fixed);
    uint32_t count = (uint32_t)(GML_COUNT(adapter->products) - adapter->product_count);
    char *items = gml_allocate(count, stride);
    for (uint32_t i = 0; i < count; i++)
        ((VkBaseOutStructure *)(items + i * stride))->sType = (VkStructureType)(is_flexible ? 1000593001 : 1000506001);
    if (!list || list(adapter->handle, &count, items) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        listed_flexible item = {0};
        add_listed(adapter, memcpy(&item, items + i * stride, stride), is_flexible);
    }
    free(items);
}

void gml_query_matrices(gml_adapter *adapter) {
    if (adapter->facts.has[GML_FEATURE_COOPERATIVE_MATRIX])
        list_products(adapter, false);
    if (adapter->facts.has[GML_FEATURE_FLEXIBLE_MATRICES])
        list_products(adapter, true);
}

typedef struct query {
    const gml_adapter *adapter;
    uint64_t threads;
} query;

static bool side_fits(query asked, const gml_listed_product *listed, uint32_t side, uint32_t listed_side) {
    if (!listed->is_flexible)
        return side == listed_side;
    return side % listed_side == 0 && side <= asked.adapter->matrix_limits.max_side;
}

/* Only a product says whether integers are signed. */
static bool matrix_fits(query asked, const gml_listed_product *listed, size_t operand, gml_matrix matrix,
                        bool any_sign) {
    const gml_matrix own = listed->product.operands[operand];
    size_t skipped = any_sign && strchr("iu", *own.component) && strchr("iu", *matrix.component);
    return own.use == matrix.use && own.spans_workgroup == matrix.spans_workgroup &&
           strcmp(own.component + skipped, matrix.component + skipped) == 0 &&
           side_fits(asked, listed, matrix.rows, own.rows) && side_fits(asked, listed, matrix.columns, own.columns) &&
           (!listed->threads || listed->threads == asked.threads);
}

static bool lists_matrix(query asked, gml_matrix matrix) {
    for (size_t i = 0; i < asked.adapter->product_count; i++)
        for (size_t operand = 0; operand < 4; operand++)
            if (matrix_fits(asked, &asked.adapter->products[i], operand, matrix, true))
                return true;
    return false;
}

static bool lists_product(query asked, const gml_matrix_product *product) {
    for (size_t i = 0; i < asked.adapter->product_count; i++) {
        const gml_listed_product *listed = &asked.adapter->products[i];
        bool fits = listed->product.saturates == product->saturates;
        for (size_t operand = 0; operand < 4; operand++)
            fits &= matrix_fits(asked, listed, operand, product->operands[operand], false);
        if (fits)
            return true;
    }
    return false;
}

static gml_label describe(const gml_matrix_product *product, const char *prefix) {
    const gml_matrix *operands = product->operands;
    return gml_label_format("%s%ux%ux%u %s x %s + %s = %s%s%s", prefix, operands[0].rows, operands[1].columns,
                            operands[0].columns, operands[0].component, operands[1].component, operands[2].component,
                            operands[3].component, product->saturates ? ", saturating" : "",
                            operands[0].spans_workgroup ? ", by a workgroup" : "");
}

/* Goes on to name what the device has for that type of component. */
static bool refuse(const gml_adapter *adapter, const char *wanted, gml_matrix like, gml_error *error) {
    gml_error_set(error, true, "the device lacks cooperative matrices of %s", wanted);
    size_t named = 0;
    for (size_t i = 0; i < adapter->product_count && named < 4; i++) {
        const gml_listed_product *listed = &adapter->products[i];
        const gml_matrix own = listed->product.operands[like.use];
        if (strcmp(own.component, like.component) == 0 && own.spans_workgroup == like.spans_workgroup)
            gml_error_set(error, true, "%s; %s%s%s", error->text, named++ ? "" : "it has ",
                          describe(&listed->product, listed->is_flexible ? "multiples of " : "").text,
                          listed->threads ? gml_label_format(" of %u", listed->threads).text : "");
    }
    return false;
}

bool gml_matrices_suffice(const gml_adapter *adapter, const gml_shader *shader, uint32_t lanes, gml_error *error) {
    const query asked = {adapter, (uint64_t)shader->workgroup[0] * shader->workgroup[1] * shader->workgroup[2]};
    for (size_t i = 0; i < shader->product_count; i++)
        if (!lists_product(asked, &shader->products[i]))
            return refuse(adapter, describe(&shader->products[i], "").text, shader->products[i].operands[0], error);
    for (size_t i = 0; i < shader->matrix_count; i++) {
        static const char *const uses[] = {"A", "B", "an accumulator"};
        const gml_matrix matrix = shader->matrices[i];
        if (!lists_matrix(asked, matrix))
            return refuse(
                adapter,
                gml_label_format("%ux%u %s as %s", matrix.rows, matrix.columns, matrix.component, uses[matrix.use])
                    .text,
                matrix, error);
        if (shader->workgroup[0] % lanes)
            return GML_UNSUPPORTED(
                error, "cooperative matrices need a workgroup whose width is a multiple of the subgroup's %u", lanes);
        uint32_t reserved = adapter->matrix_limits.reserved_shared_bytes;
        if (matrix.spans_workgroup && shader->shared_bytes + reserved > adapter->facts.max_shared_bytes)
            return GML_UNSUPPORTED(
                error,
                "%s of shared memory, and the %s that a workgroup's matrices reserve, are past the device's limit",
                gml_format_size(shader->shared_bytes).text, gml_format_size(reserved).text);
    }
    return true;
}
