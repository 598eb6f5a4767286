/* What the checks on the device and their reader on the host agree on. This is both OpenCL C and C++. */

/* The log, in 32-bit words: a header, a hash table of records, and then the owners of the slots that shadow
   local memory where it has no room for that itself. A second buffer holds those slots. */
enum {
  _ck_log_records = 0, /* How many are in use. */
  _ck_log_full = 1,
  _ck_log_touched = 2,    /* A bit for each of the first 32 variables: read, written, updated atomically. */
  _ck_log_local_size = 5, /* Three dimensions. */
  _ck_log_table = 32,
  _ck_table_records = 512,
  _ck_record_words = 16,
  _ck_log_owners = _ck_log_table + _ck_table_records * _ck_record_words
};

/* A record has the first occurrence of one kind of event at one site, and the ranges of its repeats.
   Least values are stored inverted, so that a log of zeros is empty. */
enum {
  _ck_key,
  _ck_kind_and_variable,
  _ck_site_and_other,
  _ck_calls_of_first,
  _ck_count,
  _ck_item_of_first,
  _ck_first_a = 8,
  _ck_first_b = 10,
  _ck_least_a = 12,
  _ck_greatest_a,
  _ck_least_item,
  _ck_greatest_item
};

/* The kinds. `a` is the offset in bytes unless it is named. */
enum {
  _ck_before_start = 1,
  _ck_past_end, /* b: the variable's size */
  _ck_past_row, /* a: the index */
  _ck_wild_pointer,
  _ck_misaligned,
  _ck_forbidden,
  _ck_race, /* other: the earlier site's tag; b: its work-item, and its modes from bit 32 */
  _ck_race_unfenced,
  _ck_race_of_equals,
  _ck_divergence, /* other: the branch; a: a work-item that went the other way */
  _ck_overflow,   /* a, b: the operands */
  _ck_outside_image,
  _ck_outside_unit_image, /* a, b: the coordinate, as four floats */
  _ck_garbage_used,       /* other: the site of its origin */
  _ck_garbage_stored,
  _ck_copies_differ,
  _ck_unawaited_copy,
  _ck_read_by_local_id, /* In the first or the last work-group. */
  _ck_uncounted,        /* The kinds from here on may be harmless and frequent, so they are not counted. */
  _ck_handed_over,
  _ck_unfenced_release, /* other: the write that no fence followed */
  _ck_unwritten,
  _ck_undefined, /* a, b: the operands */
  _ck_extent,
  _ck_image_used, /* a: the channel type */
  _ck_unchecked_pointer,
  _ck_too_many_barriers
};

/* A variable's number fills the low 16 bits of its description, and the log of its cells' size the next two.
 */
enum {
  _ck_is_read_only = 1 << 18,
  _ck_is_write_only = 1 << 19,
  _ck_wants_extents = 1 << 20,
  _ck_is_buffer = 1 << 21,
  _ck_is_unwatched = 1 << 22, /* Nothing was expected to write it. */
  _ck_is_unknown = 1 << 23,
  _ck_space_shift = 24
};

enum { _ck_in_global, _ck_in_local, _ck_in_private, _ck_in_constant };

/* How a site touches memory. */
enum {
  _ck_reads = 1,
  _ck_writes = 2,
  _ck_is_atomic = 4,
  _ck_peeks = 8, /* A plain read that only prepares an atomic, or polls. */
  _ck_acquires = 16,
  _ck_releases = 32,
  _ck_by_local_id = 64,
  _ck_value_decides = 128,
  _ck_value_is_followed = 256,
  _ck_value_is_index = 512,
  _ck_stores_followed_value = 1024,
  _ck_value_is_masked = 2048 /* That may wipe out unwritten bits, but mends no undefined result. */
};

/* Garbage goes by the site that made it. Above its cause, it has a bit for each part that is sound: for the
   lanes of a vector or the fields of a struct, which share bits if there are more of them. */
enum {
  _ck_from_arithmetic = 1 << 16,
  _ck_follows_a_fault = 1 << 17,
  _ck_first_part = 18,
  _ck_part_bits = 32 - _ck_first_part,
  _ck_cause = (1 << _ck_first_part) - 1
};

/* A cell has room for only the remainder of a site's number by this. */
enum { _ck_site_tags = 1024 };
