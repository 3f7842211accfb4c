// The model's sizes, for C and GLSL. Each KV head serves four query heads.
#ifndef GML_ATTENTION_SIZES_H
#define GML_ATTENTION_SIZES_H

#define GML_QUERY_HEADS 32
#define GML_KV_HEADS 8
#define GML_HEAD_WIDTH 128
#define GML_HEAD_VECTORS 16 // of 16 bytes, or eight f16s

// The values of LAYOUT.
#define GML_TOKEN_MAJOR 0
#define GML_HEAD_MAJOR 1
#define GML_PAGED 2
#define GML_HEADS_INTERLEAVED 3

#endif
