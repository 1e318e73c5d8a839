"""A link as a QR code."""

from functools import lru_cache
from io import BytesIO


@lru_cache(256)
def qr_code(link: str) -> bytes:
    """As SVG."""
    import segno

    picture = BytesIO()
    # Trying all eight masks would hold the event loop several times as long.
    code = segno.make_qr(link, error="m", mask=2)
    code.save(picture, kind="svg", light="white", omitsize=True, xmldecl=False)
    return picture.getvalue()
