"""The public declarations of C and C++ headers, in order and one to a line, without comments or bodies."""

import re

TOKEN = re.compile(r'"[^"]*"|\b(?:public|protected|private):|[(){};]|[^"(){};\s]+|\s+')
SCOPE = re.compile(r'(?:template <.*> |typedef )?(?:namespace|class|struct|extern) ([\w:]+|"C")[^()]*')


def describe(paths):
    for path in paths:
        yield f"// {path.name}"
        text = re.sub(r"//.*|\\\n", "", path.read_text())
        yield from map(tidy, re.findall(r"^#define CLTALLY_\w+[( ].*", text, re.M))
        yield from declarations(iter(TOKEN.findall(re.sub(r"^#.*", "", text, flags=re.M))))


def tidy(text):
    return re.sub(r"(?<=\() ", "", " ".join(text.replace("[[nodiscard]]", "").split()))


def enclosed(tokens, opening):
    """The text up to and with the bracket that closes `opening`."""
    text = opening
    for token in tokens:
        text += enclosed(tokens, token) if token in ("(", "{") else token
        if token in (")", "}"):
            return text
    raise ValueError(f"unclosed: {text}")


def declarations(tokens, is_public=True):
    """Those up to the end of the current scope."""
    head = ""
    for token in tokens:
        found = []
        if token == "}":
            return
        if token in ("public:", "protected:", "private:"):
            is_public = token == "public:"
        elif token == ";":
            found = [tidy(head)]
        elif token == "{" and (scope := SCOPE.fullmatch(tidy(head))):
            inner = list(declarations(tokens, is_public="class " + scope[1] not in head))
            if scope[0].startswith(("namespace", "extern")):
                found = [] if scope[1] == "detail" else inner
            else:
                found = [scope[0], *(f"  {line}" for line in inner)]
        elif token == "{" and re.search(r"\)( const)?( noexcept)?( override)?$", tidy(head)):
            enclosed(tokens, token)
            found = [re.sub(r"(?<=[)t]) : .*", "", tidy(head))]
        else:
            head += enclosed(tokens, token) if token in ("(", "{") else token
            continue
        head = ""
        if is_public:
            yield from filter(None, found)
