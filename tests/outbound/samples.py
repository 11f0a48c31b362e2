"""Feeds and PDFs to serve."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def rss(numbers, description="", name="Story"):
    """A feed with an entry for each number. A higher number is a minute newer."""
    items = "".join(
        f"<item><title>{name} {number}</title><link>http://a.test/stories/{number}</link><guid>id-{number}</guid>"
        f"<pubDate>{format_datetime(datetime(2027, 1, 1, tzinfo=UTC) + timedelta(minutes=number))}</pubDate>"
        f"<description>{description}</description></item>"
        for number in numbers
    )
    return f'<?xml version="1.0"?>\n<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


def pdf(*pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, file = PdfWriter(), BytesIO()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, content = writer.add_blank_page(200, 200), StreamObject()
        content.set_data(f"BT /F1 12 Tf 10 100 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()
