#pragma once
// What operands/zip.cl does with each of its parts.
#define DECLARE_ZIPPED(part) part##_t part##_items[PACKET];
#define LOAD_ZIPPED(part) present &= part##_load(op, i, part##_items);
#define LOAD_ZIPPED_PACKET(part) present &= part##_load_packet(op, first, part##_items);
#define PREFETCH_ZIPPED(part) part##_prefetch(op, i);
#define ZIPPED(part) part##_decode(part##_items[k])
