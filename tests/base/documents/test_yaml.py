import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skuref.base.core.errors import InputError
from skuref.base.documents import Document, yaml_documents, yaml_tree
from skuref.base.documents.yaml_text import scalar

LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 12)
)


def parse(text):
    return yaml_documents(Document("file.yaml", text))


def test_scalars_stay_text_and_know_their_line():
    (root,) = parse("---\n# nothing\n---\na: no\nb:\n  - 08\n  - 1.30\nc: ~\n---\n")
    assert root.value == {"a": "no", "b": ["08", "1.30"], "c": None}
    assert [(item.line, item.path) for item in root["b"]] == [(6, "b[0]"), (7, "b[1]")]


def test_anchors_and_merges():
    (root,) = parse("base: &b {cpu: 1, memory: 2}\nown:\n  <<: *b\n  cpu: 3\n")
    assert root["own"].value == {"cpu": "3", "memory": "2"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: [secret\nc: 2", r"file.yaml:3: not valid YAML"),
        ("a: 1\n\tb: secret", r"file.yaml:2: not valid YAML.* not tabs"),
        ("a:\n\u00a0\u00a0b: secret", r"file.yaml:2: Replace the no-break spaces"),
        ("a:\u00a0secret\nb: 1", r"file.yaml:2: .* no-break spaces"),
        ("```yaml\na: secret\n```", r"file.yaml:1: .* Markdown fence"),
        ("kind: A\nkind: secret", "file.yaml:2: 'kind' is given twice"),
        ("a: secret\x00", "file.yaml:1: not valid YAML"),
        ("a: &a [*a]", "no earlier anchor"),
        ("[" * 100_000, "limit of 100 levels"),
        (LAUGHS, "aliases expand past the limit"),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_line_and_quotes_no_value(text, message):
    with pytest.raises(InputError, match=message) as raised:
        parse(text)
    assert "secret" not in str(raised.value)


def test_aliases_cannot_be_used_to_nest_past_the_limit():
    chain = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))
    with pytest.raises(InputError, match="limit of 100 levels"):
        parse(chain)


def test_a_key_in_the_wrong_case_is_not_passed_over():
    with pytest.raises(InputError, match=r"file\.yaml:1: .* Write nodeSelector"):
        parse("nodeselector: {}")[0]["nodeSelector"]


@given(st.text("ab:-[]{},&*!|>'\"#\n ?%", max_size=30))
def test_any_text_gives_documents_or_a_located_error(text):
    try:
        assert all(item.line for item in parse(text))
    except InputError as error:
        assert error.line


@given(st.text().filter(str.isprintable))
def test_written_scalars_read_back_as_the_same_string(text):
    assert yaml.safe_load(f"[{scalar(text)}]") == [text]


def test_json_may_escape_an_emoji():
    value = {"note": "\N{ROCKET}", "path": "C:\\ud83d\\ude80"}
    assert list(yaml_tree.parse(Document("a.json", json.dumps(value)))) == [(value, 1)]
