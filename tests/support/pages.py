"""Read a report without a browser."""

import base64
import gzip
import html
import json
import re

HOSTILE_NAME = "=1+1</script><img src=x onerror=alert(1)>'\"; DROP TABLE cells; -- \\input{x} 5% & $_#"


def all_text(path):
    """Whatever the reader may pick."""
    packed = re.search(r'id="content">(.*?)<', path.read_text())[1]
    return html.unescape("\n".join(json.loads(gzip.decompress(base64.b64decode(packed)))["lines"]))
