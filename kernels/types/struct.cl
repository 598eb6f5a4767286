// The user's struct. Like a float it travels as bits, in the smallest vector that holds it.
${renames}
#line 1 "${name}_definitions"
${definitions}
#line resume
${undo_renames}
#line 1 "${name}_name"
typedef union { ${type} fields; ${bits} bits; } ${name}_forms;
#line resume

CLTALLY_INLINE ${type} ${type}_decode(${bits} bits) {
  ${name}_forms forms;
  forms.bits = bits;
  return forms.fields;
}

CLTALLY_INLINE ${bits} ${type}_encode(${type} fields) {
  ${name}_forms forms;
  forms.bits = 0;
  forms.fields = fields;
  return forms.bits;
}
