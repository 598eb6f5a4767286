// The user's operator. See operands/expression.cl.
${renames}
#line 1 "operator_definitions"
${definitions}
#line resume
typedef ${type} operator_value;

// A CPU's calling convention would pack structs into 64-bit words, and the packing outlasts inlining.
CLTALLY_INLINE void operator_expression(const ${type}* cltally_a, const ${type}* cltally_b,
                                        ${type}* cltally_ab) {
  ${type} const a = *cltally_a, b = *cltally_b;
#line 1 "operator_expression"
  *cltally_ab = (
${text}
  );
}
#line resume

CLTALLY_INLINE ${type} operator_identity(void) {
#line 1 "operator_identity"
  return (
${identity}
  );
}
#line resume
${undo_renames}
