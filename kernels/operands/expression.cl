// The user's text. It comes ahead of our own macros, which could otherwise change its meaning.
${renames}
#line 1 "${name}_definitions"
${definitions}
#line resume
CLTALLY_INLINE ${result} ${name}_expression(${parameters}) {
  return (
#line 1 "${name}_expression"
${text}
#line resume
  )${test};
}
${undo_renames}
