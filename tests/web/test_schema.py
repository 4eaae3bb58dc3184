"""Schemathesis against the running server. LITWATCH_TEST_EXAMPLES sets how long it searches."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

EXAMPLES = int(os.environ.get("LITWATCH_TEST_EXAMPLES", 6))
EXISTING = {"name": "flowering", "paper": "901", "alert": 1, "number": 1}


def test_no_request_gets_a_server_error_or_an_undescribed_answer(client):
    client.jobs.close()  # what jobs do is tested elsewhere
    schema = schemathesis.openapi.from_url(f"{client.base_url}/api/openapi.json")
    operations = [found.ok() for found in schema.get_all_operations()]
    assert len(operations) > 40
    for operation in sorted(operations, key=lambda operation: operation.method.upper() == "DELETE"):
        probe(operation)


def probe(operation):
    @given(strategies.one_of(*map(operation.as_strategy, schemathesis.GenerationMode)), strategies.booleans())
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    def check(case, made_up_path):
        if not made_up_path:  # a random name would never get past "not found"
            case.path_parameters = {name: EXISTING.get(name, value) for name, value in case.path_parameters.items()}
        case.call_and_validate(checks=[not_a_server_error, response_schema_conformance], timeout=120)

    check()
