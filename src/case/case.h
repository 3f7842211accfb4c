/* A case as plain data, and the functions with which a workload describes one. In every descriptor, zero means the
   default. Descriptors and their bytes are copied; strings must outlive the case. Describing computes no data. */
#pragma once

#include "base/numbers.h"
#include "base/random.h"
#include "case/array.h"
#include "case/candidates.h"
#include "case/device.h"
#include "case/format.h"
#include "case/image.h"
#include "case/point.h"
#include "case/records.h"

#define GML_MAX_SLOTS 32
#define GML_MAX_ELEMENTS 1024 /* of all of a shader's arrays of descriptors */
#define GML_MAX_MACROS 16
#define GML_MAX_AFTER 4
#define GML_MAX_INCLUDE_DIRS 16

typedef struct gml_case gml_case;
typedef struct gml_shader gml_shader;
typedef void (*gml_describe_fn)(gml_case *c);

/* ---- What to describe ---- */

/* How many elements the case's size holds. Skips the case, and gives 1, if that is none or past a binding's limit. */
uint32_t gml_count(gml_case *c, uint64_t element_bytes);
/* An axis or a variant's constant. A missing or out-of-range value fails the case and gives `min`. */
uint32_t gml_param_in(gml_case *c, const char *name, uint32_t min, uint32_t max);
uint32_t gml_param_or(gml_case *c, const char *name, uint32_t fallback, uint32_t min, uint32_t max);
/* The position of a text value among the words given: GML_CHOICE(c, "order", "sorted", "random"). */
#define GML_CHOICE(c, name, ...) gml_choice(c, name, (const char *const[]){__VA_ARGS__, NULL})
uint32_t gml_choice(gml_case *c, const char *name, const char *const *words);
/* One of the run's independent random streams, for gml_random_bits and its kin. */
uint32_t gml_seed(const gml_case *c, uint32_t stream);

/* The first reason stands, and describing may go on. Features and limits that the shaders and resources imply are
   found by the engine. */
void gml_skip(gml_case *c, const char *format, ...) GML_PRINTF(2);
void gml_reject(gml_case *c, const char *format, ...) GML_PRINTF(2);
void gml_require(gml_case *c, gml_feature feature);

/* ---- Data ---- */

const gml_array *gml_recipe(gml_case *c, const gml_array_desc *desc);
/* Words of a GML_RANDOM_* kind. The device generates them; a reference recomputes them from the seed. */
const gml_array *gml_random(gml_case *c, uint32_t seed, size_t count, uint32_t kind);

/* ---- Resources ---- */

/* Where in some bytes the engine puts the 64-bit device address of a resource, by its slot's id. */
typedef struct gml_address {
    uint32_t offset, resource_id;
} gml_address;

typedef struct gml_addresses {
    gml_address *items;
    size_t count;
} gml_addresses;

/* The shader's declaration decides how a resource is bound: storage, uniform or texel buffer; storage or sampled
   image. Its role follows from what it has: `data` (input), `expect` or a gml_inspect that checks it (output), both
   (in place), neither (scratch). */
typedef struct gml_resource_desc {
    const char *name;
    const gml_array *data, *expect;
    double tolerance; /* floats pass if |got - want| <= tolerance * max(1, |want|); 0 compares bits */
    bool overwritten; /* the steps change `data`, though nothing checks it, so it is restored before each run */
    bool inspected;   /* set by gml_inspect and gml_add_user_output */
    uint64_t bytes;   /* when neither array gives it */
    gml_placement placement;
    uint32_t extent[3]; /* makes it a 1D, 2D or 3D image, whose arrays hold its texels row by row */
    uint32_t layers;    /* of an array image or a cube map, one after another; 0 for a plain image */
    /* An image has a resource for each of its `mips`, in order, with that level's extent and a role of its own. */
    uint32_t mips, mip;
    gml_format format; /* of an image or a texel buffer */
    gml_border border; /* of a sampled image */
    bool filtered, blends_mips;
    gml_addresses addresses; /* in its `data` */
    bool ordered_integers;   /* a user's output whose bits, like those of expected integers, never change */
} gml_resource_desc;

/* A resource, or a byte range of a buffer. */
typedef struct gml_slot {
    uint32_t id; /* 1 + the resource's index; 0 for none, and for a sampler */
    gml_image_use use;
    uint64_t offset, bytes;
} gml_slot;

gml_slot gml_resource(gml_case *c, const gml_resource_desc *desc);
gml_slot gml_input(gml_case *c, const gml_array *data);
gml_slot gml_output(gml_case *c, const gml_array *expect);
gml_slot gml_scratch(gml_case *c, uint64_t bytes);
/* To bind a slice, its offset is a multiple of 256. */
gml_slot gml_slice(gml_slot slot, uint64_t offset, uint64_t bytes);

