"""The api function imports routes as requests need them."""

import re
import subprocess
import sys
from itertools import combinations

from tickler_api.routes import all_routes

FIRST_REQUESTS = """
import sys
from tickler_api import handler, routes

for method, path in [("GET", "/v1/sessions/main/tasks"), ("GET", "/v1/usage")]:
    found = [route.path for route, _ in routes.find_routes(method, path) if route.method == method]
    print(*found, "tickler_api.routes.oauth" in sys.modules)
"""


def test_a_request_loads_the_modules_that_its_path_names_or_else_all():
    said = subprocess.check_output([sys.executable, "-c", FIRST_REQUESTS], text=True)
    assert said.splitlines() == ["/v1/sessions/{session}/tasks False", "/v1/usage True"]


def test_the_order_in_which_modules_load_decides_no_request():
    for one, other in combinations(all_routes(), 2):
        if one.method == other.method and one.function.__module__ != other.function.__module__:
            assert one.match(re.sub(r"\{\w+\}", "x", other.path)) is None
            assert other.match(re.sub(r"\{\w+\}", "x", one.path)) is None
