"""The questions of docs/cookbook.md, with their queries."""

import re

from tests.shared import ROOT

PAGE = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")
QUERIES = dict(re.findall(r"^### ([^\n]+\?)\n(?:(?!^#).)*?^```sql\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
FEATURES = re.search(r"--features (\S+)", PAGE)[1]
