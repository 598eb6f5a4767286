// Races, found as HiRace does (Jacobson, Burtscher and Gopalakrishnan, arXiv 2401.04701): each cell of up to
// four bytes has one shadow word, a small state machine that every access moves on by compare-and-swap.

#if _CK_HAS_WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// A shadow word, from its lowest bit.
enum {
  _ck_cell_bytes = 0,    // 4 bits: which of the cell's bytes the rest is about.
  _ck_cell_ever = 4,     // 3 bits: the modes of all accesses.
  _ck_cell_lately = 7,   // 3 bits: of those since the last barrier.
  _ck_cell_group = 10,   // Several work-items made those.
  _ck_cell_groups = 11,  // Several work-groups made accesses.
  _ck_cell_written = 12,
  _ck_cell_digest = 13,  // 7 bits: of the value written, or 0.
  _ck_cell_site = 20,    // 10 bits
  _ck_cell_item = 30     // The work-item, and above it the barriers that it had passed.
};

enum { _ck_was_written = 1, _ck_clash_kind = 8, _ck_clash_modes = 16, _ck_clash_site = 20, _ck_clash_item = 32 };

// `mine` is the word for this access alone. `layout` has the bits of a local id, of a work-item, the barriers
// since the last fence, and flags. Returns whether the cell was written, and the clash if there is one.
enum { _ck_only_looks = 1 << 24, _ck_takes_over = 1 << 25, _ck_sets_written = 1 << 26, _ck_cell_is_local = 1 << 27 };

#if _CK_ON_CPU
__attribute__((noinline))
#endif
static ulong _ck_step(volatile global ulong* cell, volatile local ulong* local_cell, ulong mine, uint layout,
                      uint lockstep) {
  const bool is_local = _CK_WATCHES_LOCAL && (layout & _ck_cell_is_local);
  const uint local_bits = layout & 31;
  const uint item_bits = layout >> 5 & 31;
  const uint item_mask = (1u << item_bits) - 1;
  const ulong phase_mask = ((ulong)1 << (64 - _ck_cell_item - item_bits)) - 1;
  const uint item = (uint)(mine >> _ck_cell_item) & item_mask;
  const uint modes = (uint)mine >> _ck_cell_ever & 7;
  const uint against = layout & _ck_only_looks   ? _ck_writes
                       : modes & _ck_writes      ? 7
                       : modes == _ck_is_atomic ? _ck_reads | _ck_writes
                                                 : _ck_writes | _ck_is_atomic;
  const ulong digest_bits = 127 << _ck_cell_digest;
  const ulong my_modes = mine & 63 << _ck_cell_ever;

  for (ulong old = is_local ? *local_cell : *cell;;) {
    const uint state = (uint)old;
    const uint other = (uint)(old >> _ck_cell_item) & item_mask;
    const uint lately = state >> _ck_cell_lately & 7;
    const bool is_shared = state & (1 << _ck_cell_group | 1 << _ck_cell_groups);
    const ulong age = ((mine >> (_ck_cell_item + item_bits)) - (old >> (_ck_cell_item + item_bits))) & phase_mask;
    uint clash = 0;
    uint kind = _ck_race;
    ulong next = mine;
    if ((state & (uint)mine & 15) == 0) {
      // Nothing is known about these bytes.
    } else if ((other ^ item) >> local_bits != 0 || (state & 1 << _ck_cell_groups)) {
      clash = state >> _ck_cell_ever & against;
      next = old | my_modes | 1 << _ck_cell_groups;
    } else if (lockstep != 0 && (is_shared || ((other & ((1u << local_bits) - 1)) / lockstep ==
                                               (item & ((1u << local_bits) - 1)) / lockstep))) {
      next |= old & 7 << _ck_cell_ever;  // A sub-group's own barriers are not followed.
    } else if (age != 0) {
      if (age <= (layout >> 10 & 0x3FFF) && (other != item || is_shared)) clash = lately & against;
      kind = _ck_race_unfenced;
      next |= old & 7 << _ck_cell_ever;
    } else if (other != item || is_shared) {
      clash = lately & against;
      next = old | my_modes | 1 << _ck_cell_group;
    } else if (modes & _ck_writes) {
      next |= old & 63 << _ck_cell_ever;
    } else {
      next = modes == _ck_reads && (lately & _ck_writes) ? old : old | my_modes;
    }

    if (clash == _ck_writes && (old & digest_bits) != 0 && ((state ^ (uint)mine) & 15) == 0) {
      // Whoever reads after several have written one value is taken to be one of them.
      const bool is_harmless = modes == _ck_reads ? is_shared && lately == _ck_writes
                                                  : modes == _ck_writes && ((old ^ mine) & digest_bits) == 0;
      if (is_harmless) kind = _ck_race_of_equals;
      if (is_harmless && modes == _ck_reads) next = old;
    }
    if (clash != 0 && kind == _ck_race) {
      next &= ~digest_bits;
      if (layout & _ck_takes_over) next = mine;
    }
    if (((state ^ (uint)mine) & 15) != 0) next = mine;
    // A store decides whether the cell holds a proper value.
    const ulong written = (layout & _ck_sets_written ? mine : old) & 1 << _ck_cell_written;
    next = (next & ~(ulong)(1 << _ck_cell_written)) | written;

    const ulong found = next == old || (layout & _ck_only_looks) ? old
                        : is_local                               ? atom_cmpxchg(local_cell, old, next)
                                                                 : atom_cmpxchg(cell, old, next);
    if (found == old) {
      const ulong result = state >> _ck_cell_written & 1;
      if (clash == 0) return result;
      return result | kind << _ck_clash_kind | clash << _ck_clash_modes |
             (state >> _ck_cell_site & (_ck_site_tags - 1)) << _ck_clash_site | (ulong)other << _ck_clash_item;
    }
    old = found;
  }
}