/* Images with the same key can stand in for each other. */
uint64_t gml_image_key(const gml_resource_desc *image);

static inline bool gml_is_output(const gml_resource_desc *resource) { return resource->expect || resource->inspected; }

static inline bool gml_is_constant(const gml_resource_desc *resource) {
    return resource->data && !resource->overwritten && !gml_is_output(resource);
}

/* ---- Steps ---- */

typedef uint32_t gml_step_id; /* 1 + the step's index */
#define GML_AFTER_NOTHING UINT32_MAX

typedef struct gml_order {
    const char *stage; /* default: the last gml_stage */
    gml_queue queue;
    gml_step_id after[GML_MAX_AFTER]; /* default: the step before */
} gml_order;

typedef struct gml_macro {
    const char *name;
    int64_t value;
} gml_macro;

/* A specialisation constant's value. Of two for one constant, the later stands. */
typedef struct gml_constant {
    uint32_t id;
    double value;
    uint64_t magnitude; /* of a whole `value`, exactly, where a double would round it; else 0 */
    const char *name;   /* chooses the constant in place of `id` */
    bool optional;      /* the shader may lack it: see gml_shader_find_constant */
} gml_constant;

/* Marks a user's shader, which may be SPIR-V and may bind anywhere. Its slots are numbered by gml_reflect, it sees the
   device's macros only if it includes common.glsl, and it is not trusted to stay in bounds. It outlives the case. */
typedef struct gml_foreign_shader {
    const char *entry;
    uint32_t vulkan_minor; /* GLSL is compiled for Vulkan 1.this */
    const char *include_dirs[GML_MAX_INCLUDE_DIRS];
    gml_constant *constants;
    size_t constant_count;
    const char
        *preamble; /* a file that is compiled after the macros and before the source; found as include_dirs are */
    uint32_t array_length; /* of its arrays of descriptors that declare none */
    uint32_t workgroup[3]; /* for a shader that leaves its size to the host; 0: as declared */
} gml_foreign_shader;

typedef struct gml_dispatch_desc {
    const char *shader;            /* default: the variant's */
    gml_slot slots[GML_MAX_SLOTS]; /* by binding, at set 0; leave a gap for one that the shader lacks */
    /* One of these three. With x alone the engine may fold the grid, adding groups: see common.glsl. */
    uint64_t threads[3], groups[3];
    gml_slot indirect;
    gml_bytes push;
    gml_macro macros[GML_MAX_MACROS]; /* over the case's UPPER_CASE values */
    gml_params defines;               /* the same for a user's pass, with any value; they outlive the case */
    bool only_these_macros;           /* for a shared piece, which the case's axes must not reach */
    uint32_t subgroup_size;           /* pins another size than the device's own */
    bool resized_by_host;             /* a host step sets its size, so recording it is part of the time */
    const gml_foreign_shader *foreign;
    gml_addresses addresses; /* in `push` */
    gml_order order;
    /* Of the arrays of descriptors, as gml_shader_binding numbers them. They outlive the case. */
    const gml_slot *elements;
    size_t element_count;
} gml_dispatch_desc;

typedef struct gml_host_call {
    const void *args;
    void *slots[GML_MAX_SLOTS]; /* mapped */
    gml_case *c;                /* for gml_resize */
    gml_step_id step;
} gml_host_call;

typedef struct gml_host_desc {
    void (*run)(const gml_host_call *call);
    gml_slot slots[GML_MAX_SLOTS]; /* in any placement but GML_DEVICE_LOCAL */
    gml_bytes args;
    gml_order order;
} gml_host_desc;

typedef struct gml_transfer_desc {
    gml_slot from, to; /* a copy moves `from` to the start of `to`; a fill has no `from` */
    uint32_t word;
    gml_order order;
} gml_transfer_desc;

/* Labels the steps that follow. A case with several stages also reports the time of each. */
void gml_stage(gml_case *c, const char *stage);
gml_step_id gml_dispatch(gml_case *c, const gml_dispatch_desc *desc);
/* Compiles a dispatch's shader now, for a workload that must know what it declares. NULL stops the case. */
const gml_shader *gml_reflect(gml_case *c, const gml_dispatch_desc *desc);
gml_step_id gml_transfer(gml_case *c, const gml_transfer_desc *desc);
gml_step_id gml_copy(gml_case *c, gml_slot from, gml_slot to);
gml_step_id gml_fill(gml_case *c, gml_slot to, uint32_t word);
gml_step_id gml_host(gml_case *c, const gml_host_desc *desc);
/* An empty host step. As the first or the last step, it has the host's clock time the case. */
void gml_use_host_clock(gml_case *c);
/* From a host step: sets the threads of a later dispatch, and gives its push constants to change. */
void *gml_resize(gml_case *c, gml_step_id step, uint64_t threads);

