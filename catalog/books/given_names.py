"""Common first names, for the few places where punctuation cannot show what a name is."""

from catalog.core.text import words

_GIVEN_NAMES = frozenset(
    """
    ada adam adriana agnes agustin alain alan albert alberto alejandra alejandro aleksandr
    alessandro alex alexander alexandra alexandre alfonso alfred alfredo alice alicia alvaro amanda
    amelia amy ana andre andrea andreas andres andrew angel angela angeles ann anna anne anthony
    antoine anton antonia antonio armando arthur arturo augusto barbara beatrice beatriz ben
    benjamin bernard bernardo beth bill bob brian bruce bruno camille camilo carl carla carlo carlos
    carmen carol carolina caroline catherine cecilia cesar charles charlotte chris christian
    christina christine christophe christopher claire clara claude claudia claudio concepcion
    cristina dan daniel daniela david deborah denis dennis diana diane diego dolores dominique
    donald dorothy douglas edith edouard eduardo edward elena elisa elisabeth elizabeth ellen emile
    emilia emilio emily emma emmanuel enrique eric erik ernest ernesto ernst esteban esther eugene
    eugenia eugenio eva federico felipe felix fernanda fernando francesca francesco francis
    francisco francois francoise frank franz frederic frederick friedrich gabriel gabriela gary
    georg george georges gerard gerardo giovanni giuseppe gloria gonzalo grace graham gregory
    guillaume guillermo gustavo guy hannah hans harold harry hector heinrich helen helena helene
    henri henrique henry hugo ian ignacio ines irene isaac isabel isabelle ivan jack jacob jacques
    jaime james jan jane janet javier jean jeanne jeff jennifer jessica jesus jim joan joao joaquin
    joe johann johannes john jonathan jorge jose josef josefa joseph josephine juan juana judith
    julia julian julie julien julio karen karl kate katherine kenneth kevin klaus laura laurent leo
    leon linda lisa lorenzo louis louise luc lucia lucy ludwig luigi luis luisa luiz luz manuel
    manuela marc marcel marco marcos margaret margarita marguerite maria marie marina mario mark
    marta martha martin mary matthew maurice max mercedes michael michel michelle miguel mike monica
    nancy natalia nathalie neil nicholas nicolas nicole nora olga oliver olivier oscar otto pablo
    paolo pascal patricia patrick paul paula paulo pedro peter philip philippe pierre pilar rachel
    rafael ramon raul raymond rebecca rene ricardo richard robert roberto rodrigo roger rosa rosario
    rose ruth salvador sam samuel sandra santiago sara sarah sebastian sergio silvia simon sofia
    sophie stefan stephen steve steven susan susana sylvie teresa terry theodore thomas tim timothy
    tom tomas ursula vicente victor victoria vincent virginia walter werner wilhelm william wolfgang
    xavier yves
    """.split()  # noqa: SIM905
)


def is_given_name(word: str) -> bool:
    """Or an initial."""
    parts = words(word)
    return bool(parts) and (parts[0] in _GIVEN_NAMES or (len(parts[0]) == 1 and word[0].isupper()))