// Returns whether any of the bytes were written before, which counts for local memory only.
static bool _ck_watch(_CK_PARAMETERS, _ck_object object, bool is_local, ulong at, uint size, uint site, uint how,
                      uint digest, bool is_proper) {
  const uint modes = how & _ck_is_atomic ? _ck_is_atomic : how & (_ck_reads | _ck_writes);
  const uint item_bits = is_local ? _ck->local_bits : _ck->item_bits;
  const ulong who = (ulong)_ck->barriers << item_bits | (_ck->item & ((1u << item_bits) - 1));
  const ulong mine = modes << _ck_cell_ever | modes << _ck_cell_lately | (uint)is_proper << _ck_cell_written |
                     digest << _ck_cell_digest | site % _ck_site_tags << _ck_cell_site | who << _ck_cell_item;
  uint layout = _ck->local_bits | item_bits << 5 | min(is_local ? _ck->since_local_fence : _ck->since_global_fence, 0x3FFFu) << 10;
  if (how & _ck_peeks) layout |= _ck_only_looks;
  if (is_local && _ck->slot_is_local) layout |= _ck_cell_is_local;
  // Adding to garbage leaves garbage. An atomic that does is reported at once.
  if ((how & _ck_writes) && (!is_proper || modes != (_ck_reads | _ck_writes))) layout |= _ck_sets_written;
#if _CK_HANDS_OVER
  if (_ck->shared[_ck_has_acquired]) layout |= _ck_takes_over;
#endif
  const bool count_wrapped = (ulong)_ck->barriers >> (64 - _ck_cell_item - item_bits) != 0;

  const uint shift = object.info >> 16 & 3;
  bool was_written = false;
  bool is_reported = false;
  for (ulong byte = at, end = at + size; byte < end;) {
    const ulong cell = byte >> shift;
    const uint length = (uint)(min((cell + 1) << shift, end) - byte);
    const uint bytes = ((1u << length) - 1) << (uint)(byte - (cell << shift));
    volatile local ulong* local_cell = _ck->local_slot + (is_local ? object.cells + cell - _ck->slot : 0);
    const ulong result = _ck_step(object.cells + cell, local_cell, mine | bytes, layout, _CK_LOCKSTEP);
    was_written |= result & _ck_was_written;
    if (result > _ck_was_written && !is_reported) {
      uint kind = result >> _ck_clash_kind & 0xFF;
      const uint other = (uint)(result >> _ck_clash_item) | (is_local ? _ck->item >> item_bits << item_bits : 0);
      if (kind == _ck_race && (layout & _ck_takes_over)) kind = _ck_handed_over;
      if (count_wrapped && (other ^ _ck->item) >> _ck->local_bits == 0) kind = _ck_too_many_barriers;
      _ck_report(_CK, kind, site, result >> _ck_clash_site & (_ck_site_tags - 1), object.info, byte,
                 other | (result >> _ck_clash_modes & 7) << 32);
      is_reported = true;
    }
    byte += length;
  }
  return was_written;
}
#else
#define _ck_watch(state, object, is_local, at, size, site, how, digest, is_proper) true
#endif

// From 1 to 127, and equal for equal values.
static uint _ck_digest(private const void* value, uint size) {
  uint sum = 0;
  for (uint byte = 0; byte < size; ++byte) sum = sum * 251 + ((private const uchar*)value)[size - 1 - byte];
  return sum % 127 + 1;
}
