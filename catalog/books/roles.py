"""The words by which catalogs say what a person did for a book."""

from catalog.core.text import words

AUTHOR = "author"
# For each value of `Role`: MARC's relator codes and terms, and their like in other languages.
_TERMS = {
    AUTHOR: """aut cre author authors writer written text texte textes story creator auteur auteure
        autrice auteurs scenario scenariste autor autora autore autorin verfasser verfasserin verf
        forfatter forfattare автор 著 著者 作 文 지음""",
    "editor": """edt com ed eds edited editor editors editing compiler compiled comp editeur
        editrice edite dir direction directeur directrice hrsg hg herausgeber herausgeberin
        herausgegeben editora coord coordinador cura curatore red redacteur redaktor ред редактор
        составитель 編 編集 编 主编""",
    "translator": """trl tr trans transl translator translators translated translation trad traduit
        traduction traducteur traductrice traductor traductora traduccion traduttore traduzione
        tradutor traducao ubers ubersetzer ubersetzerin ubersetzt ubersetzung vertaler vertaling
        tlumacz пер перевод переводчик 訳 翻訳 译 옮김""",
    "illustrator": """ill art pht illus illustrator illustrators illustrated illustration
        illustrations pictures artist photographer photographs penciller inker colorist colourist
        illustrateur illustratrice illustre dessin dessins dessinateur dessinatrice coloriste
        photographe illustratorin illustriert illustrationen ilustrador ilustradora ilustraciones
        illustratore illustrazioni ил художник иллюстратор 絵 画 绘 그림""",
    "narrator": """nrt narrator narrated reader read performer narrateur narratrice lu sprecher
        sprecherin gelesen erzahler narrador narradora narratore""",
    "contributor": """ctb aui aft adp contributor contributors contributions foreword afterword
        introduction intro preface adapter adaptor adapted adaptation letterer prefacier pref
        postface collaborateur collab mitwirkender mitwirkende mitarb vorwort prologo prefazione
        colaborador""",
}
_ROLES = {"".join(words(term)): role for role, terms in _TERMS.items() for term in terms.split()}
_FILLERS = {
    "joint",
    "co",
    "goodreads",
    "series",
    "general",
    "cover",
    "scientifique",
    "and",
    "et",
    "du",
}


def role_in(note: str) -> str:
    """The first role that the note names, or "". An "author of introduction" is no author."""
    terms = words(note) if note.isascii() else ["".join(words(each)) for each in note.split()]
    roles = [_ROLES[term] for term in terms if term in _ROLES]
    if roles[:1] == [AUTHOR] and "contributor" in roles and {"of", "de"} & set(terms):
        return "contributor"
    return roles[0] if roles else ""


def is_role(text: str) -> bool:
    """Whether it is only that. Ed, Art and Lu are first names, so they need a small letter."""
    terms = [term for term in text.split() if term.lower() not in _FILLERS]
    if not terms or not all("".join(words(term)) in _ROLES for term in terms):
        return False
    return (
        text[0].islower() or len(terms[0].rstrip(".")) > 5 or terms[0].lower() in ("eds.", "hrsg.")
    )
