"""Reading a product's elements, whether they have reference names or short tags."""

import html
import re
from xml.etree.ElementTree import Element

from django.utils.html import strip_tags

from catalog.imports.formats import xml_records

# Only those that are read. A composite's short tag is its reference name in lower case.
_SHORT_TAGS = dict(
    pair.split("=")
    for pair in """
    a001=RecordReference a002=NotificationType b003=PublicationDate b004=ISBN b005=EAN13
    b012=ProductForm b018=TitleOfSeries b019=NumberWithinSeries b028=DistinctiveTitle
    b029=Subtitle b030=TitlePrefix b031=TitleWithoutPrefix b032=TranslationOfTitle
    b033=FormerTitle b034=SequenceNumber b035=ContributorRole b036=PersonName
    b037=PersonNameInverted b039=NamesBeforeKey b040=KeyNames b047=CorporateName
    b056=EditionTypeCode b059=LanguageOfText b061=NumberOfPages b064=BASICMainSubject
    b067=SubjectSchemeIdentifier b069=SubjectCode b070=SubjectHeadingText b073=AudienceCode
    b074=AudienceRangeQualifier b075=AudienceRangePrecision b076=AudienceRangeValue
    b079=ImprintName b081=PublisherName b087=CopyrightYear b191=MainSubjectSchemeIdentifier
    b202=TitleType b203=TitleText b204=AudienceCodeType b206=AudienceCodeValue b218=ExtentType
    b219=ExtentValue b220=ExtentUnit b221=ProductIDType b244=IDValue b247=PrefixToKey
    b252=LanguageCode b253=LanguageRole b306=Date b333=ProductFormDetail b385=ProductContentType
    b394=PublishingStatus d100=Annotation d101=MainDescription d102=TextTypeCode d104=Text
    f113=CoverImageLink f114=MediaFileTypeCode f117=MediaFileLink j141=AvailabilityCode
    j350=OnHand j396=ProductAvailability m184=DefaultLanguageOfText x329=CollectionType
    x409=TitleElementLevel x410=PartNumber x416=PrimaryContentType x419=EditionType
    x426=TextType x427=ContentAudience x435=ResourceLink x436=ResourceContentType
    x448=PublishingDateRole
    """.lower().split()
)
# Release 3 groups in these what release 2 puts straight in the product.
_BLOCKS = ("descriptivedetail", "collateraldetail", "publishingdetail", "productsupply")
_LINE_TAGS = "p|br|div|li|ul|ol|dt|dd|tr|h[1-6]|blockquote"
_LINE_TAG = re.compile(rf"</?(?:\w+:)?(?:{_LINE_TAGS})\b[^<>]*>", re.IGNORECASE)
_HTML_TAG = re.compile(rf"</?(?:{_LINE_TAGS}|a|b|i|u|em|strong|span|font|img|hr)\b[^<>]*>", re.I)


def parse(text: str) -> Element | None:
    """With lower-case reference names as its tags, and no blocks. None if it is damaged."""
    root = xml_records.parse(text)
    if root is None:
        # Publishers paste in HTML that is not XHTML.
        root = xml_records.parse(_HTML_TAG.sub(lambda tag: html.escape(tag[0]), text))
    if root is None:
        return None
    for element in root.iter():
        tag = element.tag.rpartition(":")[2].lower()
        element.tag = _SHORT_TAGS.get(tag, tag)
    root[:] = [each for child in root for each in (child if child.tag in _BLOCKS else [child])]
    return root


def value(element: Element, *paths: str) -> str:
    """The text at the first of these paths that has any."""
    return next((text for path in paths for text in values(element, path)), "")


def values(element: Element, path: str) -> list[str]:
    texts = [" ".join((each.text or "").split()) for each in element.findall(path)]
    return [text for text in texts if text]


def having(element: Element, tag: str, key: str, *codes: str) -> list[Element]:
    """The children with this tag whose `key` is one of the codes, in the codes' order."""
    children = [(value(child, key), child) for child in element.findall(tag)]
    return [child for code in codes for its, child in children if its == code]


def plain_text(element: Element) -> str:
    """Its paragraphs, whether it holds XHTML, escaped HTML or plain text."""
    is_xhtml = len(element) > 0
    for each in element.iter():
        if re.fullmatch(_LINE_TAGS, each.tag):
            each.text, each.tail = f"<p>{each.text or ''}", f"<p>{each.tail or ''}"
    text = "".join(element.itertext())
    if is_xhtml or _LINE_TAG.search(text):
        text = _LINE_TAG.sub("\n", " ".join(text.split()))
    lines = [" ".join(line.split()) for line in html.unescape(strip_tags(text)).splitlines()]
    return "\n".join(filter(None, lines))