/* ---- Checks and work ---- */

typedef enum gml_check { GML_CHECK_NONE, GML_CHECK_EXACT, GML_CHECK_TOLERANCE, GML_CHECK_BASELINE } gml_check;

typedef struct gml_inspection {
    gml_ingredients in;
    const void *slots[GML_MAX_SLOTS]; /* host copies, after a run */
    gml_case *c;                      /* for gml_work and gml_metric */
    gml_error *error;
} gml_inspection;

/* A function over outputs that no array can predict, such as unordered ones. It must judge every word of them, and
   is not called again for bits that it has passed. With GML_CHECK_NONE it judges nothing and is called once after the
   first run, to report work or metrics that depend on the data. */
typedef struct gml_inspect_desc {
    bool (*run)(const gml_inspection *inspection);
    gml_check check;
    gml_slot slots[GML_MAX_SLOTS];
    gml_bytes args;
    const gml_array *from[GML_MAX_SOURCES];
} gml_inspect_desc;

void gml_inspect(gml_case *c, const gml_inspect_desc *desc);

/* An output of a user's shaders, which the comparer judges as records. */
typedef struct gml_user_output {
    const char *name;
    gml_record_layout layout;
    gml_output_rules rules;
    gml_slot parts[GML_MAX_FIELDS];
    gml_slot counter; /* optional: its first integer says how many records count */
    gml_type counter_type;
    const gml_array *expect[GML_MAX_FIELDS]; /* for each field that is checked, or for none */
    uint32_t extent[3];                      /* of an image */
    bool unchecked;
} gml_user_output;

void gml_add_user_output(gml_case *c, const gml_user_output *output);

/* What tells one problem from another: the logical data of an input, whatever its layout. */
typedef struct gml_user_input {
    uint64_t name_key, data_key;
} gml_user_input;

typedef struct gml_user_data {
    gml_user_input *inputs;
    gml_user_output *outputs;
    size_t input_count, output_count;
    bool may_change_nothing;
} gml_user_data;

typedef enum gml_ceiling {
    GML_CEILING_COPY,
    GML_CEILING_READ,
    GML_CEILING_WRITE,
    GML_CEILING_FP32,
    GML_CEILING_NONE
} gml_ceiling;

typedef struct gml_work_desc {
    uint64_t bytes; /* useful ones, read plus written */
    uint64_t flops;
    uint64_t items;             /* speedups are per item */
    uint64_t working_set_bytes; /* distinct bytes touched; default: `bytes` */
    gml_ceiling ceiling;        /* what the rate is a share of */
    bool is_traced;             /* a trace is to count its bytes, once it is verified */
} gml_work_desc;

void gml_work(gml_case *c, const gml_work_desc *desc);
void gml_metric(gml_case *c, const char *name, double value);

/* ---- The result of describing ---- */

typedef enum gml_step_kind { GML_STEP_DISPATCH, GML_STEP_TRANSFER, GML_STEP_HOST } gml_step_kind;

typedef struct gml_step {
    gml_step_kind kind;
    gml_order order; /* with the defaults filled in */
    union {
        gml_dispatch_desc dispatch;
        gml_transfer_desc transfer;
        gml_host_desc host;
    };
} gml_step;

typedef struct gml_compiler {
    const gml_shader *(*compile)(void *context, const gml_point *point, const gml_dispatch_desc *dispatch,
                                 gml_error *error);
    void *context;
} gml_compiler;

struct gml_case {
    gml_compiler compiler;
    const gml_point *point;
    const gml_device *device;
    gml_arena arena;
    gml_error problem; /* empty unless the case was skipped or rejected */
    const char *stage;
    gml_resource_desc *resources;
    gml_step *steps;
    gml_inspect_desc *inspections;
    size_t resource_count, step_count, inspection_count;
    gml_user_data user;
    gml_work_desc work;
    gml_params metrics;
    gml_open_choice *choices;
    size_t choice_count;
    const char *fallback; /* or NULL */
};

typedef enum gml_executor { GML_BY_SHADER, GML_BY_TRANSFER, GML_BY_CPU } gml_executor;
gml_executor gml_case_executor(const gml_case *c);

/* An empty one. The point and the device must outlive it. */
gml_case *gml_case_create(const gml_point *point, const gml_device *device, gml_compiler compiler);
void gml_case_destroy(gml_case *c);
