// The user's operator. See operands/expression.cl.
${renames}
#line 1 "operator_definitions"
${definitions}
#line resume
CLTALLY_INLINE ${type} operator_expression(${type} const a, ${type} const b) {
#line 1 "operator_expression"
  return (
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
